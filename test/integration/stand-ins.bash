# shellcheck shell=bash
# In the sid root: packages that stand for what a distribution may do to DTrace.

ways() {
	/opt/source/test/integration/ways "$@"
}

# next_version FILE...: LIBDTRACE_1.0 becomes LIBDTRACE_1.1, whose ELF hash is greater by one.
next_version() {
	perl -0777 -pi -e '$hash = 0;
		for my $byte (unpack "C*", "LIBDTRACE_1.0") { $hash = ($hash << 4) + $byte; $hash = ($hash ^ ($hash & 0xf0000000) >> 24) & 0x0fffffff }
		($old, $new) = map { pack "L", $_ } $hash, $hash + 1;
		s/LIBDTRACE_1\.0\0/LIBDTRACE_1.1\0/g; s/\Q$old\E/$new/g' "$@"
}

# unpack_installed PACKAGE: into /tmp/PACKAGE, from which repack makes /tmp/PACKAGE.deb.
unpack_installed() {
	mkdir -p "/tmp/$1/DEBIAN"
	dpkg -L "$1" | tar --no-recursion --ignore-failed-read -T - -cf - 2>/dev/null | tar -xf - -C "/tmp/$1"
	dpkg -s "$1" | grep -E '^(Package|Version|Architecture|Maintainer|Description|Depends):' >"/tmp/$1/DEBIAN/control"
	[[ $1 != lib* ]] || echo 'activate-noawait ldconfig' >"/tmp/$1/DEBIAN/triggers"
}

repack() {
	dpkg-deb -Znone --build "/tmp/$1" "/tmp/$1.deb" >/dev/null
}

# Makes /tmp/libdtrace2.deb, which has the library in /usr/lib.
make_moved_deb() {
	unpack_installed libdtrace2
	mv "/tmp/libdtrace2$SYSTEM"/libdtrace.so.2* /tmp/libdtrace2/usr/lib/
	repack libdtrace2
}

# make_rpm VERSION TREE: /mnt/dtrace-VERSION.rpm, with the files below TREE.
make_rpm() {
	cat >/tmp/dtrace.spec <<-EOT
		Name: dtrace
		Version: $1
		Release: 1
		Summary: none
		License: none
		AutoReqProv: no
		%global __os_install_post %{nil}
		%global debug_package %{nil}
		%global _build_id_links none
		%description
		%install
		cp -a $2/. %{buildroot}
		%post -p /sbin/ldconfig
		%postun -p /sbin/ldconfig
		%files
		$(cd "$2" && find . ! -type d | cut -c2-)
	EOT
	rpmbuild --quiet -bb --define '_rpmdir /mnt' --define "_build_name_fmt dtrace-$1.rpm" --define '_binary_payload w0.ufdio' /tmp/dtrace.spec
}

# Our .deb beside DTrace's, in the sid root. The captured 6.12 stands in for this machine's kernel.
load setup

export CAPTURED=1

# The installation in /usr/local is hidden, so that the package alone is at work.
packaged() {
	in_sid env -u DTRACE_OPT_SYSLIBDIR sh -ec "mount -t tmpfs -o mode=755 none /usr/local; $1"
}

# size_by LAUNCHER...: the size of struct icmp6hdr in the code of a #! script.
size_by() {
	packaged "$* /tmp/size.d" 2>&1 | sed -n 's/.*mov  *%r[0-9], \([0-9]\)\1\1\1$/\1/p'
}

install_ours() {
	packaged 'dpkg -i /tmp/debs/*.deb' >/dev/null
}

setup_file() {
	rm -rf "$WORLD/sid/tmp/debs"
	mkdir -p "$WORLD/sid/tmp/debs/source"
	tar -xf "$BUILD/dtrace-cache-$(dtrace-cache --version | cut -d' ' -f2).tar.gz" --strip-components=1 -C "$WORLD/sid/tmp/debs/source"
	packaged 'cd /tmp/debs/source; dpkg-buildpackage -b -us -uc -J"$(nproc)" >../log 2>&1 || { tail ../log; false; }; rm ../*-dev_*.deb ../*dbgsym*'
	printf '#!/usr/sbin/dtrace -Ses\nBEGIN { trace(sizeof(struct icmp6hdr) * 1111); }\n' >"$WORLD/sid/tmp/size.d"
	chmod 755 "$WORLD/sid/tmp/size.d"
	echo 'nobody ALL=(root) NOPASSWD: ALL' >"$WORLD/sid/etc/sudoers.d/nobody"
	cp "$WORLD/sid/usr/sbin/dtrace" "$BATS_FILE_TMPDIR/original"
}

teardown() {
	packaged 'dpkg --purge dtrace-cache libdtrace-cache1; dpkg -s dtrace | grep -q "ok installed" || dpkg -i /opt/debs/dtrace_*.deb' >/dev/null 2>&1
	cmp "$WORLD/sid/usr/sbin/dtrace" "$BATS_FILE_TMPDIR/original"
}

@test "the package alone makes a #! script right, under env -i and sudo, until it is purged" {
	equal "$(size_by env -i)" 9
	install_ours
	equal "$(size_by env -i)" 8
	equal "$(size_by setpriv --reuid=65534 --regid=65534 --clear-groups sudo -n)" 8
	run -0 packaged 'dtrace-cache status --json'
	json '[.covered[], .dtrace.takes_cache] | all' true

	packaged 'dpkg -i /opt/debs/dtrace_*.deb'
	equal "$(size_by env -i)" 8
	packaged 'dpkg --purge dtrace-cache'
	equal "$(size_by env -i)" 9
	equal "$(packaged 'dpkg --verify dtrace | grep sbin || true; dpkg-divert --list "*dtrace*"')" ""
}

@test "DTrace may be removed, and installed after us" {
	packaged 'dpkg --force-depends --remove dtrace'
	install_ours
	run -127 packaged 'dtrace -V'
	contains "$output" "install DTrace"
	packaged 'dpkg -i /opt/debs/dtrace_*.deb'
	equal "$(size_by env -i)" 8
	packaged 'dpkg --force-depends --remove dtrace; dpkg --remove dtrace-cache'
	[ ! -e "$WORLD/sid/usr/sbin/dtrace" ]
}

@test "DTrace runs when our library, our adapter or our command is broken" {
	install_ours
	for damage in 'truncate -s 6000 /usr/lib/*/libdtrace-cache.so.1.*' 'rm /usr/lib/*/libdtrace-cache.so.1' 'rm /usr/libexec/dtrace-cache/*.so /usr/bin/dtrace-cache'; do
		packaged "$damage"
		equal "$(size_by env -i)" 9
	done
	install_ours
	equal "$(size_by env -i)" 8
}

@test "an upgrade leaves the cache off if it was disabled, and an installation after a removal does not" {
	install_ours
	packaged 'dtrace-cache disable'
	install_ours
	equal "$(size_by env -i)" 9
	packaged 'dpkg --remove dtrace-cache'
	install_ours
	equal "$(size_by env -i)" 8
}

@test "make uninstall disables, and make install prints the one command" {
	run -0 in_sid sh -ec 'cd /opt/source; dtrace-cache enable; make -s CFLAGS="-O2 -g -Werror" uninstall
		cksum </usr/sbin/dtrace; make -s CFLAGS="-O2 -g -Werror" install'
	contains "$output" "$(cksum <"$BATS_FILE_TMPDIR/original")"
	contains "${lines[-1]}" "sudo /usr/local/bin/dtrace-cache enable"
}

@test "beside a copy in /usr/local, the package runs its own command, and keeps its hooks and its launcher" {
	make_local='make -s -C /opt/source CFLAGS="-O2 -g -Werror"'
	run -0 in_sid sh -c 'dpkg -i /tmp/debs/*.deb'
	contains "$output" "divert /usr/sbin/dtrace"
	cmp "$WORLD"/sid/usr/{sbin/dtrace,libexec/dtrace-cache/dtrace-cache-launcher}
	for enabled_by in /usr/bin /usr/local/bin; do
		in_sid sh -ec "$enabled_by/dtrace-cache enable; $make_local uninstall"
		hooks=$(cd "$WORLD/sid/etc/kernel" && echo post*.d/dtrace-cache*)
		in_sid sh -ec "$make_local install"
		equal "$hooks" "postinst.d/dtrace-cache postrm.d/dtrace-cache"
		cmp "$WORLD"/sid/usr/{sbin/dtrace,libexec/dtrace-cache/dtrace-cache-launcher}
	done
	equal "$(in_sid dpkg --verify dtrace-cache | grep /etc || true)" ""
	run -0 in_sid sh -ec 'dtrace-cache enable; dpkg --remove dtrace-cache; cmp /usr/sbin/dtrace /usr/local/libexec/dtrace-cache/*launcher; dtrace-cache disable'
}

# Prints what is left of the package in the root $1.
leftovers() {
	find "$1"/{etc,usr,var} -xdev \( -path '*/usr/local' -o -path '*/var/lib/dpkg' \) -prune -o \
		\( -name '*dtrace-cache*' -o -name dtrace.distrib -o -path '*/var/cache/dtrace' \) ! -name '*-local' \
		! -path '*/install.d/*' ! -path '*/usr/lib/dtrace-cache' -print
	grep dtrace "$1/var/lib/dpkg/diversions" || true
}

@test "nothing is left after a purge, even if the command is broken, nor after an aborted installation" {
	in_sid sh -c 'dtrace-cache prune --all; rm -rf /var/cache/dtrace'
	for damage in 'dtrace -e -n BEGIN' 'rm -rf /usr/bin/dtrace-cache /var/cache/dtrace/*.ctfa'; do
		install_ours
		packaged "$damage; dpkg --purge dtrace-cache libdtrace-cache1"
		equal "$(leftovers "$WORLD/sid")" ""
		cmp "$WORLD/sid/usr/sbin/dtrace" "$BATS_FILE_TMPDIR/original"
	done
	mkdir -p rival/{DEBIAN,usr/bin}
	printf 'Package: rival\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n' >rival/DEBIAN/control
	touch rival/usr/bin/dtrace-cache
	dpkg-deb --build rival "$WORLD/sid/tmp/rival.deb"
	run -0 packaged 'dpkg -i /tmp/rival.deb; ! dpkg -i /tmp/debs/dtrace-cache_*.deb; dpkg --purge rival'
	contains "$output" "trying to overwrite"
	equal "$(leftovers "$WORLD/sid")" ""
}

@test "an installation without chroot changes the target and not the host" {
	run -0 packaged 'rm -rf /tmp/target; mkdir -p /tmp/target/usr/sbin /tmp/target/var/lib/dpkg; cp /usr/sbin/dtrace /tmp/target/usr/sbin/
		in_target="dpkg --root=/tmp/target --force-script-chrootless,depends"
		$in_target -i /tmp/debs/*.deb >/dev/null 2>&1
		cmp /tmp/target/usr/sbin/dtrace /tmp/target/usr/libexec/dtrace-cache/dtrace-cache-launcher
		dpkg-divert --root=/tmp/target --listpackage /usr/sbin/dtrace; dpkg-divert --list "*dtrace*"
		test ! -e /usr/libexec/dtrace.distrib
		$in_target --purge dtrace-cache libdtrace-cache1 >/dev/null 2>&1
		cmp /usr/sbin/dtrace /tmp/target/usr/sbin/dtrace'
	equal "$output" dtrace-cache
	equal "$(leftovers "$WORLD/sid/tmp/target" 2>/dev/null)" ""
}

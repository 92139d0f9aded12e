# Our .deb and our RPM beside DTrace, with the real dpkg and the real rpm.
load layer

RELEASES=(1.2:fe6c2e9 1.3:aaba1ba)

setup_file() {
	local dir=$BATS_FILE_TMPDIR release
	mkdir -p "$dir/new/source"
	cp "$BUILD/dtrace-cache-$(dtrace-cache --version | cut -d' ' -f2).tar.gz" "$dir/"
	tar -xf "$dir"/*.tar.gz --strip-components=1 -C "$dir/new/source"
	for release in "${RELEASES[@]}"; do
		git -C "$TOP" cat-file -e "${release#*:}" 2>/dev/null || continue
		git -C "$TOP" archive --prefix="${release%:*}/source/" "${release#*:}" | tar -x -C "$dir"
	done
	typed README.md "On Debian" >"$dir/install"
	in_layer 'export DEB_BUILD_OPTIONS="noopt nostrip" DEB_CFLAGS_STRIP=-g DPKG_DEB_COMPRESSOR_TYPE=none
		for source in /mnt/*/source/debian; do
			build="dpkg-buildpackage -b -us -uc"
			[[ $source != /mnt/new/* ]] || build="bash -e /mnt/install"
			(cd $source/..; $build >../log 2>&1 || { tail ../log; false; }; rm ../*-dev_*.deb)
		done
		make_our_rpm /mnt/*.tar.gz /mnt/ours.rpm

		for tree in usual newer moved; do
			mkdir /tmp/$tree; cp -a --parents /usr/sbin/dtrace $SYSTEM/libdtrace.so.2* /tmp/$tree
		done
		give_version 7.7 /tmp/newer/usr/sbin/dtrace /tmp/newer$SYSTEM/libdtrace.so.2.0.0
		move_library /tmp/moved
		make_rpm 1 /tmp/usual; make_rpm 2 /tmp/newer; make_rpm 3 /tmp/moved'
}

# The package alone is to be at work.
without_local_copy() {
	in_layer 'rm -r /usr/local/{bin/dtrace-cache,lib/libdtrace-cache*,libexec/dtrace-cache} /etc/dpkg/dpkg.cfg.d/dtrace-cache-local /var/cache/dtrace -f
		rmdir /usr/lib/dtrace-cache-front; ldconfig'
}

install_deb() {
	in_layer "dpkg -i /mnt/${1:-new}/*.deb" >/dev/null
}

needs_release() {
	[[ -d $BATS_FILE_TMPDIR/$1 ]] || skip "the commit of version $1 is not here"
}

# Prints what is left of a package.
leftovers() {
	in_layer 'ldconfig -p | grep dtrace-cache || true; dpkg-divert --list "*dtrace*"
		find /etc /usr /var -xdev \( -path /usr/local -o -path /var/lib/dpkg -o -path /usr/lib/dtrace-cache -o -path /etc/kernel/install.d \) -prune -o \
			\( -name "*dtrace-cache*" -o -name "libdtrace-real*" -o -name dtrace.distrib -o -path /var/cache/dtrace \) ! -name "*-local" -print'
}

dtrace_is_untouched() {
	equal "$(in_layer 'dpkg --verify dtrace libdtrace2; dpkg-divert --list "*dtrace*"')" ""
}

@test "the .deb covers every way to start, touches no file of DTrace's, and leaves nothing when purged" {
	without_local_copy
	install_deb
	all_ways_take_the_cache
	dtrace_is_untouched
	contains "$(<"$BATS_FILE_TMPDIR/new/log")" "Putting dtrace-cache in front of libdtrace"
	in_layer 'test -f /usr/share/doc/dtrace-cache/docs/administration.md'
	in_layer "$(typed README.md "The .deb")"
	starts_alone
	equal "$(leftovers)" ""
}

@test "DTrace's .deb may come after ours, bring a new symbol version, move its library, and go" {
	without_local_copy
	in_layer 'unpack_installed libdtrace2; repack libdtrace2; mv /tmp/libdtrace2.deb /tmp/usual.deb
		make_newer_debs; mv /tmp/libdtrace2.deb /tmp/newer.deb; make_moved_deb; dpkg --force-depends --remove libdtrace2'
	install_deb
	front_is waiting
	in_layer 'dpkg -i /tmp/usual.deb'
	starts_on_the_cache

	# What needs the library is configured only when DTrace starts again.
	starts_dtrace='printf "#!/bin/sh\ndtrace -V\n" | install /dev/stdin /tmp/dtrace/DEBIAN/postinst; repack dtrace'
	in_layer "$starts_dtrace; dpkg -i /tmp/newer.deb /tmp/dtrace.deb"
	starts_alone
	in_layer 'dpkg -i /tmp/usual.deb /opt/debs/dtrace_*.deb'
	starts_on_the_cache
	in_layer "unpack_installed dtrace; $starts_dtrace; dpkg -i /tmp/libdtrace2.deb /tmp/dtrace.deb"
	starts_on_the_cache
	in_layer 'dpkg -i /tmp/usual.deb'
	starts_on_the_cache
	in_layer 'dpkg --force-depends --remove libdtrace2'
	front_is waiting

	# Our trigger comes before any ldconfig has seen that library.
	in_layer "make_newer_dtrace; $starts_dtrace; dpkg -i /tmp/newer.deb /tmp/dtrace.deb"
	starts_alone
}

@test "an upgrade or a trigger leaves the cache off if it was disabled, and an installation after a removal does not" {
	without_local_copy
	install_deb
	in_layer 'dtrace-cache disable; dpkg -i /mnt/new/*.deb; make_moved_deb; dpkg -i /tmp/libdtrace2.deb'
	front_is disabled
	in_layer 'dpkg --remove dtrace-cache'
	install_deb
	front_is in-place
}

@test "an upgrade from 1.2 gives DTrace its place back, and keeps the cache enabled or disabled" {
	needs_release 1.2
	without_local_copy
	install_deb 1.2
	contains "$(in_layer 'dpkg-divert --list "*dtrace*"')" dtrace.distrib
	install_deb
	dtrace_is_untouched
	starts_on_the_cache
	in_layer 'dpkg --purge dtrace-cache libdtrace-cache1'
	equal "$(leftovers)" ""

	install_deb 1.2
	in_layer 'dtrace-cache disable'
	install_deb
	dtrace_is_untouched
	front_is disabled

	# An upgrade that fails once does not lose "enabled".
	in_layer 'dpkg -i /mnt/1.2/*.deb; dtrace-cache enable
		mkdir -p /tmp/rival/{DEBIAN,usr/libexec/dtrace-cache}; touch /tmp/rival/usr/libexec/dtrace-cache/dtrace-cache-front.so
		printf "Package: rival\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n" >/tmp/rival/DEBIAN/control
		repack rival; dpkg -i /tmp/rival.deb; dpkg -i /mnt/new/*.deb && false; dpkg --purge rival'
	install_deb
	starts_on_the_cache

	in_layer 'dpkg --purge dtrace-cache libdtrace-cache1; dpkg -i /mnt/1.2/*.deb; echo mine >/tmp/mine; mv /tmp/mine /usr/sbin/dtrace'
	install_deb
	dtrace_is_untouched
	equal "$(in_layer 'cat /usr/sbin/dtrace.dpkg-bak')" mine

	in_layer 'dpkg --purge dtrace-cache libdtrace-cache1; dpkg -i /mnt/1.2/*.deb; dpkg --force-depends --remove dtrace'
	install_deb
	in_layer 'test ! -e /usr/sbin/dtrace'
}

# upgrades_amid_starts COMMAND: the front of 1.3 is in place, and that replaces it.
upgrades_amid_starts() {
	in_layer 'test -e /usr/lib/dtrace-cache-front/libdtrace-0.so'
	equal "$(in_layer "amid_starts $1")" ""
	equal "$(in_layer 'ls /usr/lib/dtrace-cache-front' | xargs)" "1 2 3 libdtrace.so.2"
	in_layer 'mv $SYSTEM/libdtrace.so.2* /usr/lib/; ldconfig'
	starts_on_the_cache
}

@test "DTrace starts throughout an upgrade of the .deb from 1.3, a downgrade, and the purge of ours" {
	needs_release 1.3
	without_local_copy
	install_deb 1.3
	upgrades_amid_starts 'dpkg -i /mnt/new/*.deb'
	in_layer 'mv /usr/lib/libdtrace.so.2* $SYSTEM/; ldconfig'
	equal "$(in_layer 'amid_starts dpkg -i /mnt/1.3/*.deb')" ""
	starts_on_the_cache
	equal "$(in_layer 'amid_starts dpkg -i /mnt/new/*.deb')" ""
	equal "$(in_layer 'amid_starts dpkg --purge dtrace-cache libdtrace-cache1')" ""
	equal "$(leftovers)" ""
}

@test "so it does with the RPM" {
	needs_release 1.3
	without_local_copy
	# The old RPM takes what was compiled for the old .deb, which has the same paths.
	in_layer 'tar -I "gzip -1" -cf /tmp/dtrace-cache-1.3.0.tar.gz -C /mnt/1.3 --exclude=source/debian --transform=s/^source/dtrace-cache-1.3.0/ source
		make_our_rpm /tmp/*.tar.gz /tmp/old.rpm --define "__make make -o all"; rpm -i --nodeps /tmp/old.rpm' >/dev/null
	upgrades_amid_starts 'rpm -U --nodeps /mnt/ours.rpm'
}

@test "so it does with make install" {
	needs_release 1.3
	without_local_copy
	in_layer 'make -s -j"$(nproc)" -C /mnt/1.3/source BUILD=/tmp/build CFLAGS=-O0 install; dtrace-cache enable' >/dev/null
	upgrades_amid_starts 'bash -c "mount --bind /opt/source /src; make -s -C /src CFLAGS=\"-O2 -g1 -Werror\" install"'
}

# 1.3 does not know our front. It would leave it in place, and at its own removal delete it without
# a pause and forget the spare link.
@test "after a downgrade as the changelog says, 1.3 has its own front, and its purge leaves nothing" {
	needs_release 1.3
	without_local_copy
	install_deb
	in_layer 'dtrace-cache disable; dpkg -i /mnt/1.3/*.deb; dtrace-cache enable; test -e /usr/lib/dtrace-cache-front/libdtrace-0.so'
	starts_on_the_cache
	in_layer 'dpkg --purge dtrace-cache libdtrace-cache1'
	equal "$(leftovers)" ""
}

@test "each package stores the kernels that are installed already, and not the machine's, and a bad image fails neither" {
	without_local_copy
	small_root "$BATS_FILE_TMPDIR/kernels" 6.1
	in_layer 'cp -r /mnt/kernels/boot /; cp -r /mnt/kernels/lib /usr/; echo none >/boot/vmlinuz-0.1; mkdir /lib/modules/0.1'
	for pair in 'dpkg -i /mnt/new/*.deb|dpkg --purge dtrace-cache libdtrace-cache1' 'rpm -i --nodeps /mnt/ours.rpm|rpm -e dtrace-cache'; do
		run -0 in_layer "${pair%|*}"
		contains "$output" /boot/vmlinuz-0.1
		run -0 in_layer 'dtrace-cache list --json'
		json '[.entries[].release, .pieces[].release] | join(" ")' "$(release_of 6.1) $(release_of 6.1)"
		in_layer "${pair#*|}" >/dev/null
	done
}

@test "beside a copy in /usr/local, each installation renews and removes only its own front" {
	whose='grep -ho "/usr.*libexec" /etc/ld.so.conf.d/*dtrace-cache.conf'
	install_deb
	equal "$(in_layer "$whose")" /usr/libexec
	equal "$(in_layer "/usr/local/bin/dtrace-cache enable >/dev/null; dpkg --remove dtrace-cache >/dev/null; $whose")" /usr/local/libexec
	install_deb
	equal "$(in_layer "/usr/local/bin/dtrace-cache enable >/dev/null; make -s -C /opt/source uninstall >/dev/null; $whose")" /usr/libexec
	equal "$(in_layer 'dpkg --verify dtrace-cache')" ""
	starts_on_the_cache
}

@test "nothing is left after a purge though the command is broken, nor after an aborted installation" {
	without_local_copy
	install_deb
	in_layer 'rm /usr/bin/dtrace-cache; dpkg --purge dtrace-cache libdtrace-cache1'
	equal "$(leftovers)" ""
	run -0 in_layer 'mkdir -p /tmp/rival/{DEBIAN,usr/bin}; touch /tmp/rival/usr/bin/dtrace-cache
		printf "Package: rival\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n" >/tmp/rival/DEBIAN/control
		repack rival; dpkg -i /tmp/rival.deb; ! dpkg -i /mnt/new/dtrace-cache_*.deb; dpkg --purge rival'
	contains "$output" "trying to overwrite"
	equal "$(leftovers)" ""
}

@test "a removal outlasts an ldconfig that has read the old configuration, and ends during its pause" {
	without_local_copy
	in_layer 'own=/usr/local/lib/${SYSTEM##*/}; mkdir $own; mv $SYSTEM/libdtrace.so.2* $own/'
	install_deb
	in_layer 'cp /etc/ld.so.cache /etc/stale
		printf "#!/bin/sh\nmv /etc/stale /etc/ld.so.cache\n" | install /dev/stdin /usr/local/bin/sleep
		dpkg --no-triggers --remove dtrace-cache; test ! -e /etc/stale; dtrace -V'
}

@test "a start that has found the front outlasts a removal and a disable" {
	without_local_copy
	install_deb
	in_layer 'printf "#!/bin/sh\nexec /tmp/resume\n" | install /dev/stdin /usr/local/bin/sleep
		echo "int system(); unsigned sleep(unsigned seconds) { return seconds && system(\"/tmp/resume\"); }" |
			cc -std=gnu11 -shared -fPIC -x c -o /tmp/resume.so -'
	in_layer 'amid_a_start env LD_PRELOAD=/tmp/resume.so dtrace-cache disable'
	enable
	in_layer 'amid_a_start dpkg --remove dtrace-cache'
}

@test "an installation without chroot changes the target and not the host" {
	without_local_copy
	run -0 in_layer 'mkdir -p /tmp/target/var/lib/dpkg; cd /tmp/target; ln -s usr/lib usr/sbin .
		cp -a --parents /etc/ld.so.* /usr/sbin/ldconfig $SYSTEM/lib{c.so.6,dtrace.so.2*} .
		in_target="dpkg --root=/tmp/target --force-script-chrootless,depends"
		mkdir boot; cp /kernels/6.1/boot/vmlinuz-* boot/
		$in_target -i /mnt/new/*.deb >/dev/null 2>&1
		ls var/cache/dtrace/*.ctfa | wc -l; test ! -e /var/cache/dtrace
		ldconfig -r . -p | grep -c cache-front; ldconfig -p | grep -c cache-front || true
		$in_target --purge dtrace-cache libdtrace-cache1 >/dev/null 2>&1
		find . -name "*dtrace-cache*"'
	equal "${lines[*]}" "1 1 0"
}

@test "neither package claims to provide libdtrace, or needs it by the front's second name" {
	run -0 in_layer 'rpm -qp --provides --requires /mnt/ours.rpm; dpkg-deb --ctrl-tarfile /mnt/new/dtrace-cache_*.deb | tar -t'
	contains "$output" libbpf.so
	contains "$output" ./triggers
	for name in libdtrace.so libdtrace-real shlibs; do
		lacks "$output" $name
	done
}

with_dtrace_as_rpm() {
	without_local_copy
	in_layer 'rm /usr/sbin/dtrace $SYSTEM/libdtrace.so*; ldconfig'
}

@test "the RPM covers every way to start, owns the store, and leaves nothing when erased" {
	with_dtrace_as_rpm
	in_layer 'rpm -i --nodeps /mnt/dtrace-1.rpm; rpm -i --nodeps /mnt/ours.rpm'
	all_ways_take_the_cache
	equal "$(in_layer 'rpm -V --nodeps dtrace dtrace-cache; rpm -qf --qf "%{NAME}" /var/cache/dtrace; ls /var/cache/dtrace/*.ctfa >/dev/null')" dtrace-cache
	in_layer 'rpm -U --force --nodeps /mnt/ours.rpm'
	starts_on_the_cache
	in_layer 'dtrace-cache disable; rpm -U --force --nodeps /mnt/ours.rpm'
	front_is disabled
	in_layer 'dtrace-cache enable; rpm -e dtrace-cache'
	starts_alone
	equal "$(leftovers)" ""
}

@test "DTrace's RPM may come after ours, bring a new symbol version, move its library, and go" {
	with_dtrace_as_rpm
	in_layer 'rpm -i --nodeps /mnt/ours.rpm; rpm -i --nodeps /mnt/dtrace-1.rpm'
	starts_on_the_cache
	for pair in 2:starts_alone 3:starts_on_the_cache; do
		equal "$(in_layer "rpm -U --nodeps /mnt/dtrace-${pair%:*}.rpm 2>&1")" ""
		"${pair#*:}"
		in_layer 'rpm -U --nodeps --oldpackage /mnt/dtrace-1.rpm'
		starts_on_the_cache
	done
	in_layer 'rpm -e dtrace'
	front_is waiting
}

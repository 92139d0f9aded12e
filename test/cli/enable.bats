# enable and disable, on a root that has only a dtrace. test/integration has the real packages.
load setup

# make_root [dpkg]
make_root() {
	mkdir -p root/usr/{sbin,libexec,local/sbin}
	printf '#!/bin/sh\necho real\n' >root/usr/sbin/dtrace
	chmod 751 root/usr/sbin/dtrace
	if [[ $# == 1 ]]; then
		command -v dpkg-divert >/dev/null || skip "dpkg is not installed"
		mkdir -p root/var/lib/dpkg/{info,updates}
		printf 'Package: other\nStatus: install ok installed\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n\n' >root/var/lib/dpkg/status
	fi
	before=$(snapshot)
}

snapshot() {
	find root/usr -printf '%p %m %y\n' | sort
	find root/usr -type f -printf '%i %T@ ' -exec cksum {} \;
	cat root/var/lib/dpkg/diversions 2>/dev/null || true
}

@test "with dpkg it diverts DTrace, can be repeated, and is undone byte for byte" {
	make_root dpkg
	run -0 dtrace-cache enable --root root --dry-run
	contains "$output" "would divert /usr/sbin/dtrace"
	equal "$(snapshot)" "$before"
	dtrace-cache enable --root root
	cmp root/usr/sbin/dtrace "$BUILD/dtrace-cache-launcher"
	equal "$(root/usr/libexec/dtrace.distrib/dtrace)" real
	equal "$(dpkg-divert --root root --listpackage /usr/sbin/dtrace)" dtrace-cache

	enabled=$(snapshot)
	contains "$(dtrace-cache enable --root root)" already
	dtrace-cache disable --root root --dry-run
	equal "$(snapshot)" "$enabled"
	dtrace-cache disable --root root
	equal "$(snapshot)" "$before"
	contains "$(dtrace-cache disable --root root)" "not enabled"
}

@test "a failure at any step undoes the earlier ones" {
	make_root dpkg
	for call in mkdir link renameat renameat2; do
		run -1 traced -o /dev/null -e "inject=/^$call(at)?\$:error=EIO" dtrace-cache enable --root root
		contains "$output" "Input/output error"
		equal "$(snapshot)" "$before"
	done
	mkdir broken
	printf '#!/bin/sh\ncase "$*" in *--add* | *--remove*) exit 2 ;; esac\nexec "%s" "$@"\n' "$(command -v dpkg-divert)" >broken/dpkg-divert
	chmod +x broken/dpkg-divert
	PATH=$PWD/broken:$PATH run -1 dtrace-cache enable --root root
	equal "$(snapshot)" "$before"

	dtrace-cache enable --root root
	enabled=$(snapshot)
	PATH=$PWD/broken:$PATH run -1 dtrace-cache disable --root root
	run -1 traced -o /dev/null -e 'inject=/^rename(at)?2?$:error=EIO' dtrace-cache disable --root root
	equal "$(snapshot)" "$enabled"
}

@test "after a crash at any step, either verb finishes the job" {
	make_root dpkg
	for call in link renameat renameat2; do
		for first in disable enable; do
			run -137 traced -o /dev/null -e "inject=/^$call(at)?\$:signal=KILL" dtrace-cache enable --root root
			equal "$(root/usr/sbin/dtrace)" real
			dtrace-cache $first --root root
			dtrace-cache disable --root root
			equal "$(snapshot)" "$before"
		done
	done
}

@test "random sequences of enable, disable, upgrades, overwriting and kills lose no program" {
	command -v dpkg-divert >/dev/null || skip "dpkg is not installed"
	run -0 "$TOP/test/fault/enable-sequences" "${ENABLE_SEED:-1}" "${ENABLE_SEQUENCES:-12}"
	echo "# $output" >&3
}

@test "one run waits for another" {
	make_root dpkg
	(exec 9>root/usr/sbin/dtrace.dtrace-cache.lock && flock 9 && touch held &&
		until [ -e release ]; do sleep 0.05; done) 3>&- &
	# shellcheck disable=SC2034 # teardown ends it
	background=$!
	until [ -e held ]; do sleep 0.05; done
	touch trace
	traced -o trace -e trace=flock dtrace-cache enable --root root 3>&- &
	timeout 100 sh -c 'until grep -q EAGAIN trace; do sleep 0.05; done'
	equal "$(root/usr/sbin/dtrace) $(count root/usr/libexec/*)" "real 0"
	touch release
	wait $!
	cmp root/usr/sbin/dtrace "$BUILD/dtrace-cache-launcher"
}

@test "it waits for dpkg, unless dpkg is running it" {
	make_root dpkg
	mkdir -p package/DEBIAN
	printf 'Package: slow\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n' >package/DEBIAN/control
	printf '#!/bin/sh\ndtrace-cache enable && touch "%s/held" && while [ -e "%s/held" ]; do sleep 0.05; done\n' "$PWD" "$PWD" |
		install /dev/stdin package/DEBIAN/postinst
	dpkg-deb --root-owner-group --build package slow.deb
	dpkg --root="$PWD/root" --log=/dev/null --force-not-root,bad-path,script-chrootless -i slow.deb 3>&- &
	timeout 100 sh -c 'until [ -e held ]; do sleep 0.05; done'
	touch trace
	traced -o trace -e trace=fcntl dtrace-cache disable --root root 3>&- &
	timeout 100 sh -c 'until grep -q "F_SETLK.*EAGAIN" trace; do sleep 0.05; done' || touch gave-up
	cmp root/usr/sbin/dtrace "$BUILD/dtrace-cache-launcher" || touch gave-up
	rm held
	wait $!
	equal "$(root/usr/sbin/dtrace) $(count gave-up)" "real 0"
}

@test "if another program has replaced the launcher, both are kept and named" {
	make_root dpkg
	dtrace-cache enable --root root
	echo home-made | install /dev/stdin root/usr/sbin/dtrace
	before=$(snapshot)
	for verb in enable disable; do
		run -1 dtrace-cache $verb --root root
		contains "$output" "root/usr/sbin/dtrace is not our launcher"
		contains "$output" root/usr/libexec/dtrace.distrib/dtrace
		equal "$(snapshot)" "$before"
	done
	mv root/usr/sbin/dtrace kept
	dtrace-cache disable --root root
	equal "$(root/usr/sbin/dtrace)" real
}

@test "a program that arrives between the last look and the swap is put back" {
	make_root dpkg
	touch trace
	traced -o trace -e trace=renameat2 -e inject=renameat2:delay_enter=3s:when=3 dtrace-cache enable --root root >said 2>&1 3>&- &
	timeout 100 sh -c 'until grep -q RENAME_EXCHANGE trace; do sleep 0.02; done'
	echo home-made >late && mv late root/usr/sbin/dtrace
	wait $! && skip "this machine was too slow to come between"
	contains "$(cat said)" "another program has just been put there"
	equal "$(cat root/usr/sbin/dtrace) $(root/usr/libexec/dtrace.distrib/dtrace)" "home-made real"
}

@test "dpkg's environment moves the whole change to one system, and --root wins over it" {
	make_root dpkg
	cp -a root other
	DPKG_ROOT=$PWD/other DPKG_ADMINDIR=$PWD/other/var/lib/dpkg dtrace-cache enable --root root
	equal "$(count other/var/lib/dpkg/diversions other/usr/libexec/*)" 0
	equal "$(dpkg-divert --root root --listpackage /usr/sbin/dtrace)" dtrace-cache
	DPKG_ROOT=$PWD/root dtrace-cache disable
	equal "$(snapshot)" "$before"
}

@test "it does not claim every start while another dtrace comes first on PATH" {
	make_root dpkg
	cp root/usr/sbin/dtrace root/usr/local/sbin/
	run -0 dtrace-cache enable --root root
	contains "$output" "another program first, at /usr/local/sbin/dtrace"
	lacks "$output" "Every start"
}

@test "a dtrace that finds its files by its own path is left where it is" {
	make_root dpkg
	mv root/usr/sbin/dtrace{,.real}
	printf '#!/bin/sh\nexec "$0.real" "$@"\n' | install /dev/stdin root/usr/sbin/dtrace
	contains "$(dtrace-cache enable --root root)" "cannot be moved"
	equal "$(root/usr/sbin/dtrace)" real
}

@test "it can be enabled before DTrace is installed" {
	make_root dpkg
	mv root/usr/sbin/dtrace later
	contains "$(dtrace-cache enable --root root)" "DTrace is not installed"
	dtrace-cache disable --root root
	equal "$(find root/usr ! -type d)" ""
}

@test "without dpkg, or beside another's diversion, no packaged file is touched and the gaps are named" {
	for dpkg in "" dpkg; do
		rm -rf root
		make_root $dpkg
		[[ -z $dpkg ]] || dpkg-divert --root root --local --no-rename --add /usr/sbin/dtrace
		before=$(snapshot)
		run -0 dtrace-cache enable --root root
		contains "$output" "Left out: its full path, #! lines"
		equal "$(root/usr/sbin/dtrace)" real
		cmp root/usr/local/sbin/dtrace "$BUILD/dtrace-cache-launcher"
		dtrace-cache disable --root root
		equal "$(snapshot)" "$before"
	done
	cp root/usr/sbin/dtrace root/usr/local/sbin/
	run -1 dtrace-cache enable --root root
	contains "$output" "is another program"
}

@test "the launcher needs only libc, and starts DTrace with the adapter or without it" {
	needs_plain_build "a program without other libraries"
	equal "$(readelf -d "$BUILD/dtrace-cache-launcher" | grep NEEDED | grep -cv 'libc\.so\|libdl\.so\|libpthread\|ld-linux')" 0
	stand_in
	mkdir first
	cp "$BUILD"/{dtrace-cache-adapter.so,libdtrace-cache.so.1} first/
	cp "$BUILD/dtrace-cache-launcher" first/dtrace
	PATH=$PWD/first:$PWD/real:$PATH
	equal "$(dtrace -n x | head -4 | xargs)" "32 dtrace -n x"
	truncate -s 5000 first/dtrace-cache-adapter.so
	equal "$(dtrace 2>&1 | head -1)" "no archive"
}

@test "a build that is not installed is not enabled" {
	[ ! -e "$(sed -n "s/.*DTCACHE_LIBEXECDIR='\"\([^\"]*\).*/\1/p" "$BUILD/flags")/dtrace-cache-adapter.so" ] || skip "it is installed"
	run -1 dtrace-cache enable --dry-run
	contains "$output" "run 'make install' first"
}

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
		printf 'Package: other\nStatus: deinstall ok not-installed\n\n' >root/var/lib/dpkg/status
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
	for call in mkdir link renameat; do
		run -1 traced -o /dev/null -e "inject=/^$call(at)?2?\$:error=EIO" dtrace-cache enable --root root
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
	for call in link renameat; do
		for first in disable enable; do
			run -137 traced -o /dev/null -e "inject=/^$call(at)?2?\$:signal=KILL" dtrace-cache enable --root root
			equal "$(root/usr/sbin/dtrace)" real
			rm -f root/usr/sbin/*.tmp*
			dtrace-cache $first --root root
			dtrace-cache disable --root root
			equal "$(snapshot)" "$before"
		done
	done
}

@test "it can be enabled before DTrace is installed" {
	make_root dpkg
	mv root/usr/sbin/dtrace later
	dtrace-cache enable --root root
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

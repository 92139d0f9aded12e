# enable and disable, on a root that has only the loader's files. test/integration has the real DTrace.
load setup

CONF=root/etc/ld.so.conf.d
FRONT=root/usr/lib/dtrace-cache-front

# library DIR [ARG]: puts a libdtrace there.
library() {
	mkdir -p "root$1"
	echo 'int dtrace_errno(void) { return 0; }' | cc -shared -fPIC -Wl,-soname,libdtrace.so.2,--no-as-needed "${@:2}" -x c -o "root$1/libdtrace.so.2" -
}

# make_root [DIR...]: its system.conf names those directories, and then the system's.
make_root() {
	local private
	private=$(grep -ao '/[ -~]*/dtrace-cache-adapter.so' "$BUILD/dtrace-cache-front.so" | head -1)
	private=${private%/*}
	mkdir -p $CONF root/{sbin,usr/lib,system} "root$private"
	cp "$BUILD"/dtrace-cache-{front,adapter}.so "root$private"
	cp /sbin/ldconfig root/sbin/
	cp "$(cc -print-file-name=libc.so.6)" root/system/
	echo 'include /etc/ld.so.conf.d/*.conf' >root/etc/ld.so.conf
	printf '%s\n' "$@" /system >$CONF/system.conf
	library /system
	before=$(snapshot)
}

snapshot() {
	root/sbin/ldconfig -r root
	root/sbin/ldconfig -r root -p
	find root/{etc,usr} -printf '%p %m %y\n' | sort
}

# The file that the loader's cache leads to first.
first() {
	local path
	path=$(root/sbin/ldconfig -r root -p | sed -n '/libdtrace.so.2 /{s/.* => //p;q}')
	[[ ! -L root$path ]] || path=${path%/*}/$(readlink "root$path")
	[[ ! -L root$path ]] || path=$(readlink "root$path")
	echo "$path"
}

front_is_first() {
	equal "$(first)" /usr/lib/dtrace-cache-front/libdtrace-0.so
	contains "$(readelf -d $FRONT/libdtrace.so.2)" "Shared library: [/system/libdtrace.so.2]"
}

@test "it syncs the libraries that a start loads before it turns anything on" {
	make_root
	adapter=$(find root -name '*adapter.so')
	library=root$(sed -n "s/.*DTCACHE_LIBRARY='\"\([^\"]*\).*/\1/p" "$BUILD/flags")
	cp "$BUILD/dtrace-cache-unpack.so" "${adapter%/*}"
	install -D "$BUILD/libdtrace-cache.so.1" "$library"
	traced -y -o trace -e trace=fsync,renameat,renameat2 dtrace-cache enable --root root
	for file in "$adapter" "${adapter/adapter/unpack}" "$library" "${adapter%/*}" "${library%/*}"; do
		contains "$(sed '/^rename/q' trace)" "/$file>) = 0"
	done
	dtrace-cache disable --root root
	run -1 traced -o /dev/null -e inject=fsync:error=EIO:when=1 dtrace-cache enable --root root
	contains "$output" "adapter.so: cannot sync"
	equal "$(count $FRONT $CONF/*dtrace-cache*)" 0
}

@test "it puts the front first, under any umask, can be repeated, and is undone without a trace" {
	make_root
	run -0 dtrace-cache enable --root root --dry-run
	contains "$output" "a front for /system/libdtrace.so.2"
	equal "$(snapshot)" "$before"
	run -0 dtrace-cache enable --root root
	contains "$output" "could not be tried"
	front_is_first
	enabled=$(snapshot)
	(umask 077 && DPKG_ROOT=$PWD/root dtrace-cache enable)
	dtrace-cache disable --root root --dry-run
	equal "$(snapshot)" "$enabled"
	dtrace-cache disable --root root
	equal "$(first)" /system/libdtrace.so.2
	equal "$(snapshot)" "$before"
	contains "$(dtrace-cache disable --root root)" "not enabled"
}

@test "neither verb removes a file that is not ours" {
	make_root
	mkdir $FRONT
	touch $CONF/dtrace.conf $FRONT/notes
	dtrace-cache enable --root root
	dtrace-cache disable --root root
	equal "$(count $CONF/dtrace.conf $FRONT/notes)" 2
}

@test "a libdtrace that is put later where it would win over the system's wins over the front" {
	make_root '  /near1/  # a comment' $'/near2\r'
	dtrace-cache enable --root root
	echo /early >$CONF/a.conf
	echo /close >$CONF/system-local.conf
	echo /late >$CONF/z.conf
	for dir in /late /near2 /near1 /close /early; do
		library $dir
		root/sbin/ldconfig -r root
		if [[ $dir == /late ]]; then front_is_first; else equal "$(first | tr -s /)" $dir/libdtrace.so.2; fi
	done
	rm root/{near?,close,early}/*
	root/sbin/ldconfig -r root
	front_is_first
}

@test "so it does where only ld.so.conf names directories" {
	make_root
	rm $CONF/system.conf
	printf '/own\n/system\n' >>root/etc/ld.so.conf
	dtrace-cache enable --root root
	front_is_first
	echo /last >$CONF/zz_last.conf
	for dir in /own /last; do
		library $dir
		root/sbin/ldconfig -r root
		equal "$(first)" $dir/libdtrace.so.2
	done
	contains "$(dtrace-cache enable --root root)" "Left out: programs get /last/libdtrace.so.2"
}

@test "it fails, and undoes itself, where the front would hide a libdtrace" {
	[[ $EUID == 0 ]] || skip "without root, ldconfig -r follows no nested include"
	make_root 'include /etc/more.conf'
	echo /more >root/etc/more.conf
	library /more
	before=$(snapshot)
	run -1 dtrace-cache enable --root root
	contains "$output" "it hides /more/libdtrace.so.2"
	equal "$(snapshot)" "$before"
}

@test "so it does where the loader would not find the front" {
	make_root
	echo /system >root/etc/ld.so.conf
	before=$(snapshot)
	run -1 dtrace-cache enable --root root
	contains "$output" "the loader does not find it before /system/libdtrace.so.2"
	equal "$(snapshot)" "$before"
}

@test "--renew follows a libdtrace that comes and goes, and never enables" {
	make_root
	run -0 dtrace-cache enable --renew --root root
	equal "$output$(snapshot)" "$before"
	run -0 dtrace-cache enable --renew --root .
	rm root/system/libdtrace.so.2
	contains "$(dtrace-cache enable --root root)" "no libdtrace yet"
	library /system
	dtrace-cache enable --renew --root root
	front_is_first
	made=$(stat -c '%i %y' $FRONT/libdtrace-0.so)
	dtrace-cache enable --renew --root root
	equal "$(stat -c '%i %y' $FRONT/libdtrace-0.so)" "$made"
	rm root/system/libdtrace.so.2
	dtrace-cache enable --renew --root root
	equal "$(first)" ""
}

@test "--renew replaces an old front, and leaves another installation's alone" {
	make_root
	dtrace-cache enable --root root
	echo newer | tee -a "$(find root -name dtrace-cache-front.so)"
	dtrace-cache enable --renew --root root
	equal "$(tail -c 6 $FRONT/libdtrace-0.so)" newer

	sed -i '1s, for /, for /other/,' $CONF/*dtrace-cache.conf
	rm root/system/libdtrace.so.2
	dtrace-cache enable --renew --root root
	[ -f $FRONT/libdtrace-0.so ]
}

@test "an ldconfig that fails or is killed is a failure" {
	make_root
	for pair in 'echo no room; exit 1:failed: no room' 'kill -KILL $$:Killed'; do
		printf '#!/bin/sh\n%s\n' "${pair%%:*}" >root/sbin/ldconfig
		mkdir -p $FRONT
		run -1 dtrace-cache disable --root root
		contains "$output" "${pair#*:}"
	done
}

@test "a libdtrace gets a front only if that has each of its symbol versions" {
	make_root
	dtrace-cache enable --root root
	for version in LIBDTRACE_1.1 LIBDTRACE_1.15 TRACE_1.0; do
		echo "LIBDTRACE_1.0 { dtrace_errno; }; $version {};" >versions
		library /system -Wl,--version-script=versions
		dtrace-cache enable --renew --root root
		if [[ $version == *1.1 ]]; then front_is_first; else equal "$(first)" /system/libdtrace.so.2; fi
	done
	contains "$(dtrace-cache enable --root root)" "has a symbol version that the front lacks"
}

@test "--renew runs no program of a root that has not enabled the cache" {
	make_root
	printf '#!/bin/sh\ntouch "%s/ran"\n' "$PWD" >root/sbin/ldconfig
	dtrace-cache enable --renew --root root
	[ ! -e ran ]
}

@test "it follows libdtrace from the twin below /usr to libc's own directory" {
	make_root
	echo /usr/system >>$CONF/system.conf
	mkdir root/usr/system
	mv root/system/libdtrace.so.2 root/usr/system/
	dtrace-cache enable --root root
	contains "$(readelf -d $FRONT/libdtrace.so.2)" "[/usr/system/libdtrace.so.2]"
	mv root/usr/system/libdtrace.so.2 root/system/
	dtrace-cache enable --renew --root root
	front_is_first
}

@test "a libc for x32 or for a newer processor is not taken for the system's" {
	[[ $(uname -m) == x86_64 ]] || skip "those are x86-64's"
	make_root /x32
	mkdir -p root/x32 root/system/glibc-hwcaps/x86-64-v2
	cp root/system/libc.so.6 root/system/glibc-hwcaps/x86-64-v2/
	cc -mx32 -shared -nostdlib -Wl,-soname,libc.so.6 -x c -o root/x32/libc.so.6 /dev/null
	equal "$(snapshot | grep -c libc.so.6)" 3
	dtrace-cache enable --root root
	front_is_first
}

@test "without the loader's cache, enable says so and disable works" {
	make_root
	dtrace-cache enable --root root
	rm root/etc/ld.so.cache
	run -1 dtrace-cache enable --root root
	contains "$output" "run ldconfig"
	dtrace-cache disable --root root
	equal "$(snapshot)" "$before"
}

@test "a failure at any step undoes the earlier ones, and a run that is killed can be repeated or undone" {
	make_root /near
	for when in {mkdir,symlink,rename}:when=1+ fsync:when={1,3}+; do
		run -1 traced -o /dev/null -e "inject=/^${when%%:*}(at)?2?\$:error=EIO:${when#*:}" dtrace-cache enable --root root
		contains "$output" "Input/output error"
		equal "$(snapshot)" "$before"
	done
	for when in symlink:when=1 fsync:when={1..6} unlink:when={1,2}; do
		for verb in enable disable; do
			run -137 traced -o /dev/null -e "inject=/^${when%%:*}(at)?\$:signal=KILL:${when#*:}" dtrace-cache enable --root root
			dtrace-cache $verb --root root
			[[ $verb == disable ]] || front_is_first
			dtrace-cache disable --root root
			equal "$(snapshot)" "$before"
		done
	done
}

@test "runs at once take turns, and work where SIGCHLD is ignored" {
	make_root /near
	for _ in {1..8}; do printf 'enable\ndisable\n'; done | xargs -P 8 -I{} env --ignore-signal=CHLD dtrace-cache {} --root root >/dev/null
	dtrace-cache enable --root root
	front_is_first
}

@test "it names what is missing or forbidden, and changes nothing" {
	make_root
	run -1 dtrace-cache enable --root nowhere
	contains "$output" "nowhere: has no"
	chmod 555 $CONF
	run -1 as_user dtrace-cache enable --root root
	contains "$output" "without root"
	chmod 755 $CONF
	find root -name '*adapter.so' -exec chmod o+w {} +
	run -1 dtrace-cache enable --root root
	contains "$output" dtrace-cache-adapter.so
	find root -name '*adapter.so' -delete
	run -1 dtrace-cache enable --root root
	contains "$output" "install dtrace-cache first"
	equal "$(first)" /system/libdtrace.so.2
}

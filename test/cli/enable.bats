# enable and disable, on a root that has only the loader's files. test/integration has the real DTrace.
load setup

CONF=root/etc/ld.so.conf.d
FRONT=root/usr/lib/dtrace-cache-front

# library DIR [ARG]: puts a libdtrace there.
library() {
	mkdir -p "root$1"
	echo 'int dtrace_errno(void) { return 0; }' | cc -shared -fPIC -Wl,-soname,libdtrace.so.2,--no-as-needed "${@:2}" -x c -o "root$1/libdtrace.so.2" -
}

# setting NAME: a path that this build was given.
setting() {
	sed -n "s/.*DTCACHE_$1='\"\([^\"]*\).*/\1/p" "$BUILD/flags"
}

PRIVATE=root$(setting LIBEXECDIR)
LIBRARY=root$(setting LIBRARY)

# make_root [DIR...]: its system.conf names those directories, and then the system's.
make_root() {
	mkdir -p $CONF root/{sbin,usr/lib,system} "$PRIVATE" "${LIBRARY%/*}"
	install "$BUILD"/dtrace-cache-front.so "$PRIVATE"
	touch "$PRIVATE"/dtrace-cache-{adapter,unpack,examiner}.so "$LIBRARY.0"
	ln -s "${LIBRARY##*/}.0" "$LIBRARY"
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
	find root/{etc,usr,system} -printf '%p %m %y\n' | sort
}

# The file that the loader's cache leads to first.
first() {
	root/sbin/ldconfig -r root -p | sed -n '/libdtrace.so.2 /{s/.* => //p;q}'
}

# The directories that the links lead to, in the loader's order.
linked() {
	printf '%s\n' $FRONT/*/libdtrace-real.so.2 | sort -V | xargs readlink | sed 's,/libdtrace.so.2$,,' | xargs
}

front_is_first() {
	equal "$(first)" /usr/lib/dtrace-cache-front/libdtrace.so.2
	cmp $FRONT/libdtrace.so.2 "$PRIVATE/dtrace-cache-front.so"
	contains "$(linked)" /system
}

@test "it syncs the libraries and the links before it turns anything on" {
	make_root
	traced -y -o trace -e trace=fsync,rename,renameat,renameat2 dtrace-cache enable --root root
	for file in "$PRIVATE"{/dtrace-cache-{adapter,unpack}.so,} "$LIBRARY.0" "${LIBRARY%/*}" $FRONT{/1,/2,}; do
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
	contains "$output" "the front would look for libdtrace in /system"
	contains "$output" "would make the link /system/libdtrace-real.so.2"
	equal "$(snapshot)" "$before"
	run -0 dtrace-cache enable --root root
	equal "$output" "Enabled, but not tried: no dtrace is installed yet."
	front_is_first
	enabled=$(snapshot)
	dtrace-cache disable --root root
	(umask 077 && DPKG_ROOT=$PWD/root dtrace-cache enable)
	run -0 dtrace-cache disable --root root --dry-run
	contains "$output" "any link libdtrace-real.so.2 beside"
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

# The directories that ldconfig searches after ours, as it says itself.
searched_later() {
	LC_ALL=C root/sbin/ldconfig -r root -vNX 2>/dev/null | sed -n 's/^\(\/.*\): (from .*/\1/p' | sed '0,/cache-front/d' | xargs
}

@test "each directory that ldconfig searches after ours has a link, in its order, though it does not exist yet" {
	make_root '  /near1/  # a comment' $'/near2\r' /near1 /usr/../system
	echo /early >$CONF/a.conf
	echo /close >$CONF/system-local.conf
	echo /late >$CONF/z.conf
	echo /hidden >$CONF/.z.conf
	echo /unread >$CONF/z.conf.old
	echo /last >>root/etc/ld.so.conf
	dtrace-cache enable --root root
	mkdir root/{early,close,near1,near2,late,hidden,unread,last}
	equal "$(linked)" "$(searched_later)"
	contains "$(linked)" "/near1 /near2 /usr/../system /late /last"
}

@test "so it has where only ld.so.conf names directories" {
	make_root
	rm $CONF/system.conf
	echo /early >$CONF/zz_last.conf
	printf '/own\n/system\n' >>root/etc/ld.so.conf
	mkdir root/{early,own}
	dtrace-cache enable --root root
	front_is_first
	equal "$(linked)" "$(searched_later)"
	library /early
	contains "$(dtrace-cache enable --root root)" "The cache is bypassed: the loader finds /early/libdtrace.so.2 before the front"
}

@test "includes are followed, through patterns, relative paths and links that stay in the root" {
	[[ $EUID == 0 ]] || skip "without root, ldconfig -r follows no nested include"
	make_root $'include /opt/*/ld.conf\t../more.conf /none.conf'
	mkdir -p root/{opt/b,elsewhere,a,b,more,deep}
	ln -s /elsewhere root/opt/a
	echo /a >root/elsewhere/ld.conf
	echo /b >root/opt/b/ld.conf
	printf '/more\n include  deep.conf\n' >root/etc/more.conf
	echo /deep >root/etc/deep.conf
	echo 'include /etc/system.conf' >$CONF/indirect.conf
	mv $CONF/system.conf root/etc/ && sed -i 's,\.\./more,more,' root/etc/system.conf
	dtrace-cache enable --root root
	front_is_first
	equal "$(linked)" "$(searched_later)"
	contains "$(linked)" "/a /b /more /deep /system"
}

@test "it fails, and undoes itself, where the loader has more directories than the front has room for" {
	make_root /dir{1..31}
	run -1 dtrace-cache enable --root root
	contains "$output" "the front has room for 32"
	equal "$(snapshot)" "$before"
}

@test "so it does where the loader would not find the front" {
	make_root
	echo /system >root/etc/ld.so.conf
	before=$(snapshot)
	run -1 dtrace-cache enable --root root
	contains "$output" "see whether /etc/ld.so.conf includes /etc/ld.so.conf.d"
	equal "$(snapshot)" "$before"
}

@test "--renew never enables, writes nothing while all fits, and follows a new directory" {
	make_root
	run -0 dtrace-cache enable --renew --root root
	equal "$output$(snapshot)" "$before"
	run -0 dtrace-cache enable --renew --root .
	rm root/system/libdtrace.so.2
	contains "$(dtrace-cache enable --root root)" "no libdtrace is installed yet"
	front_is_first
	library /system
	dtrace-cache enable --renew --root root
	equal "$(readlink root/system/libdtrace-real.so.2)" libdtrace.so.2
	made=$(stat -c '%i %y' $FRONT/libdtrace.so.2 root/etc/ld.so.cache)
	chmod 555 $CONF
	run -0 as_user dtrace-cache enable --renew --root root
	chmod 755 $CONF
	equal "$output$(stat -c '%i %y' $FRONT/libdtrace.so.2 root/etc/ld.so.cache)" "$made"
	sed -i '1i /new' $CONF/system.conf
	traced -f -o trace -e trace=execve,unlink,unlinkat,symlink,symlinkat dtrace-cache enable --renew --root root
	front_is_first
	contains "$(linked)" "/new /system"
	# The front has left the cache, and is gone, before a link changes.
	equal "$(grep -Eo '"root"]|unlink.*"libdtrace.so.2"|real.so.2"' trace | grep -Eo 'root|unlink|real' | uniq | xargs)" "root unlink real root real"
}

@test "--renew replaces an old front, and leaves another installation's alone" {
	make_root
	dtrace-cache enable --root root
	echo newer >>"$PRIVATE/dtrace-cache-front.so"
	dtrace-cache enable --renew --root root
	front_is_first

	sed -i '1s, for /, for /other/,' $CONF/*dtrace-cache.conf
	echo newest >>"$PRIVATE/dtrace-cache-front.so"
	dtrace-cache enable --renew --root root
	equal "$(tail -c 6 $FRONT/libdtrace.so.2)" newer
}

@test "an ldconfig that fails at first is run again, and so is one whose cache another replaces" {
	make_root
	mv root/sbin/ldconfig real-ldconfig
	cp root/etc/ld.so.cache stale
	install /dev/stdin root/sbin/ldconfig <<-'EOT'
		#!/bin/sh
		echo >>runs
		[ $(($(wc -l <runs) % 2)) = 0 ] || [ "$3" = -vNX ] || exit 1
		./real-ldconfig "$@" || exit
		[ -n "$3" ] || [ ! -e stale ] || [ ! -d root/usr/lib/dtrace-cache-front ] || mv stale root/etc/ld.so.cache
	EOT
	dtrace-cache enable --root root
	cp real-ldconfig root/sbin/ldconfig
	front_is_first
}

# ldconfig can still read.
fill_disk() {
	# shellcheck disable=SC2016
	printf '#!/bin/sh\n[ -z "$3" ] || exec /sbin/ldconfig "$@"\necho no room; exit 1\n' | install /dev/stdin root/sbin/ldconfig
}

@test "disable takes the front out though ldconfig fails, as on a full disk" {
	make_root
	dtrace-cache enable --root root
	fill_disk
	run -1 dtrace-cache disable --root root
	contains "$output" "failed: no room; the front is gone, but run ldconfig"
	equal "$(count $FRONT $CONF/*dtrace-cache* root/system/*real*)" 0
}

@test "but the front stays if the loader would then find no libdtrace, or another" {
	make_root /near
	library /near
	dtrace-cache enable --root root
	fill_disk
	for verb in enable disable; do
		run -1 dtrace-cache $verb --root root
		contains "$output" "the front stays, since it alone now leads to /near/libdtrace.so.2"
		front_is_first
	done
}

@test "a file that ldconfig passes over keeps the front from ever being put in" {
	make_root /near
	dtrace-cache enable --root root
	mkdir root/near
	for make in touch mkdir 'cp root/system/libc.so.6'; do
		$make root/near/libdtrace.so.2
		for _ in 1 2; do
			run -1 traced -o trace -e trace=rename dtrace-cache enable --renew --root root
			contains "$output" "a link leads to /near/libdtrace.so.2, which ldconfig has not taken"
			equal "$(first)" /system/libdtrace.so.2
			lacks "$(<trace)" new-front
		done
		rm -r root/near/*
	done
}

@test "such a file takes another installation's front out too, but a refusal of our own files does not" {
	make_root /near
	dtrace-cache enable --root root
	sed -i '1s, for /, for /other/,' $CONF/*dtrace-cache.conf
	chmod g+w "$PRIVATE"
	run -1 dtrace-cache enable --root root
	contains "$output" "so the other installation's front stays"
	front_is_first
	install -D /dev/null root/near/libdtrace.so.2
	run -1 dtrace-cache enable --root root --dry-run
	contains "$output" "so the front would be taken out"
	front_is_first
	run -1 dtrace-cache enable --root root
	contains "$output" "so the front is taken out"
	contains "$output" "another installation had enabled the cache"
	equal "$(first)" /system/libdtrace.so.2
}

@test "a directory that cannot be searched gets no link, at which the loader would give up" {
	make_root /file /loop /near
	dtrace-cache enable --root root
	touch root/file
	ln -s loop root/loop
	dtrace-cache enable --renew --root root
	front_is_first
	[[ $(linked) == "/near /system"* ]]
	equal "$(dtrace-cache enable --root root --dry-run | sed -n 's/.* look for libdtrace in //p' | xargs)" "$(linked)"
}

@test "the front is never put in if its links would not lead to the real libdtrace" {
	make_root relative
	library /relative
	run -1 traced -o trace -e trace=/^rename dtrace-cache enable --root root
	contains "$output" "its links do not lead to relative/libdtrace.so.2; so the front is not put in"
	lacks "$(<trace)" new-front
}

@test "an equals sign is part of a directory's name, unless a type of library follows it" {
	make_root /dtrace=2 /old=libc6
	dtrace-cache enable --root root
	[[ $(linked) == "/dtrace=2 /old /system"* ]]
}

@test "the loader's own directories get links though ldconfig does not say where it has them from" {
	make_root
	printf '#!/bin/bash -e\nset -o pipefail\n/sbin/ldconfig "$@" | sed "s/ (from .*//"\n' | install /dev/stdin root/sbin/ldconfig
	dtrace-cache enable --root root
	equal "$(linked)" "/system /usr/lib"
}

@test "a copy of the front is named, and keeps the links that it needs" {
	make_root
	dtrace-cache enable --root root
	echo /early >$CONF/a.conf
	install -D $FRONT/libdtrace.so.2 root/early/libdtrace.so.2
	run -1 dtrace-cache enable --root root
	contains "$output" "/early/libdtrace.so.2 is a copy of our front"
	contains "$(linked)" /system
	run -1 dtrace-cache disable --root root
	contains "$output" "the cache is disabled, but /early/libdtrace.so.2 is a copy of our front"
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
	contains "$(dtrace-cache enable --root root)" "The cache is bypassed: /system/libdtrace.so.2 has a symbol version that the front lacks, TRACE_1.0"
	library /system
	dtrace-cache enable --renew --root root
	front_is_first
}

@test "nor does one that finds its own libraries by its place" {
	make_root
	# shellcheck disable=SC2016
	for flags in '--enable-new-dtags,-rpath,/opt:$ORIGIN/own' '--disable-new-dtags,-rpath,${ORIGIN}'; do
		library /system -Wl,-rpath,/opt
		dtrace-cache enable --root root
		front_is_first
		library /system "-Wl,$flags"
		contains "$(dtrace-cache enable --root root)" "The cache is bypassed: /system/libdtrace.so.2 finds its own libraries by"
		equal "$(first)" /system/libdtrace.so.2
	done
}

@test "--renew runs no program of a root that has not enabled the cache" {
	make_root
	printf '#!/bin/sh\ntouch "%s/ran"\n' "$PWD" >root/sbin/ldconfig
	dtrace-cache enable --renew --root root
	[ ! -e ran ]
}

@test "a library for x32, or a libc for a newer processor, is not taken for the system's" {
	[[ $(uname -m) == x86_64 ]] || skip "those are x86-64's"
	make_root /x32
	mkdir -p root/x32 root/system/glibc-hwcaps/x86-64-v2
	cp root/system/libc.so.6 root/system/glibc-hwcaps/x86-64-v2/
	cc -mx32 -shared -nostdlib -Wl,-soname,libc.so.6 -x c -o root/x32/libc.so.6 /dev/null
	equal "$(snapshot | grep -c 'libc.so.6 (')" 3
	cc -mx32 -shared -nostdlib -Wl,-soname,libdtrace.so.2 -x c -o root/x32/libdtrace.so.2 /dev/null
	equal "$(dtrace-cache enable --root root)" "Enabled, but not tried: no dtrace is installed yet."
	contains "$(linked)" "/x32 /system "
}

@test "both verbs work without the loader's cache" {
	make_root
	dtrace-cache enable --root root
	rm root/etc/ld.so.cache
	dtrace-cache enable --root root
	rm root/etc/ld.so.cache
	dtrace-cache disable --root root
	equal "$(snapshot)" "$before"
}

@test "a failure at any step undoes the earlier ones, and a run that is killed can be repeated or undone" {
	make_root /near
	for when in {mkdir,symlink,rename}:when=1+ fsync:when={1,11,17}+; do
		run -1 traced -o /dev/null -e "inject=/^${when%%:*}(at)?2?\$:error=EIO:${when#*:}" dtrace-cache enable --root root
		contains "$output" "Input/output error"
		equal "$(snapshot)" "$before"
	done
	for when in $(sampled symlink:when={1,2} fsync:when={1,{11..19}} unlink:when=1); do
		for verb in enable disable; do
			run -137 traced -o /dev/null -e "inject=/^${when%%:*}(at)?\$:signal=KILL:${when#*:}" dtrace-cache enable --root root
			dtrace-cache $verb --root root
			[[ $verb == disable ]] || front_is_first
			dtrace-cache disable --root root
			equal "$(snapshot)" "$before"
		done
	done
}

@test "if memory runs out, it leaves no lock, and DTrace can start" {
	make_root /near
	for nth in $(seq 1 "${ALLOCATION_STEP:-97}" 5000); do
		! FAIL_FROM=$nth "$BUILD/dtrace-cache-failing" enable --root root >/dev/null 2>&1 || break
		equal "$nth: $(count $CONF/*.lock)" "$nth: 0"
		[[ $(first) == /system/* ]] || front_is_first
	done
	front_is_first
	((nth > 200))
}

@test "if memory runs out while the front is tried, the front is taken out" {
	make_root /near
	for nth in $(seq 1 "${ALLOCATION_STEP:-29}" 5000); do
		! FAIL_ONCE=1 FAIL_FROM=$nth "$BUILD/dtrace-cache-failing" enable --root root >said 2>&1 || dtrace-cache disable --root root
		[[ $(first) == /system/* ]] || equal "$nth: $(<said)" "$nth: the front is not first"
		! grep -q 'could not be tried' said || return 0
	done
	false
}

@test "a disable that is killed never leaves the front in the cache without its links" {
	make_root /near
	for when in unlink:when={1..5} unlinkat:when={1,2} rmdir:when=1; do
		dtrace-cache enable --root root
		run -137 traced -o /dev/null -e "inject=/^${when%%:*}(at)?\$:signal=KILL:${when#*:}" dtrace-cache disable --root root
		[[ $(first) == /system/* ]] || front_is_first
		dtrace-cache disable --root root
		equal "$(snapshot)" "$before"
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
	for file in "$PRIVATE"/dtrace-cache-{adapter,front}.so "$LIBRARY.0"; do
		mv "$file" gone
		run -1 dtrace-cache enable --root root
		contains "$output" "is missing: install dtrace-cache first"
		mv gone "$file"
	done
	sed -i s/libdtrace-real/libdtrace-fake/ "$PRIVATE/dtrace-cache-front.so"
	run -1 dtrace-cache enable --root root
	contains "$output" "is damaged or of another version"
	equal "$(snapshot)" "$before"
}

# refuses_each HARM MEND: of each file that root's DTrace would load from us, and each directory on the way.
refuses_each() {
	make_root /near /other/lib
	mkdir root/{near,other,linked}
	mv "$LIBRARY.0" root/linked/library
	ln -s /linked/library "$LIBRARY.0"
	mapfile -t paths < <(sampled "$PRIVATE"{/*,,/..} "${LIBRARY%/*}" root{/linked{/library,},/usr/lib,/usr,,/near,/other} $FRONT{/libdtrace.so.2,/2,})
	for path in "${paths[@]}"; do
		dtrace-cache enable --root root
		$1 "$path"
		run -1 dtrace-cache enable --renew --root root
		contains "$output" "$(realpath -m --relative-to=. "$path"): not trusted"
		equal "$(first)" /system/libdtrace.so.2
		[[ $path == "$FRONT"* ]] && continue
		run -1 dtrace-cache enable --root root
		equal "$(first)" /system/libdtrace.so.2
		$2 "$path"
	done
	# A directory after libdtrace's own is not reached while that is there.
	mkdir root/late
	$1 root/late
	echo /late >$CONF/z.conf
	dtrace-cache enable --root root
	front_is_first
}

@test "it refuses, and takes the front out, if others can write what root would load" {
	refuses_each "chmod g+w" "chmod g-w"
}

@test "so it does if another user owns that" {
	needs_root
	refuses_each "chown 65534" "chown 0"
}

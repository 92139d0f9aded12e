load setup

# The session must be right, and status must say why the next start is no hit.
works_but_misses() {
	equal "$(size_of 'struct beta_state')" 24
	run -1 ${run_as:+"$run_as"} dtrace-cache status --btf btf
	contains "$output" "$1"
}

@test "the default store is /var/cache/dtrace, which other users read but do not write" {
	needs_root
	needs_mounts
	unset DTRACE_CACHE_DIR
	install -d -o 65534 home
	export -f as_user
	export HOME=$PWD/home BUILD scratch
	run -0 with_mounts 'dtrace-cache build --btf btf; as_user dtrace-cache build --btf btf; as_user dtrace-cache build --btf btf --build-id 01
		XDG_CACHE_HOME=$HOME/xdg as_user dtrace-cache build --btf btf --build-id 02; as_user dtrace-cache prune --all; ls /var/cache/dtrace'
	contains "${lines[0]}" /var/cache/dtrace/nobuildid-
	equal "${lines[1]}" "${lines[0]}"
	contains "${lines[2]}" "$HOME/.cache/dtrace/01-"
	contains "${lines[3]}" "$HOME/xdg/dtrace/02-"
	contains "${lines[-1]}" nobuildid-
	equal "$(count home/.cache/dtrace/*.ctfa) $(stat -c %a home/.cache/dtrace)" "0 700"
}

@test "root with another user's HOME leaves that user's store alone" {
	needs_root
	needs_mounts
	install -d -o 65534 home
	entry=$(as_user dtrace-cache build --btf btf --cache-dir home/.cache/dtrace)
	unset DTRACE_CACHE_DIR
	export HOME=$PWD/home
	run -0 with_mounts 'dtrace-cache list; dtrace-cache verify; dtrace-cache prune --all; dtrace-cache build --btf btf'
	contains "${lines[-1]}" /var/cache/dtrace/
	[ -f "$entry" ]
}

@test "no store is made in another user's HOME, or in one that is relative" {
	needs_root
	needs_mounts
	unset DTRACE_CACHE_DIR
	install -d -o 65534 home
	for setting in "HOME='$PWD/home'" HOME=own "HOME= XDG_CACHE_HOME=own"; do
		run -1 with_mounts "mount -o remount,ro /var/cache; $setting dtrace-cache build --btf btf"
		equal "$(count home/.cache own)" 0
	done
}

@test "a set-group-ID program takes neither its BTF, its store nor its settings from the environment" {
	needs_root
	needs_mounts
	needs_btf
	[[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "/tmp is mounted nosuid"
	$TEST_CC -I"$TOP" -I"$TOP/libdtrace" -o host "$TOP/example/type-size.c" -L"$BUILD" -Wl,-rpath,"$BUILD" -ldtrace-cache -lctf-nobfd
	$TEST_CC -D_GNU_SOURCE -I"$TOP" -o dtrace "$TOP/test/helpers/fake_dtrace_main.c" -L"$BUILD" -Wl,-rpath,"$BUILD:$BUILD/test",--no-as-needed \
		-l:dtrace-cache-adapter.so "$BUILD/test/libfake-debian.so" -ldtrace-cache -lctf-nobfd
	chgrp 65534 host dtrace
	chmod 2755 host dtrace
	make_btf vmlinux other 24
	echo 'cache = off' >conf
	run -0 with_mounts "mount --bind btf /sys/kernel/btf
		DTRACE_OPT_BTFPATH=other DTRACE_CACHE_CONFIG=conf DTRACE_CACHE=off ./host 'struct task'
		dtrace-cache exec --cache-dir store env -u LD_PRELOAD ./dtrace >said
		rm /var/cache/dtrace/*.ctfa; chmod 777 /var/cache/dtrace
		HOME='$PWD/home' XDG_CACHE_HOME='$PWD/home' ./host int"
	contains "$output" "task: 32 bytes"
	equal "$(head -1 said) $(count store home)" "32 0"
}

@test "a packager's entry is a hit with a read-only /var, and one more module converts only that" {
	needs_mounts
	unset DTRACE_CACHE_DIR HOME
	directory=$(sed -n "s/.*DTCACHE_PREFIX='\"\([^\"]*\).*/\1/p" "$BUILD/flags")/lib
	[[ $directory != /usr/lib && -d $directory ]] || skip "$directory cannot be hidden"
	run -0 with_mounts "mount -t tmpfs -o mode=755 none $directory; mount -t tmpfs -o ro,mode=755 none /var/cache
		dtrace-cache build --btf btf -o $directory/dtrace-cache/
		dtrace-cache status --btf btf
		make_btf module btf gamma 24
		type-size -v -b btf 'struct beta_state' 'struct gamma_state'
		dtrace-cache prune --all; dtrace-cache prune --all --cache-dir $directory/dtrace-cache || true
		dtrace-cache list; cp -r $directory/dtrace-cache shipped"
	contains "$output" "next start: hit"
	equal "$(grep converted <<<"$output")" "type-size: converted module gamma"
	contains "$output" "beta_state: 24 bytes"
	contains "$output" "gamma_state: 32 bytes"
	contains "$output" "never pruned"
	contains "${lines[-1]}" packaged
	run -1 grep -r gamma_state shipped
}

@test "a full disk fails no session and keeps no partial file" {
	needs_mounts
	mkdir store
	run -0 with_mounts 'mount -t tmpfs -o size=4k,mode=755 none store; head -c 4096 /dev/zero >store/filler
		type-size -b btf "struct beta_state"; dtrace-cache build --btf btf || echo "build: $?"; ls store'
	contains "$output" "beta_state: 24 bytes"
	contains "$output" "No space left on device"
	equal "$(grep -v CACHEDIR.TAG <<<"$output" | tail -2 | xargs)" "build: 1 filler"
}

@test "a disk that a crashed writer has filled heals" {
	needs_mounts
	name=$(basename "$(dtrace-cache build --btf btf -o out/)")
	mkdir store
	run -0 with_mounts "mount -t tmpfs -o size=64k,mode=755 none store; head -c 64k /dev/zero >store/$name.tmp0badf00d
		dtrace-cache build --btf btf; ls store"
	equal "${lines[-1]}" "$name"
	lacks "$output" .tmp
}

@test "a module that was refused is not tried again under the writer's lock" {
	dtrace-cache build --btf btf
	echo junk >btf/bad
	for expected in 1 0; do
		run -1 traced -f -o trace -e trace=flock type-size -b btf -m bad int
		contains "$output" "btf/bad: not BTF"
		equal "$(grep -cm1 flock trace)" $expected
	done
	# A record that another version wrote, or that is torn, is none.
	for damage in "sed -i 1s/revision/REVISION/" "truncate -s -1"; do
		$damage store/*.refused
		run -1 traced -f -o trace -e trace=flock type-size -b btf -m bad int
		grep -q flock trace
	done
	make_btf module btf bad 8
	equal "$(size_of -m bad 'struct bad_state')" 16
}

@test "a read-only store fails no session" {
	mkdir -m 555 store
	run_as=as_user works_but_misses "cannot be written"
	run -1 as_user dtrace-cache build --btf btf
	run -1 as_user dtrace-cache prune
}

@test "a limit on file size fails no session" {
	needs_plain_build "a limit on file size"
	run -0 bash -c 'ulimit -f 0; type-size -b btf "struct beta_state"'
	contains "$output" "beta_state: 24 bytes"
	contains "$output" "File too large"
	equal "$(ls store)" ""

	dtrace-cache build --btf btf
	export DTRACE_CACHE_COUNTS_DIR=$DTRACE_CACHE_COUNTS_DIR/limited
	equal "$(size_of 'struct task')" 32
	truncate -s 2048 "$(echo "$DTRACE_CACHE_COUNTS_DIR"/*.hits)"
	run -0 bash -c 'ulimit -f 1; type-size -b btf "struct beta_state"'
}

@test "the modes do not depend on the umask" {
	for mask in 000 077 777; do
		entry=$(umask $mask && dtrace-cache build --btf btf --cache-dir "$mask/store")
		equal "$(stat -c %a "$mask" "$mask/store" "$entry" | xargs)" "755 755 644"
	done
}

@test "without HOME or a writable store, a session works from memory" {
	needs_root
	needs_mounts
	unset DTRACE_CACHE_DIR HOME
	export -f as_user
	export BUILD scratch
	run -1 with_mounts 'as_user type-size -b btf "struct beta_state"; as_user dtrace-cache status --btf btf'
	contains "$output" "beta_state: 24 bytes"
	contains "$output" "writes to:  no store"
}

@test "a store that is a file fails no session" {
	echo precious >store
	works_but_misses "Not a directory"
	equal "$(cat store)" precious
}

@test "a store that others can write is neither read nor written" {
	entry=$(dtrace-cache build --btf btf)
	inode=$(stat -c %i "$entry")
	for mode in 775 1777; do
		chmod $mode store
		works_but_misses "not trusted: other users can write to it"
		run -1 dtrace-cache prune --all
	done
	equal "$(stat -c %i "$entry")" "$inode"
}

@test "another user's store, entry or link is refused, even by root" {
	needs_root
	entry=$(dtrace-cache build --btf btf)
	chown 65534 "$entry"
	run -1 dtrace-cache status --btf btf
	contains "$output" "belongs to another user"
	chown 65534 store
	works_but_misses "store: not trusted: it belongs to another user"

	chown -R 0 store
	mv store real
	ln -s real store
	dtrace-cache path --btf btf
	chown -h 65534 store
	works_but_misses "the link belongs to another user"
}

@test "an entry that others can write, a link, a FIFO or a device is refused and replaced" {
	entry=$(dtrace-cache build --btf btf)
	cp "$entry" sound
	for kind in "other users can write" "a symbolic link" "a FIFO" "a device"; do
		[[ $kind != "a device" || $EUID == 0 ]] || continue
		rm "$entry"
		case $kind in
		other*) install -m 666 sound "$entry" ;;
		*link) ln -s ../sound "$entry" ;;
		*FIFO) mkfifo "$entry" ;;
		*device) mknod "$entry" c 1 5 ;;
		esac
		run -1 timeout 60 dtrace-cache status --btf btf
		contains "${lines[0]}" "not trusted"
		contains "${lines[0]}" "$kind"
		equal "$(size_of 'struct task')" 32
		equal "$(stat -c '%F %a' "$entry")" "regular file 644"
	done
}

@test "nothing is written through a link in the store, or into a directory that others can write" {
	entry=$(dtrace-cache build --btf btf)
	rm "$entry"
	mkdir elsewhere
	ln -s ../elsewhere/lock "$entry.lock"
	ln -sf ../elsewhere/test store/.freeze-test
	rm -r store/.usage
	ln -s ../elsewhere store/.usage
	equal "$(size_of 'struct task')" 32
	rm store/.usage
	mkdir store/.usage
	ln -s ../../elsewhere/used "store/.usage/$(basename "$entry" .v1.ctfa)"
	equal "$(size_of 'struct task')" 32
	dtrace-cache rebuild --btf btf
	equal "$(ls -A elsewhere)" ""

	rm store/.usage/*
	chmod 777 store/.usage
	dtrace-cache rebuild --btf btf
	equal "$(ls -A store/.usage)" ""
}

@test "the entry is whole and synced before its name appears, and the name is synced after" {
	mkdir store
	traced -o trace -y -e trace=openat,writev,fchmod,fsync,renameat,renameat2 dtrace-cache build --btf btf/vmlinux
	order=$(sed -En 's/^(writev|fchmod|fsync)\([0-9]+<[^>]*\.tmp[0-9a-f]+>.*/\1/p; s/^renameat.*/rename/p
		s/^fsync\([0-9]+<[^>]*\/store>.*/fsync-directory/p' trace | uniq | xargs)
	equal "$order" "writev fchmod fsync rename fsync-directory"
	grep -q '\.tmp.*O_EXCL' trace
}

@test "a writer that is killed at any system call leaves the old entry or the new one" {
	old=$(dtrace-cache build --btf btf)
	cp -a store before
	make_btf module btf gamma 24
	traced -o trace dtrace-cache build --btf btf -j 1
	cp "$old" new

	# Each call from the first look at the lock on, as its name and which of that name it is.
	awk -F'(' '/^[a-z]/ { n[$1]++ } /\.lock/ { on = 1 } on && /^[a-z]/ && !/exit_group|brk|\.gcda/ { print $1, n[$1] } /unlinkat.*\.lock/ { exit }' trace >calls
	(($(wc -l <calls) > 20))
	while read -r call nth; do
		echo "killed at $call number $nth"
		rm -r store
		cp -a before store
		run -137 traced -o /dev/null -e "inject=$call:signal=KILL:when=$nth" dtrace-cache build --btf btf -j 1
		cmp -s "$old" before/*.ctfa || cmp "$old" new
		run -0 type-size -b btf 'struct gamma_state'
		contains "$output" "gamma_state: 32 bytes"
		lacks "$output" "without the lock"
		cmp "$old" new
		dtrace-cache prune --keep 1
		equal "$(count store/*.ctfa*)" 1
	done < <(sed -n "1~${SWEEP_STEP:-1}p" calls)
}

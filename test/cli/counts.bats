# The counts of starts and the times of last use, which a hit keeps without writing to the store.
load setup

own_counts() {
	export DTRACE_CACHE_COUNTS_DIR=$DTRACE_CACHE_COUNTS_DIR/$BATS_SUITE_TEST_NUMBER-$$
}

reboot_the_machine() {
	rm -r "$DTRACE_CACHE_COUNTS_DIR"
}

needs_access_times() {
	[[ $(findmnt -no OPTIONS -T .) != *noatime* ]] || skip "/tmp is mounted noatime"
}

# Makes the old entries 01, which the source "used" has, and 02, which is a day younger.
two_old_entries() {
	own_counts
	cp -r btf used
	give_build_id used 01
	touch -d "41 days ago" "$(dtrace-cache build --btf used)"
	touch -d "40 days ago" "$(dtrace-cache build --btf btf --build-id 02)"
}

left() {
	equal "$(cd store && echo 0?-*.ctfa | sed 's/-[^ ]*//g')" "$1"
}

@test "a hit makes no call that writes to a store, locks a file or uses a socket" {
	stand_in
	dtrace-cache build
	FAKE_SYMBOLS=100000 traced -ff -y -o trace dtrace-cache exec real/dtrace -t beta 'struct beta_state' >said
	equal "$(<said)" 24
	cat trace.* >trace
	grep -F "$PWD/store" trace >on-store
	contains "$(<on-store)" .ctfa
	equal "$(grep -vE '^(openat|(new)?fstat(at)?|statx|readlink(at)?|fcntl|mmap|getdents64|p?read(64)?|close)\(' on-store)" ""
	equal "$(grep -E 'O_(WRONLY|RDWR|CREAT|TRUNC)|PROT_WRITE' on-store)" ""
	equal "$(grep -E '^(flock|socket|send|recv)' trace)" ""
}

@test "status counts hits, misses and bypasses, from many writers" {
	stand_in
	PATH=$PWD/real:$PATH
	contains "$(dtrace-cache status || true)" "starts:     none counted since the boot"
	dtrace-cache exec dtrace >/dev/null
	seq 40 | xargs -P 8 -I{} dtrace-cache exec dtrace >/dev/null
	DTRACE_OPT_CTFPATH=own dtrace-cache exec dtrace >/dev/null
	touch -d @0 store/.usage/*
	for _ in 1 2; do
		run -0 dtrace-cache status --json
		json '.starts | [.hits, .misses, .stood_aside, .last_reason, .not_counted] | @csv' '40,1,1,"ctfpath is set",'
	done
	json "[now - (.entry.last_used, .starts.since) | . > -5 and . < 600] | all" true
	since=$(jq .starts.since <<<"$output")
	contains "$(dtrace-cache status)" "40 hits, 1 miss, 1 bypassed, since $(date -d "@$since" '+%F %R')"
}

@test "the counts and the store's size stay while the cache is off" {
	own_counts
	equal "$(size_of 'struct task')" 32
	DTRACE_CACHE=off DTRACE_CACHE_MAX_SIZE=1M run -1 dtrace-cache status --btf btf --json
	json '[.starts.misses, .stores[0].size, .stores[0].max_size] | @csv' "1,$(stat -c %s store/*.ctfa),1048576"
	DTRACE_CACHE=off run -1 dtrace-cache status --btf btf
	contains "$output" "0 hits, 1 miss"
	lacks "$output" "also has"
	contains "$output" " KiB of 1.0 GiB in $PWD/store"
}

@test "each store has counts of its own, however its path is spelt, until prune --all" {
	own_counts
	equal "$(size_of 'struct task')" 32
	ln -s store link
	for dir in ./store/ link; do
		run -0 dtrace-cache status --btf btf --cache-dir $dir --json
		json .starts.misses 1
	done
	run -1 dtrace-cache status --btf btf --cache-dir other --json
	json '.starts | [.misses, .since] | @csv' 0,
	for choice in "--all --dry-run" "--kernel 1.0" "--keep 0"; do
		read -ra choice <<<"$choice"
		dtrace-cache prune "${choice[@]}"
		contains "$(dtrace-cache status --btf btf || true)" "1 miss"
	done
	dtrace-cache prune --all
	equal "$(count "$DTRACE_CACHE_COUNTS_DIR" store/.usage)" 0
}

@test "another root that shares the directory of counts has its own" {
	needs_mounts
	equal "$(size_of 'struct task')" 32
	mkdir root
	run -0 with_mounts 'mount -t tmpfs none root
		for top in /*; do [[ ! -d $top ]] || { mkdir root$top; mount --rbind $top root$top; }; done
		PATH=$PATH:/usr/sbin chroot root dtrace-cache status --btf "$PWD/btf"'
	contains "$output" "starts:     none counted"
}

@test "nothing is counted on a disk, through a link or where others can write, and status says why" {
	own_counts
	[[ $(stat -fc %T .) != tmpfs ]] || skip "/tmp is in memory"
	memory=$DTRACE_CACHE_COUNTS_DIR
	mkdir on-disk "$memory" "$memory/"{real,open}
	chmod 777 "$memory/open"
	ln -s real "$memory/link"
	for bad in "on-disk:is not on a tmpfs" "missing:is not on a tmpfs" "$memory/open:other users can write" "$memory/link:Not a directory"; do
		export DTRACE_CACHE_COUNTS_DIR=${bad%:*}
		equal "$(size_of 'struct task')" 32
		contains "$(dtrace-cache status --btf btf | grep 'starts:     not counted')" "${bad##*:}"
	done
	equal "$(count missing on-disk/* "$memory"/*/*)" 0
}

@test "the counts are in /run, or else in /dev/shm, and never in a directory of another user's" {
	needs_root
	needs_mounts
	unset DTRACE_CACHE_COUNTS_DIR
	export -f as_user
	export BUILD scratch
	run -0 with_mounts 'mount -t tmpfs -o mode=755 none /run; mount -t tmpfs none /dev/shm
		start() { "$@" type-size -b btf int >/dev/null; }
		start; start as_user; mount -o remount,ro /run; start
		echo /run/d* /dev/shm/*
		as_user dtrace-cache status --btf btf | grep starts:
		rm -r /dev/shm/dtrace-cache-0; install -d -o 65534 /dev/shm/dtrace-cache-0; start; ls /dev/shm/dtrace-cache-0 | wc -l
		rmdir /dev/shm/dtrace-cache-0; mount -t tmpfs -o size=4k,mode=755 none /run; echo >/run/filler; start
		dtrace-cache status --btf btf | grep starts:'
	equal "${lines[0]}" "/run/dtrace-cache /dev/shm/dtrace-cache-0 /dev/shm/dtrace-cache-65534"
	contains "${lines[1]}" "2 hits, 1 miss"
	equal "${lines[2]}" 0
	contains "${lines[3]}" "1 hit, 0 misses"
}

@test "after a reboot, --older-than and the cap still know which entry is in use" {
	needs_access_times
	two_old_entries
	type-size -b used int
	reboot_the_machine
	dtrace-cache list
	dtrace-cache verify
	run -0 dtrace-cache prune --older-than 30d --dry-run --json
	json '.removed[].path' "$(echo "$PWD"/store/02-*)"
	DTRACE_CACHE_MAX_SIZE=$((2 * $(stat -c %s store/01-*))) dtrace-cache build --btf btf --build-id 03
	left "01 03"
}

@test "an access time may be a day behind the last use, and --older-than allows for that" {
	two_old_entries
	touch -a -d "20 hours ago" store/.usage/01-*
	touch -a -d "40 hours ago" store/.usage/02-*
	dtrace-cache prune --older-than 12h
	left 01
}

@test "without access times, the next writer or prune saves the time of last use" {
	two_old_entries
	for writer in "prune --keep 9" "build --btf btf --build-id 03"; do
		type-size -b used int
		touch -d @0 store/.usage/01-*
		read -ra writer <<<"$writer"
		dtrace-cache "${writer[@]}"
		reboot_the_machine
		run -0 dtrace-cache list --json
		json '[.entries[] | select(.last_used) | .build_id] | @csv' '"01"'
	done
	dtrace-cache prune --keep 0
	equal "$(ls store/.usage)" ""
}

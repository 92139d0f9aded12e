# The packaged DTrace really traces, inside a guest of our own.
load setup

setup_file() {
	export GUEST=$BATS_FILE_TMPDIR
	mke2fs -q -t ext4 "$GUEST/disk" 256M >/dev/null
	give_script "$GUEST" guest-trace NAME_STEP
	typed docs/scripts.md "Write the script and run it" >"$GUEST/example"
	GUEST_CORES=2 in_guest "$GUEST"
	mv "$GUEST/log" "$GUEST/first"

	dtrace-cache build --kernel "$(release_of 6.12)" --root "$WORLD/kernels/6.12" --output "$GUEST/packaged/"
	set -- --kernel "$(release_of 6.12)" --root "$WORLD/kernels/6.12" --output "$GUEST/split/"
	dtrace-cache build "$@" --no-modules
	for part in fs drivers; do
		dtrace-cache build "$@" --add-on --modules "$WORLD/kernels/6.12/lib/modules/$(release_of 6.12)/kernel/$part"
	done
	cp "$BATS_TEST_DIRNAME/guest-again" "$GUEST/script"
	in_guest "$GUEST"
}

@test "enable has tried DTrace, and the first fbt trace after it converts nothing and does not read the kernel's list" {
	guest_part enable
	equal "$output" "/usr/sbin/dtrace now takes the cache.
The running kernel's types and its list of traceable functions are ready."
	guest_part trace
	contains "$output" "session: mapped"
	contains "$output" "traceable functions: hit"
	for words in converted miss "reading the kernel's list"; do
		lacks "$output" "$words"
	done
}

@test "the manual's script prints what the manual shows" {
	guest_part example
	shown=$(typed docs/scripts.md "Write the script and run it" text)
	contains "$output" "$shown"
}

@test "status --measure has an fbt probe, and is not counted" {
	guest_part measure
	json '[.line[:5], .no_fbt, .functions_not_stored, .in_use] | @csv' '"fbt::",,,true'
	measured "$(jq -c '{with_cache, alone}' <<<"$output")"
	guest_part "after measure"
	equal "$output" "the counts and the store are as they were"
}

@test "a syscall probe fires, and its process has the right name and pid" {
	guest_part trace
	contains "$output" "DTrace takes its kernel types from the cache"
	contains "$output" "syscall: mount, pid agrees: 1"
	contains "$output" "status 0"
}

@test "tcp, ip, sched and rawfbt probes fire with the saved list of traceable functions" {
	guest_part providers
	contains "$output" "traceable functions: hit"
	for provider in tcp ip sched rawfbt; do
		contains "$output" "$provider fired"
	done
}

@test "a module's type has its on-disk size, and its data is read at the right offsets" {
	guest_part trace
	contains "$output" "xfs_dinode: 176"
	contains "$output" "file system: xfs"
}

@test "the arguments of rawtp:::sched_switch have their types" {
	guest_part trace
	contains "$output" "sched_switch: to busy-loop"
}

@test "the clauses that type prints fire, and their variables have the right values" {
	guest_part clauses
	for line in "fbt: 4321 bytes to devtmpfs" "rawtp: /usr/bin/dd" "by value: 4321" "variadic: 1" "copy: finish_task_switch.isra.0"; do
		contains "$output" "$line"
	done
}

@test "type names a probe where DTrace has one, and only there" {
	awk '$2 == "rawtp" { print "rawtp:" $NF } $NF == "entry" { print $2 ":" $(NF - 1) }' "$GUEST/probes" | sort -u >probes
	jq -r '.results[] | select(.traceable) | .probe | split(":") | "\(.[0]):\(if .[0] == "rawtp" then .[3] else .[2] end)"' "$GUEST/traceable.json" | sort -u >named
	jq -r '.results[] | select(.traceable | not) | if .kind == "tracepoint" then "rawtp:\(.name)" else "fbt:\(.name)", "rawfbt:\(.name)" end' "$GUEST/traceable.json" | sort -u >denied
	measured "$(wc -l <named) probes are named, and $(wc -l <denied) denied"
	(($(wc -l <named) * ${NAME_STEP:-1} > 500 && $(wc -l <denied) * ${NAME_STEP:-1} > 100))
	equal "$(comm -23 named probes)" ""
	equal "$(comm -12 denied probes)" ""
}

@test "stack() names functions of vmlinux and of a module" {
	guest_part trace
	contains "$output" 'vmlinux`'
	contains "$output" 'xfs`xfs_'
}

@test "what -c and system() start sees no trace of us" {
	guest_part children
	equal "$(grep -c ^PATH= <<<"$output")" 2
	lacks "$output" LD_PRELOAD
	lacks "$output" DTRACE_CACHE_
}

@test "after one more module is loaded, only it is converted, and a misspelt name is an error" {
	guest_part misspelt
	equal "$(grep converted <<<"$output")" "dtrace-cache: converted module dummy"
	contains "$output" "no struct tsak definition is available"
	contains "$output" "status 1"
}

# traced_despite HEADING
traced_despite() {
	guest_part "$1"
	contains "$output" "icmp6hdr: 8"
	contains "$output" "status 0"
	lacks "$output" hangs
}

@test "an fbt trace prints and ends while the store's file system is frozen" {
	traced_despite frozen
	contains "$output" "session: mapped"
	contains "$output" "traceable functions: hit"
	traced_despite "frozen, with more to store"
	contains "$output" "its file system is frozen"
}

@test "so it does with a read error under the entry and under the pieces, which it replaces" {
	for bad in entry:ctfa pieces:functions; do
		traced_despite "bad ${bad%:*}"
		contains "$output" ".${bad#*:}: cannot read: Input/output error"
		contains "$output" "all can be read"
	done
}

@test "an entry made from the package is a hit at the first start, with /var read-only" {
	guest_part packaged
	contains "$output" "Read-only file system"
	contains "$output" "mapped /usr/lib/dtrace-cache/"
	contains "$output" "xfs_dinode: 176"
	lacks "$output" converted
}

@test "the stored entry is a hit after a reboot" {
	guest_part reboot
	contains "$output" "mapped /var/cache/dtrace/"
	contains "$output" "xfs_dinode: 176"
	lacks "$output" converted
}

@test "after enable, a #! script with an empty environment traces on the cache" {
	guest_part script
	contains "$output" "icmp6hdr: 8, as script.d"
}

@test "an enum of each size equals its enumerator, and only that" {
	guest_part script
	contains "$output" "module: 1 0"
	contains "$output" "1 byte: 1 0; negative: 1 0; 8 bytes: 1 0"
}

@test "a base and two add-ons, with /var read-only, trace an added module with nothing converted" {
	guest_part split
	contains "$output" "Read-only file system"
	equal "$(grep -c 'mapped /usr/lib/dtrace-cache/.*+' <<<"$output")" 2
	contains "$output" "file system: xfs"
	lacks "$output" converted
}

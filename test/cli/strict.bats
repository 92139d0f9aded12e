# status --strict, where a start cannot store what it converts, or needs no types.
load setup

setup_covered() {
	needs_btf
	needs_mounts
	stand_in
	unset DTRACE_OPT_BTFPATH
	PATH=$PWD/real:$PATH
	export -f covered_status
	mkdir store
}

@test "it fails if every start must convert, and the cause is named" {
	setup_covered
	for pair in "ro:Read-only file system" "size=64k:64.0 KiB free, and the entry needs" "nr_inodes=1:no inode left"; do
		run -1 with_mounts "mount -t tmpfs -o mode=755,${pair%%:*} none store; covered_status --strict"
		contains "${lines[1]}" "every start must convert"
		contains "$(grep '^writes to:  no store' <<<"$output")" "${pair#*:}"
	done
	run -0 with_mounts "mount -t tmpfs -o mode=755,size=64m none store; covered_status --strict --json"
	json '[.hit, .always_converts] | @csv' false,false
}

@test "it passes, and warns of nothing, if a store that cannot be written has the entry" {
	setup_covered
	dtrace-cache build
	run -0 with_mounts "mount -o bind,ro store store; covered_status --strict"
	equal "${lines[0]}" "next start: hit"
	lacks "$output" warning
}

@test "it passes on a kernel that has its own archive, unless no piece can be stored" {
	setup_covered
	mkdir -p own/kernel
	touch own/kernel/vmlinux.ctfa
	export DTRACE_OPT_MODPATH=$PWD/own
	run -0 covered_status --strict
	contains "${lines[0]}" "next start: functions only"
	lacks "$output" "miss"
	run -1 with_mounts "mount -o bind,ro store store; covered_status --strict --json"
	json '[.dtrace.start, .always_converts] | @csv' '"functions-only",false'
}

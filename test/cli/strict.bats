# status --strict, where a start cannot store what it converts.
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
	for pair in "ro:Read-only file system" "size=64k:64.0 KiB free, and the entry needs" "nr_inodes=2:out of inodes"; do
		run -1 with_mounts "mount -t tmpfs -o mode=755,${pair%%:*} none store; covered_status --strict"
		contains "${lines[1]}" "every start must convert"
		contains "$(grep '^writes to:  no store' <<<"$output")" "${pair#*:}"
	done
	run -0 with_mounts "mount -t tmpfs -o mode=755,size=64m none store; covered_status --strict --json"
	json '[.hit, .always_converts] | @csv' false,false

	run -1 bash -c 'ulimit -f 500; covered_status --strict'
	contains "$output" "larger than 'ulimit -f' allows"
	entry=$(dtrace-cache build)
	rm "$entry"
	mkdir "$entry"
	run -1 covered_status --strict
	contains "$output" "$entry: is a directory, which no entry can replace"
}

@test "it passes, and warns of nothing, if a store that cannot be written has the entry" {
	setup_covered
	dtrace-cache build
	run -0 with_mounts "mount -o bind,ro store store; covered_status --strict"
	equal "${lines[0]}" "next start: hit"
	lacks "$output" warning
}

@test "it claims nothing of the conversions of a start that does not take our types" {
	setup_covered
	for setting in FAKE_NEEDS_ROOT=1 DTRACE_OPT_CTFPATH=own DTRACE_CACHE=off; do
		run -1 with_mounts "mount -o bind,ro store store; $setting covered_status --strict --json"
		json .always_converts false
	done
}

load setup

@test "status says miss and then hit, and writes nothing" {
	run -1 dtrace-cache status --btf btf --json
	json '[.hit, .entry, .reason] | @csv' 'false,,"no store has an entry for this kernel"'
	json .store.path "$PWD/store"
	[ ! -e store ]

	entry=$(dtrace-cache build --btf btf)
	echo junk >btf/bad
	run -0 dtrace-cache status --btf btf --json
	json '[.hit, .running, .entry.modules, .entry.place, .left_out[0].module] | @csv' 'true,false,2,"named","bad"'
	json .entry.size "$(stat -c %s "$entry")"
	run -0 dtrace-cache status --btf btf
	equal "${lines[0]}" "next start: hit"
	contains "$output" "$entry (named store, 2 modules, "
}

@test "status names damage, the switch and a bad source" {
	entry=$(dtrace-cache build --btf btf)
	DTRACE_CACHE=off run -1 dtrace-cache status --btf btf
	contains "${lines[0]}" "DTRACE_CACHE turns the cache off"
	DTRACE_OPT_BTFPATH=missing run -1 dtrace-cache status
	contains "$output" "miss: missing: No such file"
	flip "$entry" beta_state
	run -1 dtrace-cache status --btf btf
	contains "${lines[0]}" "damaged: the checksum of beta"
}

@test "an entry that lacks a module is a hit, and status names the module" {
	dtrace-cache build --btf btf
	dtrace-cache build --btf btf --build-id 01
	make_btf module btf gamma 8
	run -0 dtrace-cache status --btf btf
	contains "$output" "not stored: 1 module, such as gamma"
	contains "$output" "also has:   $PWD/store/01-"
	run -0 dtrace-cache status --btf btf --json
	json '[.hit, .not_stored[], .other_entries[0].last_used] | @csv' 'true,"gamma",'
}

@test "list shows release, modules, size, place and the running kernel" {
	needs_btf
	install_kernel ./vmlinuz tree 1.0-test 01
	entry=$(dtrace-cache build --image vmlinuz --modules tree)
	dtrace-cache build
	truncate -s 100 "$(dtrace-cache build --btf btf)"
	touch "$entry.lock" store/notes

	run -0 dtrace-cache list
	[[ $output =~ 1\.0-test\ +2\ +[0-9.]+\ KiB\ +named\ +no\ +/tmp ]]
	[[ $output =~ "$(uname -r)"\ +[0-9]+\ +[0-9.]+\ MiB\ +named\ +yes ]]
	[[ $output =~ damaged\ +- ]]
	run -0 dtrace-cache list --json
	json '[.entries[] | select(.place == "named") | .state] | sort | join(" ")' "damaged ok ok"
	json '.entries[] | select(.build_id == "01") | .size' "$(stat -c %s "$entry")"
}

@test "enumerators that were left out are counted" {
	make_btf wide wide
	dtrace-cache build --btf wide
	run -0 dtrace-cache list --json
	json '.entries[0].omitted_enumerators' 1
}

@test "quotes, control bytes and bad UTF-8 stay text in JSON and on a terminal" {
	odd=$'a"\e[2J\n\xff'
	echo junk >"btf/${odd}"
	export DTRACE_CACHE_DIR=$PWD/$odd
	dtrace-cache build --btf btf
	for verb in list "status --btf btf" verify "prune --all -n"; do
		# shellcheck disable=SC2086 # a verb and its options
		{ dtrace-cache $verb >text 2>&1; dtrace-cache $verb --json >json; }
		contains "$(cat text)" 'a"\x1b[2J\x0a\xff'
		run -1 env LC_ALL=C grep -c '[^ -~]' text json
		contains "$(jq -r '.. | strings' json)" $'a"\e[2J\n\\xff'
	done
}

@test "verify passes a sound entry and names the dictionary that is damaged" {
	run -0 dtrace-cache verify
	entry=$(dtrace-cache build --btf btf)
	equal "$(dtrace-cache verify "$entry")" "$entry: ok"
	flip "$entry" beta_state
	run -1 dtrace-cache verify
	contains "$output" "the checksum of beta does not hold"
	run -1 dtrace-cache verify --json "$entry" missing btf/vmlinux
	json '[.ok, .entries[].ok] | @csv' false,false,false,false
}

@test "given a source, verify sees a missing entry and another kernel" {
	run -1 dtrace-cache verify --btf btf
	contains "$output" "no store has an entry"
	entry=$(dtrace-cache build --btf btf)
	equal "$(dtrace-cache verify --btf btf)" "$entry: ok, and 17 named types agree with the BTF"
	make_btf vmlinux btf 24
	run -1 dtrace-cache verify --btf btf "$entry"
	contains "$output" "another kernel"
}

@test "a store may lack a module, but a file that is named may not" {
	entry=$(dtrace-cache build --btf btf)
	make_btf module btf gamma 8
	run -0 dtrace-cache verify --btf btf
	contains "${lines[1]}" "not converted yet: 1 module"
	run -1 dtrace-cache verify --btf btf "$entry"
	equal "$output" "$entry: 1 module is missing, or of another build: gamma"
	run -0 dtrace-cache verify --btf btf --no-modules "$entry"
	contains "${lines[1]}" "not compared: 2 of its 2 modules"
}

@test "verify says ok of an add-on only if it has compared a module" {
	entry=$(dtrace-cache build --btf btf --no-modules)
	add_on=$(dtrace-cache build --btf btf --add-on)
	contains "$(dtrace-cache verify --btf btf "$add_on")" "$add_on: ok, and 8 named types"
	run -0 dtrace-cache verify --btf btf --no-modules "$entry" "$add_on"
	contains "${lines[1]}" "$add_on: whole, but not compared"
	run -1 --separate-stderr dtrace-cache verify --btf btf --no-modules --json "$add_on"
	json '[.ok, .entries[0].ok] | @csv' false,
	contains "${stderr:?}" "nothing in these files could be compared"

	make_btf module btf beta 48
	make_btf module btf gamma 8
	run -1 dtrace-cache verify --btf btf "$add_on"
	contains "$output" "missing, or of another build: beta gamma"
	dtrace-cache verify --btf btf
}

@test "verify asks no entry of a kernel that has its own archive" {
	install_kernel root/boot/vmlinuz-1.0 root/lib/modules/1.0 1.0 01
	run -1 dtrace-cache verify --all-installed --root root
	touch root/lib/modules/1.0/kernel/vmlinux.ctfa
	dtrace-cache build --hook --all-installed --root root
	run -0 dtrace-cache verify --all-installed --root root
	contains "$output" "needs no entry"
	lacks "$output" "ctfa: ok"
}

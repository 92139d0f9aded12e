load setup

VERBS="enable disable build rebuild path type find diff exec status list verify prune"

@test "the help lists each verb, and each verb has its own" {
	for verb in $VERBS; do
		contains "$(dtrace-cache --help)" "  $verb "
		contains "$(dtrace-cache "$verb" --help)" "Usage: dtrace-cache $verb "
	done
	[[ $(dtrace-cache --version) =~ ^dtrace-cache\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "the manual and the completion know each option" {
	manual=$(sed 's/\\-/-/g' "$TOP"/docs/man/*.1.in)
	# shellcheck source=tools/scripts/completion.bash
	. "$TOP/tools/scripts/completion.bash"
	for verb in $VERBS; do
		COMP_WORDS=(dtrace-cache "$verb" --) COMP_CWORD=2
		_dtrace_cache dtrace-cache
		contains "${COMPREPLY[*]}" --help
		equal "${#COMPREPLY[@]}" "$(dtrace-cache "$verb" --help | grep -c '^  .*--')"
		for option in "${COMPREPLY[@]}"; do
			grep -qe "$option\b" <<<"$manual" || equal "$option" "an option in the manual"
		done
	done
	COMP_WORDS=(dtrace-cache p) COMP_CWORD=1
	_dtrace_cache dtrace-cache
	equal "${COMPREPLY[*]}" "path prune"
	COMP_WORDS=(dtrace-cache type sch) COMP_CWORD=2
	DTRACE_OPT_BTFPATH=btf _dtrace_cache dtrace-cache
	equal "${COMPREPLY[*]}" schedule
}

@test "wrong usage exits 2, says what is wrong on stderr, and writes nothing" {
	while IFS='|' read -r arguments message; do
		read -ra words <<<"$arguments"
		run -2 --separate-stderr dtrace-cache "${words[@]}"
		equal "$output" ""
		contains "${stderr:?}" "$message"
	done <<-EOT
		|a verb is needed
		bulid|unknown verb 'bulid'
		build --jsno|unknown option '--jsno'
		build -z|unknown option '-z'
		build --btf|'--btf' needs a value
		build --btf=|is not a name
		build extra|unexpected argument 'extra'
		build --btf btf --kernel 1|only one source
		build --kernel 1 --kernel 2|build takes one --kernel, not both '1' and '2'
		diff --root a --root b 1 2|takes one --root
		find --member a --member=b|takes one --member
		build -o a --output b|takes one --output
		prune --cache-dir a --cache-dir b|takes one --cache-dir
		build --modules m|--modules goes with --image
		build --root r|--root goes with --kernel
		build --build-id ab|--build-id goes with
		build --btf btf --build-id xyz|hex digits
		build -j 0|from 1 up
		type|needs NAME
		find a b|put a pattern in quotes
		find --kind class|is not type, struct
		diff one|needs OLD NEW
		build --add-on --no-modules|goes with neither
		status --measure --btf btf|goes only with --json
		exec --|needs -- COMMAND
		prune --older-than 30|an age such as
		prune --max-size big|a size such as
		prune --keep -1|is not a number
		prune --all --keep 1|--all leaves nothing
	EOT
	[ ! -e store ]
}

@test "an option may be repeated with its value, and the last of several numbers counts" {
	run -0 dtrace-cache build --btf btf --btf btf -j 1 -j 2
	run -0 dtrace-cache prune --keep 0 --keep 1
	equal "$(count store/*.ctfa)" 1
}

@test "output that cannot be written is a failure" {
	run -1 bash -c 'dtrace-cache build --btf btf >/dev/full'
	contains "$output" "cannot write the output"
}

# type, find and diff on Debian's kernels, against bpftool and pahole.
load setup

export LC_ALL=C
NEW=$WORLD/capture/btf/vmlinux

# facts BTF [for-diff]
facts() {
	bpftool btf dump file "$1" | "$BATS_TEST_DIRNAME/facts.pl" "${@:2}" | sort -u
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	export DTRACE_CACHE_DIR=$PWD/store
	facts "$NEW" >theirs
	cut -d' ' -f2 theirs | sort -u | xargs -n 4000 -P "$(nproc)" sh -c 'dtrace-cache type --all --json --btf "$0" "$@" >"part.$$"' "$NEW"
	cat part.* >answers
}

@test "every named type and function has the size, members, values and prototype that bpftool dumps" {
	jq -rf "$BATS_TEST_DIRNAME/facts.jq" "$BATS_FILE_TMPDIR/answers" | sort -u >ours
	measured "$(grep -vc ^function ours) types and $(grep -c ^function ours) functions"
	(($(wc -l <ours) > 50000))
	# Functions of one name that differ only in the names of their parameters are one definition.
	equal "$(comm -23 ours "$BATS_FILE_TMPDIR/theirs" | head -5)" ""
	facts "$NEW" for-diff | cut -d' ' -f1,2 | uniq -c >expected
	equal "$(cut -d' ' -f1,2 ours | uniq -c | diff - expected | head -5)" ""
}

@test "every struct has the holes that pahole finds" {
	# pahole counts the unused bits of a bit-field's unit apart, and starts holes where a unit ends.
	jq -r '.results[] | select(.kind == "struct" and .members and .definitions == 1 and all(.members[]; .bits == null)) |
		"\(.name) \([.members[].hole_bits | select(. > 0) / 8] | join(",")) \(.padding_bits / 8)"' "$BATS_FILE_TMPDIR/answers" | sort -u >ours
	pahole -F btf "$NEW" 2>/dev/null | awk '/^struct / { name = $2; holes = ""; padding = 0 }
		/^\t\/\* XXX [0-9]+ bytes? hole/ { holes = holes (holes == "" ? "" : ",") $3 }
		/^\t\/\* padding: / { padding = $3 }
		/^}/ && name != "" { print name, holes, padding; name = "" }' | sort -u >theirs
	measured "$(wc -l <ours) structs without bit-fields, $(grep -c ' [1-9].* ' ours) with holes"
	(($(grep -c ' [1-9].* ' ours) > 1000))
	equal "$(comm -23 ours theirs | head -20)" ""
}

@test "diff of 6.1 and 6.12 lists what a comparison of their dumps does" {
	image=$(echo "$WORLD"/kernels/6.1/boot/vmlinuz-*)
	unpack_image "$image" >old
	facts old for-diff >before
	facts "$NEW" for-diff >after
	# Which of several namesakes has become which, a dump does not say.
	for side in before after; do cut -d' ' -f1,2 $side | uniq -d; done | sort -u >ambiguous
	comm -3 before after | tr -d '\t' | cut -d' ' -f1,2 | sort -u | comm -23 - ambiguous >expected
	run -1 dtrace-cache diff "$image" "$NEW"
	awk '$2 ~ /^(struct|union|enum|typedef|function)$/ { print $2, $3 }' <<<"$output" | sort -u | comm -23 - ambiguous >got
	measured "$(wc -l <got) differences; $(wc -l <ambiguous) ambiguous names are not compared"
	(($(wc -l <got) > 10000))
	equal "$(diff got expected | head -20)" ""
}

@test "find --member lists the structs that have that member in bpftool's dump" {
	dtrace-cache find --btf "$NEW" --kind struct --member refcnt | awk '{ print $3 }' | sort -u >got
	equal "$(grep '^struct .* refcnt:' "$BATS_FILE_TMPDIR/theirs" | cut -d' ' -f2 | sort -u | comm -23 - got)" ""
	equal "$(grep '^struct .*[ .]refcnt:' "$BATS_FILE_TMPDIR/theirs" | cut -d' ' -f2 | sort -u | comm -13 - got)" ""
	(($(wc -l <got) > 20))
}

# type, find and diff on Debian's kernels, against bpftool, pahole and gcc.
load setup

export LC_ALL=C
NEW=$WORLD/capture/btf/vmlinux

# facts BTF [for-diff]
facts() {
	bpftool btf dump file "$1" | "$BATS_TEST_DIRNAME/facts.pl" "${@:2}" | sort -u
}

# ask OPTION...: gives type the name on each line of stdin. Each name costs a scan of the BTF, so
# all cores share them.
ask() {
	local parts
	parts=$(mktemp -d parts.XXXXXX)
	xargs -d '\n' -n 2000 -P "$(nproc)" sh -c 'dtrace-cache type --all "$@" >"$(mktemp -p "$0")"' "$parts" "$@" &&
		cat "$parts"/*
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	export DTRACE_CACHE_DIR=$PWD/store
	facts "$NEW" >theirs
	cut -d' ' -f2 theirs | sort -u | ask --json --btf "$NEW" >answers
	facts "$NEW" for-diff >after
}

@test "every named type, function and tracepoint has the size, members, values and prototype that bpftool dumps" {
	jq -rf "$BATS_TEST_DIRNAME/facts.jq" "$BATS_FILE_TMPDIR/answers" | sort -u >ours
	measured "$(grep -Evc '^(function|tracepoint)' ours) types, $(grep -c ^function ours) functions and $(grep -c ^tracepoint ours) tracepoints"
	(($(grep -c ^tracepoint ours) > 500))
	(($(wc -l <ours) > 50000))
	# Functions of one name that differ only in the names of their parameters are one definition.
	equal "$(comm -23 ours "$BATS_FILE_TMPDIR/theirs" | head -5)" ""
	cut -d' ' -f1,2 "$BATS_FILE_TMPDIR/after" | uniq -c >expected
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
	ln -s "$BATS_FILE_TMPDIR/after" after
	# Which of several namesakes has become which, a dump does not say.
	for side in before after; do cut -d' ' -f1,2 $side | uniq -d; done | sort -u >ambiguous
	comm -3 before after | tr -d '\t' | cut -d' ' -f1,2 | sort -u | comm -23 - ambiguous >expected
	run -1 dtrace-cache diff "$image" "$NEW"
	awk '$2 ~ /^(struct|union|enum|typedef|function|tracepoint)$/ { print $2, $3 }' <<<"$output" | sort -u | comm -23 - ambiguous >got
	measured "$(wc -l <got) differences; $(wc -l <ambiguous) ambiguous names are not compared"
	(($(wc -l <got) > 10000))
	equal "$(diff got expected | head -20)" ""
}

@test "diff says that char, which is signed in 6.1, is unsigned in 6.12" {
	image=$(echo "$WORLD"/kernels/6.1/boot/vmlinuz-*)
	run -1 dtrace-cache diff "$image" "$NEW" char
	equal "$(tr -s ' ' <<<"$output")" $'changed base char\n sign signed -> unsigned'
	# The first takes a char, and the second only a string.
	run -1 dtrace-cache diff "$image" "$NEW" __i2c_smbus_xfer
	contains "$output" "sign of a char"
	run -0 dtrace-cache diff "$image" "$NEW" kstrdup
}

@test "find --member lists the structs that have that member in bpftool's dump" {
	dtrace-cache find --btf "$NEW" --kind struct --member refcnt | awk '{ print $3 }' | sort -u >got
	equal "$(grep '^struct .* refcnt:' "$BATS_FILE_TMPDIR/theirs" | cut -d' ' -f2 | sort -u | comm -23 - got)" ""
	equal "$(grep '^struct .*[ .]refcnt:' "$BATS_FILE_TMPDIR/theirs" | cut -d' ' -f2 | sort -u | comm -13 - got)" ""
	(($(wc -l <got) > 20))
}

@test "type answers every name that find prints, with that kind and module" {
	answered() {
		jq -r '.results[] | "\(.kind) \(.modules[]) \(.name)"' | sort -u
	}
	dtrace-cache find --btf "${NEW%/*}" | tr -s ' ' | sort -u >found
	measured "$(wc -l <found) names in $(cut -d' ' -f2 found | sort -u | wc -l) modules"
	(($(grep -vc '^[a-z]* vmlinux ' found) > 10000))
	# Most of vmlinux's have been asked for already.
	answered <"$BATS_FILE_TMPDIR/answers" | comm -13 - found >rest
	cut -d' ' -f2- rest | sed 's/ /`/' | sort -u | ask --json --btf "${NEW%/*}" >answers
	equal "$(answered <answers | comm -13 - rest | head -20)" ""
}

@test "the C of every type of vmlinux compiles, and has the kernel's size if no attribute shaped it" {
	grep -E '^(struct|union|enum|typedef) ' "$BATS_FILE_TMPDIR/after" | cut -d' ' -f1-3 >sizes
	cut -d' ' -f2 sizes | sort -u | ask --kind type --btf "$NEW" >printed
	bpftool btf dump file "$NEW" format c >vmlinux.h
	# Each definition gets a scope of its own, in which it hides the one of vmlinux.h.
	perl -e '
		my ($sizes, $header, $printed) = map { local (@ARGV, $/) = $_; <> } @ARGV;
		my (%size, %is_shaped, $count);
		sub name_of {
			local $_ = shift =~ s{ */\*.*?\*/}{}gr;
			return $1 if /\A((?:struct|union|enum) \w+) \{/;
			return /^\S.*?\(\*(\w+)\).*;\s*\z/m || /(\w+)(?:\[\d*\])*;\s*\z/ ? $1 : "";
		}
		$size{ $_->[0] } = exists $size{ $_->[0] } ? "several" : $_->[1]
			for map { [/^(?:typedef )?(.*) (\w+)$/] } split /\n/, $sizes;
		# Some versions of bpftool forget that an enum is packed.
		$header =~ s/^(enum \w+) \{.*?^\}\K;/($size{$1} \/\/ "") =~ m{^[12]$} ? " __attribute__((packed));" : ";"/gmse;
		# bpftool imitates packed and aligned with an attribute, or with bit-fields that have no name.
		$is_shaped{ name_of($_) } = /__attribute__|^\t+(?:char|short|int|long): \d+;/m for split /\n\n/, $header;
		# It misses a transparent union, which has no members in BTF, and a packed one with its users.
		$is_shaped{$_} = 1 for grep { /^release_pages_arg$| ec_response_get_next_| cros_ec_device$/ } keys %size;
		print $header;
		for (grep { length } split m{^/\* module vmlinux \*/\n}m, $printed) {
			my $name = name_of($_);
			# Of types with one name, bpftool renames all but the first, which may not be the one meant.
			my $is_unsure = grep { ($size{$_} // "") eq "several" } /^ +(?:const )?(\w+ \w+) \w/mg;
			s/\b(?:struct|union|enum) \w+\b(?! \{)/exists $is_shaped{$&} || !exists $is_shaped{"$&___2"} ? $& : "$&___2"/ge;
			$_ .= "_Static_assert(sizeof($name) == $size{$name}, \"$name\");\n"
				if ($size{$name} // "") =~ /^\d+$/ && !$is_shaped{$name} && !$is_unsure;
			print "void scope_", ++$count, "(void) {\n$_}\n";
		}' sizes vmlinux.h printed >all.c
	measured "$(grep -c '^void scope_' all.c) definitions, $(grep -c ^_Static_assert all.c) with their size"
	(($(grep -c '^void scope_' all.c) >= $(wc -l <sizes)))
	(($(grep -c ^_Static_assert all.c) > 10000))
	run gcc -fsyntax-only -w -fmax-errors=20 -DBPF_NO_PRESERVE_ACCESS_INDEX all.c
	equal "$status: $output" "0: "
}

# diff on random programs, against what their generator has changed. SEEDS raises their number; 15
# make each kind of change once.
load setup

# build gcc|clang|bpf SOURCE OBJECT: the tests share what they have built.
build() {
	local kept
	kept=$BATS_FILE_TMPDIR/$1-$(cksum <"$2").o
	if [[ ! -e $kept ]]; then
		if [[ $1 == bpf ]]; then
			compile built.o <"$2"
		else
			"$1" -g -w -fsigned-char -c -o built.o "$2"
			pahole -J built.o
		fi
		mv built.o "$kept"
	fi
	ln -sf "$kept" "$3"
}

# The start of each line of diff's details. New sizes and offsets follow from most changes, so a
# move counts only where nothing else was changed.
first_words() {
	awk -v moves="$(grep -c ^moved details)" '
		$1 ~ /^(is|size|resized)$/ || ($1 == "moved" && !moves) || !NF { next }
		{ sub(/:$/, "", $2); print $1 == "was" ? $1 : $1 " " $2 }' <<<"$output"
}

# check_changes COMPILER pahole|bpf
check_changes() {
	local seed name differs
	for seed in $(seq "${SEEDS:-15}"); do
		name=$(random_change "$seed" "$2")
		echo "seed $seed: $name"
		run -1 cmp -s old.c new.c
		build "$1" old.c old.o
		build "$1" new.c new.o
		differs=0
		[[ ! -s listing ]] || differs=1

		run --separate-stderr "-$differs" dtrace-cache diff old.o new.o
		equal "$(tr -s ' ' <<<"$output" | sort)" "$(sort listing)"
		run --separate-stderr "-$differs" dtrace-cache diff old.o new.o "$name"
		equal "$(first_words)" "$(<details)"
	done
}

# check_compilers COMPILER pahole|bpf [OPTION...]: against gcc.
check_compilers() {
	local seed
	for seed in $(seq "${SEEDS:-15}"); do
		echo "seed $seed"
		random_change "$seed" "$2"
		build gcc old.c gcc.o
		build "$1" old.c other.o
		run dtrace-cache diff "${@:3}" gcc.o other.o
		equal "$status: $output" "0: "
	done
}

@test "diff reports the one change in a program that clang built for BPF" {
	check_changes bpf bpf
}

@test "diff reports the one change in a program that gcc and pahole built" {
	needs_pahole
	check_changes gcc pahole
}

@test "diff reports nothing between gcc's and clang's builds of a program" {
	needs_pahole
	check_compilers clang pahole
}

@test "diff reports nothing between pahole's BTF and clang's own, but for the variables that pahole omits" {
	needs_pahole
	check_compilers bpf bpf --kind type,function,enumerator
}

# The symbols in a kernel's image, as vmlinux's piece shows them. Real kernels of each later layout
# are held against their guests in test/integration.
load setup

# piece_of IMAGE: sets $output to vmlinux's piece, or to why it has none.
piece_of() {
	rm -rf out
	DTRACE_CACHE_DEBUG=1 dtrace-cache build --image "$1" --output out/ >/dev/null 2>log
	if [[ -e out/c0ffee00.v1.functions ]]; then
		output=$(tail -c +$((192 + 144 + 1)) out/*.functions | xargs)
	else
		output=$(sed -n "s/.*no piece is made of $1: //p" log)
	fi
}

@test "each layout of the tables is read, with pointers in place or in relocations" {
	for layout in 5.14 6.2 6.4 7.0; do
		for form in flat relocated; do
			symbol_image btf/vmlinux $layout $form >Image
			piece_of Image
			equal "$layout $form: $output" "$layout $form: f1 f2 f300"
		done
	done
}

# poke TEXT DISTANCE BYTES: writes to Image, so far after that text.
poke() {
	printf '%b' "$3" | dd of=Image bs=1 conv=notrunc status=none seek=$(($(grep -aob -- "$1" Image | head -1 | cut -d: -f1) + $2))
}

@test "tables that disagree are refused, and the entry is built all the same" {
	while read -r text distance bytes why; do
		symbol_image btf/vmlinux 6.4 >Image
		poke "$text" "$distance" "$bytes"
		piece_of Image
		contains "$output" "$why"
		equal "$(count out/*.ctfa)" 1
	done <<-'EOT'
		T_text -9 \x00 has no kallsyms tables
		Tf100 -1 \x06 has no kallsyms tables
		Tf100 2 \x20 the names in its kallsyms tables are damaged
		T__start_BTF 1 x CONFIG_KALLSYMS_ALL
		T__start_BTF 1100 \xff\xff\xff\x7f the addresses in its kallsyms tables
		T__init_end 1 x its table of ftrace's sites is damaged
		Tf300 2 . not every kernel prints the name f.00 alike
	EOT
}

@test "vmlinux's piece goes to the store and not into an add-on, and verify holds it against the image" {
	symbol_image btf/vmlinux 7.0 >Image
	mkdir modules
	module_file btf/alpha >modules/alpha.ko
	dtrace-cache build --image Image --no-modules
	run -0 dtrace-cache verify --image Image
	contains "$output" "the source bears out 1 of its 1 piece"
	poke Tf300 1 g
	run -1 dtrace-cache verify --image Image
	contains "$output" "the piece of vmlinux differs from the kernel's image"
	dtrace-cache build --image Image --modules modules --add-on --output out/
	equal "$(count out/*.functions)" 0
}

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
	for layout in 5.14 uek 6.2 6.4 7.0; do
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

@test "from Linux 6.12 on, a name keeps any suffix" {
	symbol_image btf/vmlinux 7.0 | sed 's/Tf300/Tf.00/; s/Linux version 1.0 /Linux version 7.0 /' >Image
	piece_of Image
	equal "$output" "f1 f2 f.00"
}

@test "on x86-64, a site that lies 4 bytes into a function has its name only if the kernel has IBT" {
	[[ $HOSTTYPE == x86_64 ]] || skip "the linker of x86-64 is needed"
	for expected in nop:__ftrace_invalid_address___4 endbr64:f3; do
		MORE_CODE="${expected%:*}; weak: .asciz \"__ftrace_invalid_address___%d\"" MORE_SITES='pointer f3+4; pointer weak' \
			symbol_image btf/vmlinux 7.0 elf >memory
		elf_image btf/vmlinux c0ffee00 7.0 >kernel.o
		assemble all <<<'.section .memory, "a"; .incbin "memory"' >memory.o
		ld -e 0 --section-start=.memory=0xffff800008000000 -o vmlinux kernel.o memory.o 2>/dev/null
		piece_of vmlinux
		equal "${output% *}" "f1 f2 ${expected#*:} f300"
	done
}

@test "vmlinux's piece goes to the store and not into an add-on, and verify holds it against the image" {
	symbol_image btf/vmlinux 7.0 >Image
	mkdir modules
	module_file btf/alpha >modules/alpha.ko
	dtrace-cache build --image Image --no-modules
	run -0 dtrace-cache verify --image Image
	contains "$output" "compared with the source: 1 of 1"
	poke Tf300 1 g
	run -1 dtrace-cache verify --image Image
	contains "$output" "the piece of vmlinux differs from the kernel's image"
	dtrace-cache build --image Image --modules modules --add-on --output out/
	equal "$(count out/*.functions)" 0
}

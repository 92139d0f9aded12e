# shellcheck shell=bash
# Assembles kernel images of each format around a file of BTF. Each function writes to stdout.

# assemble SECTION: assembles stdin, and prints that section's bytes, or the whole object for "all".
assemble() {
	local object
	object=$(mktemp)
	as -o "$object" && { [[ $1 == all ]] || objcopy -O binary -j "$1" "$object"; } && cat "$object"
	set -- $?
	rm -f "$object"
	return "$1"
}

# shellcheck disable=SC2001 # bash before 5.2 cannot repeat the match
note() {
	echo ".balign 4; .long 4, $((${#1} / 2)), 3; .asciz \"GNU\"; $(sed 's/../.byte 0x&;/g' <<<"$1") .balign 4"
}

# As in a kernel, a vDSO's build-id comes first.
banner_and_vdso() {
	echo ".asciz \"Linux version %s\", \"Linux version $1 (test) #1\"; $(note 0dd50dd5)"
}

# elf_image BTF BUILD-ID RELEASE; BTF may be empty.
elf_image() {
	assemble all <<-EOT
		.section .rodata; $(banner_and_vdso "$3")
		.section .notes, "a", %note; .long 6, 4, 256; .asciz "Linux"; .balign 4; .long 0; $(note "$2")
		${1:+.section .BTF, \"a\"; .incbin \"$1\"}
	EOT
}

# flat_image BTF BUILD-ID RELEASE, as arm64's Image.
flat_image() {
	assemble .data <<-EOT
		.data; .org 56; .ascii "ARM\x64"; $(banner_and_vdso "$3"); .skip 140000
		$(note "$2"); .skip 24; ${1:+.incbin \"$1\"}; .skip 64
	EOT
}

# bzimage PAYLOAD
bzimage() {
	assemble .data <<-EOT
		.data; .ascii "MZ"; .org 0x1f1; .byte 2; .org 0x202; .ascii "HdrS"; .short 0x20f
		.org 0x248; .long 1f - 0f, 2f - 1f; .org 3 * 512
		0: .skip 100; 1: .incbin "$1"; 2: .skip 100
	EOT
}

# zboot PAYLOAD COMPRESSOR
zboot() {
	assemble .data <<-EOT
		.data; 0: .ascii "MZ\0\0zimg"; .long 1f - 0b, 2f - 1f; .org 24; .asciz "$2"; .org 200
		1: .incbin "$1"; 2: .long 0
	EOT
}

# uki KERNEL
uki() {
	assemble .data <<-EOT
		.data; 0: .ascii "MZ"; .org 0x3c; .long 0x40; .ascii "PE\0\0"; .short 0x8664, 2; .skip 12; .short 16, 0; .skip 16
		.ascii ".osrel\0\0"; .long 4, 0, 512, 1f - 0b; .skip 16
		.ascii ".linux\0\0"; .long 3f - 2f, 0, 4f - 2f, 2f - 0b; .skip 16
		.balign 512; 1: .skip 512; 2: .incbin "$1"; 3: .balign 512; 4:
	EOT
}

# pack COMPRESSOR FILE, with the unpacked size after it, as the kernel's build appends it.
pack() {
	case $1 in
	lz4) lz4 -l -c "$2" ;;
	lz4-frame) lz4 -c "$2" ;;
	*) "$1" -c "$2" ;;
	esac
	assemble .data <<<".data; .long $(stat -c %s "$2")"
}

# self_unpacking arm|s390 PAYLOAD: the decompressor's code holds the magic numbers of compressors too.
self_unpacking() {
	local mark='.org 0x24; .byte 0x18, 0x28, 0x6f, 0x01'
	[[ $1 == arm ]] || mark='.org 0x10008; .ascii "S390EP"'
	assemble .data <<-EOT
		.data; $mark; .skip 50; .ascii "\37\213\10 \3757zXZ\0 \50\265\57\375 BZh"; .skip 51; .incbin "$2"; .skip 30
	EOT
}

# traced_module NAME BUILD-ID [ARCHITECTURE [RELEASE]]: a module of the assembly on stdin, in which
# "site" marks a place for ftrace, and "traced NAME" is a whole function with one.
traced_module() {
	local table=__mcount_loc
	[[ ${3:-x86_64} != aarch64 ]] || table=__patchable_function_entries
	{
		printf '%s\n' '.macro site' ".pushsection $table, \"a\"; .quad 1f; .popsection; 1:" .endm \
			'.macro traced name' '\name: site; .skip 16' .endm \
			".section .modinfo, \"a\"; .asciz \"name=$1\", \"vermagic=${4:-6.1.0} SMP\"" \
			"${2:+.section .note.gnu.build-id, \"a\", %note; $(note "$2")}" .text
		cat
	} | clang -target "${3:-x86_64}-linux-gnu" -c -x assembler -o - -
}

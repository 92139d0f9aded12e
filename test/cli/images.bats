load setup

# The image must give the sample's types, under the kernel's build-id and not the vDSO's.
check_image() {
	run -0 dtrace-cache build --image "$1" -o "out/$1/"
	contains "$output" /c0ffee-
	cmp "$output" reference
}

make_images() {
	elf_image btf/vmlinux c0ffee 6.1-test >elf
	flat_image btf/vmlinux c0ffee 6.1-test >flat
	dtrace-cache build --image elf -o reference
	dtrace-cache verify --image elf reference
}

@test "an ELF vmlinux or a bzImage gives the same entry with each compressor" {
	make_images
	for compressor in gzip xz zstd lz4 lz4-frame bzip2 lzma lzop; do
		pack $compressor elf >"elf.$compressor"
		check_image "elf.$compressor"
		bzimage "elf.$compressor" >"bzImage.$compressor"
		check_image "bzImage.$compressor"
	done
	bzimage elf >bzImage
	check_image bzImage
}

@test "so does an arm64 Image: plain, gzipped, in EFI zboot and in a UKI" {
	make_images
	check_image flat
	gzip -k flat
	check_image flat.gz
	pack zstd flat >payload
	zboot payload zstd22 >zboot.efi
	check_image zboot.efi
	uki zboot.efi >uki.efi
	check_image uki.efi
}

@test "of several BTFs in a flat image, the kernel's is taken" {
	make_images
	make_btf named small x
	assemble .data <<<'.data; .org 56; .ascii "ARM\x64"; .incbin "small"; .balign 4; .incbin "flat"' >both
	check_image both
	make_btf bulk many 1 1
	assemble .data <<<'.data; .incbin "flat"; .balign 4; .incbin "many/m0"' >inline
	(($(stat -c %s many/m0) > $(stat -c %s btf/vmlinux)))
	check_image inline
}

@test "so does an image that unpacks itself, and one that is packed in several streams" {
	make_images
	tail -c +65 flat >bare
	for compressor in gzip xz zstd lz4 bzip2 lzma lzop; do
		pack $compressor bare >payload
		for machine in arm s390; do
			self_unpacking $machine payload >"$machine.$compressor"
			check_image "$machine.$compressor"
		done
	done
	head -c -150 arm.xz >short
	run -1 dtrace-cache build --image short
	contains "$output" "cut short or damaged"
	for compressor in gzip xz zstd lz4 bzip2; do
		{ head -c 100 elf | $compressor -c && tail -c +101 elf | $compressor -c; } >"two.$compressor"
		check_image "two.$compressor"
	done
}

@test "an xz filter that liblzma lacks is not called damage" {
	make_images
	xz --x86 --lzma2 --check=crc32 -T1 -c elf >elf.xz
	# The block's header gets a filter that is not assigned, and a checksum that holds.
	printf '\77' | dd of=elf.xz bs=1 seek=14 conv=notrunc status=none
	size=$((4 * $(od -An -tu1 -j12 -N1 elf.xz)))
	tail -c +13 elf.xz | head -c $size | gzip | tail -c 8 | head -c 4 | dd of=elf.xz bs=1 seek=$((12 + size)) conv=notrunc status=none
	run -1 dtrace-cache build --image elf.xz
	contains "$output" "that this machine's xz library lacks"
}

@test "a file that is nearly right is called what it is" {
	make_images
	objcopy --only-keep-debug elf elf.debug
	tar -czf kernel.tgz elf
	printf '!<arch>\ndebian-binary' >kernel.deb
	for pair in "elf.debug:a separate debug file" "kernel.tgz:a tar archive" "kernel.deb:a Debian package" "reference:an entry of dtrace-cache"; do
		for option in --image --btf; do
			run -1 dtrace-cache build $option "${pair%%:*}"
			contains "$output" "${pair%%:*}: is ${pair#*:}"
		done
	done
}

@test "--output destroys neither an input, a link nor a device" {
	install_kernel ./vmlinuz tree 1.0 01
	cp -r vmlinuz tree btf/
	ln vmlinuz hard
	ln -s vmlinuz soft
	for path in vmlinuz hard soft tree/kernel/beta.ko.xz; do
		run -1 dtrace-cache build --image vmlinuz --modules tree -o $path
		contains "$output" "is not overwritten"
	done
	cmp vmlinuz btf/vmlinuz
	diff -r tree btf/tree
	touch target
	ln -s target link
	dtrace-cache build --image vmlinuz -o link
	[ -L link ]
	dtrace-cache verify target
}

@test "a kernel without BTF gets a message that says what to do" {
	elf_image "" c0ffee 1.0 >elf
	flat_image "" c0ffee 1.0 >flat
	for image in elf flat; do
		run -1 dtrace-cache build --image $image
		contains "$output" "$image: has no BTF: build the kernel with CONFIG_DEBUG_INFO_BTF=y"
	done
	[ ! -e store ]
}

@test "a cut image of any format is called that" {
	make_images
	for compressor in gzip xz zstd lz4 lz4-frame bzip2 lzma lzop; do
		pack $compressor elf >"elf.$compressor"
	done
	bzimage elf.xz >bz
	zboot elf.gzip gzip >zb
	uki elf >unified
	for image in elf elf.* flat bz zb unified; do
		head -c -150 "$image" >short
		run -1 dtrace-cache build --image short
		contains "$output" "short: "
		contains "$output" "cut short"
	done
	flip elf.xz YZ
	run -1 dtrace-cache build --image elf.xz
	contains "$output" "the xz data is damaged"
}

@test "an unknown compressor or format is named, with what to do" {
	echo something new >novel
	zboot novel brotli >zb
	run -1 dtrace-cache build --image zb
	contains "$output" "an unknown compressor"
	contains "$output" "'brotli'"
	run -1 dtrace-cache build --image novel
	contains "$output" "not a kernel image of a known format"
}

@test "an image that unpacks or unwraps without end is refused under a cap" {
	needs_plain_build "a cap on memory"
	# One zstd frame of 2 GiB, whose blocks each repeat a byte 128 Ki times.
	assemble .data >bomb <<<'.data; .byte 0x28, 0xb5, 0x2f, 0xfd, 0, 0x58; .rept 16383; .byte 2, 0, 0x10, 0; .endr; .byte 3, 0, 0x10, 0'
	run -1 bash -c 'ulimit -t 30 -v 1600000; dtrace-cache build --image bomb'
	contains "$output" "bomb: unpacks to more than the limit of 512 MiB"
	for _ in {1..10}; do
		gzip <btf/vmlinux >wrapped
		mv wrapped btf/vmlinux
	done
	run -1 dtrace-cache build --image btf/vmlinux
	contains "$output" "wrapped more than"
}

@test "an image that is given as --btf is pointed to --image" {
	make_images
	bzimage elf >bz
	for image in bz flat; do
		run -1 dtrace-cache build --btf $image
		contains "$output" "$image: not BTF, but a kernel image: name it with --image"
	done
}

@test "--build-id does not override a kernel's own" {
	make_images
	run -1 dtrace-cache build --btf elf --build-id 00
	contains "$output" "has the build-id c0ffee of its own"
}

@test "a build-id that is too long, or that runs past its section, is none" {
	for note in "$(note "$(printf '01%.0s' {1..65})")" '.long 4, 20, 3; .asciz "GNU"; .long 1'; do
		assemble all <<<".section .notes, \"a\", %note; $note; .section .BTF; .incbin \"btf/vmlinux\"" >elf
		contains "$(dtrace-cache build --btf elf)" /nobuildid-
	done
}

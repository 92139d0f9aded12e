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
	for compressor in gzip xz zstd lz4 lz4-frame; do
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
	for compressor in gzip xz zstd lz4 lz4-frame; do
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
	echo BZh91AY >bzip
	echo something new >novel
	bzimage bzip >bz
	zboot novel brotli >zb
	run -1 dtrace-cache build --image bz
	contains "$output" "bz: compressed with bzip2; only gzip, xz, zstd and lz4 are read: unpack it first"
	run -1 dtrace-cache build --image zb
	contains "$output" "an unknown compressor"
	contains "$output" "'brotli'"
	run -1 dtrace-cache build --image novel
	contains "$output" "not a kernel image of a known format"
}

@test "an image that unpacks or unwraps without end is refused under a cap" {
	needs_plain_build "a cap on memory"
	head -c 2G /dev/zero | zstd -1 >bomb
	run -1 bash -c 'ulimit -t 30 -v 1600000; dtrace-cache build --image bomb'
	contains "$output" "bomb: unpacks to more than the limit of 512 MiB"
	for _ in {1..10}; do
		gzip <btf/vmlinux >wrapped && mv wrapped btf/vmlinux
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

@test "--kernel finds what Debian, Fedora, SUSE and Arch install" {
	install_kernel root/boot/vmlinuz-1-debian root/lib/modules/1-debian 1-debian 01
	install_kernel root/lib/modules/2-fedora/vmlinuz root/lib/modules/2-fedora 2-fedora 02
	install_kernel root/usr/lib/modules/3-suse/Image root/usr/lib/modules/3-suse 3-suse 03
	install_kernel root/usr/lib/modules/4-arch/vmlinuz root/usr/lib/modules/4-arch 4-arch 04
	cp root/usr/lib/modules/4-arch/vmlinuz root/boot/vmlinuz-linux
	mkdir root/lib/modules/5-removed

	run -1 dtrace-cache build --kernel 9 --root root
	contains "$output" "Releases found: 1-debian 2-fedora 3-suse 4-arch"
	run -0 dtrace-cache build --all-installed --root root -o out
	equal "$(cd out && echo * | sed 's/-[^ ]*//g')" "01 02 03 04"
	contains "$(dtrace-cache type --kernel 3-suse --root root beta_state)" "size 24"
	run -1 dtrace-cache build --all-installed --root btf
	contains "$output" "no kernel is installed"
}

@test "links in a root lead to that root's files" {
	install_kernel root/srv/image root/usr/lib/modules/1.0 1.0 01
	mkdir root/boot root/usr/lib/modules/1.0/weak-updates
	ln -s /srv/../../../srv/./image root/boot/vmlinuz-1.0
	make_btf module root/srv gamma 24
	ln -s /srv/gamma root/usr/lib/modules/1.0/weak-updates/gamma.ko
	ln -s /nowhere root/usr/lib/modules/1.0/weak-updates/dangling.ko
	ln -s loop.ko root/usr/lib/modules/1.0/loop.ko
	ln -s /usr root/usr/lib/modules/1.0/build
	run -0 dtrace-cache type --kernel 1.0 --root root/ gamma_state
	contains "$output" "size 32"
}

@test "updates/ wins over extra/, and that over the kernel's own, however they are compressed" {
	install_kernel ./vmlinuz tree 1.0 01
	mkdir -p tree/extra tree/updates/dkms
	for place in extra/alpha.ko.gz:gzip:40 updates/dkms/alpha.ko.zst:zstd:56; do
		IFS=: read -r file compressor size <<<"$place"
		make_btf module other alpha "$size"
		elf_image other/alpha aa 1.0 | $compressor >"tree/$file"
		contains "$(dtrace-cache type --image vmlinuz --modules tree alpha_state | tail -1)" "size $((size + 8))"
	done
	run -1 dtrace-cache build --image vmlinuz --modules missing
	contains "$output" missing
}

@test "a module built out of tree is relocated, or else named and left out" {
	install_kernel ./vmlinuz tree 1.0 01
	make_btf distilled base split
	assemble all <<<'.section .BTF; .incbin "split"; .section .BTF.base; .incbin "base"' >tree/outside.ko
	run -0 dtrace-cache build --image vmlinuz --modules tree
	if pkg-config --atleast-version=1.5 libbpf; then
		contains "$(dtrace-cache type --image vmlinuz --modules tree outside)" "struct task task;"
		dtrace-cache verify --image vmlinuz --modules tree
	else
		contains "$output" "module outside is left out: tree/outside.ko: libbpf 1.5 is needed"
	fi
}

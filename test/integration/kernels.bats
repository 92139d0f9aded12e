# Debian's kernel packages, as a packager has them.
load setup

# Prints each GNU build-id in a file, with no help from the product.
build_ids() {
	perl -0777 -ne 'print unpack("H*", $1), "\n" while /\x04\0\0\0\x14\0\0\0\x03\0\0\0GNU\0(.{20})/gs' "$1"
}

# The vDSOs are whole ELF files inside the image. The kernel's build-id is the one that none has.
kernel_build_id() {
	unpack_image "$1" >image
	perl -0777 -ne 'while (/\x7fELF[\x01\x02]\x01\x01/g) { $at = $-[0]; print substr($_, $at, 16384) if $at && $at % 4096 == 0 }' image >vdsos
	build_ids vdsos >vdso-ids
	[ -s vdso-ids ]
	build_ids image | grep -vxFf vdso-ids
}

# check_package KERNEL [packages]: with that word, the first build reads the compressed modules.
check_package() {
	local root=$WORLD/kernels/$1 release entry
	release=$(release_of "$1")
	entry=$(dtrace-cache build --kernel "$release" --root "$WORLD/${2:-kernels}/$1" --output out/)
	contains "$entry" "out/$(kernel_build_id "$(find "$root" -type f -name 'vmlinuz*')")-"

	run -0 dtrace-cache verify --kernel "$release" --root "$root" --json "$entry"
	json '.entries[0] | .differences == 0 and .checked > 100000' true
	measured "$release: $(jq '.entries[0].checked' <<<"$output") named types, no difference"
	install -D -m 644 -t store out/*
	run -0 dtrace-cache list --json
	if [[ $1 == s390x ]]; then
		json '.pieces | length' 0
	else
		json '.pieces[0].count == .entries[0].modules + 1' true
	fi
	json '.entries[0] | "\(.release) \(.modules)"' "$release $(find "$root" -name '*.ko*' | wc -l)"

	# Another system, other libraries, another path, maybe other compression, one thread: the same bytes, and the same types.
	in_sid sh -ec "rm -rf /tmp/package; dtrace-cache build --kernel $release --root /kernels/$1 -j 1 -o /tmp/package/
		dtrace-cache verify --kernel $release --root /kernels/$1 /tmp/package/*.ctfa"
	diff -r out "$WORLD/sid/tmp/package"
}

@test "Debian's 6.1 for amd64 has no wrong type, and the same bytes on sid" {
	check_package 6.1
}

@test "Debian's 6.12 for amd64 has no wrong type, and the same bytes on sid" {
	check_package 6.12 packages
}

@test "Debian's 6.12 for arm64 has no wrong type, and the same bytes on sid" {
	check_package arm64
}

@test "sid's kernel has no wrong type, and the same bytes on sid" {
	check_package sid
}

@test "sid's kernel for s390x, which unpacks itself and is big-endian, has no wrong type" {
	root=$WORLD/kernels/s390x
	entry=$(dtrace-cache build --all-installed --strict --root "$WORLD/packages/s390x")
	lacks "$entry" nobuildid
	run -0 dtrace-cache verify --all-installed --root "$root" --json
	json '.entries[0] | .differences == 0 and .checked > 50000' true
	measured "$(release_of s390x): $(jq '.entries[0].checked' <<<"$output") named types, no difference"
	contains "$(dtrace-cache type --kernel "$(release_of s390x)" --root "$root" lowcore)" "size 8192"
	in_sid sh -ec 'dtrace-cache build --all-installed --root /kernels/s390x -o /tmp/s390x/; dtrace-cache verify --kernel "$0" --root /kernels/s390x /tmp/s390x/*' "$(release_of s390x)"
}

@test "a module of another Debian kernel is refused" {
	mkdir modules
	cp "$(find "$WORLD/kernels/6.1" -name xfs.ko)" "$(find "$WORLD/kernels/6.12" -name 'btrfs.ko*')" modules/
	run -0 dtrace-cache build --image "$WORLD"/kernels/6.12/boot/vmlinuz-* --modules modules
	contains "$output" "module xfs is left out"
	contains "$output" "1 of 2 modules left out"
	run -1 dtrace-cache build --image "$WORLD"/kernels/6.12/boot/vmlinuz-* --modules modules --strict
}

@test "a packager needs no root, and a compressed entry has the same types" {
	release=$(release_of arm64)
	run -0 in_sid sh -ec "rm -rf /tmp/packed; setpriv --reuid=65534 --regid=65534 --clear-groups \
		dtrace-cache build --kernel $release --root /kernels/arm64 --compress -o /tmp/packed/"
	dtrace-cache verify --kernel "$release" --root "$WORLD/kernels/arm64" "$WORLD/sid$output"
	measured "compressed: $(du -m "$WORLD/sid$output" | cut -f1) MiB"
}

@test "the packagers' commands, as typed, make and verify a compressed entry and add-ons" {
	release=$(release_of 6.12)
	small_root . 6.12
	mkdir -p extra "lib/modules/$release/updates/dkms"
	mv "lib/modules/$release"/xfs.ko* extra/
	cp "$WORLD/kernels/6.12/lib/modules/$release"/kernel/fs/fat/fat.ko* .
	typed docs/packaging.md "Shipping entries with a kernel" >shipping
	typed docs/packaging.md DKMS >dkms
	release=$release buildroot=$PWD DESTDIR=$PWD/kernel extra=$PWD/extra extra_destdir=$PWD/more run -0 sh -e shipping
	equal "$(grep -c '+.*ctfa: ok, and [1-9]' <<<"$output") $(grep -c 'functions: ok' <<<"$output")" "1 2"
	equal "$(count {kernel,more}/usr/lib/dtrace-cache/*.{ctfa,functions})" 4
	contains "$(dtrace-cache type --entry kernel/usr/lib/dtrace-cache/*.ctfa rds_message)" "struct rds_message {"
	plain=$(dtrace-cache build --kernel "$release" --root . --modules extra --add-on)
	(($(stat -c %s more/usr/lib/dtrace-cache/*.ctfa) < $(stat -c %s "$plain") * 2 / 3))

	mv fat.ko* "lib/modules/$release/updates/dkms/"
	LAYER=$BATS_FILE_TMPDIR/dkms SHARED=$PWD run -0 in_sid kernelver="$release" sh -ec \
		'cp -r /mnt/boot /; cp -r /mnt/lib/modules /mnt/kernel/usr/lib/dtrace-cache /usr/lib/; . /mnt/dkms'
	[[ $output == /usr/lib/dtrace-cache/*+*".ctfa: ok, and "[1-9]* ]]
}

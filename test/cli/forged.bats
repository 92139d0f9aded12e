# Files whose checksums hold, as a faulty or another version would write them. The offsets are those
# of docs/format.md.
load setup

VERSION=448 REVISION=452 HEAD_END=456 BUILD_ID_SIZE=484 BTF_HASH=488 PARENT_ID=504 RECORDS=680
PIECES=c0ffee00.v1.functions

setup_file() {
	cc -o "$BATS_FILE_TMPDIR/reseal" "$TOP/test/helpers/reseal.c" -lxxhash
}

# poke FILE OFFSET: writes stdin there.
poke() {
	dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# forge ENTRY OFFSET BYTES
forge() {
	printf '%b' "$3" | poke "$1" "$2"
	"$BATS_FILE_TMPDIR/reseal" "$1" $VERSION "$(od -An --endian=little -tu8 -j$HEAD_END -N8 "$1")" $((VERSION - 16))
}

# forge_whole FILE OFFSET BYTES: for pieces and the index of names, whose checksums cover all that follows.
forge_whole() {
	printf '%b' "$3" | poke "$1" "$2"
	"$BATS_FILE_TMPDIR/reseal" "$1" 24 "$(stat -c %s "$1")" 8
}

# pass_off SOURCE OFFSET...: the store's entry gets the types of that source, but keeps its hashes at those offsets.
pass_off() {
	local offset
	dtrace-cache build --btf "$1" -o forged
	entry=$(dtrace-cache rebuild --btf btf)
	for offset in "${@:2}"; do
		dd if="$entry" bs=1 skip="$offset" count=16 status=none | poke forged "$offset"
	done
	forge forged 0 ""
	mv forged "$entry"
}

@test "an index with a field out of bounds is damaged" {
	dtrace-cache build --btf btf -o sound
	archive=$((RECORDS + 4 * 48))
	while read -r offset bytes why; do
		cp sound entry
		forge entry "$offset" "$bytes"
		run -1 dtrace-cache verify entry
		contains "$output" "entry: damaged: $why"
	done <<-EOT
		$BUILD_ID_SIZE \x41 its index is malformed
		$((RECORDS - 1)) x its index is malformed
		$((archive + 32 + 5)) \x01 its index is malformed
		$((archive + 48 + 5)) \x01 the checksum of alpha
	EOT
}

@test "verify fails for an entry whose vmlinux, or one of whose modules, has other types than its BTF" {
	cp -r btf other
	make_btf vmlinux other 24
	pass_off other $BTF_HASH
	run -1 dtrace-cache verify --btf btf --no-modules
	contains "$output" "named types differ from the BTF"
	contains "$output" "vmlinux: "

	make_btf vmlinux other 16
	make_btf module other alpha 40
	pass_off other $((RECORDS + 32))
	run -1 dtrace-cache verify --btf btf
	contains "$output" "named types differ from the BTF"
	contains "$output" "alpha: "
}

@test "an entry of an older revision, with another parent, hands no module on to the new one" {
	make_btf vmlinux other 24
	make_btf module other gamma 8
	pass_off other $BTF_HASH
	forge "$entry" $REVISION '\0\0\0\0'
	grep -q gamma_state "$entry"
	equal "$(size_of 'struct task')" 32
	run -1 grep -q gamma_state "$entry"
}

@test "an add-on of an older revision, or for another parent, displaces no other" {
	dtrace-cache build --btf btf --no-modules
	sound=$(dtrace-cache build --btf btf --add-on)
	touch -d yesterday "$sound"
	make_btf module btf alpha 40
	later=$(dtrace-cache build --btf btf --add-on -o store/)
	forge "$later" $REVISION '\0\0\0\0'
	contains "$(dtrace-cache prune --keep 9)" "in 0 files"

	dtrace-cache build --btf btf --add-on -o store/
	forge "$later" $PARENT_ID another
	run -1 dtrace-cache verify --btf btf
	contains "$output" "$later: is an add-on, and its entry is neither named nor in a store"
	# A writer that replaces a module prunes too, but lets its kernel's add-ons be without an entry.
	rm btf/beta
	make_btf module btf alpha 48
	dtrace-cache build --btf btf --add-on
	contains "$(dtrace-cache prune --keep 9)" "an add-on without its entry"
	equal "$(count "$later") $(count "$sound")" "0 1"
}

@test "pieces with a field out of bounds, a torn line or a name twice are damaged" {
	kept=$TOP/test/promises/$PIECES
	size=$(stat -c %s "$kept")
	while read -r offset bytes; do
		install -m 644 "$kept" pieces
		[[ $offset != twice ]] || tail -c +193 "$kept" >>pieces
		forge_whole pieces "${offset/twice/0}" "$bytes"
		run -1 dtrace-cache verify --json pieces
		[[ $output == *"pieces: damaged: "*" is malformed"* ]]
	done <<-EOT
		28 \x41
		$((192 + 72 + 3)) \x7f
		$((192 + 76)) \x41
		$((size - 1)) x
		twice
	EOT
}

@test "pieces of a later format under this one's name are left alone" {
	install -D -m 644 -t store "$TOP/test/promises/$PIECES"
	forge_whole store/$PIECES 24 '\x02'
	cp store/$PIECES before
	elf_image btf/vmlinux c0ffee00 1.0 >vmlinux
	mkdir modules
	traced_module two 02 <<<"traced probe" >modules/two.ko
	run -0 dtrace-cache build --image vmlinux --modules modules
	contains "$output" "has the later format version 2, and is left alone"
	cmp before store/$PIECES
}

@test "an index of names is not believed if another version wrote it, or a record is too large for it" {
	mv btf/beta btf/beta.ko
	dtrace-cache type --btf btf beta_state
	index=$(echo store/*.names)
	cp "$index" sound

	# Its header has the program's version at 28, and the first record has its size at 64.
	LC_ALL=C sed -i 's/beta_state/zeta_state/g' "$index"
	forge_whole "$index" 28 0
	dtrace-cache type --btf btf beta_state

	cp sound "$index"
	forge_whole "$index" 64 '\0\x7f\x7f\0'
	dtrace-cache type --btf btf beta_state
	cmp sound "$index"

	# Such a forgery is believed if all else holds.
	LC_ALL=C sed -i 's/beta_state/zeta_state/g' "$index"
	forge_whole "$index" 0 ""
	run -1 dtrace-cache type --btf btf beta_state
}

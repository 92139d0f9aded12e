load setup

# Makes the entries 01 to 0N: each is a day older than the one before.
fill() {
	for i in $(seq "$1"); do
		touch -d "$i days ago" "$(dtrace-cache build --btf btf --build-id "0$i")"
	done
	size=$(stat -c %s store/01-*)
}

left() {
	equal "$(cd store && echo 0?-*.ctfa | sed 's/-[^ ]*//g')" "$1"
}

@test "by default, entries of installed kernels stay, and the rest go with the amount freed" {
	install_kernel root/boot/vmlinuz-1.0 root/lib/modules/1.0 1.0 0a
	dtrace-cache build --kernel 1.0 --root root
	# The same release is built again, and a second kernel cannot be read.
	install_kernel root/boot/vmlinuz-1.0 root/lib/modules/1.0 1.0 01
	install_kernel root/boot/vmlinuz-2.0 root/lib/modules/2.0 2.0 0b
	dtrace-cache build --kernel 2.0 --root root
	echo junk >root/boot/vmlinuz-2.0
	fill 2

	run -0 dtrace-cache prune --root root --dry-run
	contains "$output" "would free"
	left "01 02 0a 0b"
	run -0 dtrace-cache prune --root root --json
	json '[.removed[].reason] | unique[]' "neither running nor installed"
	json .freed $((2 * size))
	left "01 0b"
}

@test "the running kernel's entry outlasts newer ones" {
	needs_btf
	running=$(dtrace-cache build)
	touch -d "1 year ago" "$running"
	fill 2
	dtrace-cache prune --older-than 30d
	dtrace-cache prune --keep 2
	left 01
	dtrace-cache prune --root btf
	equal "$(echo store/*.ctfa)" "store/${running##*/}"
}

@test "--older-than, --keep, --max-size and --all choose entries" {
	fill 6
	dtrace-cache prune --older-than 5.5d
	left "01 02 03 04 05"
	dtrace-cache prune --keep 4
	left "01 02 03 04"
	dtrace-cache prune --max-size $((3 * size - 1))
	left "01 02"
	contains "$(dtrace-cache prune --all)" "KiB in 2 files"
	equal "$(ls store)" CACHEDIR.TAG
}

@test "--kernel removes that release's entries only" {
	fill 1
	install_kernel ./vmlinuz tree 1.0 0a
	dtrace-cache build --image vmlinuz
	contains "$(dtrace-cache prune --kernel 1)" "in 0 files"
	contains "$(dtrace-cache prune --kernel 1.0 --keep 1)" "in 0 files"
	dtrace-cache prune --kernel 1.0
	left 01
}

@test "an entry from the future is not old" {
	touch -d tomorrow "$(dtrace-cache build --btf btf)"
	contains "$(dtrace-cache prune --older-than 1d)" "in 0 files"
}

@test "damaged and untrusted entries, and what crashed writers left, go; a writer's own files stay" {
	fill 4
	chmod 666 store/04-*
	entry=$(echo store/01-*)
	flip store/02-* beta_state
	truncate -s 10 store/03-*
	touch "$entry.tmp00000001" "$entry.tmp00000002" "$entry.lock"
	run -0 flock "$entry.tmp00000002" flock "$entry.lock" dtrace-cache prune --keep 9
	equal "$(echo store/0*)" "$entry $entry.lock $entry.tmp00000002"
	dtrace-cache prune --keep 9
	equal "$(echo store/0*)" "$entry"
}

@test "files that are not ours, links and later formats stay" {
	fill 1
	entry=$(echo store/01-*)
	echo precious >target
	touch store/notes "$entry.bak" "${entry/.v1./.v2.}"
	ln -s ../target "${entry/01-/02-}"
	ln -s ../target "$entry.lock"
	mkdir "${entry/01-/03-}"
	contains "$(dtrace-cache prune --root btf)" "in 1 file"
	contains "$(dtrace-cache verify 2>&1)" "later format version 2, and is not checked"
	contains "$(dtrace-cache prune --all)" "in 1 file"
	equal "$(count store/*)" 6
	equal "$(cat target)" precious
}

@test "neither a writer nor prune takes another program's file for a leftover" {
	fill 1
	entry=$(echo store/01-*)
	others=(store/notes{.lock,.tmp0badf00d} "$entry"{.tmpnot-ours,.bak0badf00d,.old.lock})
	touch "${others[@]}"
	dtrace-cache rebuild --btf btf
	dtrace-cache prune --all
	equal "$(count "${others[@]}")" 5
}

@test "a store that is missing stays missing" {
	contains "$(dtrace-cache prune)" "freed 0"
	[ ! -e store ]
}

@test "it fails if root cannot write the system's store" {
	needs_mounts
	unset DTRACE_CACHE_DIR HOME
	run -1 with_mounts 'dtrace-cache build --btf btf; mount -o bind,ro /var/cache /var/cache; dtrace-cache prune --all'
	contains "$output" "not pruned: Read-only file system"
}

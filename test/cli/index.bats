# Questions and the store: it may change how long they take, and nothing else.
load setup

KERNEL=(--kernel 1.0 --root root)
MODULES=root/lib/modules/1.0

# Everything that a user would see of some questions, with their exit statuses.
ask() {
	local question
	while read -r -a question; do
		dtrace-cache "${question[@]}" "${KERNEL[@]}" 2>&1 && echo 0 || echo $?
	done <<-'EOT'
		type beta_state beta_state.data adapter opaque probe beta_count
		type --all --json adapter probe opaque
		type beta_stat gamma_state
		find
		find --member data
		find --uses task --json
	EOT
	dtrace-cache diff --root root 1.0 other 2>&1 || echo $?
	dtrace-cache diff --root root 1.0 other beta_state.data 2>&1 || echo $?
}

@test "the answers are the same with the cache off, empty, full, damaged, and filled from other builds" {
	install_kernel root/boot/vmlinuz-1.0 $MODULES 1.0 01
	make_btf vmlinux other 16
	make_btf module other beta 40
	make_btf module other gamma 8
	expected=$(DTRACE_CACHE=off ask)
	contains "$expected" "char data[16]"
	[[ ! -e store ]]
	equal "$(ask)" "$expected"
	equal "$(ask)" "$expected"
	dtrace-cache build "${KERNEL[@]}"
	equal "$(ask)" "$expected"
	flip store/*.names beta_state
	equal "$(ask)" "$expected"

	rm -r store
	mkdir rebuilt
	elf_image other/beta bb 1.0 | xz >rebuilt/beta.ko.xz
	elf_image other/gamma cc 1.0 >rebuilt/gamma.ko
	set -- --image root/boot/vmlinuz-1.0 --modules rebuilt
	dtrace-cache build "$@"
	contains "$(dtrace-cache find "$@" --member data)" "char data[40]"
	equal "$(ask)" "$expected"
}

@test "a module's file that is rewritten in place, with its old time, is read again" {
	install_kernel ./vmlinuz tree 1.0 01
	set -- --image vmlinuz --modules tree
	run -1 dtrace-cache type "$@" gamma_state
	touch -r tree/kernel/fs/alpha.ko before
	make_btf module other gamma 8
	elf_image other/gamma aa 1.0 >tree/kernel/fs/alpha.ko
	touch -r before tree/kernel/fs/alpha.ko
	dtrace-cache type "$@" gamma_state
}

@test "a question converts nothing, and opens no module if vmlinux answers it" {
	install_kernel root/boot/vmlinuz-1.0 $MODULES 1.0 01
	traced -f -o trace -e trace=openat dtrace-cache type "${KERNEL[@]}" schedule adapter task.pid
	traced -f -A -o trace -e trace=openat dtrace-cache diff --root root 1.0 1.0 schedule task
	grep -q vmlinuz-1.0 trace
	run -1 grep '\.ko' trace
	dtrace-cache type "${KERNEL[@]}" beta_state
	dtrace-cache diff --root root 1.0 btf
	equal "$(count store/*.ctfa) $(count store/*.names)" "0 1"
}

@test "after one search, only the modules that can hold the answer are unpacked" {
	make_btf bulk many 1 3
	elf_image many/vmlinux 02 1.0 >vmlinuz
	mkdir tree
	for module in m0 m1 m2; do
		module_file many/$module | xz >tree/$module.ko.xz
		echo $module.ko >>tree/modules.order
	done
	set -- --image vmlinuz --modules tree
	contains "$(dtrace-cache find "$@" 'm1_function_0_1*')" m1_function_0_19
	for verb in "find m1_function_0_1*" "type m1_function_0_1" "type m1_struct_3" "find --uses=m1_struct_3"; do
		traced -f -o trace -e trace=openat dtrace-cache "${verb% *}" "$@" "${verb#* }"
		equal "$(grep -o 'm..ko.xz' trace | xargs)" m1.ko.xz
	done
	module_file many/m1 | xz >tree/m2.ko.xz
	equal "$(dtrace-cache find "$@" m1_function_0_1 | awk '{ print $2 }' | xargs)" "m1 m2"
	contains "$(dtrace-cache prune --keep 9)" ".names"
}

# devices RELEASE OFFSET...: a kernel with a module for each offset of dev.p.x.
devices() {
	local release=$1 n=0 offset
	mkdir -p root/boot "root/lib/modules/$release"
	elf_image btf/vmlinux 01 "$release" >"root/boot/vmlinuz-$release"
	for offset in "${@:2}"; do
		make_btf device device "$offset"
		n=$((n + 1))
		module_file device >"root/lib/modules/$release/m$n.ko"
	done
}

@test "modules that define a struct alike are told apart by where a path leads in each" {
	devices 1.0 0 8
	devices 2.0 0 16
	devices 3.0 0 8
	for _ in "without the index" "with it"; do
		run -0 dtrace-cache type "${KERNEL[@]}" --all --json dev.p.x
		json '[.results[] | .module, .offset] | join(" ")' "m1 0 m2 8"
		run -1 dtrace-cache diff --root root 1.0 2.0 dev.p.x
		equal "$(tr -s ' ' <<<"$output")" $'changed struct m2`priv\n moved x: offset 8 -> 16'
		run -0 dtrace-cache diff --root root 1.0 3.0 dev.p.x
	done
}

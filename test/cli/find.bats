load setup

# finds EXPECTED ARG...: each match as kind, module and name.
finds() {
	run -0 dtrace-cache find --btf btf "${@:2}"
	equal "$(awk '{ print $1, $2, $3 }' <<<"$output" | paste -sd,)" "$1"
}

@test "a pattern finds names of every kind, with their modules" {
	finds "variable alpha alpha_count,struct alpha alpha_state" 'al*'
	finds "function vmlinux probe,function alpha probe,function beta probe" probe
	finds "struct beta adapter" 'struct beta`ad*'
	finds "enumerator vmlinux HINT_SHORT,typedef vmlinux pid_t" --kind typedef,enumerator
	run -1 dtrace-cache find --btf btf 'nothing*'
	contains "$output" "nothing matches"
}

@test "--member finds the structs that have one, also inside an anonymous member" {
	finds "struct alpha alpha_state,struct beta beta_state" --member 'own*'
	compile program.o <<<'struct s { long a; union { int inner; }; } v;'
	run -0 dtrace-cache find --btf program.o --member inner --json
	json '.results[] | [.name, .member.type, .member.offset] | @csv' '"s","int",8'
}

@test "--uses finds what contains, points to or takes a type" {
	finds "struct alpha alpha_state,struct beta beta_state,function vmlinux schedule,struct vmlinux task" --uses 'struct task'
	finds "function vmlinux schedule" --uses task --kind function
	compile program.o <<<'struct in { int a; }; struct holds { struct in all[2]; } v; struct points { const struct in *one; } w;'
	equal "$(dtrace-cache find --btf program.o --uses in --kind struct | awk '{ print $3 }' | xargs)" "holds points"
	equal "$(dtrace-cache find --btf program.o --uses 'in *' --kind struct | awk '{ print $3 }' | xargs)" points
	run -1 dtrace-cache find --btf btf --uses tsak
	contains "$output" "did you mean"
}

@test "a stored module stands for its file only while that has not changed" {
	install_kernel ./vmlinuz tree 1.0 01
	dtrace-cache build --image vmlinuz --modules tree
	contains "$(dtrace-cache find --image vmlinuz --modules tree --member data)" "char data[16]"
	make_btf module other beta 40
	elf_image other/beta bb 1.0 | xz >tree/kernel/beta.ko.xz
	touch -d "1 year ago" tree/kernel/beta.ko.xz
	contains "$(dtrace-cache find --image vmlinuz --modules tree --member data)" "char data[40]"
}

@test "names stay text" {
	make_btf named odd $'a"\e[2J\n\xff'
	contains "$(dtrace-cache find --btf odd --member '*')" 'a"\x1b[2J\x0a\xff'
	run -1 dtrace-cache diff odd btf/vmlinux --json
	lacks "$output" $'\e'
}

@test "after one search, only the modules that have the function are unpacked" {
	make_btf bulk many 1 3
	elf_image many/vmlinux 02 1.0 >vmlinuz
	mkdir tree
	for module in m0 m1 m2; do
		module_file many/$module | xz >tree/$module.ko.xz
		echo $module.ko >>tree/modules.order
	done
	set -- --image vmlinuz --modules tree
	expected=$(dtrace-cache find "$@" 'm1_function_0_1*')
	contains "$expected" m1_function_0_19
	for verb in "find m1_function_0_1*" "type m1_function_0_1"; do
		traced -f -o trace -e trace=openat dtrace-cache "${verb% *}" "$@" "${verb#* }"
		equal "$(grep -o 'm..ko.xz' trace | xargs)" m1.ko.xz
	done

	module_file many/m1 | xz >tree/m2.ko.xz
	equal "$(dtrace-cache find "$@" m1_function_0_1 | awk '{ print $2 }' | xargs)" "m1 m2"
	flip store/*.names m1_function_0_1
	equal "$(dtrace-cache find "$@" 'm1`m1_function_0_1*')" "$expected"
	equal "$(dtrace-cache find "$@" 'm1_function_0_1*' | grep ' m1 ')" "$expected"
	rm store/*.ctfa
	contains "$(dtrace-cache prune --keep 9)" ".names"
}

load setup

two_versions() {
	compile old <<-EOT
		enum e { A, B, C }; struct same { int x; };
		struct s { int gone; short retyped; char moved; enum e e; struct same same; } v;
		struct removed { int x; } r; int f(int a) { return 0; } int renamed(int a) { return 0; }
	EOT
	compile new <<-EOT
		enum e { A, C, D }; struct same { int x; };
		struct s { int come; int retyped; char moved; enum e e; struct same same; } v;
		int f(long a) { return 0; } int renamed(int b) { return 0; }
	EOT
}

@test "with no name it lists what differs, and exits as diff does" {
	two_versions
	run -1 dtrace-cache diff old new
	equal "$(grep -v ' base ' <<<"$output" | tr -s ' ' | paste -sd,)" "changed enum e,changed function f,removed variable r,removed struct removed,changed struct s,changed variable v"
	run -0 dtrace-cache diff old old
	equal "$output" ""
	run -0 dtrace-cache diff old new same renamed
	run -2 dtrace-cache diff old ./missing
	run -2 dtrace-cache diff old new s tsak
	contains "$output" "no type 'tsak'"
}

@test "with names it says what has changed" {
	two_versions
	run -1 dtrace-cache diff old new struct s e f
	equal "$(tr -s ' ' <<<"$output")" "changed struct s
 size 16 -> 20
 removed gone: int, at offset 0
 added come: int, at offset 0
 retyped retyped: short -> int
 resized retyped: size 2 -> 4
 moved moved: offset 6 -> 8
 moved e: offset 8 -> 12
 moved same: offset 12 -> 16
changed enum e
 removed B = 1
 value C: 2 -> 1
 added D = 2
changed function f
 was int (int)
 is int (long)"
	run -1 dtrace-cache diff old new --json s.moved
	json '.results[0].members[] | [.name, .changes[], .old.offset, .new.offset] | @csv' '"moved","moved",6,8'
}

@test "a bit-field that changes its width, or moves within a byte, is a difference" {
	compile old <<<'struct s { unsigned narrowed:3, shifted:4; } v;'
	compile new <<<'struct s { unsigned narrowed:2, shifted:4; } v;'
	run -1 dtrace-cache diff old new s
	equal "$(tr -s ' ' <<<"$output")" "changed struct s
 retyped narrowed: unsigned int:3 -> unsigned int:2
 moved shifted: offset 0 bit 3 -> 0 bit 2"
}

@test "a side may be a release, a directory, an image or an entry" {
	install_kernel root/boot/vmlinuz-1.0 root/lib/modules/1.0 1.0 01
	entry=$(dtrace-cache build --btf btf -o out/)
	for side in 1.0 btf "$entry"; do
		dtrace-cache diff --root root "$side" btf
	done
	run -0 dtrace-cache diff root/boot/vmlinuz-1.0 btf
	contains "$output" "root/boot/vmlinuz-1.0 has no modules, so only vmlinux is compared"
	run -2 dtrace-cache diff root/boot/vmlinuz-1.0 btf beta_state
	contains "$output" "the other side has no modules"
	make_btf module btf beta 24
	for side in 1.0 "$entry"; do
		run -1 dtrace-cache diff --root root "$side" btf
		equal "$output" 'changed struct beta`beta_state'
	done
	run -2 dtrace-cache diff --root root 2.0 btf
	contains "$output" "Releases found: 1.0"
}

@test "every meaning of a name is compared" {
	compile old <<<'struct bmap { int a; } v; int bmap(int block) { return 0; }'
	compile new <<<'struct bmap { int a; } v; int bmap(long block) { return 0; }'
	run -1 dtrace-cache diff old new bmap
	equal "${lines[0]}" "changed function bmap"
	run -0 dtrace-cache diff old new --kind struct bmap
}

@test "a type without a name is part of the type that holds it" {
	compile old <<<'struct job { enum { IDLE, BUSY } state; } v; struct map { struct { int from, to; } *parts; } w;'
	compile new <<<'struct job { enum { BUSY, IDLE } state; } v; struct map { struct { int to, from; } *parts; } w;'
	run -1 dtrace-cache diff old new job map
	contains "$(tr -s ' ' <<<"$output")" "value state.IDLE: 0 -> 1"
	contains "$(tr -s ' ' <<<"$output")" "moved parts.from: offset 0 -> 4"
}

@test "a path reports each step that has changed, and no other member" {
	compile old <<<'struct mm { long other, pgd; } m; struct task { int pid; struct mm *mm; } t;'
	compile new <<<'struct mm { int other, pgd; } m; struct task { int pid; long added; struct mm *mm; } t;'
	run -1 dtrace-cache diff old new --json 'task->mm->pgd'
	json '[.results[] | .name, .members[].name] | join(" ")' "task mm mm pgd"
	run -0 dtrace-cache diff old new task.pid
}

@test "a new module's function is news even if it has a namesake, and so is a type that differs" {
	cp -r btf newer
	make_btf module other alpha 40
	cp other/alpha newer/gamma
	run --separate-stderr -1 dtrace-cache diff btf newer
	equal "$(tr -s ' ' <<<"$output" | paste -sd,)" 'added variable gamma`alpha_count,added struct gamma`alpha_state,added function gamma`probe'
}

@test "thousands of types of one name are compared without trying every pair" {
	make_btf twins old 50000
	make_btf twins new 50001
	run -1 bash -c 'ulimit -t 60; exec dtrace-cache diff old new --kind struct,enum'
	equal "$(tr -s ' ' <<<"$output" | paste -sd,)" "$(printf 'added %s twin (one of several of that name)\n' struct enum | paste -sd,)"
}

@test "a path reports an element that has moved, and a change behind its last member's typedef" {
	source='struct e { int a; MORE } table[4]; typedef SIGN int id_t; struct h { id_t id; struct e *p; } v;'
	compile old <<<"$(sed 's/MORE//; s/SIGN//' <<<"$source")"
	compile new <<<"$(sed 's/MORE/int b;/; s/SIGN/unsigned/' <<<"$source")"
	for path in 'table[2].a' 'h.p[2].a'; do
		run -1 dtrace-cache diff old new "$path"
		contains "$output" "offset 8 -> 16"
	done
	run -1 dtrace-cache diff old new h.id
	contains "$output" "int -> unsigned int"
	run -0 dtrace-cache diff old new h.p.a
	compile new <<<'struct h { int id; } *v;'
	run -1 dtrace-cache diff old new v.id
	contains "$output" "changed variable v"
}

@test "a tracepoint has the arguments of the probe that is asked about" {
	compile old.o <<<'typedef void (*btf_trace_sent)(void *, long, int); btf_trace_sent p;
		struct trace_event_raw_sent { long ent; int len, gone; short kind; char __data[0]; } r;'
	compile new.o <<<'typedef void (*btf_trace_sent)(void *); btf_trace_sent p;
		struct trace_event_raw_sent { long ent; long len; short kind; char __data[0]; } r;'
	for name in sent rawtp:::sent net:sent; do
		run -1 dtrace-cache diff old.o new.o $name
		equal "$(tr -s ' ' <<<"$output" | paste -sd'|')" "changed tracepoint sent| was void (long, int)| is void (void)"
	done
	run -1 dtrace-cache diff --json old.o new.o sent
	json '.results[0].old.type' "void (long, int)"
	run -1 dtrace-cache diff old.o new.o sdt:::sent
	equal "$(tr -s ' ' <<<"$output" | paste -sd'|')" "changed sdt sent| removed gone: int, as arg1| retyped len: int -> long| moved kind: arg2 -> arg1"
	run -1 dtrace-cache diff --json old.o new.o sdt:::sent
	json '.results[0].members[2] | [.name, .changes[], .old.position, .new.position] | @csv' '"kind","moved",2,1'
	run -0 dtrace-cache diff old.o old.o sdt:::sent
	run -2 dtrace-cache diff old.o new.o syscall::read:entry
}

@test "parameters that change places are a change, also in the list and in JSON" {
	compile old <<<'int move(int from, int to) { return 0; }'
	compile new <<<'int move(int to, int from) { return 0; }'
	run -1 --separate-stderr dtrace-cache diff old new
	equal "$output" "changed function move"
	run -1 dtrace-cache diff old new move --json
	json '.results[].arguments[] | [.name, .value, .old, .new] | @csv' $'"arg0","changed","int from","int to"\n"arg1","changed","int to","int from"'
}

@test "so is an argument whose typedef has come to stand for other values" {
	compile old <<<'typedef int ref_t; typedef long size; int put(ref_t ref) { return 0; } int cut(size n) { return 0; }'
	compile new <<<'typedef long ref_t; typedef long long size; int put(ref_t ref) { return 0; } int cut(size n) { return 0; }'
	run -1 dtrace-cache diff old new put cut
	equal "$(tr -s ' ' <<<"$output")" $'changed function put\n arg0 \'ref_t ref\' (int) -> \'ref_t ref\' (long)'
}

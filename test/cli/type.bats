load setup

# Compiles C from stdin to BTF, and prints the types without their comments.
round_trip() {
	compile program.o
	dtrace-cache type --btf program.o "$@" | sed 's| */\*.*||; /^$/d'
}

# printed_size NAME: the size that `type` prints for a type of the sample source.
printed_size() {
	dtrace-cache type --btf btf "$1" | sed -n 's/^[^ ].*size \([0-9]*\).*/\1/p'
}

@test "a member of an unnamed union shows its offset in the outer struct" {
	clang -target bpf -g -c -x c -o program.o - <<<'struct s { int a; union { int b; }; unsigned c:3; int d:9; } v;'
	run -0 dtrace-cache type --btf program.o 'struct s'
	[[ ${lines[3]} =~ int\ b\;\ +/\*\ offset\ 4,\ size\ 4 ]]
	[[ ${lines[6]} =~ int\ d:9\;\ +/\*\ offset\ 8,\ bit\ 3 ]]
	equal "${lines[7]}" "    /* padding: 2 bytes and 4 bits */"
	[[ ${lines[8]} =~ ^\}\;\ +/\*\ size\ 12 ]]
}

@test "what type prints is the C that was compiled" {
	source='struct s {
    const char *const *names;
    int (*table[4])(char *, long, ...);
    void (*(*signal)(int, void (*)(int)))(void);
    volatile int (*row)[3];
    struct later *restrict later;
    enum {
        A = -1,
    } kind;
    char rest[];
};
typedef struct {
    long x;
} pair[2];'
	equal "$(round_trip struct s pair <<<"$source struct s v; pair w;")" "$source"
}

@test "the printed C has the layout of packed, aligned and padded types, on any machine" {
	needs_pahole
	types=(small half wide_enum tight wide gap bits straddle holder some flexible)
	cat >source.c <<-'EOT'
		enum small { S = 200 } __attribute__((packed)); enum half { H } __attribute__((mode(HI)));
		enum wide_enum { W } __attribute__((mode(DI)));
		struct tight { short s; unsigned n; } __attribute__((packed));
		struct wide { int x; } __attribute__((aligned(32)));
		struct gap { char c; long long :64; long long :64; int z; long long late __attribute__((aligned(8))); };
		struct bits { int a:3, :2, b:1, :5, c:1, :0, d:2; enum small e:8; enum half h; enum wide_enum w; };
		struct straddle { int a:30, b:4; char rest[3]; } __attribute__((packed));
		struct holder { char c; struct tight t; struct wide w; struct { char a; int b; } __attribute__((packed)) in; enum { X } __attribute__((packed)) x; };
		union some { char c[3]; short s; } __attribute__((aligned(16)));
		struct flexible { int n; char rest[]; } __attribute__((aligned(16)));
	EOT
	echo 'struct gap a; struct bits b; struct straddle c; struct holder d; union some e; struct flexible f; long word;' >uses.c
	# clang writes BTF only for BPF, but pahole makes it of any machine's DWARF.
	layouts_for() {
		cat "$2" uses.c | clang -target "$1" -g -w -c -x c -o program.o - && pahole --btf_encode_detached "$2.btf" program.o &&
			dtrace-cache type --btf "$2.btf" --json "${types[@]}" |
			jq -c '.results[] | [.. | objects | select(.name // "" | test("_gap_") | not) | [.name, .offset, .bit, .size]]'
	}
	for machine in x86_64 aarch64 i386 armv7a; do
		expected=$(layouts_for "$machine-linux-gnueabi" source.c)
		dtrace-cache type --btf source.c.btf "${types[@]}" >printed.c
		equal "$(layouts_for "$machine-linux-gnueabi" printed.c)" "$expected"
	done
}

@test "a module is named with a backquote, and a bare tag is found too" {
	equal "$(printed_size 'struct adapter')" 4
	equal "$(printed_size 'struct alpha`adapter')" 8
	equal "$(printed_size 'struct `adapter')" 4
	equal "$(printed_size 'beta`pid_t')" 4
	equal "$(printed_size hint)" 1
	equal "$(printed_size 'struct task *')" 8
	contains "$(dtrace-cache type --btf btf beta_state)" "/* module beta */"
	contains "$(dtrace-cache type --btf btf 'struct vmlinux`opaque')" incomplete
}

@test "a missing type or module is a failure, and the other names are still printed" {
	run -1 dtrace-cache type --btf btf 'struct tsak' 'struct xfs`mount' pid_t
	contains "$output" "no type 'struct tsak' in vmlinux or any module"
	contains "$output" "no module 'xfs'"
	contains "$output" "typedef int pid_t;"
}

@test "control bytes and bad UTF-8 in a name stay text" {
	make_btf named odd $'a"\e[2J\n\xff'
	run -0 dtrace-cache type --btf odd 'struct odd'
	contains "${lines[1]}" 'int a"\x1b[2J\x0a\xff;'
}

@test "100,000 pointers print, and a type without end is refused" {
	make_btf chain long 100000
	equal "$(dtrace-cache type --btf long chain | head -1 | sed 's|/\*.*||' | tr -cd '*' | wc -c)" 100000
	make_btf tangle tangle
	for name in unions prototypes; do
		run -1 bash -c "ulimit -t 60; dtrace-cache type --btf tangle $name >/dev/null"
		contains "$output" "too large to print"
	done
}

@test "random programs read back with the compiler's own sizeof and offsetof" {
	$TEST_CC -I"$TOP" -c "$TOP/test/helpers/layout_check.c"
	for seed in $(seq "${SEEDS:-25}"); do
		echo "seed $seed"
		random_program "$seed" >program.c
		clang -target bpf -g -c -o btf.o program.c
		clang -w -DCHECKING -I"$TOP" -fPIC -c program.c
		$TEST_CC -o check program.o layout_check.o -L"$BUILD" -Wl,-rpath,"$BUILD" -ldtrace-cache -lctf-nobfd
		run -0 ./check btf.o
		((output > 500))
		dtrace-cache verify --btf btf.o
	done
}

@test "a big-endian program has the same types" {
	random_program 1 >program.c
	for order in el eb; do
		clang -target "bpf$order" -g -c -o "$order.o" program.c
		dtrace-cache type --btf "$order.o" t{0..59} >"$order"
	done
	cmp el eb
	dtrace-cache build --btf eb.o
	dtrace-cache verify --btf eb.o
}

@test "a name may be spelt as C allows, as it is pasted, or as we print it" {
	compile program.o <<<'struct bio { unsigned long a; short b; unsigned c; signed char d; long long e; } v;'
	for pair in "long unsigned int|unsigned long" "int  short signed|short" "unsigned|unsigned int" "char signed|signed char" "long int long|long long" \
		"bio *|struct bio *" " struct  bio const*|const struct bio *" "struct bio *const bio;|struct bio *const" "void **|void **" "short[3]|short [3]"; do
		run -0 dtrace-cache type --btf program.o "${pair%|*}"
		equal "${output%%;*}" "${pair#*|}"
		equal "$(dtrace-cache type --btf program.o "$output")" "$output"
	done
	shows unsigned long const struct bio\* <<-EOT
		unsigned long; /* size 8 */
		const struct bio *; /* size 8 */
	EOT
}

@test "a name that names nothing is an error, with a hint where there is one" {
	for name in '' 'struct ' 'struct *' 'alpha`' '*' 'task.' 'task->'; do
		run -1 dtrace-cache type --btf btf "$name"
	done
	contains "$(dtrace-cache type --btf btf alpha:alpha_state 2>&1)" "backquote: 'alpha\`alpha_state'"
	contains "$(dtrace-cache type --btf btf tsak 2>&1)" "did you mean 'struct task'"
	contains "$(dtrace-cache type --btf btf task.cmm 2>&1)" "has no member 'cmm'; did you mean 'comm'"
}

@test "variables, enumerators and paths of members" {
	compile program.o <<-EOT
		struct mm { char pad[24]; long *pgd; } mm; struct task { int pid; struct { int a, b[4]; } in; struct mm *mm; } init;
		int count __attribute__((section(".data..percpu")));
	EOT
	shows init count task.in.b[2] 'task->mm->pgd' init.in.a <<-EOT
		struct task init; /* variable, size 32 */
		int count; /* per-CPU variable, size 4 */
		int b; /* offset 16, size 4, in struct task */
		long *pgd; /* offset 24, size 8, in struct mm */
		int a; /* offset 4, size 4, in struct task */
	EOT
	contains "$(dtrace-cache type --btf btf HINT_SHORT | tr -s ' ')" "HINT_SHORT = 2, /* in enum hint */"
	make_btf wide wide
	run -0 dtrace-cache find --btf wide --kind enum --json
	run -0 dtrace-cache type --btf wide --json "enum $(jq -r '.results[0].name' <<<"$output")"
	json '[.results[0].enumerators[].value | . > 4294967295 or . < -2147483648] | any' true
}

@test "holes and the members of a tagged anonymous member are shown, and nested structs with --expand" {
	compile program.o <<<'struct head { char a; int refs; }; struct outer { char first; struct head; struct head named; } v;'
	shows outer <<-EOT
		struct outer {
		 char first; /* offset 0, size 1 */
		 /* hole: 3 bytes */
		 struct head; /* offset 4, size 8 */
		 // char a; /* offset 4, size 1 */
		 // /* hole: 3 bytes */
		 // int refs; /* offset 8, size 4 */
		 struct head named; /* offset 12, size 8 */
		}; /* size 20 */
	EOT
	contains "$(dtrace-cache type --btf program.o --expand outer | tr -s ' ')" "int refs; /* offset 16, size 4 */"
	run -0 dtrace-cache type --btf program.o --expand --json outer
	json '[.results[0].members[] | .hole_bits, .members[1]?.offset] | @csv' '0,,24,8,0,16'
}

@test "an ambiguous name says so, and --all shows each definition with its modules" {
	make_btf module other alpha 40
	cp other/alpha btf/gamma
	run -0 --separate-stderr dtrace-cache type --btf btf alpha_state
	contains "$output" "module alpha"
	contains "${stderr:?}" "'alpha_state' is ambiguous: this is the first of 2 definitions"
	rm btf/gamma
	run -0 dtrace-cache type --btf btf --all adapter
	equal "$(grep -o 'modules\? .*\|; .*size [48] ..$' <<<"$output" | grep module | xargs -d '\n')" "module vmlinux */ modules alpha, beta */"
	run -0 dtrace-cache type --btf btf --all --json adapter
	json '[.results[] | .size, .modules[]] | join(" ")' "4 vmlinux 8 alpha beta"
}

@test "a path takes the first meaning of its name that has such a member" {
	compile program.o <<<'struct job { int a; } v; struct other { int b; } job;'
	run -0 dtrace-cache type --btf program.o job.b
	contains "$output" "in struct other"
	run -1 dtrace-cache type --btf program.o job.c
	contains "$output" "struct job has no member 'c'"
}

@test "--all keeps apart 64-bit enums that differ only above bit 32" {
	make_btf twins twins 2
	run -0 dtrace-cache type --btf twins --all --json 'enum twin'
	json '[.results[].enumerators[0].value_text] | join(" ")' "1099511627776 2199023255552"
}

@test "a path may index a variable, and passes through a nameless struct behind a pointer" {
	compile program.o <<<'struct e { int a, size; } table[4]; struct map { struct { int from, length; } *parts; } v;'
	shows 'table[1].size' 'map.parts->length' map <<-EOT
		int size; /* offset 12, size 4, in table */
		int length; /* offset 4, size 4 */
		struct map {
		 struct {
		 int from; /* offset 0, size 4 */
		 int length; /* offset 4, size 4 */
		 } *parts; /* offset 0, size 8 */
		}; /* size 8 */
	EOT
	contains "$(dtrace-cache find --btf program.o --member length)" "int length; /* offset 4, behind parts */"
}

@test "the hint for a member names it as renamed or moved, or is left out" {
	compile program.o <<<'struct e { int size; }; struct job { int __state, stats; struct { int deep; } in; struct e e; } v;'
	for pair in state:__state deep:in.deep size:e.size; do
		run -1 dtrace-cache type --btf program.o "job.${pair%:*}"
		contains "$output" "did you mean '${pair#*:}'?"
	done
	run -1 dtrace-cache type --btf program.o job.quite_other
	lacks "$output" "did you mean"
}

@test "the hint for a macro's name leads to the member that has another prefix in an embedded struct" {
	compile program.o <<-EOT
		struct common { int skc_daddr, skc_prot, skc_tw_next; }; struct sock { struct common __sk_common; struct { int rmem_alloc; } sk_backlog; int sk_prot_creator; };
		struct inet { struct sock sk; int inet_saddr; } v;
	EOT
	for pair in sock.sk_daddr:__sk_common.skc_daddr sock.sk_prot:__sk_common.skc_prot sock.sk_rmem_alloc:sk_backlog.rmem_alloc \
		inet.inet_daddr:sk.__sk_common.skc_daddr inet.tw_next:sk.__sk_common.skc_tw_next; do
		run -1 dtrace-cache type --btf program.o "${pair%:*}"
		contains "$output" "did you mean '${pair#*:}'?"
	done
}

@test "a miss speaks of modules only if some were searched" {
	install_kernel root/boot/vmlinuz-1.0 root/lib/modules/1.0 1.0 c0ffee
	contains "$(dtrace-cache type --kernel 1.0 --root root 'struct nobody' 2>&1)" "in vmlinux or any module"
	contains "$(dtrace-cache type --kernel 1.0 --root root --no-modules 'alpha`nobody' 2>&1)" "'alpha' was not searched"
	rm root/lib/modules/1.0/kernel/beta.ko.xz
	assemble all <<<'.byte 0' >root/lib/modules/1.0/kernel/fs/alpha.ko
	# The last question is answered from the index.
	for source in "--btf btf/vmlinux" "--image root/boot/vmlinuz-1.0" "--kernel 1.0 --root root" "--kernel 1.0 --root root"; do
		read -ra options <<<"$source"
		run -1 dtrace-cache type "${options[@]}" 'struct nobody'
		contains "$output" "in vmlinux (no module was searched"
		run -1 dtrace-cache find "${options[@]}" nobody
		contains "$output" "no module was searched"
	done
}

@test "--kind chooses among the meanings of a name" {
	compile program.o <<<'struct bmap { int a; } v; int bmap(int block) { return 0; }'
	for kind in struct function; do
		run -0 dtrace-cache type --btf program.o --json --kind $kind bmap
		json '.results[].kind' $kind
	done
	run -1 dtrace-cache type --btf program.o --kind enum bmap
}

@test "every name that find prints is accepted, whatever characters it has" {
	for name in 'a.b' 'a b' 'Vec<u8, [i32; 2]>' '{impl#0}' 'x->y' 'a:b' '&mut *const T' $'bad\xff\e' 'a`b' const; do
		make_btf typedef odd "$name"
		printed=$(dtrace-cache find --btf odd --kind typedef | sed 's/^typedef  *vmlinux  *//')
		run -0 dtrace-cache type --btf odd --json -- "$printed"
		json '.results[] | [.kind, .size] | @csv' '"typedef",4'
	done
}

@test "a miss on the running kernel says that only loaded modules were searched" {
	needs_btf
	run -1 dtrace-cache type 'struct nobody_has_this'
	contains "$output" "loaded"
	run -1 dtrace-cache type --btf btf 'struct nobody_has_this'
	lacks "$output" "loaded"
}

@test "an entry says that it does not know the sign of an enumerator" {
	compile program.o <<<'enum e { HIGH = 0xffffff00 } v;'
	dtrace-cache build --btf program.o -o e.ctfa
	contains "$(dtrace-cache type --entry e.ctfa HIGH)" "or 4294967040: its sign is not recorded"
}

@test "an entry is a source too, by any option, and says what it cannot hold" {
	entry=$(dtrace-cache build --btf btf --compress -o out/)
	expected=$(dtrace-cache type --btf btf beta_state hint ticks)
	for option in --entry --btf --image; do
		equal "$(dtrace-cache type $option "$entry" beta_state hint ticks)" "$expected"
	done
	run -1 dtrace-cache type --entry "$entry" schedule
	contains "$output" "an entry holds no functions"
}

@test "a closed pipe ends each question quietly, even where SIGPIPE is ignored" {
	make_btf bulk many 3000 0
	for verb in "find --btf many" "diff btf/vmlinux many" "type --btf many $(echo bulk_struct_{1..400})"; do
		# More is read than the pipe holds, so there is an answer, and it is a long one.
		equal "$(bash -c "trap '' PIPE; dtrace-cache $verb | head -c 70000 | wc -c" 2>&1)" 70000
	done
}

@test "for one of DTrace's own probes, it points to dtrace -lv" {
	for name in io:::start sched:::on-cpu proc:vmlinux::exec BEGIN tick-1s; do
		run -1 dtrace-cache type --btf btf $name
		contains "$output" "the kernel does not know $name: DTrace makes such probes itself, and 'dtrace -lv -n $name' shows"
	done
	run -1 dtrace-cache type --btf btf sched:sched_switch
	lacks "$output" "dtrace -lv"
}

@test "in the D of an enum, each value has its first name, in whatever order the values come" {
	compile program.o <<<'enum e { C = 2, A = 0, ALSO_C = 2, B = 1, ALSO_A = 0, LAST = 2 } v;'
	run -0 dtrace-cache type --btf program.o --clauses 'enum e'
	equal "$(sed -n 's/^ *e__table\[\(.\)] = "\(.*\)";/\1\2/p' <<<"$output" | xargs)" "2C 0A 1B"
}

load setup

# Compiles C from stdin to BTF, and prints the types without their comments.
round_trip() {
	clang -target bpf -g -c -x c -o program.o -
	dtrace-cache type --btf program.o "$@" | sed 's| */\*.*||'
}

@test "a member of an unnamed union shows its offset in the outer struct" {
	clang -target bpf -g -c -x c -o program.o - <<<'struct s { int a; union { int b; }; unsigned c:3; int d:9; } v;'
	run -0 dtrace-cache type --btf program.o 'struct s'
	[[ ${lines[3]} =~ int\ b\;\ +/\*\ offset\ 4,\ size\ 4 ]]
	[[ ${lines[6]} =~ int\ d:9\;\ +/\*\ offset\ 8,\ bit\ 3 ]]
	[[ ${lines[7]} =~ ^\}\;\ +/\*\ size\ 12 ]]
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

@test "a module is named with a backquote, and a bare tag is found too" {
	equal "$(size_of 'struct adapter')" 4
	equal "$(size_of 'struct alpha`adapter')" 8
	equal "$(size_of 'struct `adapter')" 4
	equal "$(size_of 'beta`pid_t')" 4
	equal "$(size_of hint)" 1
	equal "$(size_of 'struct task *')" 8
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
	dtrace-cache verify --btf eb.o
}

# The packaged DTrace, which here only compiles. It sees the captured guest: 6.12, with 300 modules.
load setup

export CAPTURED=few
CURTHREAD='BEGIN { trace(curthread->pid); }'
TAKEN="DTrace takes its kernel types from the cache"

cached() {
	in_sid DTRACE_CACHE_DEBUG=1 "${@:1:$#-1}" dtrace-cache exec -- dtrace -e -n "${*: -1}"
}

alone() {
	in_sid "$QUICK_END" dtrace "$@"
}

# is_constant EXPRESSION VALUE: an array of no elements does not compile.
is_constant() {
	in_sid dtrace-cache exec -- dtrace -e -n "struct check { char a[($1) == ($2)]; }; BEGIN {}"
}

@test "status names the real DTrace and sees it take the cache" {
	in_sid dtrace-cache build
	run -0 in_sid dtrace-cache exec dtrace-cache status --json
	json '[.hit, .dtrace.path, .dtrace.start] | join(" ")' "true /usr/sbin/dtrace on-cache"
}

@test "without root, status says that it could not check" {
	run in_sid setpriv --reuid=65534 --regid=65534 --clear-groups dtrace-cache status
	contains "${lines[0]}" "next start: unknown"
	contains "$output" "could not check /usr/sbin/dtrace without root"
}

@test "status leads with DTrace's own error for a D library that does not fit, and names the file" {
	rm -rf "$WORLD/sid/tmp/unfit"
	cp -r "$WORLD/sid/opt/dlib" "$WORLD/sid/tmp/unfit"
	for range in "$WORLD"/sid/tmp/unfit/[0-9]*; do
		echo 'inline int gone = ((struct buffer_head *)0)->b_gone;' >"$range/gone.d"
	done
	unfit='export DTRACE_OPT_SYSLIBDIR=/tmp/unfit'
	in_sid dtrace-cache build
	run -1 in_sid sh -c "$unfit; dtrace-cache exec dtrace-cache status"
	[[ ${lines[0]} == 'next start: fails: dtrace: '*'gone.d", line 1: b_gone is not a member of struct buffer_head' ]]
	lacks "$output" "takes the cache"
	contains "${lines[1]}" "cause:      gone.d, a file of DTrace's D library"
	rm -r "$WORLD/sid/tmp/unfit"
}

@test "on a kernel without BTF, status gives that as the cause, and does not blame the D library" {
	run -1 in_sid sh -c 'mount -t tmpfs none /sys/kernel/btf; dtrace-cache status'
	contains "${lines[0]}" "next start: fails: dtrace: "
	contains "${lines[1]}" "cause:      /sys/kernel/btf/vmlinux: the running kernel has no BTF"
}

@test "check and status --measure name a full /tmp as the cause" {
	fill='mount -t tmpfs -o size=64k full /tmp; echo BEGIN >/tmp/a.d; cat /dev/zero >/tmp/fill 2>/dev/null'
	run -2 in_sid sh -c "$fill; dtrace-cache check --kernel running /tmp/a.d"
	contains "$output" "No space left on device"
	run -1 in_sid "$QUICK_END" sh -c "$fill; dtrace-cache status --measure"
	contains "$output" "No space left on device"
}

@test "sizeof of a struct that is only declared is an error, where DTrace by itself gives -1" {
	for operand in 'struct nowhere' '*(struct nowhere *)arg0' 'struct rds`rds_message'; do
		run -1 cached "BEGIN { trace(sizeof($operand)); }"
		contains "$output" "cannot apply sizeof to an operand of unknown size"
	done
	run -1 cached 'struct mine { struct nowhere x[2]; }; BEGIN {}'
	contains "$output" "cannot have void member"
	echo 'BEGIN { trace(sizeof(struct nowhere)); }' >"$WORLD/sid/tmp/forward.d"
	in_sid dtrace-client verdicts /tmp/forward.d | grep ^ok
}

@test "so is all else that needs its size, and nothing that does not" {
	local -a needs=('trace(p + 1)' 'p++' '--p' 'p += 2' 'trace(p - p)' 'trace(&p[1])' 'trace(*p)' '@[*p] = count()' 'trace((enum nowhere *)arg0 + 1)')
	local -a needs_not=('trace(&*p)' '@[p] = count()' 'self->p = p' 'trace(p < p)' 'trace((char *)p + 1)' 'trace((struct nowhere **)arg0 + 1)' 'tracemem(p, 8)')
	rm -rf "$WORLD/sid/tmp/sizes"
	mkdir "$WORLD/sid/tmp/sizes"
	for i in "${!needs[@]}"; do
		echo "BEGIN { p = (struct nowhere *)arg0; ${needs[i]}; }" >"$WORLD/sid/tmp/sizes/error-$i.d"
	done
	for i in "${!needs_not[@]}"; do
		echo "BEGIN { p = (struct nowhere *)arg0; ${needs_not[i]}; }" >"$WORLD/sid/tmp/sizes/ok-$i.d"
	done
	run -0 in_sid sh -c 'cd /tmp/sizes; dtrace-cache exec dtrace-client verdicts *.d 2>/dev/null'
	equal "$(grep -cE '^(ok ok|error error)-' <<<"$output")" 16
	run -1 cached 'BEGIN { trace((struct nowhere *)arg0 + 1); }'
	contains "$output" "the size of struct nowhere is needed, but it is only declared"
}

@test "the first start converts and the second maps" {
	CAPTURED=1
	in_sid dtrace-cache prune --all
	run -0 cached "$CURTHREAD"
	contains "$output" "session: converted"
	run -0 cached "$CURTHREAD"
	contains "$output" "session: mapped"
	contains "$output" "$TAKEN"
	lacks "$output" converted
}

@test "struct icmp6hdr has 8 bytes, where DTrace by itself finds another size" {
	is_constant 'sizeof(struct icmp6hdr)' 8
	run -1 is_constant 'sizeof(struct icmp6hdr)' 9
	run -1 alone -e -n 'struct check { char a[sizeof(struct icmp6hdr) == 8]; }; BEGIN {}'
}

# load_size EXPRESSION WORD...: the size that the generated code gives to bpf_probe_read().
load_size() {
	in_sid "${@:2}" dtrace -Se -n "BEGIN { trace($1); }" 2>&1 |
		grep -B8 -m1 'call.*probe_read' | sed -n 's/.*mov  *%r2, \([0-9]*\).*/\1/p' | tail -1
}

@test "a 1-byte enum member is loaded as 1 byte, where DTrace by itself loads 4" {
	equal "$(load_size '((struct bio *)arg0)->bi_write_hint' dtrace-cache exec --)" 1
	equal "$(load_size '((struct bio *)arg0)->bi_write_hint' "$QUICK_END")" 4
}

@test "an enum that a script names has the kernel's size" {
	is_constant 'sizeof(enum perf_callchain_context)' 8
	is_constant 'sizeof(enum rw_hint)' 1
	is_constant 'sizeof(struct x86_msi_addr_hi)' 4
	equal "$(load_size '*(enum btrfs_ref_type *)arg0' dtrace-cache exec --)" 1
	cached 'enum btrfs_ref_type g, *p; BEGIN { p = &((struct btrfs_ref *)arg0)->type; g = *p; printf("%d", g); }'
}

@test "after the whole D library, every name has the size and the layout that the BTF states" {
	in_sid env -u DTRACE_OPT_SYSLIBDIR dtrace-cache exec -- dtrace-sizes >with
	in_sid env -u DTRACE_OPT_SYSLIBDIR dtrace-sizes >without
	measured "of $(wc -l <with) names, $(grep -c ^wrong without) are wrong without us, and $(grep -c ^wrong with) with us"
	(($(grep -c '^right vmlinux ' with) > 10000))
	grep -q '^wrong vmlinux ' without
	equal "$(grep -v ^right with)" ""
}

@test "so has a script's typedef of it, and every enum can be compared with an enumerator" {
	in_sid env -u DTRACE_OPT_SYSLIBDIR dtrace-cache exec -- dtrace-sizes declared >with
	measured "$(grep -c '^right D ' with) copies are right, $(grep -c '^right D enum' with) of them enums"
	(($(grep -c '^right D ' with) > 10000))
	equal "$(grep -v ^right with)" ""
}

@test "a script's own types hold the kernel's, and pointers in them can be followed" {
	cached 'struct mine { struct task_struct *task; struct icmp6hdr header; enum rw_hint hint; } m; typedef struct bio *bio_p;
		struct check { char a[offsetof(struct mine, hint) == 16]; };
		BEGIN { m.task = curthread; trace(m.task->mm->pgd); trace(curlwpsinfo->pr_lwpid); trace(((bio_p)arg0)->bi_iter.bi_sector); }'
	run -1 cached 'struct mine { int a; }; struct mine { int b; }; BEGIN {}'
	contains "$output" redeclared
}

@test "a kernel's union in a script's struct is aligned as in C, packed or not" {
	for expected in 'int:struct fid:4' 'char:union ec_response_get_next_data_v3:1' 'char:struct in6_addr:4'; do
		IFS=: read -r first second offset <<<"$expected"
		cached "struct mine { $first a; $second b; }; struct check { char a[offsetof(struct mine, b) == $offset]; }; BEGIN {}"
	done
}

@test "a kernel's struct in a script's is never aligned less than by DTrace alone" {
	program='struct mine { char a; struct bvec_iter b; }; struct check { char a[offsetof(struct mine, b) == 8]; }; BEGIN {}'
	alone -e -n "$program"
	cached "$program"
}

@test "an enumerator that DTrace could never find equal is an error, and no silent false" {
	cached 'BEGIN { trace(((struct device *)arg0)->power.last_status == RPM_ACTIVE); }'
	run -1 cached 'BEGIN { trace(((struct device *)arg0)->power.last_status == RPM_INVALID); }'
	contains "$output" "failed to resolve RPM_INVALID"
}

@test "a word that no module defines loads none of them, and one that a module defines is found" {
	run -0 in_sid DTRACE_DEBUG=1 dtrace-cache exec -- dtrace -e -n 'BEGIN { trace(((struct module *)arg0)->state == MODULE_STATE_LIVE); }'
	lacks "$output" "for module xfs"
	is_constant 'sizeof(xfs_agblock_t)' 4
	is_constant 'sizeof(struct xfs_dinode)' 176
}

@test "symbols are found by name and by address as without us" {
	CAPTURED=1
	in_sid dtrace-cache exec -- dtrace-client symbols >with
	in_sid dtrace-client symbols >without
	(($(grep -c '^0 vmlinux`.*; 0 vmlinux`' with) > 10000))
	grep -q '^0 xfs`' with
	cmp with without
}

@test "a host that links libctf too, or is built with ASan, gets the cache" {
	for host in dtrace-client-ctf dtrace-client-asan; do
		run -0 in_sid DTRACE_CACHE_DEBUG=1 dtrace-cache exec -- $host compile
		contains "$output" "$TAKEN"
	done
}

@test "so does a host that loads libdtrace with a plug-in" {
	echo '#include <dlfcn.h>
		int main(int argc, char **argv) {
			return ((int (*)(int, char **))dlsym(dlopen("/usr/local/bin/dtrace-plug-in.so", RTLD_LAZY | RTLD_LOCAL), "main"))(argc, argv);
		}' | in_sid cc -x c -o /tmp/host -
	run -0 in_sid DTRACE_CACHE_DEBUG=1 dtrace-cache exec -- /tmp/host compile
	contains "$output" "$TAKEN"
}

@test "a libdtrace that has mended the test of the archive's name gets the cache" {
	[[ $(uname -m) == x86_64 ]] || skip "the branch is found in x86 code"
	mkdir -p "$WORLD/sid/tmp/mended"
	copy=$WORLD/sid/tmp/mended/libdtrace.so.2
	cp -L "$WORLD"/sid/usr/lib/*/libdtrace.so.2 "$copy"
	# After the comparison of the name's first byte comes a jne, of which one bit makes a je.
	at=$(objdump -d --disassemble=dt_ctfa_open "$copy" | awk '/cmpb +\$0x0,/ { getline; if ($2 $3 == "0f85") print $1; exit }' | tr -d :)
	[[ -n $at ]] || skip "this libdtrace no longer has that branch"
	printf '\204' | dd of="$copy" bs=1 seek=$((16#$at + 1)) conv=notrunc status=none

	program='struct check { char a[sizeof(struct icmp6hdr) == 8]; }; BEGIN {}'
	in_sid LD_LIBRARY_PATH=/tmp/mended sh -c 'dtrace -xctfpath="$(dtrace-cache build)" -e -n "$0"' "$program"
	run -0 cached LD_LIBRARY_PATH=/tmp/mended "$program"
	contains "$output" "$TAKEN"
}

@test "jiffies, offsetof and a module's type compile" {
	CAPTURED=1
	cached 'BEGIN { trace(`jiffies); trace(offsetof(struct task_struct, comm)); }'
	is_constant 'sizeof(struct xfs`xfs_dinode)' 176
}

@test "a misspelt name gives DTrace's own error, word for word" {
	CAPTURED=1
	for program in 'BEGIN { trace(((struct tsak *)0)->pid); }' 'BEGIN { trace(`jifies); }'; do
		run -1 alone -e -n "$program"
		expected=$output
		run -1 in_sid dtrace-cache exec -- dtrace -e -n "$program"
		equal "$output" "$expected"
	done
}

@test "-V, -h and -G convert only where DTrace by itself would" {
	in_sid sh -c 'echo "provider p { probe fired(int); };" >/tmp/p.d'
	for mode in -V "-h -s p.d" "-G -s p.d"; do
		run in_sid DTRACE_DEBUG=1 sh -c "cd /tmp; $QUICK_END dtrace $mode"
		asks=$(grep -c 'Generating CTF for module vmlinux' <<<"$output" || true)
		[[ $mode != -V || $asks == 0 ]]
		run in_sid DTRACE_CACHE_DEBUG=1 sh -c "cd /tmp; dtrace-cache exec -- dtrace $mode"
		equal "$mode: $(grep -c 'session: ' <<<"$output")" "$mode: $((asks > 0))"
	done
}

@test "-G makes an object that links" {
	run -0 in_sid sh -ec 'cd /tmp; dtrace() { dtrace-cache exec dtrace "$@"; }; unset DTRACE_OPT_SYSLIBDIR
		echo "provider p { probe fired(int); };" >p.d; dtrace -h -s p.d
		printf "#include \"p.h\"\nint main(void) { P_FIRED(1); }\n" >m.c
		cc -I/usr/lib/x86_64-linux-gnu/dtrace/include -c m.c; dtrace -G -s p.d m.o; cc -o m m.o p.o'
}

@test "cpp sees the user's environment" {
	run -0 in_sid sh -ec 'cd /tmp; printf "#!/bin/sh\nenv | sort >/tmp/seen\nexec cpp \"\$@\"\n" >spy; chmod +x spy
		echo "BEGIN { trace(curthread->pid); }" >s.d; export LD_PRELOAD=libm.so.6
		dtrace -Ce -xcpppath=/tmp/spy -s s.d; mv seen without
		dtrace-cache exec --cache-dir named -- dtrace -Ce -xcpppath=/tmp/spy -s s.d; diff without seen; ls named'
	contains "$output" .ctfa
}

@test "the user's ctfpath, the kernel's own archive, none and off get nothing from us" {
	in_sid sh -c 'mkdir -p /tmp/own/kernel && touch /tmp/own/kernel/vmlinux.ctfa'
	for setting in DTRACE_OPT_CTFPATH=/tmp/other DTRACE_OPT_MODPATH=/tmp/own DTRACE_OPT_BTFPATH=none DTRACE_CACHE=off; do
		run in_sid "$setting" "$QUICK_END" dtrace -e -n 'BEGIN {}'
		expected=$status
		run cached "$setting" "$QUICK_END" 'BEGIN {}'
		equal "$status" "$expected"
		lacks "$output" session
	done
	run -0 in_sid DTRACE_CACHE_DEBUG=1 dtrace-cache exec -- dtrace -xctfpath=/tmp/other -e -n 'BEGIN {}'
	lacks "$output" session
	run -1 in_sid sh -c 'echo "#pragma D option ctfpath=/tmp/other" >/tmp/s.d; dtrace-cache exec -- dtrace -e -s /tmp/s.d'
	contains "$output" "Option cannot be used from within a D program"
}

@test "btfpath gets the types of that BTF" {
	rm -rf "$WORLD/sid/tmp/btf"
	mkdir "$WORLD/sid/tmp/btf"
	perl -0777 -pe 's/\0icmp6hdr\0/\0icmp7hdr\0/' "$WORLD/capture/btf/vmlinux" >"$WORLD/sid/tmp/btf/vmlinux"
	program='BEGIN { trace(offsetof(struct icmp7hdr, icmp6_code)); }'
	run -1 cached "$program"
	run -0 cached DTRACE_OPT_BTFPATH=/tmp/btf "$program"
	contains "$output" "$TAKEN"
	in_sid dtrace-cache exec -- dtrace -xbtfpath=/tmp/btf -e -n "$program"
}

@test "a store that cannot be used fails no start" {
	run -0 cached DTRACE_CACHE_DIR=/dev/null/store "$CURTHREAD"
	contains "$output" "not stored"
	contains "$output" "$TAKEN"
}

@test "eight handles whose threads call libctf get the right answers, and are clean under helgrind" {
	in_sid dtrace-cache exec -- dtrace-threads 200000
	run -0 in_sid DTRACE_CACHE_DEBUG=1 dtrace-cache exec -- \
		valgrind -q --read-inline-info=no --tool=helgrind --history-level=none --error-exitcode=9 dtrace-threads 10
	equal "$(grep -c "$TAKEN" <<<"$output")" 8
}

@test "eight handles share one entry and close in any order" {
	for seed in 1 2; do
		run -0 in_sid DTRACE_CACHE_DEBUG=1 dtrace-cache exec -- dtrace-client handles $seed
		equal "$(grep -c 'session: shared' <<<"$output")" 7
	done
}

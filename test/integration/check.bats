# `check` with the packaged DTrace. The running kernel is the captured 6.12, without tracefs.
load setup

export CAPTURED=1
WORK=$WORLD/sid/tmp/check

setup_file() {
	rm -rf "$WORK"
	small_root "$WORK/root" 6.1
}

# check STATUS SCRIPT ARG...: against 6.1.
check() {
	printf '%s\n' "$2" >"$WORK/a.d"
	run "-$1" in_sid env -u DTRACE_OPT_SYSLIBDIR sh -c 'cd /tmp/check; TMPDIR=$PWD exec dtrace-cache check --root root a.d "$@"' sh "${@:3}"
	equal "$(count "$WORK"/dtrace-cache.*)" 0
}

@test "a script that fits gets one line, although its members have moved" {
	check 0 'BEGIN { printf("%d %s %d", curthread->pid, curthread->comm, curpsinfo->pr_ppid); }' --strict
	equal "$output" "$(release_of 6.1): fits"
}

@test "a missing member is an error with its file and line, and with the hint that type would give" {
	check 1 $'BEGIN {\ntrace(curthread->state); }'
	equal "${lines[1]}" "    error: a.d:2: state is not a member of struct task_struct; did you mean '__state'?"
	check 1 'BEGIN { trace(offsetof(struct task_struct, state)); }' --json
	json '.kernels[0] | [.fits, (.errors[] | .kind, .file, .line, (.message | test("__state")))] | @csv' 'false,"compile","a.d",1,true'
}

@test "a member whose type has changed is a warning, which counts only under --strict" {
	script='BEGIN { trace(((struct inode *)arg0)->i_state); }'
	check 0 "$script"
	contains "$output" "warning: struct inode.i_state has the type long unsigned int, but unsigned int on the running kernel"
	check 1 "$script" --strict
}

@test "so is one inside a struct that has no name" {
	check 0 'BEGIN { trace(((struct inode *)arg0)->i_uid.val); trace(((struct ethtool_link_usettings *)arg0)->link_modes.supported[0]); }'
	contains "$output" "struct ethtool_link_usettings.link_modes.supported has the type __u32 [3], but __u32 [4]"
	lacks "$output" "not judged"
}

@test "only the arguments of an entry probe count, and only the result of a return probe" {
	check 0 'fbt::vfs_mkdir:return {}' --strict
	check 1 'vfs_mkdir:entry {}' --strict
	contains "$output" "vfs_mkdir takes (struct user_namespace *"
}

@test "a typedef that keeps its name and changes its type is a warning too" {
	check 1 'fbt::write_cache_pages:entry {}' --strict
	contains "$output" "the writepage_t of write_cache_pages is int (*)(struct page *"
}

@test "a wildcard is compared in the loaded modules too, and may stand in the provider" {
	check 1 'fbt::[vx]fs_*mkdir:entry {}' --strict
	contains "$output" "xfs_vn_mkdir takes (struct user_namespace *"
	check 1 'f*::do_mseal:entry {}'
	contains "$output" "the kernel has no such function"
}

@test "an error in a header is the script's own, and a crash of DTrace comes with its last words" {
	echo 'inline int mine = curthread->absent; BEGIN {}' >"$WORK/mine.h"
	check 1 '#include "mine.h"' --json -- -C -I.
	json '.kernels[0] | [(.errors[] | .kind, (.file | test("mine.h$"))), (.not_judged | length)] | @csv' '"compile",true,0'
	check 1 'BEGIN { trace(*(struct assoc_array_ptr *)8); }'
	contains "$output" "the size of struct assoc_array_ptr is needed"
	printf '%s\n' '#!/bin/sh' '[ "$1" != -V ] || exec /usr/sbin/dtrace -V' 'echo "dtrace: Assertion failed" >&2; kill -ABRT $$' |
		install -D /dev/stdin "$WORK/crashes/dtrace"
	run -2 in_sid sh -c 'cd /tmp/check; ulimit -c 0; PATH=$PWD/crashes:$PATH dtrace-cache check --root root a.d'
	[[ $output == *"a.d: "*"has crashed on it (Aborted): "*Assertion* ]]
}

@test "where no kernel is installed, the running one is checked" {
	echo 'BEGIN {}' >"$WORK/a.d"
	run -0 in_sid dtrace-cache check /tmp/check/a.d
	equal "$output" "$(uname -r): fits"
}

@test "a probe whose function or tracepoint is missing is an error, or a warning under -Z" {
	check 1 'fbt::no_such:entry, rawtp:::block_io_start, fbt:vmlinux:xfs_readsb:entry, fbt::vfs_read:enter, fbt::seq_printf:entry {}'
	for error in "no_such:entry matches nothing" "no such tracepoint" "that function is in xfs" "only entry and return" "needs the provider rawfbt"; do
		contains "$(grep error: <<<"$output")" "$error"
	done
	check 0 'fbt::no_such:entry {}' -- -Z
	check 0 $'#pragma D option zdefs\nfbt::no_such:entry {}'
	contains "$output" "warning: the probe fbt::no_such:entry"
}

@test "it names what it could not judge" {
	check 0 'syscall::read:entry, pid$target:::entry { trace(`jiffies); }'
	equal "$output" "$(release_of 6.1): fits; not judged: the variable \`jiffies; the probes of syscall; the probes of processes"
	check 0 'rawtp:::sched_switch { trace(args[1]->pid); }' --json
	json '.kernels[0] | [.fits, .not_judged[0].kind, .not_judged[0].line] | @csv' ',"rest",1'
	check 1 'BEGIN { trace(`only_on_some_kernel); }' --strict
	contains "$output" "cannot be judged to its end"
}

@test "it takes a first line with options, the preprocessor, macro arguments and a library" {
	mkdir -p "$WORK/lib"
	echo 'inline int my_pid = curthread->pid;' >"$WORK/lib/mine.d"
	script=$'#!/usr/bin/env -S dtrace -C -DMEMBER=tgid -qs\r\n#define TASK curthread\nBEGIN { trace(TASK->MEMBER + my_pid + $1); }'
	check 0 "$script" -- -L lib 7
	check 1 "$script" -- -L lib
	contains "$output" "macro argument \$1 is not defined; give the script's arguments after --"
	check 1 '#include "absent.h"' -- -C
	contains "$output" "absent.h: No such file"
}

@test "nothing that the script or its arguments name is run or written" {
	printf '#!/bin/sh\ntouch /tmp/check/made-by-program\n' >"$WORK/program"
	chmod +x "$WORK/program"
	check 0 $'#!/usr/sbin/dtrace -c ./program -o made-by-o -xcpppath=./program -wCs\n#pragma D option ctypes=made-by-pragma\nBEGIN { system("./program"); }'
	contains "$output" "the option cpppath, which was left out"
	echo 'X -MD made-by-cpp' >"$WORK/options"
	check 0 $'#!/usr/bin/env -S dtrace -C -D@options -U@options -I@options -xdefine=@options -s\nBEGIN {}'
	equal "$(count "$WORK"/made-*)" 0
}

@test "it finds the types of a module that is loaded, and of one that is named" {
	check 0 'BEGIN { trace(((struct xfs_mount *)arg0)->m_sb.sb_blocksize); trace(((struct rds`rds_message *)arg0)->m_flags); }'
	check 1 'BEGIN { trace(((struct rds`rds_message *)arg0)->m_flag); }'
	contains "$output" "did you mean 'm_flags'"
}

@test "it reports io.d on sid's kernel" {
	echo 'BEGIN {}' >"$WORK/a.d"
	run -1 in_sid env -u DTRACE_OPT_SYSLIBDIR dtrace-cache check --root /kernels/sid /tmp/check/a.d
	[[ ${lines[1]} == *'error: /usr/lib/'*'/io.d:'*'the D library does not fit: b_end_io is not a member'* ]]
}

@test "without root, or with a kernel that is not there, it says so and exits 2" {
	check 2 'BEGIN {}' --kernel 1.0 --kernel "$(release_of 6.1)"
	contains "$output" "no kernel image of the release '1.0'"
	contains "$output" ": fits"
	run -2 in_sid setpriv --reuid=65534 --regid=65534 --clear-groups dtrace-cache check /tmp/check/a.d
	contains "$output" "check needs root"
}

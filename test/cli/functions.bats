# The saved list of traceable functions, against a mock of the kernel's files. test/integration has
# the real kernel.
load setup

SAVED=store/traceable-functions.v1
LIST=tracing/available_filter_functions

# The file keeps its inode and its time, as the kernel's does.
write_list() {
	cat >$LIST
	touch -d @1 $LIST
}

# set_list LINE...
set_list() {
	printf '%s\n' "$@" | write_list
	echo "$# pages:1 groups: 1" >tracing/dyn_ftrace_total_info
}

# load_module NAME BUILD-ID: the old directory is kept, so that the new one has other inodes.
load_module() {
	[[ ! -e module/$1 ]] || mv "module/$1" "$(mktemp -u unloaded.XXXXXX)"
	mkdir -p "module/$1/notes"
	echo live >"module/$1/initstate"
	echo "$2" >"module/$1/notes/.note.gnu.build-id"
}

mock_kernel() {
	needs_mounts
	[[ -d /sys/kernel/tracing ]] || skip "this kernel has no place for tracefs"
	stand_in
	mkdir -p tracing module/built_in
	touch module/compression
	echo first-boot >boot_id
	load_module alpha 01
	set_list schedule "probe [alpha]"
}

in_kernel() {
	with_mounts "mount --bind tracing /sys/kernel/tracing; mount --bind module /sys/module
		mount --bind boot_id /proc/sys/kernel/random/boot_id; $1"
}

# list_is DECISION [PREFIX]: DTrace must get the kernel's bytes, and the log must have that decision.
list_is() {
	in_kernel "DTRACE_CACHE_DEBUG=1 ${2:-} dtrace-cache exec real/dtrace -l" >listed 2>log
	cmp listed $LIST
	contains "$(grep 'traceable functions' log)" "$1"
}

@test "the first read saves the list for root alone, and the next does not read the kernel's" {
	mock_kernel
	list_is "miss: no copy is saved"
	equal "$(stat -c %a $SAVED)" 600
	list_is hit "ASAN_OPTIONS=detect_leaks=0 strace -f -y -o trace"
	list_is hit FAKE_REWINDS=1
	grep -q 'open.*available_filter_functions' trace
	run -1 grep 'read.*available_filter_functions' trace
}

@test "a start that needs no list looks at nothing of it" {
	mock_kernel
	in_kernel "ASAN_OPTIONS=detect_leaks=0 strace -f -o trace dtrace-cache exec real/dtrace"
	grep -q dtrace-cache-adapter trace
	run -1 grep -E '/sys/module|boot_id|traceable-functions|/tracing' trace
}

@test "another module, build, boot or number of functions is a miss" {
	mock_kernel
	list_is saved
	changes=('load_module beta 02' 'rm -r module/beta' 'load_module alpha 01' 'echo 03 >module/alpha/notes/.note.gnu.build-id'
		'echo second-boot >boot_id' 'set_list schedule "probe [alpha]" more' "touch $LIST")
	for change in "${changes[@]}"; do
		sed 's/e/ee/' $LIST >changed && write_list <changed
		eval "$change"
		list_is "saved $([[ $change == *boot* ]] && echo in another boot || echo with other modules)"
		list_is hit
	done
}

@test "nothing is served or saved while a module is coming or going" {
	mock_kernel
	list_is saved
	set_list schedule "other [alpha]"
	echo going >module/alpha/initstate
	list_is "the module alpha is being loaded or unloaded"
}

@test "a list that is short, torn, or names a module that has gone again is passed on but not saved" {
	mock_kernel
	for text in 'schedule\n' 'schedule\nprobe [alpha]' 'schedule\nprobe [gone]\n' ''; do
		printf '%b' "$text" >$LIST
		list_is "not saved"
		[ ! -e $SAVED ]
	done
}

@test "if a module is loaded during the read, DTrace reads the kernel's file itself" {
	mock_kernel
	touch trace
	list_is "left to DTrace: the modules changed" \
		"ASAN_OPTIONS=detect_leaks=0 strace -f -o trace -P /sys/kernel/$LIST -e inject=pread64:delay_enter=3s:when=2" 3>&- &
	timeout 100 sh -c 'until [ "$(grep -c pread64 trace)" = 2 ]; do sleep 0.02; done'
	load_module beta 02
	set_list schedule "probe [alpha]" "more [beta]"
	wait $!
	[ ! -e $SAVED ]
}

@test "after a failed read DTrace reads the kernel's file itself" {
	mock_kernel
	list_is "left to DTrace" "ASAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null -P /sys/kernel/$LIST -e inject=pread64:error=EIO:when=2"
	[ ! -e $SAVED ]
}

@test "a copy that is damaged, cut, empty or open to others is replaced" {
	mock_kernel
	list_is saved
	for damage in "flip $SAVED schedule" "truncate -s -1 $SAVED" "truncate -s 0 $SAVED" "chmod 666 $SAVED" "chmod 644 $SAVED"; do
		eval "$damage"
		list_is "miss: $PWD/$SAVED"
		list_is hit
	done
}

@test "a full disk and a crashed writer cost only the copy" {
	mock_kernel
	mkdir store
	in_kernel "mount -t tmpfs -o size=4k,mode=755 none store; head -c 4096 /dev/zero >$SAVED.tmp0badf00d
		dtrace-cache exec real/dtrace -l; ls store; rm $SAVED; head -c 4096 /dev/zero >store/filler
		dtrace-cache exec real/dtrace -l; ls store" >said
	equal "$(xargs <said)" "schedule probe [alpha] ${SAVED#*/} schedule probe [alpha] filler"
}

@test "without the kernel's own file, or with the cache off, the copy is not served" {
	mock_kernel
	list_is saved
	set_list changed "behind [alpha]"
	echo 'cache = off' >off.conf
	in_kernel "DTRACE_CACHE_CONFIG=off.conf LD_PRELOAD=dtrace-cache-adapter.so LD_LIBRARY_PATH='$BUILD' real/dtrace -l" | cmp - $LIST
	rm $LIST
	run -1 in_kernel "dtrace-cache exec real/dtrace -l"
	equal "$output" ""
}

@test "build and rebuild save it for the running kernel, status tells, and only prune --all removes it" {
	needs_btf
	mock_kernel
	in_kernel "dtrace-cache build --btf btf; dtrace-cache build --running -o out/"
	contains "$(in_kernel 'dtrace-cache status')" "the next fbt trace reads the kernel's list: no copy is saved"
	in_kernel "dtrace-cache build --running"
	list_is hit
	run -0 in_kernel "dtrace-cache status --json"
	json '.traceable_functions | [.saved, .reason] | @csv' true,
	contains "$(PATH=$PWD/real:$PATH in_kernel 'dtrace-cache status --running')" "is saved, but a plain start will not get it"
	contains "$(PATH=$BUILD/bin:$PWD/real:$PATH in_kernel 'dtrace-cache status --running')" "is saved, for the next fbt trace"
	set_list changed "behind [alpha]"
	in_kernel "dtrace-cache rebuild --running"
	list_is hit
	lacks "$(dtrace-cache list; dtrace-cache verify)" traceable
	dtrace-cache prune
	[ -e $SAVED ]
	dtrace-cache prune --all
	equal "$(ls store)" CACHEDIR.TAG
}

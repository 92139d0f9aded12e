# The list of traceable functions, against a mock of the kernel's files. test/integration has the
# real kernel, and pieces.bats what needs no running one.
load setup

SAVED=store/c0ffee00.v1.functions
LIST=tracing/available_filter_functions
# For strace. In a chroot, a file that was opened in another mount namespace shows under another path.
ON_THE_LIST="-P /sys/kernel/$LIST -P \"\$(unshare --mount readlink /proc/self/fd/9 9</sys/kernel/$LIST)\""

# set_list LINE...
set_list() {
	printf '%s\n' "$@" >$LIST
	echo "$# pages:1 groups: 1" >tracing/dyn_ftrace_total_info
}

# install_module NAME BUILD-ID FUNCTION...
install_module() {
	printf 'traced %s\n' "${@:3}" | traced_module "$1" "$2" | xz >"$tree/${1//_/-}.ko.xz"
	echo "${1//_/-}.ko.xz:" >>"$tree/modules.dep"
}

# unload_module NAME: its directory is kept, so that the next one has other inodes.
unload_module() {
	[[ ! -e module/$1 ]] || mv "module/$1" "$(mktemp -u unloaded.XXXXXX)"
	sed -i "/^$1 /d" proc/modules
	sed -i "/\[$1\]/d" proc/kallsyms
	mapfile -t lines < <(grep -vF "[$1]" $LIST)
	set_list "${lines[@]}"
	echo $(($(<seqnum) + 1)) >seqnum
}

# load_module NAME BUILD-ID FUNCTION...
load_module() {
	unload_module "$1"
	mkdir -p "module/$1/notes"
	[[ -z $2 ]] || note "$2" | assemble .text >"module/$1/notes/.note.gnu.build-id"
	{ echo "$1 4096 0 - Live 0x0" && cat proc/modules; } >modules
	mv modules proc/
	printf "0000 t %s\t[$1]\n" "${@:3}" >>proc/kallsyms
	printf "0000 d data\t[%s]\n" "$1" >>proc/kallsyms
	mapfile -t -O "${#lines[@]}" lines < <(printf "%s [$1]\n" "${@:3}")
	set_list "${lines[@]}"
}

boot() {
	note "$1" | assemble .text >notes
	: >proc/modules
	echo '0000 T schedule' >proc/kallsyms
	set_list "${@:2}"
}

mock_kernel() {
	needs_mounts
	[[ -d /sys/kernel/tracing ]] || skip "this kernel has no place for tracefs"
	[[ -e /sys/kernel/uevent_seqnum ]] || skip "this kernel counts no uevents"
	stand_in
	tree=lib/modules/$(uname -r)
	mkdir -p tracing module proc real-proc "$tree"
	ln -s "$PWD"/real-proc/{self,thread-self} proc/
	printf '%s\n' 'tracing /sys/kernel/tracing none bind' 'module /sys/module none bind' 'notes /sys/kernel/notes none bind' \
		'seqnum /sys/kernel/uevent_seqnum none bind' 'none /lib overlay lowerdir=lib:/lib' "/proc ${PWD// /\\040}/real-proc none rbind" >fstab
	echo 1 >seqnum
	boot c0ffee00 schedule
	install_module alpha 01 probe remove
	load_module alpha 01 probe remove
	with_mounts "mount -t overlay -o lowerdir=lib:/lib none /lib" || skip "no overlay can be mounted"
}

# in_kernel SCRIPT [PREFIX]: this machine need not have a /proc/modules or a /lib/modules to mount
# over. The prefix has the real /proc, which strace needs. So does the leak checker, which can work
# only for a program that the script execs.
in_kernel() {
	local -x SCRIPT=$1 ASAN_OPTIONS=${ASAN_OPTIONS:-}
	[[ $1 == exec* && ${2:-} != *strace* ]] || ASAN_OPTIONS+=:detect_leaks=0
	with_mounts "mount --all --fstab fstab
		${2:-} unshare --mount bash -ec 'ln -sf \"\$PWD/real-proc/\$\$\" proc/; mount --bind proc /proc; eval \"\$SCRIPT\"'"
}

# list_is DECISION [PREFIX]: DTrace must get the kernel's bytes, and the log must have that decision.
list_is() {
	DTRACE_CACHE_DEBUG=1 FAKE_SYMBOLS=1000000 in_kernel "exec dtrace-cache exec real/dtrace -l" "${2:-}" >listed 2>log
	cmp listed $LIST
	contains "$(grep 'traceable functions' log)" "$1"
}

# list_is_despite DECISION CALL COMMAND...: DTrace is held at that call on the kernel's list, as
# strace names it, while the command runs.
list_is_despite() {
	: >trace
	list_is "$1" "strace -f -o trace $ON_THE_LIST -e inject=$2:signal=STOP" 3>&- &
	local job=$!
	timeout 100 sh -c 'until grep -q "stopped by SIGSTOP" trace; do sleep 0.005; done'
	background=$(awk '/stopped by SIGSTOP/ { print $1; exit }' trace)
	"${@:3}"
	kill -CONT "$background"
	background=
	wait "$job"
}

@test "the first read takes a module's lines from its file, and stops at them in the kernel's list" {
	mock_kernel
	mapfile -t many < <(seq -f function_%g 2000)
	install_module big_one 02 "${many[@]}"
	load_module big_one 02 "${many[@]}"
	list_is "made 3 of the 3 pieces" "strace -f -y -o trace"
	equal "$(grep -c 'read.*available_filter_functions' trace) $(stat -c %a $SAVED)" "1 644"
}

@test "status counts how often DTrace was served the list" {
	mock_kernel
	list_is "made 2 of the 2 pieces"
	list_is hit
	list_is hit
	load_module alpha "" probe remove
	list_is "reading the kernel's list"
	run dtrace-cache status --json
	json '.traceable_functions | [.hits, .misses] | @csv' 2,2
	contains "$(dtrace-cache status || true)" "the list of functions, 2 of the 4 times"
}

@test "on a kernel with its own archive, status --strict passes only if the list can be served" {
	mock_kernel
	mkdir "$tree/kernel" store
	touch "$tree/kernel/vmlinux.ctfa"
	PATH=$PWD/real:$PATH
	strict="dtrace-cache exec dtrace-cache status --strict"
	run -0 in_kernel "$strict"
	contains "${lines[0]}" "next start: functions only"
	lacks "$output" "miss"
	run -0 in_kernel "dtrace-cache status"
	for option in ro nr_inodes=1; do
		run -1 in_kernel "mount -t tmpfs -o mode=755,$option none store; $strict --json"
		json '[.dtrace.start, .always_converts, .store.path] | @csv' '"functions-only",false,'
	done
	rm $LIST
	run -1 in_kernel "$strict"
}

@test "the next read opens the kernel's list but does not read it, nor a module, nor the symbols again" {
	mock_kernel
	list_is made
	list_is hit FAKE_REWINDS=1
	list_is hit "strace -f -y -o trace"
	grep -q 'open.*available_filter_functions' trace
	run -1 grep -E 'read.*available_filter_functions|alpha\.ko|dtrace-cache-unpack' trace
	equal "$(grep -c 'open.*"/proc/kallsyms' trace)" 1
}

@test "a start that needs no list looks at nothing of it" {
	mock_kernel
	FAKE_SYMBOLS=1000000 in_kernel "dtrace-cache exec real/dtrace" "strace -f -o trace"
	grep -q dtrace-cache-adapter trace
	run -1 grep -E '/sys/module|/proc/modules|\.functions|/tracing' trace
}

@test "pieces serve another boot, another order of loading, and fewer modules" {
	mock_kernel
	install_module beta 02 open
	load_module beta 02 open
	list_is made
	boot c0ffee00 schedule
	load_module beta 02 open
	load_module alpha 01 probe remove
	list_is hit
	unload_module beta
	list_is hit
}

@test "another build of a module or of the kernel is a miss, though it has as many lines" {
	mock_kernel
	list_is made
	for change in 'load_module alpha 02 probe remove; set_list schedule "remove [alpha]" "probe [alpha]"' \
		'load_module alpha 02 probe renamed' 'boot c0ffee01 wake_up; load_module alpha 02 probe renamed'; do
		eval "$change"
		list_is "gives no piece for the build of alpha that is loaded"
		list_is hit
	done
}

@test "symbols that DTrace read before a module was replaced are read again" {
	mock_kernel
	list_is made
	list_is_despite "gives no piece" openat:when=1 load_module alpha 01 probe renamed

	replace_unnoticed() {
		load_module alpha 01 probe again
		: >seqnum
	}
	: >seqnum
	list_is_despite "gives no piece" openat:when=1 replace_unnoticed
}

@test "symbols that DTrace did not read to their end are read again" {
	mock_kernel
	list_is made
	# Each line has 16 bytes, so that any block of the file ends with a whole one.
	{ yes '0000 T schedule' | head -100000; cat proc/kallsyms; } >symbols
	mv symbols proc/kallsyms
	list_is hit FAKE_SYMBOLS=16
}

@test "pieces that the kernel's list has corrected win over an add-on's, and over a later build's" {
	mock_kernel
	elf_image btf/vmlinux c0ffee00 1.0 >vmlinux
	cp btf/beta "$tree/beta.ko"
	dtrace-cache build --image vmlinux --modules "$tree" --add-on --output store/
	equal "$(count store/c0ffee00+*.functions)" 1
	set_list schedule "probe [alpha]"
	list_is "the pieces have 3 lines for 2 functions"
	list_is hit
	dtrace-cache build --image vmlinux --modules "$tree"
	list_is hit
}

@test "the pieces of a kernel whose build-id only starts with this one's are not served" {
	mock_kernel
	boot c0ffee0011 wake_up
	list_is made
	boot c0ffee00 schedule
	list_is made
}

@test "pieces with another number of lines than ftrace counts give way to the kernel's" {
	mock_kernel
	set_list schedule "probe [alpha]"
	list_is "reading the kernel's list: the pieces have 3 lines for 2 functions"
	list_is hit
	set_list schedule more "probe [alpha]"
	list_is "reading the kernel's list: the pieces have 2 lines for 3 functions"
	list_is hit
}

@test "a module's file that is missing or cannot be understood costs only time" {
	mock_kernel
	file=$tree/alpha.ko.xz
	for damage in "truncate -s 100 $file" "echo text >$file" "echo text | xz >$file" "rm $file" "mkfifo $file" \
		": >$tree/modules.dep" "rm $tree/modules.dep"; do
		eval "$damage"
		list_is "reading the kernel's list"
		list_is hit
		rm $SAVED
	done
}

@test "a trace does not unpack a huge module" {
	mock_kernel
	head -c 1M /dev/zero | xz -0 >zeros.xz
	yes zeros.xz | head -97 | xargs cat >>"$tree/alpha.ko.xz"
	list_is "unpacks to more than the limit of 96 MiB"
	list_is hit
}

@test "under a limit on the address space the adapter starts no thread" {
	needs_plain_build "such a limit"
	mock_kernel
	list_is made "ulimit -v 4000000; strace -f -o trace"
	run -1 grep CLONE_THREAD trace
}

@test "a module without a build-id has the kernel's list read each time, and the others get pieces" {
	mock_kernel
	load_module beta "" open
	list_is "the module beta has no build-id"
	load_module beta "" shut
	list_is "the module beta has no build-id"
	unload_module beta
	list_is hit
}

@test "nothing is served or saved while a module is coming or going, or if the kernel cannot be told" {
	mock_kernel
	list_is made
	set_list schedule "other [alpha]" "remove [alpha]"
	cp $SAVED before
	for state in Loading Unloading; do
		echo "alpha 4096 0 - $state 0x0" >proc/modules
		list_is "left to DTrace: the module alpha is being loaded or unloaded"
	done
	echo "vmlinux 4096 0 - Live 0x0" >proc/modules
	list_is "left to DTrace: no piece can have the name of the module vmlinux"
	echo "alpha 4096 0 - Live 0x0" >proc/modules
	: >proc/kallsyms
	list_is "left to DTrace: /proc/kallsyms: is empty"
	printf '0000 T schedule\n0000 t pro' >proc/kallsyms
	list_is "left to DTrace: /proc/kallsyms: is empty or cut short"
	: >notes
	list_is "left to DTrace: the running kernel has no build-id"
	cmp before $SAVED
}

@test "a list that is short or torn, or has lines of no loaded module, is passed on but not saved" {
	mock_kernel
	rm "$tree/modules.dep"
	load_module beta 02 open
	for text in 'schedule\n' '' 'schedule\na [alpha]\nb [alpha]\nopen [beta]\nto' 'schedule\na [alpha]\nb [alpha]\nopen [gone]\n' \
		'schedule\na [alpha]\nopen [beta]\nb [alpha]\n' 'schedule\na [alpha]\nb [alpha]\nopen\n' \
		'schedule\n0xffffffffc0001000\na [alpha]\nopen [beta]\n' 'schedule\n__ftrace_invalid_address___0\na [alpha]\nopen [beta]\n'; do
		printf '%b' "$text" >$LIST
		list_is "not saved"
		[ ! -e $SAVED ]
	done
}

@test "vmlinux's piece may end in a replaced weak function" {
	mock_kernel
	boot c0ffee00 schedule __ftrace_invalid_address___64
	load_module alpha 01 probe remove
	list_is made
	list_is hit
}

@test "where no piece can be kept, no module's file is read" {
	mock_kernel
	touch store
	list_is "no module's piece could be kept" "strace -f -o trace"
	run -1 grep 'alpha\.ko' trace
}

@test "a module's new file does not displace the piece of the build that is still loaded" {
	mock_kernel
	list_is made
	elf_image btf/vmlinux c0ffee00 1.0 >vmlinux
	install_module alpha 02 newer
	in_kernel "dtrace-cache build --hook --image vmlinux --modules $tree"
	list_is hit
}

@test "if a module is loaded again or goes during the read, or the count moves, DTrace gets what was read, and nothing is saved" {
	mock_kernel
	rm "$tree/modules.dep"
	list_is_despite "not saved: the modules changed" pread64:when=2 load_module alpha 01 probe remove
	list_is_despite "not saved: the modules changed" pread64:when=2 sed -i s/^3/4/ tracing/dyn_ftrace_total_info
	sed -i s/^4/3/ tracing/dyn_ftrace_total_info
	list_is_despite "not saved: the modules changed" pread64:when=2 sed -i d proc/modules
	[ ! -e $SAVED ]
}

@test "a file of pieces that cannot be read is a miss, and is replaced" {
	mock_kernel
	list_is made
	inode=$(stat -c %i $SAVED)
	list_is "$SAVED: cannot read: Input/output error" \
		"strace -f -o /dev/null -P '$PWD/$SAVED' -P \"\$(unshare --mount readlink /proc/self/fd/9 9<$SAVED)\" -e inject=pread64:error=EIO:when=1..3"
	[[ $(stat -c %i $SAVED) != "$inode" ]]
	list_is hit
}

@test "an unpacker that is cut short, or ends in zeros, costs only time" {
	mock_kernel
	mkdir copy
	cp "$BUILD"/{dtrace-cache{,-adapter.so,-unpack.so},libdtrace-cache.so.1} copy/
	for size in 9000 "$(stat -c %s copy/*unpack.so)"; do
		truncate -s "$size" copy/*unpack.so
		rm -rf store
		PATH=$PWD/copy:$PATH list_is "dtrace-cache-unpack.so: damaged: it is cut short"
	done
}

@test "after a failed read DTrace reads the kernel's file itself" {
	mock_kernel
	list_is "left to DTrace" "strace -f -o /dev/null $ON_THE_LIST -e inject=pread64:error=EIO"
	[ ! -e $SAVED ]
}

@test "pieces that are damaged, cut, another kernel's or open to others are a miss, and are replaced" {
	mock_kernel
	boot c0ffee01 wake_up
	load_module alpha 01 probe remove
	list_is made
	boot c0ffee00 schedule
	load_module alpha 01 probe remove
	list_is made
	for damage in "flip $SAVED schedule" "truncate -s -1 $SAVED" "truncate -s 0 $SAVED" "chmod 666 $SAVED" \
		"cp store/c0ffee01.v1.functions $SAVED"; do
		eval "$damage"
		list_is "skipped $PWD/$SAVED"
		list_is hit
	done
}

@test "a full disk and a crashed writer cost only the pieces" {
	mock_kernel
	mkdir store
	in_kernel "mount -t tmpfs -o size=4k,mode=755 none store; head -c 4096 /dev/zero >$SAVED.tmp0badf00d
		dtrace-cache exec real/dtrace -l >first; ls store; rm $SAVED; head -c 4096 /dev/zero >store/filler
		dtrace-cache exec real/dtrace -l >second; ls store" >said
	equal "$(xargs <said)" "${SAVED#*/} filler"
	cmp first $LIST
	cmp second $LIST
}

@test "a trace's save holds the store to its cap" {
	mock_kernel
	entry=$(dtrace-cache build --btf btf --build-id 01)
	list_is made
	equal "$(count "$entry")" 1
	rm $SAVED
	list_is made DTRACE_CACHE_MAX_SIZE=1
	equal "$(echo store/*.v1*)" $SAVED
}

@test "pieces are not served with the cache off, without the kernel's file, or for one mounted over it" {
	mock_kernel
	list_is made
	set_list changed "behind [alpha]" "us [alpha]"
	echo 'cache = off' >off.conf
	in_kernel "DTRACE_CACHE_CONFIG=off.conf LD_PRELOAD=dtrace-cache-adapter.so LD_LIBRARY_PATH='$BUILD' real/dtrace -l" | cmp - $LIST
	list_is "is not the kernel's own file" "cp $LIST /var/cache/list; mount --bind /var/cache/list /sys/kernel/$LIST;"
	rm $LIST
	run -1 in_kernel "dtrace-cache exec real/dtrace -l"
	equal "$output" ""
}

@test "shipped pieces leave only vmlinux's to be made, and are not stored again" {
	mock_kernel
	elf_image btf/vmlinux c0ffee00 1.0 >vmlinux
	dtrace-cache build --image vmlinux --modules "$tree" --output lib/dtrace-cache/
	[[ /lib -ef /usr/lib ]] || skip "/lib is not /usr/lib"
	rm "$tree/alpha.ko.xz"
	list_is "made 1 of the 2 pieces"
	run -1 grep probe $SAVED
}

@test "a hook makes the pieces of the new kernel's modules that are loaded now, even if it ships its types" {
	mock_kernel
	elf_image btf/vmlinux c0ffee01 2.0 >vmlinux
	mkdir -p new/kernel
	traced_module alpha 11 <<<"traced newer" >new/kernel/alpha.ko
	traced_module beta 12 <<<"traced unused" >new/kernel/beta.ko
	for entries in 1 0; do
		in_kernel "dtrace-cache build --hook --image vmlinux --modules new"
		run -0 dtrace-cache list --json
		json '[(.entries | length), (.pieces[] | .release, .count)] | @csv' "$entries,\"2.0\",1"
		grep -q newer store/c0ffee01.v1.functions
		touch new/kernel/vmlinux.ctfa
		rm -r store
	done
	mkdir -p root/lib/modules
	equal "$(dtrace-cache build --hook --all-installed --root root 2>&1)" ""
	cp -r new root/lib/modules/2.0
	cp vmlinux root/lib/modules/2.0/vmlinuz
	in_kernel "dtrace-cache build --hook --all-installed --root root"
	equal "$(count store/*.ctfa) $(count store/*.functions)" "0 1"
	DTRACE_CACHE_HOOK_MODULES=yes dtrace-cache build --hook --image vmlinux --modules new
	grep -q unused store/c0ffee01.v1.functions
}

@test "build and rebuild save the running kernel's pieces, status tells, and verify holds them to its list" {
	needs_btf
	mock_kernel
	in_kernel "dtrace-cache build --btf btf; dtrace-cache build --running -o out/"
	contains "$(in_kernel 'dtrace-cache status')" "is not saved: no store has 2 of the 2 pieces"
	in_kernel "dtrace-cache build --running"
	list_is hit
	run in_kernel "dtrace-cache status --running --json"
	json '.traceable_functions | [.saved, .reason, .pieces[].count] | @csv' true,,2
	contains "$(PATH=$PWD/real:$PATH in_kernel 'dtrace-cache status --running')" "is saved, but a plain start will not get it"
	contains "$(PATH=$PWD/real:$PATH in_kernel 'dtrace-cache exec dtrace-cache status --running')" "is saved, for the next fbt trace"
	contains "$(in_kernel "dtrace-cache verify --running $SAVED")" "compared with the source: 2 of 2"

	sed -i s/Live/Unloading/ proc/modules
	run -0 in_kernel "dtrace-cache verify --running"
	contains "$output" "whole, but not compared: the module alpha is being loaded or unloaded"
	sed -i s/Unloading/Live/ proc/modules

	set_list schedule "remove [alpha]" "probe [alpha]"
	run -1 in_kernel "dtrace-cache verify --running"
	contains "$output" "the piece of alpha differs from the kernel's list"
	in_kernel "dtrace-cache rebuild --running"
	list_is hit

	flip store/c0ffee00-*.ctfa task_struct
	in_kernel "dtrace-cache prune; dtrace-cache prune --older-than 0s"
	list_is hit
	dtrace-cache prune --all
	equal "$(ls store)" CACHEDIR.TAG
}

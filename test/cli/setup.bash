# shellcheck shell=bash
# Each test runs in an empty directory with a space in its name, which has a sample source in "btf"
# and its store in "store". `dtrace-cache` and `type-size` are the ones in $BUILD. A test of the
# cache asks `type-size`, which opens a session; `dtrace-cache type` reads only the BTF.
bats_require_minimum_version 1.5.0
load ../support/checks
load ../support/images

TOP=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
: "${BUILD:=$TOP/build}" "${TEST_CC:=cc}"
PATH=$BUILD:$BUILD/test/helpers:$PATH

# bats notes the stack before each command. In helpers and subshells, that takes a quarter of the
# time. Without it, bats may blame another line for a failure, so the command is printed too.
follow_only_the_test() {
	set +T
	eval "set -- $(trap -p ERR)"
	# shellcheck disable=SC2064 # bats's own trap is kept
	trap "${3:-:}"'; ((BASH_SUBSHELL > depth_of_test)) || echo "failed: $BASH_COMMAND" >&2' ERR
	# shellcheck disable=SC2034 # the trap reads it
	depth_of_test=$BASH_SUBSHELL
}

setup() {
	follow_only_the_test
	export DTRACE_CACHE_CONFIG=/dev/null
	unset DTRACE_CACHE DTRACE_CACHE_HOOK_MODULES DTRACE_CACHE_DEBUG DTRACE_CACHE_MAX_SIZE DTRACE_OPT_BTFPATH XDG_CACHE_HOME
	umask 022
	scratch=$(mktemp -d "/tmp/dtrace-cache test.XXXXXX")
	chmod 755 "$scratch"
	cd "$scratch" || return
	export DTRACE_CACHE_DIR=$scratch/store
	make_btf sample btf
}

teardown() {
	[[ -z ${background:-} ]] || kill -KILL "$background" 2>/dev/null || true
	[[ $EUID == 0 ]] || chmod -R u+rwx "$scratch"
	rm -rf "$scratch"
}

needs_root() {
	[[ $EUID == 0 ]] || skip "only root can act as another user"
}

needs_btf() {
	[[ -r /sys/kernel/btf/vmlinux ]] || skip "this kernel has no BTF"
}

needs_pahole() {
	command -v pahole >/dev/null || skip "pahole is not installed"
	[[ $(pahole --numeric_version) -ge 124 ]] || skip "pahole before 1.24 cuts enumerators to 32 bits"
}

needs_plain_build() {
	[[ $TEST_CC != *-fsanitize* && $TEST_CC != *--coverage* ]] || skip "$1 needs a build without instruments"
}

needs_mounts() {
	unshare_mounts=(unshare --mount)
	[[ $EUID == 0 ]] || unshare_mounts+=(--map-root-user)
	"${unshare_mounts[@]}" mount -t tmpfs none /var/cache 2>/dev/null || skip "no mount namespace can be made"
}

# Runs a script with mounts of its own, in which /var/cache is empty.
with_mounts() {
	"${unshare_mounts[@]}" bash -ec "mount -t tmpfs -o mode=755 none /var/cache; $1"
}

# as_user PROGRAM ARG...: runs one of our programs as a user whom permissions bind. It is copied
# first, with the library, since root may have built it where nobody else can go.
as_user() {
	if [[ $EUID == 0 ]]; then
		cp -u "$BUILD/$1" "$BUILD/libdtrace-cache.so.1" "$scratch/"
		install -d -o 65534 "$scratch/gcov"
		GCOV_PREFIX=$scratch/gcov setpriv --reuid=65534 --regid=65534 --clear-groups "$scratch/$1" "${@:2}"
	else
		"$@"
	fi
}

# The leak checker cannot work under ptrace.
traced() {
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 strace "$@"
}

# size_of [-m MODULE] TYPE: the size that a session gives for a type of the sample source.
size_of() {
	local answer
	answer=$(${run_as:+"$run_as"} type-size -b btf "$@") || return
	answer=${answer##*: }
	echo "${answer%% *}"
}

# give_build_id DIR BUILD-ID: wraps DIR/vmlinux in an ELF file, where a session finds a build-id.
give_build_id() {
	elf_image "$1/vmlinux" "$2" 1.0 >vmlinux.elf
	mv vmlinux.elf "$1/vmlinux"
}

# install_kernel IMAGE MODULE-DIR RELEASE BUILD-ID: the sample source, as a package would have it.
install_kernel() {
	mkdir -p "${1%/*}" "$2/kernel/fs"
	elf_image btf/vmlinux "$4" "$3" | gzip >"$1"
	elf_image btf/alpha aa "$3" >"$2/kernel/fs/alpha.ko"
	elf_image btf/beta bb "$3" | xz >"$2/kernel/beta.ko.xz"
}

# sampled CASE...: prints all the cases of a sweep, or one of every SWEEP_STEP.
sampled() {
	printf '%s\n' "$@" | sed -n "1~${SWEEP_STEP:-1}p"
}

# flip FILE TEXT: changes the first byte of that text.
flip() {
	printf '~' | dd of="$1" bs=1 conv=notrunc status=none seek="$(grep -aob "$2" "$1" | head -1 | cut -d: -f1)"
}

# A `dtrace` in "real", made of the stand-in for libdtrace. It prints what it got.
stand_in() {
	mkdir real
	ln -s "$BUILD/test/helpers/fake_dtrace_main" real/dtrace
	export DTRACE_OPT_BTFPATH=$PWD/btf
}

# make_script FILE TEXT
make_script() {
	printf '#!/bin/sh\n%s\n' "$2" | install -D /dev/stdin "$1"
}

# The front is tested with the real DTrace. Here `exec` stands for it.
covered_status() {
	dtrace-cache exec dtrace-cache status "$@"
}

# compile FILE: C from stdin, as an object with BTF.
compile() {
	clang -target bpf -g -O2 -w -fms-extensions -c -x c -o "$1" -
}

# shows NAME... <<EXPECTED: what `type` prints for program.o, with runs of spaces as one.
shows() {
	run -0 --separate-stderr dtrace-cache type --btf program.o "$@"
	equal "$(tr -s ' ' <<<"${output?}")" "$(tr -s ' ')"
}

# module_file BTF [NAME [RELEASE]]: a module as the kernel's build makes it.
module_file() {
	assemble all <<<".section .BTF; .incbin \"$1\"; .section .modinfo; .asciz \"license=GPL\"${2:+, \"name=$2\"}${3:+, \"vermagic=$3 SMP mod_unload\"}"
}

# sweep_memory STATUS STEP ARG...: runs the command with all its allocations failing from the first on,
# then from STEP further on, and so on, until it comes to its end. Until then it must exit with STATUS,
# say why, and leave nothing behind. The last run's $status and $output stay.
sweep_memory() {
	local nth
	for ((nth = 1; ; nth += $2)); do
		status=0
		output=$(FAIL_FROM=$nth "$BUILD/dtrace-cache-failing" "${@:3}" 2>&1) || status=$?
		equal "$nth: $(count dtrace-cache.* store/*.lock store/*.tmp*)" "$nth: 0"
		[[ $output == *"out of memory"* || $output == *"Cannot allocate memory"* ]] || break
		((status == $1 || status == 0)) || equal "$nth: $status: $output" "$nth: $1"
	done
	((nth > 3 * $2))
}

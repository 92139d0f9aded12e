# shellcheck shell=bash
# In a guest: compares the list of traceable functions that libdtrace gets with the kernel's own.
# The stand-in for DTrace prints the very bytes that it gets.
KERNELS_LIST=/sys/kernel/tracing/available_filter_functions
: "${STAND_IN:=/opt/source/build/test/helpers/fake_dtrace_main}"

# served NAME: leaves the list in /tmp/NAME, and prints the log.
served() {
	DTRACE_CACHE_DEBUG=1 FAKE_SYMBOLS=1000000000 dtrace-cache exec "$STAND_IN" -l 2>&1 >"/tmp/$1" | grep 'traceable functions'
}

read_kernels() {
	cat $KERNELS_LIST >/tmp/kernels
}

report_bytes() {
	cmp "/tmp/$1" /tmp/kernels && echo "the same $(wc -l <"/tmp/$1") lines"
}

# compare_bytes [same]: "same" says that the modules are those of the last comparison.
compare_bytes() {
	[[ ${1:-} == same ]] || read_kernels
	served ours
	report_bytes ours
}

# With an empty store each module's piece is made from its file, and the real DTrace then has a hit.
compare_all_from_files() {
	local -x DTRACE_CACHE_DIR=/tmp/from-files DTRACE_CACHE_DEBUG=1
	echo "$(wc -l </proc/modules) modules"
	read_kernels
	compare_bytes same
	dtrace-cache exec dtrace -e -n fbt::vfs_read:entry 2>&1 | grep 'traceable functions'
}

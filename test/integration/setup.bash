# shellcheck shell=bash
bats_require_minimum_version 1.5.0
load ../support/checks
load world

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export DTRACE_CACHE_DIR=$PWD/store
}

# A figure for the log.
measured() {
	echo "# $*" >&3
}

# Sets $output to what the guest in $GUEST printed under a heading, in either of its two boots.
guest_part() {
	output=$(cat "$GUEST/first" "$GUEST/log" | awk -v heading="== $1" '/^== / { on = $0 == heading; next } on')
	echo "$output"
}

# check_all_from_files [HEADING]: judges what compare_all_from_files has printed in the guest.
check_all_from_files() {
	local count
	guest_part "${1:-from files}"
	count=$((${output%% *} + 1))
	contains "$output" "made $count of the $count pieces"
	[[ $output =~ "the same "[0-9]{5,}" lines"$'\n'"dtrace-cache: traceable functions: hit"$ ]]
	measured "${output%%$'\n'*}: $(grep 'the same' <<<"$output")"
}

unpack_image() {
	perl -0777 -ne 'print substr($_, 0x202, 4) eq "HdrS" ?
		substr($_, (ord(substr($_, 0x1f1)) + 1) * 512 + unpack("V", substr($_, 0x248)), unpack("V", substr($_, 0x24c)) - 4) : $_' "$1" |
		zstd -dcf
}

# small_root DIR KERNEL...: those kernels as unpacked packages, with a few modules and a plain image.
small_root() {
	local kernel release
	for kernel in "${@:2}"; do
		release=$(release_of "$kernel")
		mkdir -p "$1"/{boot,"lib/modules/$release"}
		unpack_image "$WORLD/kernels/$kernel/boot/vmlinuz-$release" >"$1/boot/vmlinuz-$release"
		cp "$WORLD/kernels/$kernel/lib/modules/$release"/kernel/{fs/xfs/xfs,net/rds/rds}.ko* "$1/lib/modules/$release/"
	done
}

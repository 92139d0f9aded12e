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

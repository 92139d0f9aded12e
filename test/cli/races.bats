# Files that change at the worst moment. The program is held there, so each race always happens.
load setup

setup_file() {
	cc -shared -fPIC -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -o "$BATS_FILE_TMPDIR/still_clock.so" "$TOP/test/helpers/still_clock.c"
}

# A prefix for a command whose time passes only while it sleeps.
STILL_CLOCK=(env LD_PRELOAD=still_clock.so "LD_LIBRARY_PATH=${BATS_FILE_TMPDIR:-}")

# hold_after CALL PATH COMMAND...: starts the command, and stops it after its first such call on that path.
hold_after() {
	: >trace
	traced -f -o trace -P "$2" -e "inject=$1:signal=STOP:when=1" "${@:3}" >said 2>&1 3>&- &
	job=$!
	until grep -q "stopped by SIGSTOP" trace; do
		kill -0 "$job" || equal "an end, after: $(<said)" "a stop at $1"
		sleep 0.005
	done
	background=$(awk '/stopped by SIGSTOP/ { print $1; exit }' trace)
}

# resume STATUS: the command must end with that. Sets $output.
resume() {
	local status=0
	kill -CONT "$background"
	background=
	wait "$job" || status=$?
	output=$(<said)
	equal "$status: $output" "$1: $output"
}

@test "a stopped process that holds the lock delays a session for 5 seconds, but does not stop it" {
	entry=$(dtrace-cache build --btf btf -o out/)
	hold_after flock "$PWD/store/${entry##*/}.lock" dtrace-cache build --btf btf
	# Under a false clock, a second look at this within one tick would seem to show a freeze.
	touch -c -a -d @1 store/.freeze-test
	run -0 timeout 120 "${STILL_CLOCK[@]}" type-size -b btf 'struct beta_state'
	[[ ${lines[*]} =~ slept\ 5[01].. ]]
	contains "$output" "going on without the lock"
	contains "$output" "beta_state: 24 bytes"
	dtrace-cache path --btf btf
	resume 0
}

@test "a writer whose lock is removed before it holds it takes a new one, which any umask leaves open to its user" {
	entry=$(dtrace-cache build --btf btf)
	hold_after openat "${entry##*/}.lock" dtrace-cache rebuild --btf btf
	rm "$entry.lock"
	resume 0
	equal "$(grep -c 'openat.*\.lock"' trace)" 2

	hold_after fsync "$PWD/store" sh -c 'umask 777; exec dtrace-cache rebuild --btf btf'
	equal "$(stat -c %a "$entry.lock")" 600
	resume 0
}

@test "an entry that becomes a link, or open to others, after the first look at it is refused" {
	entry=$(dtrace-cache build --btf btf)
	cp "$entry" sound
	for swap in "ln -sf ../sound" "install -m 666 sound"; do
		install -m 644 sound "$entry"
		hold_after %fstat "${entry##*/}" dtrace-cache path --btf btf
		$swap "$entry"
		resume 1
		contains "$output" "$entry: "
	done
}

@test "prune leaves the sound entry that has replaced the damaged one which it saw" {
	entry=$(dtrace-cache build --btf btf)
	truncate -s 10 "$entry"
	hold_after openat "${entry##*/}" dtrace-cache prune --keep 9
	dtrace-cache build --btf btf
	resume 0
	dtrace-cache path --btf btf
}

@test "the tag of a new store overwrites nothing" {
	echo precious >target
	hold_after '/^mkdir' "$PWD/store" dtrace-cache build --btf btf
	ln -s ../target store/CACHEDIR.TAG
	# Making this one would stop the command again.
	mkdir store/.usage
	resume 0
	equal "$(<target)" precious
}

@test "a module is not converted against a vmlinux that has changed since the session began" {
	needs_mounts
	needs_btf
	running="mount --bind btf /sys/kernel/btf; exec"
	entry=$(with_mounts "$running dtrace-cache build")
	make_btf module btf gamma 8
	hold_after openat "${entry##*/}" "${unshare_mounts[@]:?}" sh -ec "$running type-size -m gamma 'struct gamma_state'"
	make_btf vmlinux btf 24
	resume 1
	contains "$output" "has changed since it was first read"
}

@test "a module that comes within one tick of the file system's clock is found" {
	make_btf module other gamma 8
	hold_after fsync "$PWD/store" "${STILL_CLOCK[@]}" type-size -b btf -m gamma 'struct gamma_state'
	mv other/gamma btf/gamma.ko
	resume 0
	contains "$output" "gamma_state: 16 bytes"
}

@test "a module's file that is rewritten within one tick of that clock is read again" {
	make_btf module other gamma 8
	mv btf/alpha btf/one.ko
	run -1 "${STILL_CLOCK[@]}" dtrace-cache type --btf btf gamma_state
	equal "$(stat -c %s other/gamma)" "$(stat -c %s btf/one.ko)"
	cat other/gamma >btf/one.ko
	"${STILL_CLOCK[@]}" dtrace-cache type --btf btf gamma_state
}

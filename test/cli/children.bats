# Each verb that runs a child program, started by a caller that ignores SIGCHLD.
load setup

ignoring_children() {
	(trap '' CHLD && exec "$@")
}

# wrapper SCRIPT: the first `dtrace` on PATH.
wrapper() {
	mkdir bin
	printf '#!/bin/sh\n%s\n' "$1" >bin/dtrace
	chmod +x bin/dtrace
	PATH=$PWD/bin:$PATH
}

@test "status learns the exit status of DTrace" {
	wrapper 'exit 3'
	run -1 --separate-stderr ignoring_children dtrace-cache status --btf btf --json
	json .dtrace.error "$PWD/bin/dtrace ended with status 3"
}

@test "check learns that DTrace has crashed" {
	needs_btf
	echo 'BEGIN {}' >a.d
	# It writes the note by which the examiner shows that it is there.
	# shellcheck disable=SC2016
	wrapper 'printf "aS\0" >>"$DTRACE_CACHE_NOTES"; [ "$1" = -V ] || kill -KILL $$'
	run -2 ignoring_children dtrace-cache check --kernel running a.d
	contains "$output" "has crashed on it (Killed)"
}

@test "enable and disable learn that ldconfig was killed" {
	mkdir -p root/{sbin,etc/ld.so.conf.d,usr/lib/dtrace-cache-front}
	printf '#!/bin/sh\nkill -KILL $$\n' >root/sbin/ldconfig
	chmod +x root/sbin/ldconfig
	for verb in enable disable; do
		run -1 ignoring_children dtrace-cache $verb --root root
		contains "$output" "ldconfig: Killed"
	done
}

@test "exec loads the adapter, and hands the ignored signal on to the command" {
	run -0 ignoring_children dtrace-cache exec -- grep SigIgn /proc/self/status
	equal "$output" "$(ignoring_children grep SigIgn /proc/self/status)"
	run -0 ignoring_children dtrace-cache exec -- printenv LD_PRELOAD
	contains "$output" dtrace-cache-adapter.so
}

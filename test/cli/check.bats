# What `check` refuses before DTrace compiles. test/integration has its verdicts, from the real DTrace.
load setup

@test "a file that is no D script is trouble, and the message says what it is" {
	printf '#!/bin/sh\ndtrace -n BEGIN\n' >shell.d
	printf '\xef\xbb\xbfBEGIN {}\n' >marked.d
	printf 'B\0E\0' >wide.d
	printf '#!/usr/sbin/dtrace -Ys\r\n' >option.d
	for pair in "shell.d:first line is '#!/bin/sh'" "marked.d:byte order mark" wide.d:UTF-16 "option.d:no option -Y" "absent.d:No such file"; do
		run -2 dtrace-cache check "${pair%%:*}"
		contains "$output" "${pair%%:*}: "
		contains "$output" "${pair#*:}"
	done
}

@test "it needs a script, and takes no argument that would have DTrace do something else" {
	echo 'BEGIN {}' >a.d
	run -2 dtrace-cache check
	run -2 dtrace-cache check a.d a.d -- -G
	equal "$output" "dtrace-cache: the arguments for DTrace: with -G, DTrace would not trace the script"
	run -2 dtrace-cache check a.d -- -Z --strict
	contains "$output" "ours go before --"
}

@test "without DTrace, or with one that the adapter does not reach, it says so and exits 2" {
	[[ ! -e /usr/sbin/dtrace && ! -e /usr/local/sbin/dtrace ]] || skip "this machine has DTrace"
	echo 'BEGIN {}' >a.d
	mkdir bin
	printf '#!/bin/sh\necho "$@" >>calls\n' >bin/dtrace
	chmod +x bin/dtrace
	PATH=$PWD/bin:$PATH run -2 dtrace-cache check a.d
	contains "$output" "cannot see into this DTrace"
	equal "$(<calls)" -V
	run -2 dtrace-cache check a.d
	contains "$output" "check needs DTrace, which is not installed"
}

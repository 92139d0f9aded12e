load setup

# test/integration has the real DTrace. Here "real/dtrace" is a stand-in that prints what it got.
stand_in() {
	mkdir real
	ln -s "$BUILD/test/helpers/fake_dtrace_main" real/dtrace
	export DTRACE_OPT_BTFPATH=$PWD/btf
}

@test "arguments, streams and the exit status are the command's own" {
	run -7 --separate-stderr dtrace-cache exec -- sh -c 'cat; printf "[%s]" "$@"; echo said >&2; exit 7' sh "a b" "" --help <<<heard
	equal "$output" $'heard\n[a b][][--help]'
	equal "${stderr:?}" said
	run -143 dtrace-cache exec sh -c 'kill -TERM $$'
	[ ! -e store ]
}

@test "a command that is missing or cannot be run exits as in the shell" {
	run -127 dtrace-cache exec -- no-such-command
	run -126 dtrace-cache exec -- ./btf
}

@test "DTrace gets the types, even through a shell, and then has the user's environment" {
	stand_in
	for preload in "-u LD_PRELOAD" LD_PRELOAD= LD_PRELOAD=libm.so.6; do
		read -ra setting <<<"$preload"
		env "${setting[@]}" sh -c 'real/dtrace -x' | sort >without
		env "${setting[@]}" dtrace-cache exec --cache-dir named -- sh -c 'real/dtrace -x' | sort >with
		equal "$(comm -3 without with | xargs)" "32 no archive"
	done
	equal "$(count named/*.ctfa store)" 1
}

@test "the link finds the real dtrace, and never itself or another link" {
	stand_in
	mkdir other
	cp "$BUILD/dtrace-cache" other/
	ln -s dtrace-cache other/dtrace
	PATH=$BUILD/bin:$PWD/other:$BUILD/bin:$PWD/real:$PATH
	run -0 dtrace -n 'a b'
	equal "${lines[*]:0:4}" "32 dtrace -n a b"
	run -0 dtrace-cache exec -- dtrace
	equal "${lines[0]}" 32
	lacks "$output" adapter
}

@test "without a real dtrace the link says so" {
	[ ! -e /usr/sbin/dtrace ] || skip "DTrace is installed"
	run -127 env PATH="$BUILD/bin" dtrace
	contains "$output" "install DTrace"
}

@test "it works from a directory with a space, and stands aside without its library" {
	stand_in
	mkdir copy
	cp "$BUILD"/{dtrace-cache,dtrace-cache-adapter.so,libdtrace-cache.so.1} copy/
	run -0 copy/dtrace-cache exec real/dtrace
	equal "${lines[0]}" 32
	lacks "$output" /copy:
	: >copy/libdtrace-cache.so.1
	run -0 copy/dtrace-cache exec real/dtrace
	equal "${lines[0]}" "no archive"
}

@test "with the cache off nothing is loaded" {
	DTRACE_CACHE=off run -0 dtrace-cache exec env
	lacks "$output" adapter
}

@test "status tries the dtrace that would run" {
	stand_in
	PATH=$PWD/real:$PATH
	run -1 dtrace-cache status
	contains "$output" "$PWD/real/dtrace takes the cache only under 'dtrace-cache exec'"
	PATH=$BUILD/bin:$PATH
	run -1 dtrace-cache status --json
	json '.dtrace | [.path, .linked, .takes_cache] | join(" ")' "$PWD/real/dtrace true true"
	DTRACE_OPT_CTFPATH=own run -1 dtrace-cache status
	contains "$output" "does not take the cache: ctfpath is set"
	[ ! -e store ]

	rm real/dtrace
	printf '#!/bin/sh\nseq 10000; echo usage: a script of that name\n' >real/dtrace
	chmod +x real/dtrace
	run -1 dtrace-cache status
	contains "$output" "does not take the cache: it did not ask for kernel types; it said: usage: a script"
}

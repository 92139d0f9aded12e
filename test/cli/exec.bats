load setup

# test/integration has the real DTrace.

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
	head -c 9000 "$BUILD/libdtrace-cache.so.1" >copy/libdtrace-cache.so.1
	run -0 copy/dtrace-cache exec real/dtrace
	equal "${lines[0]}" "no archive"
}

@test "a DTrace that was diverted by hand is found beside the link" {
	stand_in
	mv real/dtrace real/dtrace.distrib
	ln -s "$BUILD/dtrace-cache" real/dtrace
	PATH=$PWD/real:$PATH run -0 dtrace
	equal "${lines[0]}" 32
}

@test "a host that is built with ASan starts" {
	needs_plain_build "a second sanitizer"
	echo 'int main(void) { return 0; }' | gcc -fsanitize=address -x c -o host - || skip "gcc has no ASan here"
	dtrace-cache exec ./host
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
	FAKE_NEEDS_ROOT=1 run -1 dtrace-cache status
	contains "$output" "could not check $PWD/real/dtrace"
	contains "$output" "requires additional privileges"
	lacks "$output" "does not take"
	FAKE_NEEDS_ROOT=1 run -1 dtrace-cache status --json
	json .dtrace.checked false
	[ ! -e store ]

	rm real/dtrace
	printf '#!/bin/sh\nseq 10000; echo usage: a script of that name\n' >real/dtrace
	chmod +x real/dtrace
	run -1 dtrace-cache status
	contains "$output" "does not take the cache: it did not ask for kernel types; it said: usage: a script"
}

@test "status counts hits, misses and the times that the adapter stood aside, from many writers" {
	stand_in
	PATH=$PWD/real:$PATH
	dtrace-cache exec dtrace >/dev/null
	seq 40 | xargs -P 8 -I{} dtrace-cache exec dtrace >/dev/null
	DTRACE_OPT_CTFPATH=own dtrace-cache exec dtrace >/dev/null
	for _ in 1 2; do
		run -0 dtrace-cache status --json
		json '.starts | [.hits, .misses, .stood_aside, .last_reason] | @csv' '40,1,1,"ctfpath is set"'
	done
	json "now - .entry.last_used | . > -5 and . < 600" true
	contains "$(dtrace-cache status)" "40 hits, 1 miss, stood aside 1 time"

	rm -r store/.usage
	echo precious >store/.usage
	run -0 dtrace-cache exec dtrace
	equal "${lines[0]} $(cat store/.usage)" "32 precious"
}

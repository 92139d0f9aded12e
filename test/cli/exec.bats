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

@test "SystemTap's dtrace is never taken for DTrace" {
	stand_in
	printf '#!/usr/bin/python3\nprint("#include <sys/sdt.h>")\n' | install -D /dev/stdin stap/dtrace
	PATH=$PWD/stap:$PWD/real:$PATH run -1 dtrace-cache status --json
	json .dtrace.path "$PWD/real/dtrace"
}

@test "it works from a directory with a space, and is bypassed without its library" {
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

@test "an adapter or a library that is cut short, or ends in zeros, is not loaded" {
	stand_in
	mkdir copy
	for file in dtrace-cache-adapter.so libdtrace-cache.so.1; do
		size=$(stat -Lc %s "$BUILD/$file")
		for sizes in 10 9000 $((size - 1)) "9000 $size" "$((size - 4096)) $size"; do
			cp "$BUILD"/{dtrace-cache,dtrace-cache-adapter.so,libdtrace-cache.so.1} copy/
			for each in $sizes; do
				truncate -s "$each" copy/$file
			done
			DTRACE_CACHE_DEBUG=1 run -0 copy/dtrace-cache exec real/dtrace
			contains "${lines[0]}" "copy/$file: damaged: it is cut short"
			equal "${lines[1]}" "no archive"
		done
	done
}

@test "from a directory with a colon, which would divide LD_PRELOAD, it is bypassed" {
	mkdir a:b
	cp "$BUILD"/{dtrace-cache,dtrace-cache-adapter.so,libdtrace-cache.so.1} a:b/
	DTRACE_CACHE_DEBUG=1 run -0 a:b/dtrace-cache exec env
	contains "$output" "cannot preload a path with ':'"
	lacks "$output" LD_PRELOAD=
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
	run -1 covered_status --json
	json '[.dtrace.path, .covered.by_name, .dtrace.takes_cache] | join(" ")' "$PWD/real/dtrace true true"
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

@test "status says that the cache is disabled" {
	[[ $(count /etc/ld.so.conf.d/*dtrace-cache.conf) == 0 ]] || skip "the cache is enabled on this machine"
	stand_in
	dtrace-cache build
	PATH=$PWD/real:$PATH
	run -0 dtrace-cache status
	equal "${lines[*]:0:2}" "next start: without the cache: it is disabled; 'dtrace-cache enable' turns it on store:      hit"
	contains "$(FAKE_NEEDS_ROOT=1 dtrace-cache status || true)" "front:      disabled"
}

@test "status leads with what a start will do, and --strict exits 0 only if that is on the cache" {
	stand_in
	dtrace-cache build
	PATH=$PWD/real:$PATH
	run -1 dtrace-cache status --strict

	run -0 covered_status --strict
	equal "${lines[0]}" "next start: hit"
	DTRACE_CACHE=off run -1 covered_status --strict
	equal "${lines[0]}" "next start: without the cache: DTRACE_CACHE turns the cache off"
	DTRACE_OPT_CTFPATH=own run -1 covered_status --strict --json
	json '.dtrace | [.start, .reason, .error] | @csv' '"without-cache","ctfpath is set",'
	rm -r store
	run -0 covered_status --strict
	contains "${lines[0]}" "next start: miss"
}

@test "status exits 1 with DTrace's own error, and blames the D library only for a member that the kernel lacks" {
	stand_in
	dtrace-cache build
	error='dtrace: invalid probe specifier BEGIN: "/lib/dtrace/6.10/io.d", line 60: b_end_io is not a member of struct buffer_head'
	make_script failing/dtrace "'$PWD/real/dtrace' >/dev/null; cat '$PWD/error' >&2; exit 1"
	echo "$error" >error
	PATH=$PWD/failing:$PATH
	run -1 covered_status
	equal "${lines[0]}" "next start: fails: $error"
	contains "$output" "store:      hit"
	contains "${lines[1]}" "cause:      io.d, a file of DTrace's D library, uses a member that this kernel lacks"
	lacks "$output" "takes the cache"
	run -1 covered_status --strict --json
	json '.dtrace | [.start, .unfit_library_file] | @csv' '"fails","/lib/dtrace/6.10/io.d"'
	run -0 covered_status --btf btf

	sed -i 's/exit 1/exit 0/' failing/dtrace
	run -1 covered_status --strict

	DTRACE_OPT_BTFPATH=missing run -1 covered_status --json
	json '.dtrace | [.cause, .unfit_library_file] | @csv' '"missing: No such file or directory",'
	echo "${error/b_end_io*/failed to resolve jiffies}" >error
	run -1 covered_status --json
	json '.dtrace | [.start, .cause, .unfit_library_file] | @csv' '"fails",,'
}

@test "until the cache is enabled, status tells what DTrace does without it" {
	stand_in
	make_script alone/dtrace "'$PWD/real/dtrace' | grep -qx 32 || { echo 'dtrace: invalid probe specifier' >&2; exit 1; }"
	PATH=$PWD/alone:$PATH run -1 dtrace-cache status --json
	json '.dtrace | [.error, .takes_cache] | @csv' '"dtrace: invalid probe specifier",true'
	contains "$(jq -r .dtrace.cause <<<"$output")" "with the cache it compiles"
}

@test "status does not guess what happens behind a wrapper that clears the environment" {
	stand_in
	make_script clears/dtrace "exec env -i '$PWD/real/dtrace'"
	PATH=$PWD/clears:$PATH run -1 dtrace-cache status --strict
	contains "${lines[0]}" "next start: unknown"
}

@test "status does not promise a hit without DTrace" {
	[ ! -e /usr/sbin/dtrace ] || skip "DTrace is installed"
	dtrace-cache build --btf btf
	DTRACE_OPT_BTFPATH=btf run -1 dtrace-cache status
	equal "${lines[0]}" "next start: fails: DTrace is not installed"
}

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

# script FILE TEXT
script() {
	printf '#!/bin/sh\n%s\n' "$2" | install -D /dev/stdin "$1"
}

@test "a wrapper runs once, whether it calls the link or follows it on PATH" {
	stand_in
	script calls/dtrace "exec '$BUILD/bin/dtrace' -w \"\$@\""
	for path in "$PWD/calls:$PWD/real" "$BUILD/bin:$PWD/calls:$PWD/real"; do
		run -0 timeout 60 env PATH="$path:$PATH" dtrace -V
		equal "${lines[*]:2:2} $(grep -cx -- -w <<<"$output")" "-w -V 1"
		equal "${lines[0]}" 32
		lacks "$output" DTRACE_CACHE_TRIED
	done
	[ ! -e /usr/sbin/dtrace ] || return 0
	run -127 timeout 60 env PATH="$PWD/calls:$PATH" dtrace -V
	contains "$output" "leads back here"
}

@test "the link takes the DTrace that comes first on PATH, even before the link" {
	stand_in
	script later/dtrace 'echo later'
	PATH=$PWD/real:$BUILD/bin:$PWD/later:$PATH
	equal "$("$BUILD/bin/dtrace" | head -1)" 32
	run -0 dtrace-cache status --json
	json .dtrace.path "$PWD/real/dtrace"
}

@test "SystemTap's dtrace is never taken for DTrace" {
	stand_in
	printf '#!/usr/bin/python3\nprint("#include <sys/sdt.h>")\n' | install -D /dev/stdin stap/dtrace
	PATH=$BUILD/bin:$PWD/stap:$PWD/real:$PATH run -0 dtrace
	equal "${lines[0]}" 32
}

# Runs a script where the launcher is /usr/sbin/dtrace, and the stand-in is the diverted DTrace.
with_diversion() {
	with_mounts "mount -t tmpfs none /usr/sbin; mount -t tmpfs none /usr/libexec; mkdir /usr/libexec/dtrace.distrib
		cp '$BUILD/dtrace-cache-launcher' /usr/sbin/dtrace; cd /usr/libexec/dtrace.distrib
		printf '#!/bin/sh\necho diverted\n' >dtrace; chmod 755 dtrace; PATH='$PWD/other':/usr/bin:/bin; $1"
}

@test "in DTrace's place the launcher runs that DTrace or none, even without /proc" {
	needs_mounts
	needs_plain_build "a program without /proc"
	[[ -d /usr/libexec && ! -L /usr/sbin ]] || skip "this system's directories cannot be hidden"
	script other/dtrace 'echo another program'
	printf '#!/usr/sbin/dtrace -s\n' | install /dev/stdin script.d
	run -0 with_diversion "mount -t tmpfs none /proc; /usr/sbin/dtrace; '$PWD/script.d'"
	equal "${lines[*]}" "diverted diverted"
	run -0 with_diversion 'mv /usr/sbin/dtrace{,.real}; echo "exec /usr/sbin/dtrace.real" | install /dev/stdin /usr/sbin/dtrace; /usr/sbin/dtrace'
	equal "$output" diverted
	run -127 with_diversion 'rm dtrace; /usr/sbin/dtrace'
	contains "$output" "install DTrace"
	run -126 with_diversion 'chmod 644 dtrace; /usr/sbin/dtrace'
	contains "$output" "dtrace.distrib/dtrace: Permission denied"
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

@test "status leads with what a start will do, and --strict exits 0 only if that is on the cache" {
	stand_in
	dtrace-cache build
	PATH=$PWD/real:$PATH
	run -0 dtrace-cache status
	equal "${lines[*]:0:2}" "next start: without the cache, until 'dtrace-cache enable' is run store:      hit"
	run -1 dtrace-cache status --strict

	PATH=$BUILD/bin:$PATH
	run -0 dtrace-cache status --strict
	equal "${lines[0]}" "next start: hit"
	DTRACE_CACHE=off run -1 dtrace-cache status --strict
	equal "${lines[0]}" "next start: without the cache: DTRACE_CACHE turns the cache off"
	DTRACE_OPT_CTFPATH=own run -1 dtrace-cache status --strict --json
	json '.dtrace | [.start, .reason, .error] | @csv' '"without-cache","ctfpath is set",'
	rm -r store
	run -0 dtrace-cache status --strict
	contains "${lines[0]}" "next start: miss"
}

@test "status shows DTrace's own error, and the way round a D library that does not fit" {
	stand_in
	dtrace-cache build
	error='dtrace: invalid probe specifier BEGIN: "/lib/dtrace/6.10/io.d", line 60: b_end_io is not a member'
	script failing/dtrace "'$PWD/real/dtrace' >/dev/null; cat '$PWD/error' >&2; exit 1"
	echo "$error" >error
	PATH=$BUILD/bin:$PWD/failing:$PATH
	run -0 dtrace-cache status
	equal "${lines[0]}" "next start: fails: $error"
	contains "$output" "rm /var/lib/dtrace-library/6.10/io.d"
	lacks "$output" "takes the cache"
	run -1 dtrace-cache status --strict --json
	json '.dtrace | [.start, .unfit_library_file] | @csv' '"fails","/lib/dtrace/6.10/io.d"'

	sed -i 's/exit 1/exit 0/' failing/dtrace
	run -1 dtrace-cache status --strict

	echo "${error/io.d/\$(reboot).d}" >error
	run -0 dtrace-cache status
	contains "$output" "way round:"
	lacks "$output" " rm "
}

@test "until the cache is enabled, status tells what DTrace does without it" {
	stand_in
	script alone/dtrace "'$PWD/real/dtrace' | grep -qx 32 || { echo 'dtrace: no types' >&2; exit 1; }"
	PATH=$PWD/alone:$PATH run -1 dtrace-cache status --json
	json '.dtrace | [.error, .takes_cache] | @csv' '"dtrace: no types",true'
}

@test "status does not guess what happens behind a wrapper that clears the environment" {
	stand_in
	script clears/dtrace "exec env -i '$PWD/real/dtrace'"
	PATH=$PWD/clears:$PATH run -1 dtrace-cache status --strict
	contains "${lines[0]}" "next start: unknown"
}

@test "status does not promise a hit without DTrace" {
	[ ! -e /usr/sbin/dtrace ] || skip "DTrace is installed"
	dtrace-cache build --btf btf
	DTRACE_OPT_BTFPATH=btf run -0 dtrace-cache status
	equal "${lines[0]}" "next start: fails: DTrace is not installed"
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

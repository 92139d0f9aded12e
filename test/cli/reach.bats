# Builds of DTrace that the adapter cannot reach, made of the stand-in.
load setup

# link_stand_in OUTPUT ARG...
link_stand_in() {
	$TEST_CC -w -D_GNU_SOURCE -DFAKE_debian -I"$TOP" -fPIC -o "$1" "$TOP"/test/support/fake_*.c "${@:2}" -lelf
}

# link_dtrace ARG...: makes real/dtrace of a libdtrace that is linked with those.
link_dtrace() {
	mkdir -p real
	link_stand_in libdtrace.so -shared "$@"
	$TEST_CC -w -D_GNU_SOURCE -I"$TOP" -o real/dtrace "$TOP/test/helpers/fake_dtrace_main.c" "$PWD/libdtrace.so" -lctf-nobfd
}

# is_named_out_of_reach REASON: real/dtrace works as it does alone, and the log and status say why.
is_named_out_of_reach() {
	export DTRACE_OPT_BTFPATH=$PWD/btf
	DTRACE_CACHE_DEBUG=1 PATH=$PWD/real:$PATH run -0 --separate-stderr dtrace-cache exec -- dtrace
	equal "${lines[0]}" "no archive"
	lacks "$output" LD_PRELOAD
	contains "${stderr:?}" "$1"
	PATH=$PWD/real:$PATH run -1 dtrace-cache status --strict
	contains "${lines[0]}" "next start: without the cache: "
	contains "${lines[0]}" "$1"
}

# Debian's static libctf cannot go into a shared library, so empty functions stand in for it.
link_with_own_libctf() {
	nm -D --undefined-only "$BUILD/test/libfake-debian.so" | grep -o 'ctf_[a-z_]*' |
		sed "s/.*/__attribute__((visibility(\"$1\"))) long &(void) { return 0; }/" >libctf.c
	link_dtrace libctf.c
}

@test "a libdtrace with libctf linked statically is left alone, and named by the log and by status" {
	for visibility in default hidden; do
		link_with_own_libctf $visibility
		is_named_out_of_reach "has libctf linked statically"
	done
}

@test "so is one that imports none of the functions of libc that the adapter must rewrite" {
	needs_plain_build "a library that opens no file"
	link_dtrace -lctf-nobfd -Dfopen=other_fopen -Dopen64=other_open -U_FORTIFY_SOURCE \
		-x c <(echo '__attribute__((visibility("hidden"))) long other_fopen(void) { return 0; } int other_open(void) { return -1; }') -x none
	is_named_out_of_reach "imports cannot be redirected"
}

@test "check runs no script on such a libdtrace" {
	needs_root
	needs_btf
	link_with_own_libctf hidden
	echo BEGIN >script.d
	PATH=$PWD/real:$PATH run -2 dtrace-cache check --kernel running script.d
	contains "$output" "has libctf linked statically"
}

@test "a dtrace with libdtrace linked statically is named by the log and by status" {
	mkdir real
	echo 'const char *prefix = "DTRACE_OPT_";' >options.c
	link_stand_in real/dtrace "$TOP/test/helpers/fake_dtrace_main.c" options.c -lctf-nobfd
	is_named_out_of_reach "has libdtrace linked statically"
}

@test "a dtrace that is set-group-ID or set-user-ID is named by the log and by status" {
	needs_root
	needs_plain_build "a set-group-ID program"
	link_dtrace -lctf-nobfd
	chown 65534:65534 real/dtrace
	for mode in 2755 4755; do
		chmod $mode real/dtrace
		is_named_out_of_reach "set-user-ID or set-group-ID"
	done
}

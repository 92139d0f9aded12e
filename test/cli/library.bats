load setup

exports() {
	nm -D --defined-only "$1" | awk '$2 == "T" { sub(/@.*/, "", $3); print $3 }' | sort | xargs
}

@test "the example in the manual compiles without warnings and runs" {
	sed -n '/^```c$/,/^```$/{/^```/!p}' "$TOP/docs/library.md" >example.c
	$TEST_CC -Wall -Wextra -Werror -I"$TOP/libdtrace" -o example example.c -L"$BUILD" -Wl,-rpath,"$BUILD" -ldtrace-cache -lctf-nobfd
	export DTRACE_OPT_BTFPATH=btf
	equal "$(./example 'struct beta_state')" "struct beta_state: 24 bytes, in beta"
	run -1 ./example 'struct tsak'
	contains "$output" "no type 'struct tsak'"
}

@test "the library exports what its header declares, and loads no decompressor or JSON" {
	equal "$(exports "$BUILD/libdtrace-cache.so.1")" "$(grep -A1 ^DTCACHE_API "$TOP/libdtrace/dtrace-cache.h" | grep -o 'dtcache_[a-z_]*(' | tr -d '(' | sort -u | xargs)"
	needed=$(readelf -d "$BUILD/libdtrace-cache.so.1" "$BUILD/dtrace-cache-adapter.so")
	contains "$needed" libbpf
	for library in lzma zstd lz4 bz2 lzo json; do
		lacks "$needed" "lib$library"
	done
	equal "$(exports "$BUILD/dtrace-cache-adapter.so")" "dtrace_close dtrace_open dtrace_program_fcompile dtrace_program_strcompile dtrace_setopt dtrace_setoptenv dtrace_vopen"
	readelf -d "$BUILD/dtrace-cache-front.so" | grep NEEDED >needed
	run -1 grep -vE 'lib(dtrace-real|c|dl|pthread|[a-z]*san)\.so|ld-linux' needed
}

@test "sessions and handles on several threads are clean under helgrind" {
	needs_plain_build valgrind
	run -0 valgrind -q --read-inline-info=no --tool=helgrind --error-exitcode=9 "$BUILD/test/unit/thread_test"
	run -0 valgrind -q --read-inline-info=no --tool=helgrind --error-exitcode=9 "$BUILD/test/unit/adapter_test_bufopen"
}

@test "neither the command nor a session leaves memory, by valgrind's count" {
	needs_plain_build valgrind
	set -- valgrind -q --read-inline-info=no --leak-check=full --errors-for-leak-kinds=all --error-exitcode=9
	for origin in converted mapped; do
		run -0 "$@" type-size -v -b btf 'struct beta_state'
		contains "$output" "session: $origin"
	done
	run -0 "$@" dtrace-cache type --btf btf beta_state
}

abi_holds() {
	abidiff --no-architecture --no-added-syms "$1" built.abi
}

@test "no exported function or public struct has changed" {
	needs_plain_build abidiff
	[[ $(getconf LONG_BIT) == 64 ]] || skip "the record is of a 64-bit build"
	readelf -S "$BUILD/libdtrace-cache.so.1" | grep -q debug_info || skip "the library was built without -g"
	"$TOP/test/promises/dump-abi" "$BUILD/libdtrace-cache.so.1" >built.abi
	contains "$(head -1 built.abi)" abi-corpus
	[[ $(head -1 built.abi) == *"version='2."* ]] || skip "this libabigail cannot read the record's format"
	abi_holds "$TOP/test/promises/libdtrace-cache.abi"

	sed "s/dtcache_update/dtcache_gone/g" "$TOP/test/promises/libdtrace-cache.abi" >removed.abi
	run ! abi_holds removed.abi
	sed "/name='dtcache_opts'/,/class-decl>/s/offset-in-bits='128'/offset-in-bits='96'/" "$TOP/test/promises/libdtrace-cache.abi" >moved.abi
	run ! abi_holds moved.abi
}

# serves_kept FILE...: a session must take its types from these files, in a store that it cannot write.
serves_kept() {
	install -D -m 644 -t store "$@"
	chmod 555 store
	cp -r "$TOP/test/promises/btf" old
	chmod -R u+w,a+rX old
	give_build_id old c0ffee
	run -0 as_user type-size -v -b old 'struct task' 'struct alpha_state' 'struct beta_state'
	contains "$output" "session: mapped"
	lacks "$output" converted
	contains "$output" "task: 32 bytes"
	contains "$output" "alpha_state: 16 bytes"
	contains "$output" "beta_state: 24 bytes"
}

@test "an entry of format 1 opens whole, with the types that it was made with" {
	promises=$TOP/test/promises
	run -0 dtrace-cache verify --btf "$promises/btf" --build-id c0ffee --json "$promises"/*.v1.ctfa
	json '.entries[0].checked' 17
	serves_kept "$promises"/*.v1.ctfa
}

@test "an add-on of format 1 opens whole beside that entry" {
	promises=$TOP/test/promises
	run -0 dtrace-cache verify --btf "$promises/btf" --build-id c0ffee --json "$promises"/*.v1.ctfa "$promises"/add-on/*
	json '[.entries[].checked] | @csv' 17,8

	# The entry holds the same modules. Its copies are damaged, so that only the add-on has them.
	install -m 644 "$promises"/*.v1.ctfa .
	flip ./*.v1.ctfa alpha_state
	flip ./*.v1.ctfa beta_state
	serves_kept ./*.v1.ctfa "$promises"/add-on/*
}

# Raising the revision means adding a line to that file. The lines that are there never change.
@test "the same BTF gives the same bytes until the converter's revision is raised" {
	new=$(dtrace-cache build --btf "$TOP/test/promises/btf" --build-id c0ffee)
	run -0 dtrace-cache list --json
	equal "$(sha256sum <"$new" | cut -d' ' -f1)" "$(sed -n "s/^$(jq '.entries[0].revision' <<<"$output") //p" "$TOP/test/promises/revisions")"
}

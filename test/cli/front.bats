# The front before the stand-in for libdtrace. test/integration has it in the loader's real cache.
load setup

through_front() {
	LD_PRELOAD=$BUILD/test/front/libdtrace.so.2 real/dtrace
}

@test "the front loads the adapter, so a program gets its types from the cache" {
	stand_in
	run -0 real/dtrace
	equal "${lines[0]}" "no archive"
	run -0 through_front
	equal "${lines[0]}" 32
	equal "$(count store/*.ctfa)" 1
}

@test "with the cache off, the front passes each call straight on" {
	stand_in
	DTRACE_CACHE=off DTRACE_CACHE_DEBUG=1 run -0 --separate-stderr through_front
	equal "${lines[0]}" "no archive"
	contains "${stderr?}" "running without the cache: DTRACE_CACHE turns it off"
}

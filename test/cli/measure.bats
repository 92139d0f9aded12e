# status --measure, with a script for DTrace. test/integration has the real one.
load setup

# Its `dtrace` notes each timed start in "starts": the probe, and whether the types were the cache's.
# Then it runs the commands, which stand for compiling.
timed_dtrace() {
	needs_btf
	stand_in
	unset DTRACE_OPT_BTFPATH
	mkdir tmp
	export TMPDIR=$PWD/tmp
	make_script timed/dtrace "DTRACE_CACHE_DEBUG=1 '$PWD/real/dtrace' >'$PWD/log' 2>&1
		[ -n \"\$(ls tmp)\" ] || exit 0
		side=alone; ! grep -q 'session: mapped' log || side=hit
		echo \"\${3%%[: ]*} \$side\" >>starts
		$1"
	PATH=$PWD/timed:$PATH
}

@test "it takes turns, gives the cached side a hit, and leaves no file and no count" {
	timed_dtrace 'echo Disassembly of >&2'
	for switch in on off; do
		rm -f starts
		DTRACE_CACHE=$switch run -0 dtrace-cache status --measure
		equal "$(xargs <starts)" "fbt alone fbt hit fbt alone fbt hit fbt alone fbt hit"
	done
	[[ $output =~ "to the compiled program "\ +[0-9.]+\ s\ +[0-9.]+\ s\ +[0-9.]+" times as fast" ]]
	contains "${lines[-1]}" "does not use the cache"
	equal "$(count store tmp/*)" 0
	run dtrace-cache status --json
	json .starts.since null
}

@test "each side has its own times, and what follows the compiled program counts only to the end" {
	timed_dtrace '[ $side = hit ] || sleep 0.1; echo Disassembly of >&2; [ $side = alone ] || sleep 0.5'
	run -0 dtrace-cache status --measure --json
	# A sleep is never shorter than asked, however busy the machine is.
	json '[.alone.to_compiled_ms >= 100, .with_cache.to_end_ms >= 500, .with_cache.to_compiled_ms < .with_cache.to_end_ms] | all' true
}

@test "it does without fbt only if DTrace alone has none" {
	timed_dtrace 'case "$3 $side" in fbt*$REFUSED) echo "dtrace: invalid probe specifier" >&2; exit 1;; esac; echo Disassembly of >&2'
	REFUSED='' run -0 dtrace-cache status --measure --json
	json '[.line[:5], .no_fbt] | @csv' '"BEGIN","dtrace: invalid probe specifier"'
	REFUSED=hit run -1 dtrace-cache status --measure
	contains "$output" "nothing is measured: dtrace: invalid probe specifier"
}

@test "it gives no figure for a DTrace that fails, or that the cache cannot reach" {
	timed_dtrace 'echo Disassembly of >&2; kill -SEGV $$'
	run -1 dtrace-cache status --measure
	contains "${lines[-1]}" "Segmentation fault"
	make_script timed/dtrace "exec env -i '$PWD/real/dtrace'"
	run -1 dtrace-cache status --measure
	contains "$output" "cannot be given the cache"
}

@test "a signal ends DTrace, and removes the temporary store" {
	timed_dtrace '[ $side = alone ] || { echo $$ >pid; kill -TERM $PPID; exec sleep 100; }; echo Disassembly of >&2'
	run -143 dtrace-cache status --measure
	equal "$(count tmp/* "/proc/$(<pid)")" 0
}

load setup

# finds EXPECTED ARG...: each match as kind, module and name.
finds() {
	run -0 dtrace-cache find --btf btf "${@:2}"
	equal "$(awk '{ print $1, $2, $3 }' <<<"$output" | paste -sd,)" "$1"
}

@test "a pattern finds names of every kind, with their modules" {
	finds "variable alpha alpha_count,struct alpha alpha_state" 'al*'
	finds "function vmlinux probe,function alpha probe,function beta probe" probe
	finds "struct beta adapter" 'struct beta`ad*'
	finds "enumerator vmlinux HINT_SHORT,typedef vmlinux pid_t" --kind typedef,enumerator
	run -1 dtrace-cache find --btf btf 'nothing*'
	contains "$output" "nothing matches"
}

@test "--member finds the structs that have one, also inside an anonymous member" {
	finds "struct alpha alpha_state,struct beta beta_state" --member 'own*'
	compile program.o <<<'struct s { long a; union { int inner; }; } v;'
	run -0 dtrace-cache find --btf program.o --member inner --json
	json '.results[] | [.name, .member.type, .member.offset] | @csv' '"s","int",8'
}

@test "every member that matches is shown, and in JSON a type has one result with them all" {
	compile program.o <<<'struct in { int a; }; struct s { int rttvar; long other; struct { int srtt; } inner; struct in one, *two; } v;'
	run -0 dtrace-cache find --btf program.o --member '*rtt*' --kind struct
	equal "$(tr -s ' ' <<<"$output")" $'struct vmlinux s int rttvar; /* offset 0 */\nstruct vmlinux s int srtt; /* offset 16 */'
	run -0 dtrace-cache find --btf program.o --uses in --kind struct --json
	json '.results[] | [.name, .member.name, .members[].name] | @csv' '"s","one","one","two"'
}

@test "--uses finds what contains, points to or takes a type" {
	finds "struct alpha alpha_state,struct beta beta_state,function vmlinux schedule,struct vmlinux task" --uses 'struct task'
	finds "function vmlinux schedule" --uses task --kind function
	compile program.o <<<'struct in { int a; }; struct holds { struct in all[2]; } v; struct points { const struct in *one; } w;'
	equal "$(dtrace-cache find --btf program.o --uses in --kind struct | awk '{ print $3 }' | xargs)" "holds points"
	equal "$(dtrace-cache find --btf program.o --uses 'in *' --kind struct | awk '{ print $3 }' | xargs)" points
	run -1 dtrace-cache find --btf btf --uses tsak
	contains "$output" "did you mean"
}

@test "names stay text" {
	make_btf named odd $'a"\e[2J\n\xff'
	contains "$(dtrace-cache find --btf odd --member '*')" 'a"\x1b[2J\x0a\xff'
	make_btf named plain a
	run -1 dtrace-cache diff odd plain --json 'struct odd'
	contains "$output" '[2J'
	lacks "$output" $'\e'
}

@test "a pattern leaves out the helpers of tracepoints, unless it names them" {
	compile program.o <<-EOT
		struct request { int tag; }; typedef void (*btf_trace_rq_done)(void *, struct request *); btf_trace_rq_done p;
		int __traceiter_rq_done(void *d, struct request *rq) { return 0; } void perf_trace_rq_done(void *d) {}
		void end_rq_done(struct request *rq) {} struct trace_event_raw_event { int field; } v;
	EOT
	mv program.o btf/vmlinux
	rm btf/{alpha,beta}
	finds "function vmlinux end_rq_done,tracepoint vmlinux rq_done" '*rq_done'
	finds "function vmlinux __traceiter_rq_done" '__traceiter_*'
	finds "tracepoint vmlinux rq_done" --kind tracepoint --uses 'struct request *'
	finds "struct vmlinux trace_event_raw_event" --member field
	run -1 dtrace-cache find --btf btf --kind tracepoint --uses 'void *'
	run -1 dtrace-cache find --btf btf '*_trace_rq*'
	contains "$output" "but helpers that the kernel generates"
}

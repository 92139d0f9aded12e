// SPDX-License-Identifier: MIT
/*
 * That the adapter does its work ahead, while dtrace_open() runs. adapter_test.c checks that this
 * work changes no answer.
 */
#include <sched.h>
#include <sys/prctl.h>

#include "test/support/fake_dtrace.h"
#include "test/support/harness.h"
#include "test/support/usage.h"

#define SYMBOL_BYTES 100000

static cpu_set_t allowed_cores(void)
{
	cpu_set_t cores;

	must(sched_getaffinity(0, sizeof(cores), &cores) == 0);
	return cores;
}

static void needs_two_cores(void)
{
	const cpu_set_t cores = allowed_cores();

	if (CPU_COUNT(&cores) < 2 || prctl(PR_GET_SECCOMP) > 0) {
		print_message("# nothing is done ahead on a single core, or under seccomp\n");
		skip();
	}
}

static void needs_symbols(void)
{
	if (access("/proc/kallsyms", R_OK)) {
		print_message("# this kernel does not list its symbols\n");
		skip();
	}
}

/* Stores the sample's entry, and opens a handle that reads some of the kernel's symbols. */
static struct dtrace_hdl *open_on_a_hit(void)
{
	struct dtrace_hdl *dtrace;
	char bytes[16];

	write_sample();
	check_sample();
	snprintf(bytes, sizeof(bytes), "%d", SYMBOL_BYTES);
	setenv("FAKE_SYMBOLS", bytes, 1);
	setenv("DTRACE_OPT_BTFPATH", "btf", 1);
	dtrace = dtrace_open(3, 0, NULL);
	dtrace_setopt(dtrace, "modpath", "modules");
	return dtrace;
}

static void check_types(struct dtrace_hdl *dtrace)
{
	ctf_dict_t *dict = fake_load_module(dtrace, "vmlinux");

	assert_non_null(dict);
	assert_int_equal(ctf_type_size(dict, fake_lookup_by_name(dict, "struct task")), 32);
}

static void the_types_are_opened_before_dtrace_asks_for_them(void **state)
{
	struct dtrace_hdl *dtrace;

	needs_two_cores();
	dtrace = open_on_a_hit();
	assert_int_equal(usage_now().entry_mappings, 1);
	/* No session can be opened any more, so the one that serves DTrace is the early one. */
	must(remove("btf/vmlinux") == 0);
	check_types(dtrace);
	dtrace_close(dtrace);
	assert_int_equal(usage_now().entry_mappings, 0);
}

static void another_thread_reads_the_symbols_for_dtrace(void **state)
{
	struct dtrace_hdl *dtrace;

	needs_two_cores();
	needs_symbols();
	dtrace = open_on_a_hit();
	assert_int_equal(dtrace->symbol_bytes, SYMBOL_BYTES);
	assert_false(dtrace->read_symbol_file_itself);
	dtrace_close(dtrace);
}

static void on_a_single_core_nothing_is_done_ahead(void **state)
{
	const cpu_set_t all = allowed_cores();
	struct dtrace_hdl *dtrace;
	cpu_set_t one;

	needs_symbols();
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	must(sched_setaffinity(0, sizeof(one), &one) == 0);
	dtrace = open_on_a_hit();
	must(sched_setaffinity(0, sizeof(all), &all) == 0);
	assert_int_equal(usage_now().entry_mappings, 0);
	assert_true(dtrace->read_symbol_file_itself);
	check_types(dtrace);
	dtrace_close(dtrace);
}

RUN_TESTS(TEST(the_types_are_opened_before_dtrace_asks_for_them),
	  TEST(another_thread_reads_the_symbols_for_dtrace),
	  TEST(on_a_single_core_nothing_is_done_ahead))

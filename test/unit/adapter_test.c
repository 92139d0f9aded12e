// SPDX-License-Identifier: MIT
/*
 * The adapter, linked in front of a stand-in for libdtrace and of this system's libctf, once for
 * each build. The plain adapter_test has Debian's.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>

#include "test/support/fake_dtrace.h"
#include "test/support/harness.h"
#include "test/support/usage.h"

static struct dtrace_hdl *open_handle(const char *btfpath)
{
	struct dtrace_hdl *dtrace;

	dtrace = dtrace_open(3, 0, NULL);
	dtrace_setopt(dtrace, "modpath", "modules");
	dtrace_setoptenv(dtrace, NULL);
	dtrace_setopt(dtrace, "btfpath", btfpath);
	return dtrace;
}

static long size_in(struct dtrace_hdl *dtrace, const char *module, const char *name)
{
	ctf_dict_t *dict = fake_load_module(dtrace, module);

	return dict ? ctf_type_size(dict, fake_lookup_by_name(dict, name)) : -ENOENT;
}

static void check_handles(void)
{
	struct dtrace_hdl *first = open_handle("btf"), *other = open_handle("other"),
			  *second = open_handle("btf");

	assert_int_equal(size_in(second, "alpha", "struct alpha_state"), 16);
	assert_int_equal(size_in(other, "vmlinux", "struct task"), 40);
	assert_int_equal(size_in(first, "alpha", "struct task"), 32);
	assert_ptr_not_equal(ctf_parent_dict(first->dicts[0]), ctf_parent_dict(second->dicts[0]));
	assert_ptr_equal(ctf_getspecific(ctf_parent_dict(first->dicts[0])), first);
	assert_ptr_equal(ctf_getspecific(ctf_parent_dict(second->dicts[0])), second);
	assert_int_equal(
		ctf_type_size(second->parent, fake_lookup_by_name(second->parent, "struct task")),
		32);
	assert_ptr_equal(ctf_getspecific(second->dicts[0]), second);
	assert_int_equal(usage_now().entry_mappings, 2);
	dtrace_close(second);
	dtrace_close(other);
	assert_int_equal(size_in(first, "beta", "struct beta_state"), 24);
	dtrace_close(first);
}

static void handles_share_an_entry_but_no_dictionary_and_get_their_own_btfpath(void **state)
{
	struct usage before;

	write_sample();
	write_vmlinux("other", 24);
	check_handles();
	check_handles();
	before = usage_now();
	check_handles();
	assert_same_usage(before);
}

static ssize_t alignment_of_long_double(struct dtrace_hdl *dtrace)
{
	const ctf_encoding_t encoding = { CTF_FP_LDOUBLE, 0, 128 };
	ctf_dict_t *dict = dtrace->c_types;

	return fake_type_align(dict,
			       ctf_add_float(dict, CTF_ADD_NONROOT, "long double", &encoding));
}

static void a_handle_without_the_cache_gets_the_same_answers_beside_one_with_it(void **state)
{
	struct dtrace_hdl *without, *with;

	write_sample();
	without = open_handle("none");
	with = open_handle("btf");
	assert_int_equal(alignment_of_long_double(without), 16);
	assert_int_equal(size_in(with, "vmlinux", "struct task"), 32);
	assert_int_equal(alignment_of_long_double(with), 8);
	assert_int_equal(alignment_of_long_double(without), 16);
	dtrace_close(without);
	dtrace_close(with);
}

/* vmlinux, a module with BTF, and one without. */
static void in_each_sort_of_module(void (*check)(ctf_dict_t *dict))
{
	static const char *const modules[] = { "vmlinux", "alpha", "builtin" };
	struct dtrace_hdl *dtrace;

	write_sample();
	dtrace = open_handle("btf");
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		check(fake_load_module(dtrace, modules[i]));
	dtrace_close(dtrace);
}

static void check_variables(ctf_dict_t *dict)
{
	assert_int_equal(fake_lookup_by_name(dict, "struct missing"), CTF_ERR);
	assert_int_equal(fake_lookup_variable(dict, "jiffies"), CTF_ERR);
	assert_int_equal(ctf_errno(dict), ECTF_NOTYPEDAT);
	assert_int_equal(ctf_type_size(dict, fake_lookup_variable(dict, "ticks")), 8);
	assert_int_equal(ctf_type_size(dict, fake_lookup_by_name(dict, "struct task *")), 8);
}

static void a_failed_variable_lookup_leaves_its_error_on_the_module(void **state)
{
	in_each_sort_of_module(check_variables);
}

static void check_enum(ctf_dict_t *dict)
{
	ctf_id_t hint = fake_lookup_by_name(dict, "enum hint");

	assert_int_equal(ctf_type_size(dict, hint), 1);
	assert_string_equal(ctf_enum_name(dict, hint, 2), "HINT_SHORT");
	assert_int_equal(ctf_type_reference(dict, ctf_type_pointer(dict, hint)), hint);
}

static void an_enum_that_is_asked_for_by_name_has_its_true_size(void **state)
{
	in_each_sort_of_module(check_enum);
}

static void every_module_gets_a_dictionary_even_a_new_or_a_bad_one(void **state)
{
	struct dtrace_hdl *dtrace;

	write_sample();
	dtrace = open_handle("btf");
	assert_int_equal(size_in(dtrace, "alpha", "struct alpha_state"), 16);
	write_module("btf", "gamma", 24);
	write_module("btf", "alpha", 40);
	write_file("btf/bad", "junk", 4);
	assert_int_equal(size_in(dtrace, "gamma", "struct gamma_state"), 32);
	assert_int_equal(size_in(dtrace, "alpha", "struct alpha_state"), 48);
	assert_int_equal(size_in(dtrace, "bad", "struct task"), 32);
	dtrace_close(dtrace);
}

static void a_handle_that_asks_for_no_types_costs_no_conversion(void **state)
{
	write_sample();
	dtrace_close(open_handle("btf"));
	assert_int_equal(count_matches("store"), 0);
}

/* This must be the first test, since a process probes libdtrace only once. */
static void the_first_handle_has_its_btf_although_libdtrace_was_probed(void **state)
{
	struct dtrace_hdl *dtrace;

	write_sample();
	dtrace = open_handle("btf");
	assert_int_equal(size_in(dtrace, "vmlinux", "struct task"), 32);
	assert_false(dtrace->btf_is_missing);
	dtrace_close(dtrace);
}

static void expect_nothing(const char *btfpath)
{
	struct dtrace_hdl *dtrace = open_handle(btfpath);

	assert_null(fake_load_module(dtrace, "vmlinux"));
	dtrace_close(dtrace);
	assert_int_equal(count_matches("store"), 0);
}

static void none_off_and_bad_btf_leave_dtrace_to_itself(void **state)
{
	write_sample();
	write_file("bad", "junk", 4);
	expect_nothing("none");
	expect_nothing("bad");
	setenv("DTRACE_CACHE", "off", 1);
	expect_nothing("btf");
	unsetenv("DTRACE_CACHE");
}

static void the_users_or_the_kernels_own_archive_goes_to_libctf_untouched(void **state)
{
	const bool is_debian = strcmp(program_invocation_short_name, "adapter_test") == 0;

	write_vmlinux("other", 24);
	dtcache_close(open_btf("other"));
	must(mkdir("modules", 0755) == 0 && mkdir("modules/kernel", 0755) == 0 &&
	     rename(only_entry(), "own.ctfa") == 0);
	remove_tree("store");
	write_sample();

	for (int way = 0; way < 3; way++) {
		struct dtrace_hdl *dtrace;

		if (way == 1)
			setenv("DTRACE_OPT_CTFPATH", "own.ctfa", 1);
		if (way == 2)
			must(link("own.ctfa", "modules/kernel/vmlinux.ctfa") == 0);
		dtrace = open_handle("btf");
		unsetenv("DTRACE_OPT_CTFPATH");
		if (way == 0)
			dtrace_setopt(dtrace, "ctfpath", "own.ctfa");
		/* Debian's build ignores every archive that has a name. */
		assert_int_equal(size_in(dtrace, "vmlinux", "struct task"),
				 is_debian ? -ENOENT : 40);
		assert_int_equal(size_in(dtrace, "vmlinux", "enum hint"), is_debian ? -ENOENT : 4);
		dtrace_close(dtrace);
	}
	assert_int_equal(count_matches("store"), 0);
}

static void the_hosts_own_calls_and_descriptors_are_as_without_us(void **state)
{
	size_t descriptors = usage_now().descriptors;
	struct dtrace_hdl *dtrace;
	ctf_dict_t *dict;

	write_sample();
	dtrace = open_handle("btf");
	assert_int_equal(open64("", O_RDONLY), -1);
	assert_int_equal(open64(dtrace->ctfpath, O_RDONLY), -1);
	assert_int_equal(usage_now().descriptors, descriptors);
	dict = fake_load_module(dtrace, "vmlinux");
	assert_int_equal(usage_now().descriptors, descriptors);
	assert_int_equal(ctf_type_size(dict, ctf_lookup_by_name(dict, "enum hint")), 4);
	dtrace_close(dtrace);
}

static void a_module_without_btf_gets_the_ctf_of_its_own_file(void **state)
{
	struct dtrace_hdl *dtrace;

	write_sample();
	must(mkdir("modules", 0755) == 0);
	write_file("modules/modules.dep", "other.ko:\nout-side.ko: other.ko\n", 32);
	/* NOLINTNEXTLINE(cert-env33-c): a fixed command */
	if (system("echo 'struct own { char bytes[7]; } v;' | gcc -gctf -c -x c -o "
		   "modules/out-side.ko - 2>/dev/null")) {
		print_message("# this gcc cannot write CTF\n");
		skip();
	}
	dtrace = open_handle("btf");
	assert_int_equal(size_in(dtrace, "out_side", "struct own"), 7);
	assert_int_equal(size_in(dtrace, "other", "struct task"), 32);
	dtrace_close(dtrace);
}

static void *use_a_handle(void *expected)
{
	struct dtrace_hdl *dtrace = dtrace_open(3, 0, NULL);
	ctf_dict_t *dict = fake_load_module(dtrace, "alpha");

	must(dict && fake_lookup_by_name(dict, "struct task") != CTF_ERR &&
	     ctf_lookup_by_name(dict, "struct task *") != CTF_ERR &&
	     dtrace->symbol_sum == *(size_t *)expected);
	dtrace_close(dtrace);
	return NULL;
}

/* test/cli/library.bats runs this under helgrind too. */
static void work_ahead_gives_the_same_symbols_and_leaves_no_thread(void **state)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	pthread_t threads[3];
	size_t expected = 0;
	pid_t child;

	for (int c, left = 100000; symbols && left && (c = getc(symbols)) != EOF; left--)
		expected = expected * 31 + c;
	if (symbols)
		fclose(symbols);
	write_sample();
	setenv("FAKE_SYMBOLS", "100000", 1);
	setenv("DTRACE_OPT_BTFPATH", "btf", 1);
	use_a_handle(&expected);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		must(pthread_create(&threads[i], NULL, use_a_handle, &expected) == 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	/* A thread that has been joined may be listed for a moment longer. */
	for (int i = 0; i < 1000 && count_matches("/proc/self/task/*") > 1; i++)
		usleep(1000);
	assert_int_equal(count_matches("/proc/self/task/*"), 1);
	child = fork();
	if (child == 0)
		_exit(use_a_handle(&expected) != NULL);
	expect_success(child);
	unsetenv("FAKE_SYMBOLS");
}

static void types_that_were_opened_ahead_are_dropped_if_options_choose_others(void **state)
{
	struct dtrace_hdl *dtrace;

	write_sample();
	write_vmlinux("other", 24);
	check_sample();
	setenv("DTRACE_OPT_BTFPATH", "btf", 1);
	dtrace = open_handle("other");
	assert_int_equal(size_in(dtrace, "vmlinux", "struct task"), 40);
	assert_int_equal(usage_now().entry_mappings, 1);
	dtrace_close(dtrace);
	dtrace = open_handle("none");
	assert_int_equal(usage_now().entry_mappings, 0);
	dtrace_close(dtrace);
}

RUN_TESTS(TEST(the_first_handle_has_its_btf_although_libdtrace_was_probed),
	  TEST(the_hosts_own_calls_and_descriptors_are_as_without_us),
	  TEST(a_module_without_btf_gets_the_ctf_of_its_own_file),
	  TEST(work_ahead_gives_the_same_symbols_and_leaves_no_thread),
	  TEST(types_that_were_opened_ahead_are_dropped_if_options_choose_others),
	  TEST(handles_share_an_entry_but_no_dictionary_and_get_their_own_btfpath),
	  TEST(a_handle_without_the_cache_gets_the_same_answers_beside_one_with_it),
	  TEST(a_failed_variable_lookup_leaves_its_error_on_the_module),
	  TEST(an_enum_that_is_asked_for_by_name_has_its_true_size),
	  TEST(every_module_gets_a_dictionary_even_a_new_or_a_bad_one),
	  TEST(a_handle_that_asks_for_no_types_costs_no_conversion),
	  TEST(none_off_and_bad_btf_leave_dtrace_to_itself),
	  TEST(the_users_or_the_kernels_own_archive_goes_to_libctf_untouched))

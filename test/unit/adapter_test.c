// SPDX-License-Identifier: MIT
/* The adapter, linked in front of a stand-in for libdtrace and of this system's libctf. */
#include <dlfcn.h>
#include <fcntl.h>

#include "test/support/fake_dtrace.h"
#include "test/support/harness.h"
#include "test/support/usage.h"

static struct dtrace_hdl *open_handle(enum build build, const char *btfpath)
{
	struct dtrace_hdl *dtrace;

	fake_choose_build(build);
	dtrace = dtrace_open(3, 0, NULL);
	dtrace_setopt(dtrace, "modpath", "modules");
	dtrace_setoptenv(dtrace, NULL);
	dtrace_setopt(dtrace, "btfpath", btfpath);
	return dtrace;
}

static long size_in(struct dtrace_hdl *dtrace, const char *module, const char *name)
{
	ctf_dict_t *dict = fake_load_module(dtrace, module);

	return dict ? ctf_type_size(dict, ctf_lookup_by_name(dict, name)) : -ENOENT;
}

static void check_handles(enum build build)
{
	struct dtrace_hdl *first = open_handle(build, "btf"), *other = open_handle(build, "other"),
			  *second = open_handle(build, "btf");

	assert_int_equal(size_in(second, "alpha", "struct alpha_state"), 16);
	assert_int_equal(size_in(other, "vmlinux", "struct task"), 40);
	assert_int_equal(size_in(first, "alpha", "struct task"), 32);
	assert_ptr_equal(first->parent, second->parent);
	assert_ptr_equal(ctf_getspecific(second->dicts[0]), second);
	assert_int_equal(usage_now().entry_mappings, 2);
	dtrace_close(second);
	dtrace_close(other);
	assert_int_equal(size_in(first, "beta", "struct beta_state"), 24);
	dtrace_close(first);
}

static void in_every_build_handles_share_a_parent_and_get_their_own_btfpath(void **state)
{
	write_sample();
	write_vmlinux("other", 24);
	for (enum build build = BUILD_ARC_OPEN; build <= BUILD_DEBIAN; build++) {
		struct usage before;

		check_handles(build);
		before = usage_now();
		check_handles(build);
		assert_same_usage(before);
	}
}

/* vmlinux, a module with BTF, and one without. */
static void in_each_sort_of_module(void (*check)(ctf_dict_t *dict))
{
	static const char *const modules[] = { "vmlinux", "alpha", "builtin" };
	struct dtrace_hdl *dtrace;

	write_sample();
	dtrace = open_handle(BUILD_ARC_OPEN, "btf");
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		check(fake_load_module(dtrace, modules[i]));
	dtrace_close(dtrace);
}

static void check_variables(ctf_dict_t *dict)
{
	assert_int_equal(ctf_lookup_by_name(dict, "struct missing"), CTF_ERR);
	assert_int_equal(ctf_lookup_variable(dict, "jiffies"), CTF_ERR);
	assert_int_equal(ctf_errno(dict), ECTF_NOTYPEDAT);
	assert_int_equal(ctf_type_size(dict, ctf_lookup_variable(dict, "ticks")), 8);
	assert_int_equal(ctf_type_size(dict, ctf_lookup_by_name(dict, "struct task *")), 8);
}

static void a_failed_variable_lookup_leaves_its_error_on_the_module(void **state)
{
	in_each_sort_of_module(check_variables);
}

static void check_enum(ctf_dict_t *dict)
{
	ctf_id_t hint = ctf_lookup_by_name(dict, "enum hint");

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
	dtrace = open_handle(BUILD_BUFOPEN, "btf");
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
	dtrace_close(open_handle(BUILD_DEBIAN, "btf"));
	assert_int_equal(count_matches("store"), 0);
	assert_int_equal(open64("", O_RDONLY), -1);
}

static void expect_nothing(enum build build, const char *btfpath)
{
	struct dtrace_hdl *dtrace = open_handle(build, btfpath);

	assert_null(fake_load_module(dtrace, "vmlinux"));
	dtrace_close(dtrace);
	assert_int_equal(count_matches("store"), 0);
}

static void none_off_and_bad_btf_leave_dtrace_to_itself(void **state)
{
	write_sample();
	write_file("bad", "junk", 4);
	for (enum build build = BUILD_ARC_OPEN; build <= BUILD_DEBIAN; build++) {
		expect_nothing(build, "none");
		expect_nothing(build, "bad");
		setenv("DTRACE_CACHE", "off", 1);
		expect_nothing(build, "btf");
		unsetenv("DTRACE_CACHE");
	}
}

/* This one is last: once the libctf with ctf_arc_open() is loaded, no build is Debian's. */
static void the_users_or_the_kernels_own_archive_goes_to_libctf_untouched(void **state)
{
	write_vmlinux("other", 24);
	dtcache_close(open_btf("other"));
	must(mkdir("modules", 0755) == 0 && mkdir("modules/kernel", 0755) == 0 &&
	     rename(only_entry(), "own.ctfa") == 0);
	remove_tree("store");
	write_sample();
	assert_non_null(dlopen("libctf.so.0", RTLD_LAZY));

	for (int way = 0; way < 6; way++) {
		struct dtrace_hdl *dtrace;

		if (way / 2 == 1)
			setenv("DTRACE_OPT_CTFPATH", "own.ctfa", 1);
		if (way == 4)
			must(link("own.ctfa", "modules/kernel/vmlinux.ctfa") == 0);
		dtrace = open_handle(way % 2 ? BUILD_BUFOPEN : BUILD_ARC_OPEN, "btf");
		unsetenv("DTRACE_OPT_CTFPATH");
		if (way / 2 == 0)
			dtrace_setopt(dtrace, "ctfpath", "own.ctfa");
		assert_int_equal(size_in(dtrace, "vmlinux", "struct task"), 40);
		assert_int_equal(size_in(dtrace, "vmlinux", "enum hint"), 4);
		assert_int_equal(ctf_lookup_variable(dtrace->dicts[0], "jiffies"), CTF_ERR);
		assert_int_equal(ctf_errno(dtrace->dicts[0]), ECTF_NOTYPEDAT);
		dtrace_close(dtrace);
	}
	assert_int_equal(count_matches("store"), 0);
}

RUN_TESTS(TEST(in_every_build_handles_share_a_parent_and_get_their_own_btfpath),
	  TEST(a_failed_variable_lookup_leaves_its_error_on_the_module),
	  TEST(an_enum_that_is_asked_for_by_name_has_its_true_size),
	  TEST(every_module_gets_a_dictionary_even_a_new_or_a_bad_one),
	  TEST(a_handle_that_asks_for_no_types_costs_no_conversion),
	  TEST(none_off_and_bad_btf_leave_dtrace_to_itself),
	  TEST(the_users_or_the_kernels_own_archive_goes_to_libctf_untouched))

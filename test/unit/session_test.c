// SPDX-License-Identifier: MIT
/* What a session answers, and when it converts. */
#include <fcntl.h>
#include <sys/file.h>

#include "libdtrace/state.h"
#include "test/support/harness.h"

static void the_first_session_converts_and_a_later_one_parses_no_btf(void **state)
{
	struct dtcache_session *session;

	write_sample();
	session = open_btf("btf");
	assert_int_equal(info_of(session).origin, DTCACHE_ORIGIN_CONVERTED);
	assert_contains(info_of(session).reason, "no store has an entry");
	assert_contains(info_of(session).path, only_entry());
	dtcache_close(session);

	session = open_btf("btf");
	assert_int_equal(info_of(session).origin, DTCACHE_ORIGIN_MAPPED);
	assert_int_equal(size_of(session, NULL, "struct beta_state"), 24);
	assert_null(session->shared->loader.parsed.btf);
	assert_non_null(dtcache_btf(session, NULL));
	assert_non_null(session->shared->loader.parsed.btf);
	dtcache_close(session);
}

static void other_btf_gives_fresh_types_in_an_entry_of_their_own(void **state)
{
	struct dtcache_session *session;

	write_sample();
	check_sample();
	write_vmlinux("btf", 24);
	session = open_btf("btf");
	assert_int_equal(size_of(session, NULL, "struct task"), 40);
	assert_int_equal(count_matches("store/*.ctfa"), 2);
	dtcache_close(session);
}

static void a_changed_module_gives_fresh_types_and_the_old_stay_valid(void **state)
{
	struct dtcache_session *session;
	struct dtcache_type old;

	write_sample();
	session = open_btf("btf");
	assert_int_equal(dtcache_find_type(session, "alpha", "struct alpha_state", &old), 0);
	write_module("btf", "alpha", 40);
	dtcache_update(session);
	assert_int_equal(size_of(session, "alpha", "struct alpha_state"), 48);
	assert_int_equal(ctf_type_size(old.dict, old.id), 16);

	write_module("btf", "alpha", 8);
	dtcache_update(session);
	assert_ptr_equal(dtcache_dict(session, "alpha"), old.dict);
	dtcache_close(session);
	check_sample();
}

static void an_update_sees_modules_come_and_go_and_the_entry_keeps_them_all(void **state)
{
	struct dtcache_session *session;
	struct stat before, after;

	write_sample();
	session = open_btf("btf");
	assert_int_equal(dtcache_module_count(session), 2);
	assert_non_null(dtcache_dict(session, "alpha"));
	must(rename("btf/alpha", "alpha") == 0);
	write_module("btf", "gamma", 24);
	write_module("btf", "not.a.module", 24);
	assert_int_equal(size_of(session, "gamma", "struct gamma_state"), 32);

	dtcache_update(session);
	assert_int_equal(dtcache_module_count(session), 2);
	assert_string_equal(dtcache_module_name(session, 1), "gamma");
	assert_null(dtcache_module_name(session, 2));
	assert_null(dtcache_dict(session, "alpha"));
	assert_int_equal(errno, ENOENT);
	dtcache_close(session);

	must(rename("alpha", "btf/alpha") == 0 && stat(only_entry(), &before) == 0);
	check_sample();
	must(stat(only_entry(), &after) == 0);
	assert_int_equal(before.st_ino, after.st_ino);
}

static void a_search_of_all_modules_prefers_a_definition_and_says_where_it_is(void **state)
{
	struct dtcache_session *session;
	struct dtcache_type type;

	write_sample();
	session = open_btf("btf");
	assert_int_equal(dtcache_find_type(session, NULL, "struct opaque", &type), 0);
	assert_string_equal(type.module, "alpha");
	assert_int_equal(ctf_type_size(type.dict, type.id), 4);
	assert_int_equal(dtcache_find_type(session, "beta", "pid_t", &type), 0);
	assert_string_equal(type.module, "vmlinux");
	assert_int_equal(dtcache_find_type(session, "alpha", "struct beta_state", &type), -ENOENT);
	assert_int_equal(dtcache_find_type(session, NULL, "struct tsak\033", &type), -ENOENT);
	assert_contains(dtcache_errmsg(), "'struct tsak\\x1b'");
	assert_int_equal(dtcache_find_type(session, NULL, "int *x", &type), -ENOENT);

	assert_int_equal(dtcache_find_variable(session, NULL, "beta_count", &type), 0);
	assert_string_equal(type.module, "beta");
	assert_int_equal(dtcache_find_variable(session, "beta", "ticks", &type), 0);
	assert_int_equal(ctf_type_size(type.dict, type.id), 8);
	assert_int_equal(dtcache_find_variable(session, NULL, "jiffies", &type), -ENOENT);
	dtcache_close(session);
}

static void dashes_and_underscores_name_the_same_module(void **state)
{
	struct dtcache_session *session;

	write_vmlinux("btf", 16);
	write_module("btf", "dm_mod", 8);
	must(rename("btf/dm_mod", "btf/dm-mod.ko") == 0);
	session = open_btf("btf");
	assert_non_null(dtcache_dict(session, "dm_mod"));
	assert_ptr_equal(dtcache_dict(session, "dm-mod"), dtcache_dict(session, "dm_mod"));
	assert_null(dtcache_dict(session, "../btf/vmlinux"));
	write_module("other", "gamma", 8);
	assert_null(dtcache_dict(session, "../other/gamma"));
	dtcache_close(session);
}

static void a_module_without_btf_gets_an_empty_dictionary_of_its_own(void **state)
{
	struct dtcache_session *session;
	ctf_dict_t *dict;

	write_sample();
	session = open_btf("btf");
	dict = dtcache_empty_dict(session, "builtin");
	assert_int_equal(ctf_type_size(dict, ctf_lookup_by_name(dict, "struct task")), 32);
	assert_ptr_not_equal(dict, dtcache_empty_dict(session, "other"));
	assert_ptr_not_equal(dict, dtcache_dict(session, "vmlinux"));
	dtcache_close(session);
}

static void a_btf_id_is_the_modules_own_or_else_that_of_vmlinux(void **state)
{
	struct btf *vmlinux = sample_vmlinux(16), *alpha = sample_module(vmlinux, "alpha", 8);
	struct dtcache_session *session;

	write_sample();
	session = open_btf("btf");
	assert_int_equal(dtcache_find_btf_id(session, "alpha", "probe", BTF_KIND_FUNC),
			 btf__type_cnt(alpha) - 1);
	assert_int_equal(dtcache_find_btf_id(session, NULL, "probe", BTF_KIND_FUNC),
			 btf__type_cnt(vmlinux) - 1);
	assert_int_equal(dtcache_find_btf_id(session, "alpha", "task", BTF_KIND_STRUCT),
			 SAMPLE_TASK);
	assert_int_equal(dtcache_find_btf_id(session, "builtin", "task", BTF_KIND_STRUCT),
			 SAMPLE_TASK);
	assert_int_equal(dtcache_find_btf_id(session, "alpha", "task", BTF_KIND_UNION), -ENOENT);
	assert_int_equal(dtcache_find_btf_id(NULL, NULL, "task", BTF_KIND_STRUCT), -ENOENT);
	assert_ptr_equal(btf__base_btf(dtcache_btf(session, "alpha")),
			 dtcache_btf(session, "vmlinux"));
	assert_null(dtcache_btf(session, "builtin"));
	dtcache_close(session);
	btf__free(alpha);
	btf__free(vmlinux);
}

static void btfpath_none_gives_a_session_without_types(void **state)
{
	struct dtcache_session *session;

	setenv("DTRACE_OPT_BTFPATH", "none", 1);
	session = dtcache_open(NULL);
	assert_int_equal(info_of(session).origin, DTCACHE_ORIGIN_NONE);
	assert_null(dtcache_dict(session, "vmlinux"));
	assert_null(dtcache_btf(session, NULL));
	assert_int_equal(dtcache_find_btf_id(session, "alpha", "task", BTF_KIND_STRUCT), -ENOENT);
	assert_int_equal(dtcache_module_count(session), 0);
	assert_int_equal(count_matches("store"), 0);
	dtcache_close(session);

	write_sample();
	check_sample(); /* the option wins over the environment */
}

static void with_the_cache_off_no_store_is_read_or_written(void **state)
{
	struct dtcache_session *with_cache;

	write_sample();
	setenv("DTRACE_CACHE", "off", 1);
	assert_int_equal(check_sample(), DTCACHE_ORIGIN_CONVERTED);
	assert_int_equal(count_matches("store"), 0);
	unsetenv("DTRACE_CACHE");
	with_cache = open_btf("btf");
	setenv("DTRACE_CACHE", "off", 1);
	assert_int_equal(check_sample(), DTCACHE_ORIGIN_CONVERTED);
	dtcache_close(with_cache);
}

static void a_session_holds_no_lock_on_the_entry_that_it_wrote(void **state)
{
	struct dtcache_session *session;
	auto_close int fd = -1;

	write_sample();
	session = open_btf("btf");
	fd = open(only_entry(), O_RDONLY | O_CLOEXEC);
	assert_int_equal(flock(fd, LOCK_EX | LOCK_NB), 0);
	dtcache_close(session);
}

/* A directory that has just changed is listed again in any case, so each change is left to age. */
static void an_update_sees_a_module_that_came_a_while_ago(void **state)
{
	struct dtcache_session *session;

	write_sample();
	usleep(60000);
	session = open_btf("btf");
	assert_int_equal(dtcache_module_count(session), 2);
	write_module("btf", "gamma", 24);
	usleep(60000);
	dtcache_update(session);
	assert_int_equal(dtcache_module_count(session), 3);
	dtcache_close(session);
}

static void a_session_outlives_its_store_and_its_working_directory(void **state)
{
	struct dtcache_session *session;

	write_sample();
	session = open_btf("btf");
	remove_tree("store");
	write_module("btf", "gamma", 24);
	must(chdir("btf") == 0);
	assert_int_equal(size_of(session, "alpha", "struct alpha_state"), 16);
	assert_int_equal(size_of(session, "gamma", "struct gamma_state"), 32);
	assert_int_equal(count_matches("../store/*.ctfa"), 1);
	dtcache_close(session);
}

static void structs_of_a_later_header_work_unless_they_ask_for_the_unknown(void **state)
{
	struct {
		struct dtcache_opts opts;
		long later;
	} grown = { { .sz = sizeof(grown), .btfpath = "btf", .cache_dir = "named" }, 0 };
	struct dtcache_session *session;

	write_sample();
	session = dtcache_open(&grown.opts);
	assert_int_equal(count_matches("named/*.ctfa"), 1);
	assert_int_equal(dtcache_get_info(session, &(struct dtcache_info){ 0 }), -EINVAL);
	dtcache_close(session);
	grown.later = 1;
	assert_null(dtcache_open(&grown.opts));
	assert_int_equal(errno, ENOTSUP);
	grown.opts.sz = 0;
	assert_null(dtcache_open(&grown.opts));
	assert_int_equal(errno, EINVAL);
}

static void a_name_that_names_nothing_is_no_type(void **state)
{
	static const char *const names[] = {
		"",	   " ", "struct", "struct ",	   "struct *", "union \t",
		"enum  *", "*", "const",  "const struct ", "alpha`"
	};
	struct dtcache_session *session;

	write_sample();
	session = open_btf("btf");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		assert_int_equal(size_of(session, NULL, names[i]), -ENOENT);
		assert_int_equal(size_of(session, "alpha", names[i]), -ENOENT);
	}
	assert_int_equal(size_of(session, NULL, " struct  task const * "), 8);
	assert_int_equal(size_of(session, NULL, "signed long int"), 8);
	dtcache_close(session);
}

static void opening_ahead_converts_nothing_and_counts_nothing(void **state)
{
	const struct dtcache_opts opts = { .sz = sizeof(opts), .btfpath = "btf" };
	struct dtcache_session *ahead;

	write_sample();
	assert_null(dtcache_open_stored(&opts));
	assert_int_equal(errno, ENOENT);
	assert_int_equal(count_matches("store"), 0);
	check_sample();
	remove_tree("counts");
	ahead = dtcache_open_stored(&opts);
	assert_non_null(ahead);
	assert_int_equal(count_matches("counts"), 0);
	assert_int_equal(size_of(ahead, NULL, "struct beta_state"), 24);
	dtcache_count_start(ahead);
	assert_int_equal(count_matches("counts/*.hits"), 1);
	dtcache_close(ahead);
}

/* A page past the end of its file raises SIGBUS, as one on a bad block does. */
static void a_part_of_an_entry_that_cannot_be_paged_in_is_converted_again(void **state)
{
	struct btf *vmlinux = sample_vmlinux(16), *wide = btf__new_empty_split(vmlinux);
	struct dtcache_session *session;

	write_layers();
	sample_add_bulk(wide, "wide", 1000);
	sample_add_struct(wide, "last", 12, "member", SAMPLE_INT);
	write_btf("btf/wide", wide);
	check_sample();
	session = open_btf("btf");
	assert_int_equal(size_of(session, "alpha", "struct alpha_state"), 16);
	must(truncate(only_add_on(), 4096) == 0);
	assert_int_equal(size_of(session, "wide", "struct last"), 12);
	dtcache_close(session);
	btf__free(wide);
	btf__free(vmlinux);
}

RUN_TESTS(TEST(a_session_holds_no_lock_on_the_entry_that_it_wrote),
	  TEST(an_update_sees_a_module_that_came_a_while_ago),
	  TEST(a_name_that_names_nothing_is_no_type),
	  TEST(opening_ahead_converts_nothing_and_counts_nothing),
	  TEST(a_part_of_an_entry_that_cannot_be_paged_in_is_converted_again),
	  TEST(the_first_session_converts_and_a_later_one_parses_no_btf),
	  TEST(other_btf_gives_fresh_types_in_an_entry_of_their_own),
	  TEST(a_changed_module_gives_fresh_types_and_the_old_stay_valid),
	  TEST(an_update_sees_modules_come_and_go_and_the_entry_keeps_them_all),
	  TEST(a_search_of_all_modules_prefers_a_definition_and_says_where_it_is),
	  TEST(dashes_and_underscores_name_the_same_module),
	  TEST(a_module_without_btf_gets_an_empty_dictionary_of_its_own),
	  TEST(a_btf_id_is_the_modules_own_or_else_that_of_vmlinux),
	  TEST(btfpath_none_gives_a_session_without_types),
	  TEST(with_the_cache_off_no_store_is_read_or_written),
	  TEST(a_session_outlives_its_store_and_its_working_directory),
	  TEST(structs_of_a_later_header_work_unless_they_ask_for_the_unknown))

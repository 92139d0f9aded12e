// SPDX-License-Identifier: MIT
/* Sessions of one process share one copy, counted by reference. */
#include "test/support/harness.h"
#include "test/support/usage.h"

#define SESSIONS 64

static void many_sessions_hold_one_mapping_and_one_parent_and_close_in_any_order(void **state)
{
	struct dtcache_session *sessions[SESSIONS];
	struct usage before;

	write_sample();
	check_sample();
	before = usage_now();
	for (unsigned int seed = 1; seed <= 8; seed++) {
		unsigned int random = seed;

		for (int i = 0; i < SESSIONS; i++) {
			sessions[i] = open_btf("btf");
			assert_int_equal(info_of(sessions[i]).origin,
					 i ? DTCACHE_ORIGIN_SHARED : DTCACHE_ORIGIN_MAPPED);
			assert_ptr_equal(ctf_parent_dict(dtcache_dict(sessions[i], "alpha")),
					 dtcache_dict(sessions[0], "shared_ctf"));
			assert_ptr_equal(dtcache_btf(sessions[i], NULL),
					 dtcache_btf(sessions[0], NULL));
			assert_true(!i || dtcache_dict(sessions[i], "vmlinux") !=
						  dtcache_dict(sessions[0], "vmlinux"));
		}
		assert_int_equal(usage_now().entry_mappings, 1);

		for (int left = SESSIONS; left; left--) {
			int victim = rand_r(&random) % left;

			for (int i = 0; i < left; i++)
				assert_int_equal(size_of(sessions[i], NULL, "struct beta_state"),
						 24);
			assert_int_equal(info_of(sessions[0]).sessions, left);
			dtcache_close(sessions[victim]);
			sessions[victim] = sessions[left - 1];
		}
		assert_same_usage(before);
	}
}

static void a_failed_open_leaves_the_counts_as_they_were(void **state)
{
	struct dtcache_session *session;
	struct usage before;

	write_sample();
	write_file("bad", "\x9f\xeb\x01", 3);
	session = open_btf("btf");
	before = usage_now();
	assert_null(try_open("bad"));
	assert_null(try_open("missing"));
	assert_int_equal(errno, ENOENT);
	assert_same_usage(before);
	assert_int_equal(info_of(session).sessions, 1);
	dtcache_close(session);
}

static void a_btfpath_never_gets_or_releases_the_running_kernels_types(void **state)
{
	struct dtcache_session *running, *again, *same_bytes, *other;

	if (access("/sys/kernel/btf/vmlinux", R_OK)) {
		print_message("# this kernel has no BTF\n");
		skip();
	}
	write_sample();
	running = open_btf("");
	same_bytes = open_btf("/sys/kernel/btf");
	other = open_btf("btf");
	again = open_btf(NULL);
	assert_int_equal(info_of(same_bytes).sessions, 1);
	assert_int_equal(info_of(again).origin, DTCACHE_ORIGIN_SHARED);
	assert_int_equal(size_of(other, NULL, "struct task_struct"), -ENOENT);
	dtcache_close(same_bytes);
	dtcache_close(other);
	assert_int_equal(info_of(running).sessions, 2);
	dtcache_close(running);
	assert_int_equal(size_of(again, NULL, "struct list_head"), 2 * sizeof(void *));
	dtcache_close(again);
}

static void entries_that_were_replaced_do_not_stay_mapped(void **state)
{
	struct dtcache_session *session;
	char name[16];

	write_sample();
	session = open_btf("btf");
	for (int i = 0; i < 10; i++) {
		snprintf(name, sizeof(name), "m%d", i);
		write_module("btf", name, 8);
		assert_int_equal(size_of(session, name, "struct adapter"), 8);
	}
	assert_int_equal(size_of(session, NULL, "struct m0_state"), 16);
	/* The first, whose parent is in use, and the latest. */
	assert_int_equal(usage_now().entry_mappings, 2);
	dtcache_close(session);
}

static void a_session_with_its_own_parent_shares_all_but_the_dictionaries(void **state)
{
	struct dtcache_opts opts = { .sz = sizeof(opts),
				     .btfpath = "btf",
				     .flags = DTCACHE_OWN_PARENT };
	struct dtcache_session *own, *plain;

	write_sample();
	own = dtcache_open(&opts);
	plain = open_btf("btf");
	assert_int_equal(info_of(plain).origin, DTCACHE_ORIGIN_SHARED);
	assert_int_equal(usage_now().entry_mappings, 1);
	assert_ptr_equal(dtcache_btf(own, NULL), dtcache_btf(plain, NULL));
	assert_ptr_equal(ctf_parent_dict(dtcache_dict(own, "alpha")),
			 dtcache_dict(own, "shared_ctf"));
	assert_ptr_not_equal(dtcache_dict(own, "shared_ctf"), dtcache_dict(plain, "shared_ctf"));
	dtcache_close(plain);
	assert_int_equal(size_of(own, "alpha", "struct task"), 32);
	dtcache_close(own);

	opts.flags = DTCACHE_OWN_PARENT << 1;
	assert_null(dtcache_open(&opts));
	assert_int_equal(errno, ENOTSUP);
}

RUN_TESTS(TEST(a_session_with_its_own_parent_shares_all_but_the_dictionaries),
	  TEST(entries_that_were_replaced_do_not_stay_mapped),
	  TEST(many_sessions_hold_one_mapping_and_one_parent_and_close_in_any_order),
	  TEST(a_failed_open_leaves_the_counts_as_they_were),
	  TEST(a_btfpath_never_gets_or_releases_the_running_kernels_types))

// SPDX-License-Identifier: MIT
/* Bad BTF, and BTF past the limits: a quick error that names the file and the cause. */
#include <sys/resource.h>
#include <sys/wait.h>

#include "cache/base/limits.h"
#include "cache/source/modules.h"
#include "test/support/harness.h"

#define CPU_SECONDS 20
#define ADDRESS_SPACE (1024ul * MIB)

static void expect_refusal(const char *cause)
{
	assert_null(try_open("btf"));
	assert_contains(dtcache_errmsg(), "btf/vmlinux: ");
	assert_contains(dtcache_errmsg(), cause);
	assert_int_equal(count_matches("store/*.ctfa*"), 0);
}

/* Takes @btf, if there is one. The first try is made under caps on time and memory. */
static void refuse(struct btf *btf, const char *cause)
{
	pid_t child;

	if (btf)
		write_btf("btf/vmlinux", btf);
	btf__free(btf);
	child = fork();
	if (child == 0) {
		setrlimit(RLIMIT_CPU, &(struct rlimit){ CPU_SECONDS, CPU_SECONDS });
#ifndef __SANITIZE_ADDRESS__ /* which reserves terabytes */
		setrlimit(RLIMIT_AS, &(struct rlimit){ ADDRESS_SPACE, ADDRESS_SPACE });
#endif
		_exit(try_open("btf") || errno == ENOMEM);
	}
	expect_success(child);
	expect_refusal(cause);
}

static struct btf_type *last_type(const struct btf *btf)
{
	return (struct btf_type *)btf__type_by_id(btf, btf__type_cnt(btf) - 1);
}

static void a_file_that_is_not_btf(void **state)
{
	write_file("btf/vmlinux", "#!/bin/sh\n", 10);
	refuse(NULL, "not BTF");
	write_file("btf/vmlinux", "", 0);
	refuse(NULL, "it is empty");
	must(unlink("btf/vmlinux") == 0 && mkfifo("btf/vmlinux", 0600) == 0);
	refuse(NULL, "not a regular file");
	assert_int_equal(count_matches("store"), 0);
}

static void btf_cut_at_any_length(void **state)
{
	auto_blob struct blob whole = { 0 };

	write_vmlinux("btf", 16);
	whole = read_file("btf/vmlinux");
	for (size_t length = 2; length < whole.size; length++) {
		write_file("btf/vmlinux", whole.data, length);
		expect_refusal("cut short");
	}
}

/* Refuses the sample vmlinux once @amount is added to its byte at @offset. */
static void refuse_changed(size_t offset, int amount, const char *cause)
{
	auto_blob struct blob bytes = { 0 };

	write_vmlinux("btf", 16);
	bytes = read_file("btf/vmlinux");
	bytes.data[offset] += amount;
	write_file("btf/vmlinux", bytes.data, bytes.size);
	refuse(NULL, cause);
}

#define LOW_BYTE_OF(field) \
	(offsetof(struct btf_header, field) + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 3 : 0))

static void a_header_that_does_not_fit_what_follows(void **state)
{
	refuse_changed(offsetof(struct btf_header, version), 1, "unknown BTF version 2");
	refuse_changed(LOW_BYTE_OF(type_len), 4, "sections overlap");
	refuse_changed(LOW_BYTE_OF(str_len), -1, "the last string of the BTF is cut short");
}

static void a_record_whose_size_cannot_be(void **state)
{
	struct btf *btf = sample_base();

	sample_add_struct(btf, "s", 4, "x", SAMPLE_INT);
	last_type(btf)->info++;
	refuse(btf, "type 4 is cut short");

	btf = sample_base();
	btf__add_int(btf, "wide", 8, 0);
	last_type(btf)->size = 4;
	refuse(btf, "an integer of 64 bits in 4 bytes");

	btf = sample_base();
	btf__add_enum(btf, "e", 4);
	last_type(btf)->size = 32;
	refuse(btf, "an enum of 32 bytes");
}

static void a_reference_or_a_name_out_of_range(void **state)
{
	struct btf *btf = sample_base();

	btf__add_ptr(btf, 99);
	refuse(btf, "refers to type 99, which is out of range");

	/* The pointer is type 4 and the last, so 5 is the first id that is out of range. */
	btf = sample_base();
	btf__add_ptr(btf, 5);
	refuse(btf, "refers to type 5, which is out of range");

	btf = sample_base();
	sample_add_struct(btf, "s", 4, "x", 99);
	refuse(btf, "refers to type 99");

	btf = sample_base();
	last_type(btf)->name_off = 5000;
	refuse(btf, "name offset 5000");

	btf = sample_base();
	btf__add_ptr(btf, btf__add_var(btf, "v", BTF_VAR_STATIC, SAMPLE_INT));
	refuse(btf, "cannot stand there");
}

static void a_kind_that_is_not_known_even_if_its_low_bits_are(void **state)
{
	struct btf *btf = sample_base();

	btf__add_ptr(btf, SAMPLE_INT);
	last_type(btf)->info |= 32u << 24;
	refuse(btf, "unknown BTF kind 34");
}

static void a_bit_field_that_is_no_integer(void **state)
{
	struct btf *btf = sample_base();
	int pointer = btf__add_ptr(btf, SAMPLE_INT);

	btf__add_struct(btf, "s", 8);
	btf__add_field(btf, "p", pointer, 0, 3);
	refuse(btf, "is a bit-field");
}

static void cycles_of_typedefs_arrays_structs_and_pointers(void **state)
{
	struct btf *btf = sample_base();

	btf__add_typedef(btf, "a", 5);
	btf__add_typedef(btf, "b", 4);
	refuse(btf, "cycle");

	btf = sample_base();
	btf__add_array(btf, SAMPLE_INT, 4, 2);
	refuse(btf, "cycle");

	btf = sample_base();
	sample_add_struct(btf, "s", 4, "self", btf__add_fwd(btf, "s", BTF_FWD_STRUCT));
	refuse(btf, "cycle");

	btf = sample_base();
	btf__add_ptr(btf, 4);
	refuse(btf, "cycle");
}

static void nesting_past_the_limit(void **state)
{
	struct btf *btf = sample_base();

	for (int id = SAMPLE_CHAR; id <= SAMPLE_CHAR + (int)LIMIT_NESTING; id++)
		btf__add_array(btf, SAMPLE_INT, id, 1);
	refuse(btf, "limit of 1000 levels");
}

static void a_name_past_the_limit(void **state)
{
	char name[LIMIT_NAME_LENGTH + 2] = "";
	struct btf *btf = sample_base();

	btf__add_typedef(btf, memset(name, 'n', sizeof(name) - 1), SAMPLE_INT);
	refuse(btf, "limit of 4096 bytes");
}

static void more_types_than_the_limit(void **state)
{
	struct btf *btf = sample_base();

	while (btf__type_cnt(btf) <= LIMIT_TYPES + 1)
		must(btf__add_ptr(btf, SAMPLE_INT) > 0);
	refuse(btf, "limit of 4000000 types");
}

static void more_btf_than_the_limit(void **state)
{
	write_vmlinux("btf", 16);
	must(truncate("btf/vmlinux", 64LL * LIMIT_BTF_SIZE) == 0);
	refuse(NULL, "limit of 256 MiB");
}

static void more_modules_than_the_limit(void **state)
{
	cleanup(module_list_free) module_list list = { 0 };
	struct error err;

	for (unsigned int i = 0; i < LIMIT_MODULES; i++)
		assert_int_equal(module_list_add(&list, "m", 1, "dir/m", 0, &err), 0);
	assert_int_equal(error_to_errno(module_list_add(&list, "m", 1, "dir/last", 0, &err)),
			 E2BIG);
	assert_contains(err.text, "dir/last: more than the limit of 100000 modules");
}

static void a_module_by_itself_or_a_vmlinux_as_a_module(void **state)
{
	struct btf *btf = sample_vmlinux(16);
	struct dtcache_session *session;

	write_module("btf", "vmlinux", 8);
	refuse(NULL, "needs its vmlinux");

	write_sample();
	write_btf("btf/whole", btf);
	btf__free(btf);
	session = open_btf("btf");
	assert_null(dtcache_dict(session, "whole"));
	assert_contains(dtcache_errmsg(), "btf/whole: this BTF stands alone");
	dtcache_close(session);
}

static void a_module_whose_byte_order_or_names_do_not_fit_vmlinux(void **state)
{
	struct btf *vmlinux = sample_vmlinux(16), *module = sample_module(vmlinux, "m", 8);
	struct dtcache_session *session;

	write_sample();
	last_type(module)->name_off = btf__find_str(vmlinux, "schedule") + 1;
	write_btf("btf/inside", module);
	must(btf__set_endianness(module, btf__endianness(vmlinux) == BTF_BIG_ENDIAN ?
						 BTF_LITTLE_ENDIAN :
						 BTF_BIG_ENDIAN) == 0);
	write_btf("btf/swapped", module);
	btf__free(module);
	btf__free(vmlinux);
	session = open_btf("btf");
	assert_null(dtcache_dict(session, "inside"));
	assert_contains(dtcache_errmsg(), "starts in the middle of one of vmlinux's");
	assert_null(dtcache_dict(session, "swapped"));
	assert_contains(dtcache_errmsg(), "its byte order is not that of vmlinux");
	dtcache_close(session);
}

static void count_warnings(void *count, enum dtcache_log_level level, const char *message)
{
	*(int *)count += level == DTCACHE_LOG_WARN && strstr(message, "module foreign is left out");
}

static void a_module_of_another_vmlinux_is_reported_once_and_the_rest_work(void **state)
{
	struct btf *other = sample_vmlinux(16), *module;
	int warnings = 0;
	struct dtcache_session *session;

	sample_add_bulk(other, "more", 5);
	module = sample_module(other, "foreign", 8);
	write_btf("btf/foreign", module);
	btf__free(module);
	btf__free(other);
	write_sample();
	check_sample();

	session = dtcache_open(&(struct dtcache_opts){ sizeof(struct dtcache_opts), "btf", NULL,
						       count_warnings, &warnings, 0 });
	assert_null(dtcache_dict(session, "foreign"));
	assert_contains(dtcache_errmsg(), "btf/foreign: ");
	assert_contains(dtcache_errmsg(), "another vmlinux");
	assert_int_equal(size_of(session, NULL, "struct foreign_state"), -ENOENT);
	assert_int_equal(size_of(session, NULL, "struct beta_state"), 24);
	assert_int_equal(warnings, 1);
	dtcache_close(session);
}

static void a_module_whose_members_outgrow_it_on_this_vmlinux(void **state)
{
	struct btf *other = sample_vmlinux(8), *module = btf__new_empty_split(other);
	struct dtcache_session *session;

	sample_add_struct(module, "holder", 24, "task", SAMPLE_TASK);
	write_btf("btf/m", module);
	btf__free(module);
	btf__free(other);
	write_vmlinux("btf", 16);
	session = open_btf("btf");
	assert_null(dtcache_dict(session, "m"));
	assert_contains(dtcache_errmsg(), "ends after the type does");
	dtcache_close(session);
}

RUN_TESTS(TEST(a_header_that_does_not_fit_what_follows), TEST(a_record_whose_size_cannot_be),
	  TEST(a_module_whose_byte_order_or_names_do_not_fit_vmlinux), TEST(a_file_that_is_not_btf),
	  TEST(btf_cut_at_any_length), TEST(a_reference_or_a_name_out_of_range),
	  TEST(a_kind_that_is_not_known_even_if_its_low_bits_are),
	  TEST(a_bit_field_that_is_no_integer),
	  TEST(cycles_of_typedefs_arrays_structs_and_pointers), TEST(nesting_past_the_limit),
	  TEST(a_name_past_the_limit), TEST(more_types_than_the_limit),
	  TEST(more_btf_than_the_limit), TEST(more_modules_than_the_limit),
	  TEST(a_module_by_itself_or_a_vmlinux_as_a_module),
	  TEST(a_module_of_another_vmlinux_is_reported_once_and_the_rest_work),
	  TEST(a_module_whose_members_outgrow_it_on_this_vmlinux))

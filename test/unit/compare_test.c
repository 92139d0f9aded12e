// SPDX-License-Identifier: MIT
/* The comparison must see each sort of mistake, or its silence proves nothing. */
#include "test/support/harness.h"
#include "tools/entries/compare.h"

enum mistake {
	NONE,
	SIZE,
	MEMBER_NAME,
	OFFSET,
	MEMBER_TYPE,
	WIDTH,
	NOT_BIT_FIELD,
	SIGN,
	KIND,
	ENUM_SIZE,
	ENUM_VALUE,
	EXTRA_ENUMERATOR,
	PARAMETER,
	VARARGS,
	LENGTH,
	QUALIFIER,
	HIDDEN,
	MISSING,
	ORDER,
	VARIABLE,
	PER_CPU,
	MISTAKES
};

static struct btf *make(enum mistake m)
{
	struct btf *btf = sample_base();
	int byte = btf__add_int(btf, "byte", 1, m == SIGN ? 0 : BTF_INT_SIGNED), id;

	btf__add_struct(btf, "s", m == SIZE ? 32 : 24);
	btf__add_field(btf, m == MEMBER_NAME ? "b" : "a", m == MEMBER_TYPE ? SAMPLE_CHAR : byte,
		       m == OFFSET ? 8 : 0, 0);
	btf__add_field(btf, "bits", SAMPLE_INT, 32, m == WIDTH ? 4 : m == NOT_BIT_FIELD ? 0 : 3);

	id = m == KIND ? btf__add_union(btf, NULL, 4) : btf__add_struct(btf, NULL, 4);
	btf__add_typedef(btf, m == MISSING ? "other" : "plain",
			 m == QUALIFIER ? id : btf__add_const(btf, id));

	btf__add_enum(btf, "e", m == ENUM_SIZE ? 4 : 1);
	btf__add_enum_value(btf, "A", m == ENUM_VALUE);
	if (m == EXTRA_ENUMERATOR)
		btf__add_enum_value(btf, "B", 2);

	id = btf__add_func_proto(btf, 0);
	btf__add_func_param(btf, NULL, SAMPLE_INT);
	btf__add_func_param(btf, NULL, m == PARAMETER ? SAMPLE_INT : SAMPLE_LONG);
	if (m != VARARGS)
		btf__add_func_param(btf, NULL, 0);
	btf__add_typedef(
		btf, "table",
		btf__add_array(btf, SAMPLE_INT, btf__add_ptr(btf, id), m == LENGTH ? 3 : 2));

	btf__add_struct(btf, "twice", m == ORDER ? 2 : 1);
	btf__add_struct(btf, "twice", m == ORDER ? 1 : m == HIDDEN ? 3 : 2);

	btf__add_var(btf, "v", BTF_VAR_STATIC, m == VARIABLE ? SAMPLE_INT : SAMPLE_LONG);
	id = btf__add_var(btf, "counter", BTF_VAR_STATIC, SAMPLE_INT);
	btf__add_datasec(btf, m == PER_CPU ? ".data" : ".data..percpu", 4);
	btf__add_datasec_var_info(btf, id, 0, 4);
	return btf;
}

static uint64_t count_differences(const struct btf *expected, const struct btf *converted)
{
	cleanup(comparison_free) struct comparison comparison = { 0 };
	struct dtcache_session *session;
	ctf_dict_t *dict;

	write_btf("btf/vmlinux", converted);
	session = open_btf("btf");
	dict = dtcache_dict(session, "shared_ctf");
	compare_types(&comparison, expected, dict, "vmlinux");
	dtcache_close(session);
	return comparison.differences;
}

static void each_planted_mistake_is_a_difference(void **state)
{
	struct btf *right = make(NONE);

	for (enum mistake m = NONE; m < MISTAKES; m++) {
		struct btf *wrong = make(m);

		if ((count_differences(right, wrong) != 0) != (m != NONE))
			assert_int_equal(m, -1);
		btf__free(wrong);
	}
	btf__free(right);
}

static void equal_types_of_one_name_are_not_taken_for_each_other(void **state)
{
	struct btf *btf = sample_base();
	int twin;

	sample_add_struct(btf, "s", 4, "value", SAMPLE_INT);
	twin = sample_add_struct(btf, "s", 4, "value", SAMPLE_INT);
	sample_add_struct(btf, "s", 4, "inner", twin);
	assert_int_equal(count_differences(btf, btf), 0);
	btf__free(btf);
}

/* Where no type has a name, the bit-field's slice comes straight after its enum. */
static void a_bit_field_of_an_unnamed_enum_is_no_difference(void **state)
{
	cleanup(comparison_free) struct comparison comparison = { 0 };
	struct btf *vmlinux = sample_vmlinux(16), *btf = btf__new_empty_split(vmlinux);
	int holder = btf__add_struct(btf, NULL, 4);
	struct dtcache_session *session;

	btf__add_field(btf, "k", holder + 1, 0, 2);
	btf__add_enum(btf, NULL, 4);
	btf__add_enum_value(btf, "A", 0);
	btf__add_var(btf, "v", BTF_VAR_GLOBAL_ALLOCATED, holder);
	write_btf("btf/vmlinux", vmlinux);
	write_btf("btf/m", btf);
	session = open_btf("btf");
	compare_types(&comparison, vmlinux, dtcache_dict(session, "shared_ctf"), "vmlinux");
	compare_types(&comparison, btf, dtcache_dict(session, "m"), "m");
	assert_int_equal(comparison.differences, 0);
	dtcache_close(session);
	btf__free(btf);
	btf__free(vmlinux);
}

RUN_TESTS(TEST(a_bit_field_of_an_unnamed_enum_is_no_difference),
	  TEST(each_planted_mistake_is_a_difference),
	  TEST(equal_types_of_one_name_are_not_taken_for_each_other))

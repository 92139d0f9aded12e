// SPDX-License-Identifier: MIT
/*
 * What the adapter does when libdtrace copies a type into a dictionary of its own, or compares an
 * enum.
 */
#include "test/support/fake_dtrace.h"
#include "test/support/harness.h"

static struct dtrace_hdl *dtrace;
static ctf_dict_t *kernel, *own;

static void add_enum(struct btf *btf, const char *name, uint32_t size, const char *enumerator,
		     int64_t value, bool is_signed)
{
	if (size == 8) {
		btf__add_enum64(btf, name, size, is_signed);
		btf__add_enum64_value(btf, enumerator, value);
	} else {
		btf__add_enum(btf, name, size);
		btf__add_enum_value(btf, enumerator, value);
	}
}

static void start(void)
{
	struct btf *btf = sample_vmlinux(16);
	int hint = btf__find_by_name_kind(btf, "hint", BTF_KIND_ENUM), packed, error;

	packed = sample_add_struct(btf, "packed", 4, "kind", hint);
	btf__add_field(btf, "tail", SAMPLE_INT, 14, 18);
	btf__add_struct(btf, "late", 4);
	btf__add_field(btf, "bits", SAMPLE_INT, 8, 24);
	packed = btf__add_ptr(btf, btf__add_const(btf, btf__add_array(btf, SAMPLE_INT, packed, 2)));
	sample_add_struct(btf, "outer", 16, "rows", packed);
	btf__add_field(btf, "task", SAMPLE_TASK_POINTER, 64, 0);
	/* union __attribute__((packed)) odd { char bytes[5]; int word; }, and a plain one. */
	packed = btf__add_array(btf, SAMPLE_INT, btf__add_int(btf, "byte", 1, 0), 5);
	btf__add_union(btf, "odd", 5);
	btf__add_field(btf, "bytes", packed, 0, 0);
	btf__add_field(btf, "word", SAMPLE_INT, 0, 0);
	btf__add_union(btf, "even", 8);
	btf__add_field(btf, "bytes", packed, 0, 0);
	btf__add_field(btf, "word", SAMPLE_INT, 0, 0);
	add_enum(btf, "signed1", 1, "MINUS_TWO", -2, true);
	add_enum(btf, "signed4", 4, "MINUS_THREE", -3, true);
	add_enum(btf, "unsigned4", 4, "TOP_BIT", 0x80000000, false);
	add_enum(btf, "context", 8, "KERNEL", -128, false);
	btf__add_enum64_value(btf, "FAR", 1ull << 40);
	btf__add_typedef(btf, "get_t", btf__add_ptr(btf, btf__add_func_proto(btf, SAMPLE_INT)));
	btf__add_typedef(btf, "peek_t", btf__add_ptr(btf, btf__add_func_proto(btf, SAMPLE_LONG)));
	write_btf("btf/vmlinux", btf);
	btf__free(btf);

	setenv("DTRACE_OPT_BTFPATH", "btf", 1);
	dtrace = dtrace_open(3, 0, NULL);
	kernel = fake_load_module(dtrace, "vmlinux");
	own = ctf_create(&error);
	must(kernel && own);
	ctf_add_integer(own, CTF_ADD_ROOT, "int", &(ctf_encoding_t){ CTF_INT_SIGNED, 0, 32 });
}

static void finish(void)
{
	fake_close(own);
	dtrace_close(dtrace);
}

static ctf_id_t copy(const char *name)
{
	ctf_id_t id = fake_add_type(own, kernel, fake_lookup_by_name(kernel, name));

	assert_int_not_equal(id, CTF_ERR);
	return id;
}

static ctf_id_t check_member(ctf_id_t holder, const char *name, unsigned long offset,
			     unsigned int bits)
{
	ctf_encoding_t encoding = { 0 };
	ctf_membinfo_t member;

	assert_int_equal(ctf_member_info(own, holder, name, &member), 0);
	assert_int_equal(member.ctm_offset, offset);
	ctf_type_encoding(own, member.ctm_type, &encoding);
	assert_int_equal(encoding.cte_bits, bits);
	return member.ctm_type;
}

static void a_copy_has_the_kernels_size_and_layout(void **state)
{
	ctf_id_t packed;

	start();
	packed = copy("struct packed");
	assert_int_equal(ctf_type_size(own, packed), 4);
	assert_int_equal(ctf_type_size(own, check_member(packed, "kind", 0, 8)), 1);
	check_member(packed, "tail", 14, 18);
	assert_int_equal(ctf_type_size(own, copy("struct late")), 4);
	check_member(copy("struct late"), "bits", 8, 24);
	assert_int_equal(ctf_type_size(own, copy("enum context")), 8);
	assert_true(
		ctf_type_compat(own, packed, kernel, fake_lookup_by_name(kernel, "struct packed")));
	finish();
}

static void what_is_pointed_to_is_copied_when_the_pointer_is_followed(void **state)
{
	ctf_id_t rows, task;
	ctf_arinfo_t array;

	start();
	rows = check_member(copy("struct outer"), "rows", 0, 0);
	task = check_member(copy("struct outer"), "task", 64, 0);
	assert_int_equal(ctf_member_count(own, ctf_type_reference(own, task)), 0);
	assert_int_equal(ctf_type_size(own, ctf_type_reference(own, task)), 32);

	task = fake_type_reference(own, task);
	assert_int_equal(fake_type_reference(own, check_member(task, "next", 64, 0)), task);
	assert_int_equal(
		ctf_array_info(own, ctf_type_resolve(own, fake_type_reference(own, rows)), &array),
		0);
	/* As after a compilation that has failed. */
	ctf_discard(own);
	check_member(array.ctr_contents, "tail", 14, 18);
	finish();
}

static void no_name_finds_a_copy_but_a_typedef_of_one_has_its_pointer(void **state)
{
	ctf_id_t alias;

	start();
	alias = ctf_add_typedef(own, CTF_ADD_ROOT, "alias", copy("struct packed"));
	assert_int_equal(fake_lookup_by_name(own, "struct packed"), CTF_ERR);
	assert_int_equal(fake_lookup_by_name(own, "HINT_SHORT"), CTF_ERR);
	assert_int_equal(ctf_type_reference(own, fake_lookup_by_name(own, "alias *")), alias);
	finish();
}

static ctf_id_t own_pointer(ctf_id_t target)
{
	return ctf_add_pointer(own, CTF_ADD_ROOT, target);
}

static void a_copy_compares_as_its_original_does(void **state)
{
	ctf_id_t get, peek, plain;

	start();
	get = fake_lookup_by_name(kernel, "get_t");
	peek = fake_lookup_by_name(kernel, "peek_t");
	assert_true(fake_type_compat(own, copy("get_t"), kernel, get));
	assert_false(fake_type_compat(own, copy("get_t"), kernel, peek));
	assert_int_equal(
		fake_type_cmp(own, own_pointer(copy("get_t")), own, own_pointer(copy("get_t"))), 0);
	assert_int_not_equal(
		fake_type_cmp(own, own_pointer(copy("get_t")), own, own_pointer(copy("peek_t"))),
		0);

	/* Types that owe nothing to the kernel get libctf's own answer. */
	plain = ctf_lookup_by_name(own, "int");
	assert_int_not_equal(fake_type_cmp(own, own_pointer(plain), own, own_pointer(plain)), 0);
	finish();
}

/* @expected is 1 if DTrace is to be refused a value. */
static void check_enumerator(const char *type, const char *name, int expected)
{
	int of_kernel = 1, of_copy = 1;

	fake_enum_value(kernel, fake_lookup_by_name(kernel, type), name, &of_kernel);
	fake_enum_value(own, copy(type), name, &of_copy);
	assert_int_equal(of_kernel, expected);
	assert_int_equal(of_copy, expected);
}

static void an_enumerator_is_no_type_and_compares_rightly_or_not_at_all(void **state)
{
	start();
	assert_int_equal(fake_lookup_by_name(kernel, "HINT_SHORT"), CTF_ERR);
	check_enumerator("enum hint", "HINT_SHORT", 2);
	check_enumerator("enum signed1", "MINUS_TWO", 0xfe);
	check_enumerator("enum signed4", "MINUS_THREE", 1);
	check_enumerator("enum context", "KERNEL", -128);
	check_enumerator("enum context", "FAR", 1);
	check_enumerator("enum unsigned4", "TOP_BIT", 1);
	finish();
}

/* Of struct { byte first; TYPE second; }, as a script would declare it. */
static size_t offset_after_a_byte(const char *type)
{
	const ctf_id_t byte = copy("byte"), second = copy(type);
	const ctf_id_t holder = ctf_add_struct(own, CTF_ADD_NONROOT, NULL);
	ctf_membinfo_t member;

	must(fake_add_member(own, holder, "first", byte) == 0);
	must(fake_add_member(own, holder, "second", second) == 0);
	must(ctf_member_info(own, holder, "second", &member) == 0);
	return member.ctm_offset / 8;
}

static void a_union_in_a_scripts_struct_is_aligned_as_the_compiler_has_it(void **state)
{
	struct with_odd {
		char first;
		union __attribute__((packed)) {
			char bytes[5];
			int word;
		} second;
	};
	struct with_even {
		char first;
		union {
			char bytes[5];
			int word;
		} second;
	};

	start();
	assert_int_equal(offset_after_a_byte("union odd"), offsetof(struct with_odd, second));
	assert_int_equal(offset_after_a_byte("union even"), offsetof(struct with_even, second));
	finish();
}

RUN_TESTS(TEST(a_union_in_a_scripts_struct_is_aligned_as_the_compiler_has_it),
	  TEST(a_copy_compares_as_its_original_does), TEST(a_copy_has_the_kernels_size_and_layout),
	  TEST(what_is_pointed_to_is_copied_when_the_pointer_is_followed),
	  TEST(no_name_finds_a_copy_but_a_typedef_of_one_has_its_pointer),
	  TEST(an_enumerator_is_no_type_and_compares_rightly_or_not_at_all))

// SPDX-License-Identifier: MIT
/* Each kind of type, and each mistake that converters are known to make. */
#include "test/support/harness.h"
#include "tools/entries/compare.h"

static struct dtcache_session *session;
static ctf_dict_t *dict;

static void print_difference(void *arg, const char *module, const char *difference)
{
	print_error("%s: %s\n", module, difference);
}

/* Every type of the BTF in "btf" is compared, whatever else the test then asks. */
static void open_and_compare(void)
{
	cleanup(comparison_free) struct comparison comparison = { .report = print_difference };

	dtcache_close(session);
	session = open_btf("btf");
	dict = dtcache_dict(session, "vmlinux");
	compare_types(&comparison, dtcache_btf(session, NULL), dtcache_dict(session, "shared_ctf"),
		      "vmlinux");
	for (int i = 0; i < dtcache_module_count(session); i++) {
		const char *name = dtcache_module_name(session, i);

		assert_non_null(dtcache_dict(session, name));
		compare_types(&comparison, dtcache_btf(session, name), dtcache_dict(session, name),
			      name);
	}
	assert_int_not_equal(comparison.checked, 0);
	assert_int_equal(comparison.differences, 0);
}

/* Takes both; @module, which is named m, may be NULL. */
static void convert(struct btf *vmlinux, struct btf *module)
{
	write_btf("btf/vmlinux", vmlinux);
	if (module)
		write_btf("btf/m", module);
	btf__free(module);
	btf__free(vmlinux);
	open_and_compare();
}

static ctf_membinfo_t member(const char *type, const char *name)
{
	ctf_membinfo_t info = { 0 };

	assert_int_equal(ctf_member_info(dict, ctf_lookup_by_name(dict, type), name, &info), 0);
	return info;
}

static ctf_encoding_t encoding_of(ctf_id_t id)
{
	ctf_encoding_t encoding = { 0 };

	assert_int_equal(ctf_type_encoding(dict, id, &encoding), 0);
	return encoding;
}

static void assert_spelt(ctf_id_t id, const char *expected)
{
	char name[256];

	assert_string_equal(ctf_type_name(dict, id, name, sizeof(name)) ?: "(none)", expected);
}

static void a_type_tag_leaves_the_pointer_its_target(void **state)
{
	struct btf *btf = sample_base();

	sample_add_struct(btf, "t", 8, "p", 5);
	btf__add_ptr(btf, 6);
	btf__add_type_tag(btf, "rcu", 4);
	btf__add_decl_tag(btf, "note", 4, -1);
	convert(btf, NULL);
	assert_spelt(member("struct t", "p").ctm_type, "struct t *");
}

static void each_parameter_has_its_own_type_and_varargs_stay(void **state)
{
	struct btf *btf = sample_base();
	int text = btf__add_ptr(btf, SAMPLE_CHAR), prototype = btf__add_func_proto(btf, SAMPLE_INT);
	ctf_id_t function, parameters[2];
	ctf_funcinfo_t info;

	btf__add_func_param(btf, NULL, text);
	btf__add_func_param(btf, NULL, SAMPLE_LONG);
	btf__add_func_param(btf, NULL, 0);
	btf__add_typedef(btf, "f", btf__add_ptr(btf, prototype));
	convert(btf, NULL);

	function = ctf_type_reference(dict, ctf_type_resolve(dict, ctf_lookup_by_name(dict, "f")));
	assert_int_equal(ctf_func_type_info(dict, function, &info), 0);
	assert_int_equal(info.ctc_argc, 2);
	assert_int_equal(info.ctc_flags, CTF_FUNC_VARARG);
	ctf_func_type_args(dict, function, 2, parameters);
	assert_spelt(parameters[0], "char *");
	assert_spelt(parameters[1], "long");
}

static struct btf *bit_fields(void)
{
	struct btf *btf = sample_base();
	int u32 = btf__add_typedef(btf, "u32", btf__add_int(btf, "unsigned int", 4, 0));

	sample_add_struct(btf, "s", 8, NULL, 0);
	btf__add_field(btf, "a", u32, 0, 3);
	btf__add_field(btf, "b", SAMPLE_INT, 3, 5);
	btf__add_field(btf, "last", u32, 40, 24);
	return btf;
}

static void check_bit_fields(void)
{
	ctf_membinfo_t b = member("struct s", "b");

	assert_int_equal(b.ctm_offset, 3);
	assert_int_equal(encoding_of(b.ctm_type).cte_bits, 5);
	assert_true(encoding_of(b.ctm_type).cte_format & CTF_INT_SIGNED);
	assert_false(encoding_of(member("struct s", "a").ctm_type).cte_format & CTF_INT_SIGNED);
	assert_int_equal(size_of(session, NULL, "struct s"), 8);
}

static void bit_fields_keep_place_width_and_sign_and_grow_no_struct(void **state)
{
	convert(bit_fields(), NULL);
	check_bit_fields();
}

static void the_other_byte_order_gives_the_same_types(void **state)
{
	struct btf *btf = bit_fields(), *module;

	btf__set_endianness(btf, btf__endianness(btf) == BTF_BIG_ENDIAN ? BTF_LITTLE_ENDIAN :
									  BTF_BIG_ENDIAN);
	module = btf__new_empty_split(btf);
	btf__set_endianness(module, btf__endianness(btf));
	sample_add_bulk(module, "m", 3);
	convert(btf, module);
	check_bit_fields();
}

static void a_bit_field_whose_width_is_in_its_integer_is_one_too(void **state)
{
	struct btf *btf = sample_base();
	int narrow = btf__add_int(btf, "int", 4, BTF_INT_SIGNED);

	*(uint32_t *)(btf__type_by_id(btf, narrow) + 1) = BTF_INT_SIGNED << 24 | 2 << 16 | 5;
	sample_add_struct(btf, "s", 4, "b", narrow);
	convert(btf, NULL);
	assert_int_equal(member("struct s", "b").ctm_offset, 2);
	assert_int_equal(encoding_of(member("struct s", "b").ctm_type).cte_bits, 5);
	assert_int_equal(encoding_of(ctf_lookup_by_name(dict, "int")).cte_bits, 32);
}

static void a_one_byte_enum_has_one_byte(void **state)
{
	struct btf *btf = sample_base();
	int hint = btf__add_enum(btf, "hint", 1);

	btf__add_enum_value(btf, "SHORT", 2);
	sample_add_struct(btf, "bio", 5, "hint", hint);
	btf__add_field(btf, "hints", hint + 2, 8, 0);
	btf__add_field(btf, "narrow", hint, 32, 2);
	btf__add_array(btf, SAMPLE_INT, hint, 3);
	convert(btf, NULL);
	assert_int_equal(ctf_type_size(dict, member("struct bio", "hint").ctm_type), 1);
	assert_int_equal(ctf_type_size(dict, member("struct bio", "hints").ctm_type), 3);
	assert_int_equal(size_of(session, NULL, "enum hint"), 1);
	assert_int_equal(size_of(session, NULL, "enum hint *"), 8);
	assert_int_equal(size_of(session, NULL, "SHORT"), -ENOENT);
}

static void an_enumerator_past_32_bits_is_left_out_and_not_cut(void **state)
{
	struct btf *btf = sample_base();
	int e = btf__add_enum64(btf, "e", 8, false), value = 0;
	ctf_id_t v;

	btf__add_enum64_value(btf, "A", 1);
	btf__add_enum64_value(btf, "B", 1ull << 40);
	btf__add_enum64_value(btf, "C", 1ull << 31);
	btf__add_enum64_value(btf, "D", ~0ull);
	sample_add_struct(btf, "s", 8, "v", e);
	convert(btf, NULL);

	v = member("struct s", "v").ctm_type;
	assert_int_equal(ctf_type_size(dict, v), 8);
	assert_int_equal(ctf_member_count(dict, ctf_lookup_by_name(dict, "enum e")), 1);
	assert_int_equal(ctf_enum_value(dict, v, "A", &value), 0);
	assert_int_equal(value, 1);
}

static void a_signed_char_is_signed_and_bool_and_floats_are_themselves(void **state)
{
	struct btf *btf = sample_base();

	btf__add_int(btf, "signed char", 1, BTF_INT_SIGNED);
	btf__add_int(btf, "_Bool", 1, BTF_INT_BOOL);
	btf__add_int(btf, "__int128", 16, BTF_INT_SIGNED);
	btf__add_float(btf, "double", 8);
	btf__add_typedef(
		btf, "all",
		btf__add_restrict(
			btf, btf__add_volatile(btf, btf__add_const(btf, btf__add_ptr(btf, 0)))));
	convert(btf, NULL);
	assert_int_equal(encoding_of(ctf_lookup_by_name(dict, "signed char")).cte_format,
			 CTF_INT_SIGNED | CTF_INT_CHAR);
	assert_int_equal(encoding_of(ctf_lookup_by_name(dict, "char")).cte_format, CTF_INT_CHAR);
	assert_int_equal(encoding_of(ctf_lookup_by_name(dict, "_Bool")).cte_format, CTF_INT_BOOL);
	assert_int_equal(encoding_of(ctf_lookup_by_name(dict, "double")).cte_format, CTF_FP_DOUBLE);
	assert_spelt(ctf_type_resolve(dict, ctf_lookup_by_name(dict, "all")), "void *");
}

static void a_name_finds_the_definition_and_not_the_forward_before_it(void **state)
{
	struct btf *btf = sample_base();

	sample_add_struct(btf, "user", 8, "p",
			  btf__add_ptr(btf, btf__add_fwd(btf, "s", BTF_FWD_STRUCT)));
	sample_add_struct(btf, "s", 4, "x", SAMPLE_INT);
	btf__add_fwd(btf, "never", BTF_FWD_UNION);
	btf__add_fwd(btf, "later", BTF_FWD_ENUM);
	convert(btf, NULL);
	assert_int_equal(size_of(session, NULL, "struct s"), 4);
	assert_int_equal(
		ctf_type_size(dict, ctf_type_reference(dict, member("struct user", "p").ctm_type)),
		4);
	assert_int_equal(ctf_type_kind(dict, ctf_lookup_by_name(dict, "union never")),
			 CTF_K_FORWARD);
}

static void of_two_structs_with_one_name_the_first_is_found_and_both_survive(void **state)
{
	struct btf *btf = sample_base();

	sample_add_struct(btf, "irq_info", 4, "first", SAMPLE_INT);
	sample_add_struct(btf, "user", 8, "second",
			  sample_add_struct(btf, "irq_info", 8, "second", SAMPLE_LONG));
	sample_add_struct(btf, "irq_info", 1, "unused", SAMPLE_CHAR);
	sample_add_struct(btf, "unsure", 8, "p",
			  btf__add_ptr(btf, btf__add_fwd(btf, "irq_info", BTF_FWD_STRUCT)));
	convert(btf, NULL);
	assert_int_equal(size_of(session, NULL, "struct irq_info"), 4);
	assert_int_equal(ctf_type_size(dict, member("struct user", "second").ctm_type), 8);
	assert_int_equal(ctf_type_kind(dict, ctf_type_reference(
						     dict, member("struct unsure", "p").ctm_type)),
			 CTF_K_FORWARD);
}

static void vmlinux_and_a_module_each_find_their_own_struct_and_its_pointer(void **state)
{
	struct dtcache_type pointer;

	write_sample();
	open_and_compare();
	assert_int_equal(size_of(session, "vmlinux", "struct adapter"), 4);
	assert_int_equal(size_of(session, NULL, "struct adapter"), 4);
	assert_int_equal(size_of(session, "alpha", "struct adapter"), 8);
	assert_int_equal(dtcache_find_type(session, "alpha", "struct adapter *", &pointer), 0);
	assert_int_equal(ctf_type_size(pointer.dict, ctf_type_reference(pointer.dict, pointer.id)),
			 8);
}

static void a_module_may_point_to_a_prototype_that_only_functions_use_in_vmlinux(void **state)
{
	struct btf *btf = sample_vmlinux(16), *module = btf__new_empty_split(btf);
	int prototype = (int)btf__type_by_id(btf, btf__find_by_name(btf, "schedule"))->type;

	btf__add_typedef(module, "callback", btf__add_ptr(module, prototype));
	btf__add_ptr(module, SAMPLE_TASK_POINTER);
	btf__add_fwd(module, "task", BTF_FWD_STRUCT);
	btf__add_enum(module, "clash", 4);
	btf__add_enum_value(module, "pid_t", 1);
	convert(btf, module);
	assert_int_equal(size_of(session, "m", "callback"), 8);
	assert_int_equal(size_of(session, "m", "struct task"), 32);
	assert_int_equal(size_of(session, "m", "struct task **"), 8);
	assert_int_equal(size_of(session, "m", "pid_t"), 4);
}

static void two_enums_may_share_an_enumerator(void **state)
{
	struct btf *btf = sample_base();
	int value = 0;

	for (int i = 1; i <= 2; i++) {
		btf__add_enum(btf, i == 1 ? "one" : "two", 4);
		btf__add_enum_value(btf, "SAME", -i);
	}
	convert(btf, NULL);
	ctf_enum_value(dict, ctf_lookup_by_name(dict, "enum one"), "SAME", &value);
	assert_int_equal(value, -1);
	ctf_enum_value(dict, ctf_lookup_by_name(dict, "enum two"), "SAME", &value);
	assert_int_equal(value, -2);
}

static void variables_have_types_unless_per_cpu_or_ambiguous(void **state)
{
	struct btf *btf = sample_base();
	int per_cpu = btf__add_var(btf, "runqueues", BTF_VAR_GLOBAL_ALLOCATED, SAMPLE_INT);

	btf__add_var(btf, "v", BTF_VAR_GLOBAL_ALLOCATED, SAMPLE_LONG);
	btf__add_var(btf, "twice", BTF_VAR_STATIC, SAMPLE_LONG);
	btf__add_var(btf, "twice", BTF_VAR_STATIC, SAMPLE_INT);
	btf__add_var(btf, "a", BTF_VAR_STATIC, SAMPLE_CHAR);
	btf__add_datasec(btf, ".data..percpu", 4);
	btf__add_datasec_var_info(btf, per_cpu, 0, 4);
	convert(btf, NULL);
	assert_spelt(ctf_lookup_variable(dict, "v"), "long");
	assert_spelt(ctf_lookup_variable(dict, "a"), "char");
	assert_int_equal(ctf_lookup_variable(dict, "runqueues"), CTF_ERR);
	assert_int_equal(ctf_lookup_variable(dict, "twice"), CTF_ERR);
}

static void a_pointer_that_precedes_its_target_is_found_by_name(void **state)
{
	struct btf *btf = sample_base();

	btf__add_ptr(btf, 5);
	btf__add_ptr(btf, 6);
	sample_add_struct(btf, "a", 4, "x", SAMPLE_INT);
	convert(btf, NULL);
	assert_spelt(ctf_lookup_by_name(dict, "struct a *"), "struct a *");
	assert_spelt(ctf_lookup_by_name(dict, "struct a **"), "struct a **");
}

static void a_header_with_a_layout_section_gives_the_same_types(void **state)
{
	for (int swapped = 0; swapped < 2; swapped++) {
		struct btf *btf = bit_fields();
		auto_blob struct blob file = { 0 };
		uint32_t header[8], size, layout = 0;
		const uint8_t *raw = btf__raw_data(btf, &size);

		/* The words are the magic, hdr_len, and an offset and a length for each section. */
		memcpy(header, raw, 24);
		header[1] = sizeof(header);
		header[6] = header[3];
		header[7] = sizeof(layout);
		header[4] += sizeof(layout);
		btf__set_endianness(btf, btf__endianness(btf) ^ swapped);
		raw = btf__raw_data(btf, &size);
		size = header[3];
		for (size_t i = 1; swapped && i < ARRAY_SIZE(header); i++)
			header[i] = __builtin_bswap32(header[i]);
		memcpy(header, raw, 4);
		must(!blob_append(&file, header, sizeof(header)) &&
		     !blob_append(&file, raw + 24, size) &&
		     !blob_append(&file, &layout, sizeof(layout)));
		must(!blob_append(&file, raw + 24 + size,
				  swapped ? __builtin_bswap32(header[5]) : header[5]));
		write_file("btf/vmlinux", file.data, file.size);
		btf__free(btf);
		open_and_compare();
		check_bit_fields();
	}
}

static void the_size_of_a_pointer_comes_from_the_btf(void **state)
{
	for (int with_long = 0; with_long < 2; with_long++) {
		struct btf *btf = btf__new_empty(), *module;
		int word = btf__add_int(btf, with_long ? "long int" : "int", 4, BTF_INT_SIGNED);

		if (!with_long)
			sample_add_struct(btf, "holder", 4, "p", btf__add_ptr(btf, word));
		module = btf__new_empty_split(btf);
		sample_add_struct(module, "own", 4, "p", btf__add_ptr(module, word));
		convert(btf, module);
		assert_int_equal(size_of(session, NULL, "void *"), 4);
		assert_int_equal(size_of(session, "m", "struct own *"), 4);
	}
}

static void a_struct_of_gigabytes_keeps_its_offsets(void **state)
{
	struct btf *btf = sample_base();

	sample_add_struct(btf, "big", 600000000, "first", SAMPLE_INT);
	btf__add_field(btf, "far", SAMPLE_INT, 0xfffff000, 0);
	sample_add_struct(btf, "biggest", UINT32_MAX, "first", SAMPLE_INT);
	sample_add_struct(btf, "after", 4, "x", SAMPLE_INT);
	convert(btf, NULL);
	assert_int_equal(member("struct big", "far").ctm_offset, 0xfffff000);
	assert_int_equal(size_of(session, NULL, "struct biggest"), UINT32_MAX);
}

static void a_chain_of_100000_pointers_converts(void **state)
{
	struct btf *btf = sample_base();
	int first = (int)btf__type_cnt(btf), length = 0;

	for (int i = 1; i <= 100000; i++)
		btf__add_ptr(btf, i < 100000 ? first + i : SAMPLE_INT);
	btf__add_typedef(btf, "chain", first);
	convert(btf, NULL);
	for (ctf_id_t id = ctf_type_resolve(dict, ctf_lookup_by_name(dict, "chain"));
	     ctf_type_kind(dict, id) == CTF_K_POINTER; id = ctf_type_reference(dict, id))
		length++;
	assert_int_equal(length, 100000);
}

static void every_type_of_the_running_kernel_agrees_with_its_btf(void **state)
{
	if (access("/sys/kernel/btf/vmlinux", R_OK)) {
		print_message("# this kernel has no BTF\n");
		skip();
	}
	must(rmdir("btf") == 0 && symlink("/sys/kernel/btf", "btf") == 0);
	open_and_compare();
}

static int close_and_leave(void **state)
{
	dtcache_close(take_ptr(session));
	return harness_leave(state);
}

#define CASE(function) cmocka_unit_test_setup_teardown(function, harness_enter, close_and_leave)

/* struct core, and a record of the kind 20 with four bytes after it, which a typedef may name. */
static void write_later_kind(bool is_needed)
{
	static const char strings[] = "\0int\0core";
	const uint32_t types[] = { 1,
				   BTF_KIND_INT << 24,
				   4,
				   32,
				   5,
				   BTF_KIND_STRUCT << 24 | 1,
				   4,
				   5,
				   1,
				   0,
				   0,
				   20 << 24,
				   0,
				   7,
				   5,
				   BTF_KIND_TYPEDEF << 24,
				   is_needed ? 3 : 1 };
	const uint8_t layout[21][4] = { [20] = { 4 } };
	const uint32_t sections[] = { 32,
				      0,
				      sizeof(types),
				      sizeof(types) + sizeof(layout),
				      sizeof(strings),
				      sizeof(types),
				      sizeof(layout) };
	const struct btf_header start = { .magic = BTF_MAGIC, .version = BTF_VERSION };
	auto_blob struct blob file = { 0 };

	must(!blob_append(&file, &start, 4) && !blob_append(&file, sections, sizeof(sections)) &&
	     !blob_append(&file, types, sizeof(types)) &&
	     !blob_append(&file, layout, sizeof(layout)) &&
	     !blob_append(&file, strings, sizeof(strings)));
	write_file("btf/vmlinux", file.data, file.size);
}

static void a_later_kind_that_the_layout_sizes_is_skipped_unless_it_is_needed(void **state)
{
	write_later_kind(false);
	open_and_compare();
	assert_int_equal(size_of(session, NULL, "struct core"), 4);
	write_later_kind(true);
	assert_null(try_open("btf"));
	assert_contains(dtcache_errmsg(), "kind 20");
}

static void a_section_of_more_variables_than_ctf_has_members_converts(void **state)
{
	const uint32_t count = 70000;
	struct btf *btf = sample_base();
	auto_blob struct blob file = { 0 };
	struct btf_header header;
	const uint8_t *raw;
	uint32_t size;
	int variable = btf__add_var(btf, "v", BTF_VAR_GLOBAL_ALLOCATED, SAMPLE_INT);
	const struct btf_type section = { btf__add_str(btf, ".data"),
					  BTF_KIND_DATASEC << 24 | count,
					  { 4 * count } };

	/* libbpf's builder stops at 65,535. */
	raw = btf__raw_data(btf, &size);
	memcpy(&header, raw, sizeof(header));
	must(!blob_append(&file, raw, header.hdr_len + header.type_len) &&
	     !blob_append(&file, &section, sizeof(section)));
	for (uint32_t i = 0; i < count; i++)
		must(!blob_append(&file, &(struct btf_var_secinfo){ variable, 4 * i, 4 },
				  sizeof(struct btf_var_secinfo)));
	((struct btf_header *)file.data)->type_len = ((struct btf_header *)file.data)->str_off =
		file.size - header.hdr_len;
	must(!blob_append(&file, raw + header.hdr_len + header.str_off, header.str_len));
	write_file("btf/vmlinux", file.data, file.size);
	btf__free(btf);
	open_and_compare();
	assert_int_equal(ctf_type_size(dict, ctf_lookup_variable(dict, "v")), 4);
}

RUN_TESTS(TEST(a_later_kind_that_the_layout_sizes_is_skipped_unless_it_is_needed),
	  TEST(a_section_of_more_variables_than_ctf_has_members_converts),
	  CASE(a_type_tag_leaves_the_pointer_its_target),
	  CASE(each_parameter_has_its_own_type_and_varargs_stay),
	  CASE(bit_fields_keep_place_width_and_sign_and_grow_no_struct),
	  CASE(the_other_byte_order_gives_the_same_types),
	  CASE(a_bit_field_whose_width_is_in_its_integer_is_one_too),
	  CASE(a_one_byte_enum_has_one_byte),
	  CASE(an_enumerator_past_32_bits_is_left_out_and_not_cut),
	  CASE(a_signed_char_is_signed_and_bool_and_floats_are_themselves),
	  CASE(a_name_finds_the_definition_and_not_the_forward_before_it),
	  CASE(of_two_structs_with_one_name_the_first_is_found_and_both_survive),
	  CASE(vmlinux_and_a_module_each_find_their_own_struct_and_its_pointer),
	  CASE(a_module_may_point_to_a_prototype_that_only_functions_use_in_vmlinux),
	  CASE(two_enums_may_share_an_enumerator),
	  CASE(variables_have_types_unless_per_cpu_or_ambiguous),
	  CASE(a_pointer_that_precedes_its_target_is_found_by_name),
	  CASE(a_header_with_a_layout_section_gives_the_same_types),
	  CASE(the_size_of_a_pointer_comes_from_the_btf),
	  CASE(a_struct_of_gigabytes_keeps_its_offsets), CASE(a_chain_of_100000_pointers_converts),
	  CASE(every_type_of_the_running_kernel_agrees_with_its_btf))

// SPDX-License-Identifier: MIT
/* The view that new libctf opens faster must answer as the dictionary does, in any libctf. */
#include "cache/btf/parse.h"
#include "cache/convert/convert.h"
#include "cache/lookup/view.h"
#include "test/support/harness.h"
#include "tools/entries/compare.h"

static void a_view_has_every_type_and_name_of_its_dictionary(void **state)
{
	cleanup(comparison_free) struct comparison comparison = { 0 };
	cleanup(conversion_free) struct conversion conversion = { 0 };
	cleanup(parsed_btf_free) struct parsed_btf parsed = { 0 };
	auto_blob struct blob raw = { 0 }, view = { 0 };
	struct btf *btf = sample_vmlinux(16);
	ctf_sect_t strings;
	struct error err;
	ctf_dict_t *dict;

	sample_add_struct(btf, "biggest", UINT32_MAX, "first", btf__add_float(btf, "double", 8));
	btf__add_typedef(
		btf, "callback",
		btf__add_ptr(btf,
			     (int)btf__type_by_id(btf, btf__find_by_name(btf, "probe"))->type));
	sample_add_bulk(btf, "bulk", 20);
	write_btf("vmlinux", btf);
	raw = read_file("vmlinux");
	must(btf_parse_vmlinux(&raw, "vmlinux", &parsed, &err) == 0 &&
	     convert_vmlinux(&parsed, "vmlinux", &conversion, &err) == 0);

	assert_true(view_make(conversion.dict.data, conversion.dict.size, &view, &strings));
	assert_int_equal(((const ctf_header_t *)view.data)->cth_strlen, 1 + sizeof(PARENT_NAME));
	dict = ctf_bufopen(&(ctf_sect_t){ ".ctf", view.data, view.size, 1 }, NULL, &strings, NULL);
	assert_non_null(dict);
	assert_string_equal(ctf_cuname(dict), PARENT_NAME);
	compare_types(&comparison, btf, dict, "vmlinux");
	assert_true(comparison.checked > 30);
	assert_int_equal(comparison.differences, 0);
	ctf_dict_close(dict);
	btf__free(btf);
}

RUN_TESTS(TEST(a_view_has_every_type_and_name_of_its_dictionary))

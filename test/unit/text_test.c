// SPDX-License-Identifier: MIT
/* Text that people type, and text that they are shown. */
#include "cache/base/quantity.h"
#include "cache/base/text.h"
#include "cache/entry/name.h"
#include "cache/source/key.h"
#include "test/support/harness.h"

#define REFUSED UINT64_MAX

struct quantity {
	const char *text;
	uint64_t value;
};

static void check_quantities(bool (*parse)(const char *, uint64_t *), const struct quantity *cases)
{
	for (; cases->text; cases++) {
		uint64_t value = REFUSED;

		assert_int_equal(parse(cases->text, &value), cases->value != REFUSED);
		assert_int_equal(value, cases->value);
	}
}

static void sizes_read_as_in_coreutils(void **state)
{
	const struct quantity cases[] = { { "4096", 4096 },
					  { "500M", 500 << 20 },
					  { "1.5GiB", 3 << 29 },
					  { "2 GB", 2000000000 },
					  { "1k", 1024 },
					  { "0", 0 },
					  { "", REFUSED },
					  { "M", REFUSED },
					  { "-1", REFUSED },
					  { "5X", REFUSED },
					  { "1e3", REFUSED },
					  { "99999999999T", REFUSED },
					  { NULL, 0 } };
	char text[QUANTITY_TEXT_SIZE];

	check_quantities(quantity_parse_size, cases);
	assert_string_equal(quantity_format_size(text, 3 << 19), "1.5 MiB");
}

static void ages_need_a_unit_that_is_not_ambiguous(void **state)
{
	const struct quantity cases[] = {
		{ "90s", 90 },	    { "15min", 900 },	    { "1.5h", 5400 },
		{ "30d", 2592000 }, { "2 weeks", 1209600 }, { "30", REFUSED },
		{ "6M", REFUSED },  { "d", REFUSED },	    { NULL, 0 }
	};

	check_quantities(quantity_parse_age, cases);
}

static void only_plain_utf8_reaches_a_terminal(void **state)
{
	char out[128];

	assert_string_equal(text_escape(out, sizeof(out), "caf\xc3\xa9 \"x\"", TEXT_TERMINAL),
			    "caf\xc3\xa9 \"x\"");
	assert_string_equal(text_escape(out, sizeof(out), "\033[2J\n\xc2\x9b", TEXT_TERMINAL),
			    "\\x1b[2J\\x0a\\xc2\\x9b");
	assert_string_equal(
		text_escape(out, sizeof(out), "\xff\xc0\x80\xed\xa0\x80\xe2\x82", TEXT_JSON),
		"\\xff\\xc0\\x80\\xed\\xa0\\x80\\xe2\\x82");
	assert_string_equal(text_escape(out, 8, "ab\xff\xff", TEXT_TERMINAL), "ab\\xff");
}

static void only_our_own_file_names_are_taken_for_ours(void **state)
{
	static const char *const foreign[] = { "",
					       "CACHEDIR.TAG",
					       "vmlinux.ctfa",
					       "abc-00112233445566778899aabbccddeeff.v1.ctfa",
					       "ab-0011.v1.ctfa",
					       "ab-00112233445566778899aabbccddeeff.v01.ctfa",
					       "ab-00112233445566778899aabbccddeeff.ctfa" };
	const char *own = "abcd-00112233445566778899aabbccddeeff.v1.ctfa";
	const char *add_on =
		"abcd-00112233445566778899aabbccddeeff+ffeeddccbbaa99887766554433221100.v1.ctfa";
	char name[FILE_NAME_SIZE];
	struct file_name parsed;

	for (size_t i = 0; i < ARRAY_SIZE(foreign); i++)
		assert_null(file_name_parse(foreign[i], &parsed));
	assert_string_equal(file_name_parse(own, &parsed), "");
	assert_string_equal(file_name_format(name, &parsed), own);
	assert_string_equal(file_name_parse(add_on, &parsed), "");
	assert_int_equal(parsed.kind, FILE_ADD_ON);
	assert_string_equal(file_name_format(name, &parsed), add_on);
}

RUN_TESTS(TEST(sizes_read_as_in_coreutils), TEST(ages_need_a_unit_that_is_not_ambiguous),
	  TEST(only_plain_utf8_reaches_a_terminal),
	  TEST(only_our_own_file_names_are_taken_for_ours))

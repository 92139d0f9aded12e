// SPDX-License-Identifier: MIT
/* The growing string, and the parts of `check` that compare or keep long text in one. */
#include "test/support/harness.h"
#include "tools/check/message.h"
#include "tools/check/shape.h"
#include "tools/cli/strbuf.h"

static void text_of_any_length_is_kept_whole(void **state)
{
	char expected[600];

	for (int length = 0; length < 300; length++) {
		auto_strbuf struct strbuf text = { 0 };
		auto_free char *taken = NULL;

		strbuf_add(&text, "a");
		strbuf_printf(&text, "%*s", length, "");
		strbuf_add_escaped(&text, "\n");
		snprintf(expected, sizeof(expected), "a%*s\\x0a", length, "");
		assert_int_equal(strbuf_take(&text, &taken), 0);
		assert_string_equal(taken, expected);
		assert_string_equal(strbuf_text(&text), "");
	}
}

static void a_failure_leaves_no_text_until_it_is_cleared(void **state)
{
	auto_strbuf struct strbuf text = { 0 };
	char *taken;

	strbuf_add(&text, "before");
	/* The C locale cannot encode it. */
	strbuf_printf(&text, "%ls", L"\x20ac");
	strbuf_add(&text, "after");
	assert_null(strbuf_text(&text));
	assert_int_equal(strbuf_take(&text, &taken), -ENOMEM);
	assert_null(taken);
	strbuf_add(&text, "anew");
	assert_string_equal(strbuf_text(&text), "anew");
}

static void types_that_differ_only_at_the_end_of_a_long_tag_differ(void **state)
{
	cleanup(shape_free) struct shape a = { 0 }, b = { 0 };
	char type[2100];

	snprintf(type, sizeof(type), "struct s%02000d *", 1);
	assert_int_equal(shape_of_field(type, 8, false, &a), 0);
	assert_int_equal(shape_of_field(type, 8, false, &b), 0);
	assert_false(shapes_differ(&a, &b, true));
	snprintf(type, sizeof(type), "struct s%02000d *", 2);
	assert_int_equal(shape_of_field(type, 8, false, &b), 0);
	assert_true(shapes_differ(&a, &b, true));
}

static void a_long_error_of_dtrace_is_kept_whole(void **state)
{
	cleanup(message_free) struct message message = { 0 };
	char words[3000], printed[3100];

	snprintf(words, sizeof(words), "no %02900d here", 7);
	snprintf(printed, sizeof(printed),
		 "dtrace: failed to compile script a.d: [D_X] line 3: %s\n", words);
	assert_int_equal(message_read(printed, "a.d", &message), 1);
	assert_int_equal(message.line, 3);
	assert_string_equal(message.words, words);
}

RUN_TESTS(TEST(text_of_any_length_is_kept_whole),
	  TEST(a_failure_leaves_no_text_until_it_is_cleared),
	  TEST(types_that_differ_only_at_the_end_of_a_long_tag_differ),
	  TEST(a_long_error_of_dtrace_is_kept_whole))

// SPDX-License-Identifier: MIT
/* The growing string, and the parts of `check` that compare or keep long text in one. */
#include "test/support/harness.h"
#include "tools/check/message.h"
#include "tools/cli/strbuf.h"
#include "tools/query/shape.h"

static void text_of_any_length_is_kept_whole(void **state)
{
	char expected[600];

	for (int length = 0; length < 300; length++) {
		auto_strbuf struct strbuf text = { 0 };
		auto_free char *taken = NULL;

		strbuf_add(&text, "a");
		strbuf_printf(&text, "%*s", length, "");
		strbuf_add_escaped(&text, "\n", TEXT_TERMINAL);
		snprintf(expected, sizeof(expected), "a%*s\\x0a", length, "");
		taken = strbuf_take(&text);
		assert_string_equal(taken, expected);
		assert_string_equal(strbuf_text(&text), "");
	}
}

static void types_that_differ_only_at_the_end_of_a_long_tag_differ(void **state)
{
	struct event_field a = { .size = 8 }, b = a;

	snprintf(a.declaration, sizeof(a.declaration), "struct s%0240d *p", 1);
	assert_false(shapes_differ(shape_of_field(&a), shape_of_field(&a), true));
	snprintf(b.declaration, sizeof(b.declaration), "struct s%0240d *p", 2);
	assert_true(shapes_differ(shape_of_field(&a), shape_of_field(&b), true));
}

static void a_long_error_of_dtrace_is_kept_whole(void **state)
{
	struct message message = { 0 };
	char words[3000], printed[3100];

	snprintf(words, sizeof(words), "no %02900d here", 7);
	snprintf(printed, sizeof(printed),
		 "dtrace: failed to compile script a.d: [D_X] line 3: %s\n", words);
	assert_true(message_read(printed, "a.d", &message));
	assert_int_equal(message.line, 3);
	assert_string_equal(message.words, words);
	free(message.words);
}

RUN_TESTS(TEST(text_of_any_length_is_kept_whole),
	  TEST(types_that_differ_only_at_the_end_of_a_long_tag_differ),
	  TEST(a_long_error_of_dtrace_is_kept_whole))

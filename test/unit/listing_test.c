// SPDX-License-Identifier: MIT
/* What a listing leaves in doubt. test/integration/check.bats has the real DTrace's listings. */
#include "test/support/harness.h"
#include "tools/check/listing.h"

#define HEADING "\nDisassembly of clause a:::b, <dt_clause_0>:\n"
#define CALL "0017 00136: 85 0 1 0000 ffffffff    call dt_bvar_args"
#define TABLE "\n\nNAME ID OFFSET\n"

static uint32_t read_by(const char *text)
{
	return listing_arguments_read(&text, "a:::b");
}

static void each_clause_of_one_description_has_its_own_arguments(void **state)
{
	const char *text = HEADING CALL " ! arg7" TABLE "arg7 10d\n" HEADING CALL " ! args[1]" TABLE
					"args 0\n";

	assert_int_equal(listing_arguments_read(&text, "a:::b"), 1 << 7);
	assert_int_equal(listing_arguments_read(&text, "a:::b"), 1 << 1);
	assert_int_equal(listing_arguments_read(&text, "a:::b"), ALL_ARGUMENTS);
}

static void what_a_listing_does_not_show_counts_as_read(void **state)
{
	assert_int_equal(read_by(HEADING "0000 00000: 95 exit\n"), 0);
	assert_int_equal(read_by(HEADING "code in another form\n"), ALL_ARGUMENTS);
	assert_int_equal(read_by(HEADING CALL TABLE), ALL_ARGUMENTS);
	assert_int_equal(read_by(HEADING "0000 00000: 85 call dt_get_bvar" TABLE "args 0\n"),
			 ALL_ARGUMENTS);
}

RUN_TESTS(TEST(each_clause_of_one_description_has_its_own_arguments),
	  TEST(what_a_listing_does_not_show_counts_as_read))

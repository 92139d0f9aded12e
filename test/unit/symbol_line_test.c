// SPDX-License-Identifier: MIT
/* The adapter's own reading of a line of kallsyms, against libc's. */
#include "libdtrace/adapter/symbol_line.h"

#include <string.h>

#include "test/support/harness.h"

#define LINE_SIZE 1024

struct fields {
	unsigned long long address;
	char type, name[LINE_SIZE], module[LINE_SIZE];
	int count;
};

static void check(const char *line)
{
	static const char format[] = "%llx %c %s [%s";
	struct fields ours, libcs;

	memset(&ours, '?', sizeof(ours));
	memset(&libcs, '?', sizeof(libcs));
	ours.count =
		symbol_line_scan(line, format, &ours.address, &ours.type, ours.name, ours.module);
	/* NOLINTNEXTLINE(cert-err34-c): it is the peer */
	libcs.count = sscanf(line, format, &libcs.address, &libcs.type, libcs.name, libcs.module);
	assert_memory_equal(&ours, &libcs, sizeof(ours));
}

static void every_line_gives_what_sscanf_gives_however_it_is_cut_or_changed(void **state)
{
	static const char *const lines[] = { "ffffffff81000000 T _stext\n", "0 a b",
					     "ffffffffc0a01230 t probe.cold\t[alpha]\n",
					     "1ffffffff81000000 T too_long\n",
					     "12 t f\t[one] [two]\n" };

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		for (size_t at = 0; lines[i][at]; at++) {
			for (int byte = 0; byte < 256; byte++) {
				char line[LINE_SIZE];

				snprintf(line, sizeof(line), "%s", lines[i]);
				line[at] = (char)byte;
				check(line);
			}
		}
	}
}

static void any_other_format_is_left_to_sscanf(void **state)
{
	char word[8];
	int number;

	assert_int_equal(symbol_line_scan("12 t f", "%d %7s", &number, word), 2);
	assert_int_equal(number, 12);
	assert_string_equal(word, "t");
}

RUN_TESTS(TEST(every_line_gives_what_sscanf_gives_however_it_is_cut_or_changed),
	  TEST(any_other_format_is_left_to_sscanf))

// SPDX-License-Identifier: MIT
/*
 * A `dtrace` made of the stand-in for libdtrace. It prints the size of struct task from its
 * archive, or "no archive"; then its name and arguments, one to a line, and its environment. With
 * "-l", it prints only the list of traceable functions; with "-t MODULE TYPE", only that type's
 * size, which it asks for twice; and with "-x OPTION [VALUE]", whether libdtrace has got that
 * option.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "test/support/fake_dtrace.h"

/* The examiner would want more of libdtrace than the stand-in has, if it saw dtrace_open(). */
static int set_option(const char *option, const char *value)
{
	struct dtrace_hdl *dtrace = dtrace_vopen(3, 0, NULL, NULL, NULL);
	const unsigned int before = dtrace->option_count;

	dtrace_setopt(dtrace, option, value);
	printf("%s %s\n", option, dtrace->option_count > before ? "set" : "withheld");
	dtrace_close(dtrace);
	return 0;
}

int main(int argc, char **argv)
{
	struct dtrace_hdl *dtrace;
	ctf_dict_t *dict;

	if (argc > 2 && strcmp(argv[1], "-x") == 0)
		return set_option(argv[2], argv[3]);
	dtrace = dtrace_open(3, 0, NULL);
	if (!dtrace) {
		fputs("dtrace: requires additional privileges\n", stderr);
		return 1;
	}
	dtrace_setoptenv(dtrace, NULL);
	if (argc == 2 && strcmp(argv[1], "-l") == 0) {
		const bool listed =
			fake_print_file("/sys/kernel/tracing/available_filter_functions");

		dtrace_close(dtrace);
		return !listed;
	}
	if (argc == 4 && strcmp(argv[1], "-t") == 0) {
		fake_load_module(dtrace, argv[2]);
		dict = fake_load_module(dtrace, argv[2]);
		printf("%zd\n", ctf_type_size(dict, fake_lookup_by_name(dict, argv[3])));
		dtrace_close(dtrace);
		return 0;
	}
	dict = fake_load_module(dtrace, "vmlinux");
	if (dict)
		printf("%zd\n", ctf_type_size(dict, ctf_lookup_by_name(dict, "struct task")));
	else
		puts("no archive");
	dtrace_close(dtrace);
	for (int i = 0; i < argc; i++)
		puts(argv[i]);
	for (char **variable = environ; *variable; variable++)
		puts(*variable);
	return 0;
}

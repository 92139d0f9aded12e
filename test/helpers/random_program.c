// SPDX-License-Identifier: MIT
/*
 * random_program SEED prints a C program of random types. Compiled for BPF it gives their BTF.
 * Compiled with CHECKING and linked with layout_check.c, it holds a session's answers against the
 * compiler's own sizeof and offsetof.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "cache/base/cleanup.h"

#define TYPES 60

static const struct {
	const char *name;
	int bits; /* 0 if it cannot be a bit-field */
} scalars[] = {
	{ "signed char", 8 }, { "unsigned char", 8 },
	{ "short", 16 },      { "unsigned short", 16 },
	{ "int", 32 },	      { "unsigned int", 32 },
	{ "long long", 64 },  { "unsigned long long", 64 },
	{ "_Bool", 0 },	      { "float", 0 },
	{ "double", 0 },      { "void *", 0 },
};

static unsigned int seed;
static char names[TYPES][32];
static int depths[TYPES]; /* of nesting, which is kept low so that sizes stay small */
static int defined, member_count;
static FILE *checks;

static int below(size_t limit)
{
	return rand_r(&seed) % (int)limit;
}

static const char *any_type(void)
{
	int earlier = defined ? below(defined) : 0;

	if (!defined || below(2) || depths[earlier] > 2)
		return scalars[below(ARRAY_SIZE(scalars))].name;
	if (depths[defined] <= depths[earlier])
		depths[defined] = depths[earlier] + 1;
	return names[earlier];
}

static void declare(const char *name)
{
	const char *type = any_type();
	int form = below(8), length = 1 + below(4);

	if (form == 0)
		printf("%s %s[%d]", type, name, length);
	else if (form == 1)
		printf("%s %s[%d][2]", type, name, length);
	else if (form == 2)
		printf("%s const *%s", type, name);
	else if (form == 3)
		printf("int (*%s)(%s *, long, ...)", name, type);
	else
		printf("%s %s", type, name);
}

static void add_members(int depth)
{
	for (int left = 1 + below(7); left; left--) {
		int form = below(10), integer = below(8);
		char name[16];

		snprintf(name, sizeof(name), "m%d", member_count++);
		if (form < 3) {
			printf("%s %s : %d;\n", scalars[integer].name, name,
			       1 + below(scalars[integer].bits));
			fprintf(checks, "CHECK_BITS(%s, %s);\n", names[defined], name);
		} else if (form == 3 && depth < 2) {
			printf("%s {\n", below(2) ? "struct" : "union");
			add_members(depth + 1);
			puts("};");
		} else {
			declare(name);
			puts(below(12) ? ";" : " __attribute__((aligned(16)));");
			fprintf(checks, "CHECK_MEMBER(%s, %s);\n", names[defined], name);
		}
	}
}

static void add_type(void)
{
	static const char *const keywords[] = { "struct ", "struct ", "struct ",
						"union ",  "enum ",   "" };
	const char *keyword = keywords[below(ARRAY_SIZE(keywords))],
		   *packed = below(3) ? "" : " __attribute__((packed))";
	char *name = names[defined];

	snprintf(name, sizeof(names[0]), "%st%d", keyword, defined);
	if (!*keyword) {
		printf("typedef ");
		declare(name);
		puts(";");
	} else {
		printf("%s {\n", name);
		for (int left = *keyword == 'e' ? 1 + below(4) : 0; left; left--, member_count++) {
			int range = 2 << below(29);

			printf("E%d = %d,\n", member_count, below(range) - range / 4);
			fprintf(checks, "CHECK_ENUMERATOR(%s, E%d);\n", name, member_count);
		}
		if (*keyword != 'e')
			add_members(0);
		printf("}%s;\n", packed);
	}
	printf("%s v%d;\n", name, defined);
	fprintf(checks, "CHECK_SIZE(%s, v%d);\n", name, defined);
}

int main(int argc, char **argv)
{
	auto_free char *text = NULL;
	size_t size;

	checks = open_memstream(&text, &size);
	if (argc != 2 || !checks)
		return 2;
	seed = strtoul(argv[1], NULL, 10);
	for (defined = 0; defined < TYPES; defined++)
		add_type();
	fclose(checks);
	printf("#ifdef CHECKING\n#include \"test/helpers/layout_check.h\"\nvoid "
	       "check_all(void)\n{\n%s}\n#endif\n",
	       text);
	return 0;
}

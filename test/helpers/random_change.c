// SPDX-License-Identifier: MIT
/*
 * random_change SEED pahole|bpf writes old.c, a random C program, and new.c, the same with one
 * thing changed. It prints the name of the changed symbol. The file "listing" gets the symbols that
 * differ, and "details" the first two words of each line that tells how.
 *
 * Each name has two meanings: a tag, and a typedef, function or variable. Types that may change are
 * used only through pointers, so that a change reaches no other symbol.
 *
 * The last argument says what will write the BTF. pahole leaves out variables and the dimensions of
 * arrays, and clang 14 for BPF cuts enumerators to 32 bits.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cache/base/cleanup.h"

#define NAMES 16
#define MAX_DEPTH 2
#define TEXT_SIZE 64

/* Seeds take these in turn. */
enum change {
	CHANGE_TYPE,
	CHANGE_SIGN,
	CHANGE_TARGET,
	CHANGE_QUALIFIER,
	CHANGE_LENGTH,
	CHANGE_WIDTH,
	CHANGE_ORDER,
	CHANGE_MEMBERS,
	CHANGE_NESTED_TYPE,
	CHANGE_VALUE,
	CHANGE_ENUMERATORS,
	CHANGE_PARAMETERS,
	CHANGE_FUNCTIONS,
	CHANGE_PARAMETER_NAME,
	CHANGE_ONLY_ONE_RECORDS, /* the high half of a value, or the order of dimensions */
	CHANGE_COUNT
};

/* In pairs that differ by sign. Neighbouring pairs differ by more than a typedef. */
static const struct {
	const char *name;
	int bits;
} integers[] = {
	{ "signed char", 8 }, { "unsigned char", 8 },
	{ "short", 16 },      { "unsigned short", 16 },
	{ "char", 8 },	      { "u8", 8 },
	{ "int", 32 },	      { "unsigned", 32 },
	{ "long", 64 },	      { "unsigned long", 64 },
	{ "long long", 64 },  { "unsigned long long", 64 },
	{ "s32", 32 },	      { "u32", 32 },
};

static const char prelude[] = "typedef int s32; typedef unsigned u32; typedef unsigned char u8;\n"
			      "struct fixed { s32 a; u32 b; u8 c; } keep_fixed;\n";

static bool is_bpf;
static enum change wanted;
static int chosen_place = -1;
static FILE *listing, *details;

/* The state of one pass. All passes draw the same random numbers. */
static struct pass {
	FILE *out;
	unsigned int seed;
	bool is_new;
	int places, next_name, depth, type_count;
	const char *kind; /* of the symbol that is being written; NULL if the BTF will lack it */
	char name[TEXT_SIZE];
	char types[2 * NAMES][TEXT_SIZE]; /* a keyword, which a typedef lacks, a space and a name */
} pass;

#define emit(...) fprintf(pass.out, __VA_ARGS__)

static int below(size_t limit)
{
	return rand_r(&pass.seed) % (int)limit;
}

/* Counts a place where @change could be made. True at the chosen one, in both programs. */
static bool is_chosen(enum change change)
{
	return pass.kind && change == wanted && pass.places++ == chosen_place;
}

/* An empty @path stands for the symbol's own type. */
static void expect(const char *what, const char *path)
{
	if (!pass.is_new)
		return;
	if (!ftell(details)) {
		fprintf(listing, "changed %s %s\n", pass.kind, pass.name);
		fprintf(details, "changed %s\n", pass.kind);
		puts(pass.name);
	}
	if (*path)
		fprintf(details, "%s %s\n", what, path);
	else
		fputs("was\n", details);
}

/* True if the type at @path must now be written in its changed form. */
static bool retypes(enum change change, const char *path)
{
	if (!is_chosen(change))
		return false;
	expect("retyped", path);
	return pass.is_new;
}

/* What only one of the programs has is added or removed by turns. */
static const char *verdict(void)
{
	return chosen_place % 2 ? "added" : "removed";
}

static bool has_extra(void)
{
	return pass.is_new == chosen_place % 2;
}

/* Writes the path of a new name within @outer, and returns that name. */
static const char *new_name(char path[TEXT_SIZE], const char *outer, char letter)
{
	snprintf(path, TEXT_SIZE, "%s%s%c%d", outer, *outer ? "." : "", letter, pass.next_name++);
	return strrchr(path, letter);
}

/* Returns the width of the integer that it wrote. */
static int write_integer(const char *path)
{
	size_t index = below(ARRAY_SIZE(integers));

	if (retypes(CHANGE_SIGN, path))
		index ^= 1;
	if (retypes(pass.depth > 1 ? CHANGE_NESTED_TYPE : CHANGE_TYPE, path))
		index = (index + 2) % ARRAY_SIZE(integers);
	emit("%s ", integers[index].name);
	return integers[index].bits;
}

static void write_scalar(const char *path)
{
	bool is_const = below(2);
	int target;

	if (!pass.type_count || below(3)) {
		write_integer(path);
		return;
	}
	target = below(pass.type_count);
	/* gcc loses the name of an array's typedef under const, so only tags get one. */
	if (*pass.types[target] == ' ')
		is_const = false;
	else
		is_const ^= retypes(CHANGE_QUALIFIER, path);
	emit("%s%s *", is_const ? "const " : "",
	     retypes(CHANGE_TARGET, path) ? "void" : pass.types[target]);
}

static void write_parameters(const char *path)
{
	emit("(int first");
	for (int left = below(3); left; left--) {
		emit(", ");
		write_scalar(path);
		emit("p%d", left);
		if (is_chosen(CHANGE_PARAMETER_NAME) && pass.is_new) {
			emit("_renamed");
			puts(pass.name);
		}
	}
	emit(retypes(CHANGE_PARAMETERS, path) ? ", long last)" : ")");
}

/* An enumerator is a symbol of its own if its enum has no name. */
static void write_enumerators(const char *outer, bool has_name)
{
	const bool is_signed = below(2), is_wide = below(2) && !is_bpf;
	char path[TEXT_SIZE];
	const char *name;

	emit("{\n");
	for (int left = 1 + below(3); left; left--) {
		unsigned long long value = 2 + below(1 << 30), flip = 0;

		name = new_name(path, outer, 'E');
		if (is_wide)
			value |= (1ull + below(1 << 30)) << 32 | (is_signed ? 0 : 1ull << 63);
		if (is_chosen(CHANGE_VALUE))
			flip = 1;
		if (is_wide && is_chosen(CHANGE_ONLY_ONE_RECORDS))
			flip = 1ull << (32 + chosen_place % 30);
		if (flip && pass.is_new) {
			value ^= flip;
			expect("value", path);
			if (!has_name)
				fprintf(listing, "changed enumerator %s\n", name);
		}
		emit(is_signed ? "%s = -%lluLL,\n" : "%s = %lluULL,\n", name, value);
	}
	name = new_name(path, outer, 'E');
	if (is_chosen(CHANGE_ENUMERATORS)) {
		expect(verdict(), path);
		if (pass.is_new && !has_name)
			fprintf(listing, "%s enumerator %s\n", verdict(), name);
		if (has_extra())
			emit("%s = 0,\n", name);
	}
	emit("} ");
}

static void declare(const char *name, const char *path);
static void write_members(const char *outer, bool is_struct);

static void write_nameless_composite(const char *path)
{
	const bool is_struct = below(3);

	emit(is_struct ? "struct " : "union ");
	write_members(path, is_struct);
}

static void write_bit_field(const char *name, const char *path)
{
	const int draw = below(64), limit = write_integer(path);
	int width = 1 + draw % limit;

	if (retypes(CHANGE_WIDTH, path))
		width = 1 + width % limit;
	emit("%s : %d", name, width);
}

/* Both have one type, so no other member moves. In a union nothing moves at all. */
static void write_twins(const char *outer, const char *name, const char *path, bool is_struct)
{
	char other_path[TEXT_SIZE];
	const char *other = new_name(other_path, outer, 'm');

	if (!is_chosen(CHANGE_ORDER) || !pass.is_new) {
		emit("short %s, %s", name, other);
		return;
	}
	emit("short %s, %s", other, name);
	if (is_struct) {
		expect("moved", other_path);
		expect("moved", path);
	} else {
		puts(pass.name);
	}
}

static void write_members(const char *outer, bool is_struct)
{
	char path[TEXT_SIZE];

	pass.depth++;
	emit("{\n");
	for (int left = 1 + below(5); left; left--) {
		const char *name = new_name(path, outer, 'm');
		const int form = below(8);

		if (form < 2)
			write_bit_field(name, path);
		else if (form == 2)
			write_twins(outer, name, path, is_struct);
		else if (form == 3 && pass.depth <= MAX_DEPTH)
			write_nameless_composite(outer);
		else
			declare(name, path);
		emit(";\n");

		name = new_name(path, outer, 'm');
		if (is_chosen(CHANGE_MEMBERS)) {
			expect(verdict(), path);
			if (has_extra())
				emit("char %s;\n", name);
		}
	}
	emit("} ");
	pass.depth--;
}

static void declare(const char *name, const char *path)
{
	const int base = below(8), form = below(8);
	int length = 3 + below(3);

	if (base < 2 && pass.depth <= MAX_DEPTH) {
		write_nameless_composite(path);
	} else if (base == 2) {
		emit("enum ");
		write_enumerators(path, false);
	} else if (base == 3) {
		emit("struct fixed ");
	} else {
		write_scalar(path);
	}

	if (form < 3)
		length += retypes(CHANGE_LENGTH, path);
	if (form == 0 && is_bpf && retypes(CHANGE_ONLY_ONE_RECORDS, path)) {
		emit("%s[2][%d]", name, length);
	} else if (form < 3) {
		static const char *const before[] = { "", "*", "(*" };

		emit("%s%s%s[%d]%s", before[form], name, form == 2 ? ")" : "", length,
		     form ? "" : "[2]");
	} else if (form == 3) {
		emit("(*%s)", name);
		write_parameters(path);
	} else {
		emit("%s%s", form == 4 ? "*" : "", name);
	}
}

/*
 * A compiler describes only the types that are used. Behind a plain pointer clang 14 may only
 * declare a struct, and within an array gcc loses the typedef of another array.
 */
static void keep_type(const char *keyword)
{
	char *type = pass.types[pass.type_count++];

	snprintf(type, TEXT_SIZE, "%s %.16s", keyword, pass.name);
	emit(";\n%s (*keep%d)%s;\n", type, pass.type_count, *keyword ? "[1]" : "");
}

static void write_tag(void)
{
	static const char *const keywords[] = { "struct", "struct", "union", "enum" };

	pass.kind = keywords[below(ARRAY_SIZE(keywords))];
	emit("%s %s ", pass.kind, pass.name);
	if (*pass.kind == 'e')
		write_enumerators("", true);
	else
		write_members("", *pass.kind == 's');
	keep_type(pass.kind);
}

static void write_second_meaning(void)
{
	const int form = below(3);

	pass.kind = "function";
	if (form == 0) {
		write_scalar("");
		emit("%s", pass.name);
		write_parameters("");
		emit(" { return 0; }\n");
	} else if (form == 1) {
		pass.kind = "typedef";
		emit("typedef ");
		declare(pass.name, "");
		keep_type("");
	} else if (below(3)) {
		pass.kind = is_bpf ? "variable" : NULL;
		declare(pass.name, "");
		emit(";\n");
	} else if (is_chosen(CHANGE_FUNCTIONS)) {
		if (has_extra())
			emit("void %s(void) {}\n", pass.name);
		if (pass.is_new) {
			fprintf(listing, "%s function %s\n", verdict(), pass.name);
			fprintf(details, "%s function\n", verdict());
			puts(pass.name);
		}
	}
}

static FILE *create(const char *path)
{
	FILE *file = fopen(path, "w");

	if (!file) {
		perror(path);
		exit(2);
	}
	return file;
}

static void write_program(const char *path, unsigned int seed, bool is_new)
{
	pass = (struct pass){ .out = create(path), .seed = seed, .is_new = is_new };
	emit("%s", prelude);
	for (int i = 0; i < NAMES; i++) {
		snprintf(pass.name, sizeof(pass.name), "x%d", i);
		write_tag();
		write_second_meaning();
	}
	fclose(pass.out);
}

int main(int argc, char **argv)
{
	unsigned int seed;

	if (argc != 3)
		return 2;
	seed = strtoul(argv[1], NULL, 10);
	is_bpf = strcmp(argv[2], "bpf") == 0;
	wanted = seed % CHANGE_COUNT;
	listing = create("listing");
	details = create("details");

	/* A pass without a change counts the places for one. A program may have none. */
	while (!pass.places) {
		seed = rand_r(&seed);
		write_program("old.c", seed, false);
	}
	chosen_place = below(pass.places);
	write_program("old.c", seed, false);
	write_program("new.c", seed, true);
	return fclose(listing) || fclose(details);
}

// SPDX-License-Identifier: MIT
/* Writes sample BTF for the tests that are scripts. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/support/sample.h"

#define USAGE                                                                              \
	"make_btf vmlinux DIR COMM_SIZE | module DIR NAME DATA_SIZE | named FILE NAME |\n" \
	"         typedef FILE NAME | chain FILE LENGTH | tangle FILE | wide FILE |\n"     \
	"         twins FILE COUNT | device FILE OFFSET | distilled BASE SPLIT |\n"        \
	"         sample DIR | bulk DIR STRUCTS MODULES |\n"                               \
	"         variadic FILE | constant FILE | relocated FILE BASE SPLIT\n"

static unsigned int number(const char *text)
{
	return strtoul(text, NULL, 10);
}

/* struct odd, whose one member has this name. */
static struct btf *named(const char *name)
{
	struct btf *btf = sample_base();

	sample_add_struct(btf, "odd", 4, name, SAMPLE_INT);
	return btf;
}

/* typedef int ***...*chain. */
static struct btf *chain(unsigned int length)
{
	struct btf *btf = sample_base();
	int id = SAMPLE_INT;

	while (length--)
		id = btf__add_ptr(btf, id);
	btf__add_typedef(btf, "chain", id);
	return btf;
}

/* The typedefs unions and prototypes, each of which doubles at every one of 30 levels. */
static struct btf *tangle(void)
{
	struct btf *btf = sample_base();
	int inner = SAMPLE_INT, parameter = SAMPLE_INT;

	for (int level = 0; level < 30; level++) {
		int id = btf__add_union(btf, NULL, 4);

		btf__add_field(btf, "a", inner, 0, 0);
		btf__add_field(btf, "b", inner, 0, 0);
		inner = id;
		id = btf__add_func_proto(btf, 0);
		btf__add_func_param(btf, NULL, parameter);
		btf__add_func_param(btf, NULL, parameter);
		parameter = btf__add_ptr(btf, id);
	}
	btf__add_typedef(btf, "unions", inner);
	btf__add_typedef(btf, "prototypes", parameter);
	return btf;
}

/* An enum with one value past 32 bits. */
static struct btf *wide(void)
{
	struct btf *btf = sample_base();

	btf__add_enum64(btf, "e", 8, false);
	btf__add_enum64_value(btf, "A", 1);
	btf__add_enum64_value(btf, "B", 1ull << 40);
	return btf;
}

/* So many of struct twin and of enum twin. The enums differ only above bit 32. */
static struct btf *twins(unsigned int count)
{
	struct btf *btf = sample_base();

	for (unsigned int i = 1; i <= count; i++) {
		sample_add_struct(btf, "twin", 4 * i, "first", SAMPLE_INT);
		btf__add_enum64(btf, "twin", 8, false);
		btf__add_enum64_value(btf, "TOP", (uint64_t)i << 40);
	}
	return btf;
}

/* void say(int first, ...) and void take(struct large first). */
static struct btf *variadic(void)
{
	struct btf *btf = sample_base();
	int large = sample_add_struct(btf, "large", 24, "first", SAMPLE_INT);
	int prototype = btf__add_func_proto(btf, 0);

	btf__add_func_param(btf, "first", SAMPLE_INT);
	btf__add_func_param(btf, NULL, 0);
	btf__add_func(btf, "say", BTF_FUNC_STATIC, prototype);
	prototype = btf__add_func_proto(btf, 0);
	btf__add_func_param(btf, "first", large);
	btf__add_func(btf, "take", BTF_FUNC_STATIC, prototype);
	return btf;
}

/* A module with void inspect(const struct own *subject). */
static struct btf *constant(void)
{
	struct btf *btf = btf__new_empty_split(sample_vmlinux(16));
	int own = sample_add_struct(btf, "own", 4, "first", SAMPLE_INT);
	int pointer = btf__add_ptr(btf, btf__add_const(btf, own));
	int prototype = btf__add_func_proto(btf, 0);

	btf__add_func_param(btf, "subject", pointer);
	btf__add_func(btf, "inspect", BTF_FUNC_STATIC, prototype);
	return btf;
}

/* A module with struct dev { struct priv *p; }, whose p->x is at this offset. */
static struct btf *device(unsigned int offset)
{
	struct btf *btf = btf__new_empty_split(sample_vmlinux(16));
	int priv = btf__add_struct(btf, "priv", 64);

	btf__add_field(btf, "x", SAMPLE_INT, 8 * offset, 0);
	sample_add_struct(btf, "dev", 8, "p", btf__add_ptr(btf, priv));
	return btf;
}

/* Writes the .BTF of a module built out of tree, and returns its .BTF.base. */
static struct btf *distilled(const char *split_path)
{
	struct btf *base = btf__new_empty(), *split;
	int task = sample_add_struct(base, "task", 32, NULL, 0);

	split = btf__new_empty_split(base);
	sample_add_struct(split, "outside", 32, "task", task);
	write_btf(split_path, split);
	btf__free(split);
	return base;
}

/* Writes the modules, of 40 structs each, and returns vmlinux. */
static struct btf *bulk(unsigned int structs, unsigned int modules)
{
	struct btf *btf = sample_vmlinux(16);
	char name[32];

	sample_add_bulk(btf, "bulk", structs);
	for (unsigned int i = 0; i < modules; i++) {
		struct btf *module = btf__new_empty_split(btf);

		snprintf(name, sizeof(name), "m%u", i);
		sample_add_bulk(module, name, 40);
		write_btf(name, module);
		btf__free(module);
	}
	return btf;
}

/* What the kernel makes of such a module as it loads it: libbpf and the kernel share that code. */
static struct btf *relocated(const char *base, const char *split)
{
	int (*relocate)(struct btf *, const struct btf *) = dlsym(RTLD_DEFAULT, "btf__relocate");
	struct btf *stand_in = btf__parse_raw(base), *btf = btf__parse_raw_split(split, stand_in);

	must(btf && relocate && relocate(btf, sample_vmlinux(16)) == 0);
	btf__free(stand_in);
	return btf;
}

int main(int argc, char **argv)
{
	const char *what = argc > 2 ? argv[1] : "", *path = argc > 2 ? argv[2] : "";
	struct btf *btf = NULL;

	if (argc == 3 && strcmp(what, "sample") == 0) {
		write_vmlinux(path, 16);
		write_module(path, "alpha", 8);
		write_module(path, "beta", 16);
	} else if (argc == 4 && strcmp(what, "vmlinux") == 0) {
		write_vmlinux(path, number(argv[3]));
	} else if (argc == 5 && strcmp(what, "module") == 0) {
		write_module(path, argv[3], number(argv[4]));
	} else if (argc == 4 && strcmp(what, "named") == 0) {
		btf = named(argv[3]);
	} else if (argc == 4 && strcmp(what, "typedef") == 0) {
		btf = sample_base();
		btf__add_typedef(btf, argv[3], SAMPLE_INT);
	} else if (argc == 4 && strcmp(what, "twins") == 0) {
		btf = twins(number(argv[3]));
	} else if (argc == 3 && strcmp(what, "variadic") == 0) {
		btf = variadic();
	} else if (argc == 3 && strcmp(what, "constant") == 0) {
		btf = constant();
	} else if (argc == 4 && strcmp(what, "device") == 0) {
		btf = device(number(argv[3]));
	} else if (argc == 4 && strcmp(what, "chain") == 0) {
		btf = chain(number(argv[3]));
	} else if (argc == 3 && strcmp(what, "tangle") == 0) {
		btf = tangle();
	} else if (argc == 3 && strcmp(what, "wide") == 0) {
		btf = wide();
	} else if (argc == 4 && strcmp(what, "distilled") == 0) {
		btf = distilled(argv[3]);
	} else if (argc == 5 && strcmp(what, "relocated") == 0) {
		btf = relocated(argv[3], argv[4]);
	} else if (argc == 5 && strcmp(what, "bulk") == 0) {
		must(mkdir(path, 0755) == 0 && chdir(path) == 0);
		btf = bulk(number(argv[3]), number(argv[4]));
		path = "vmlinux";
	} else {
		fputs(USAGE, stderr);
		return 2;
	}
	if (btf) {
		struct btf *base = (struct btf *)btf__base_btf(btf);

		write_btf(path, btf);
		btf__free(btf);
		btf__free(base);
	}
	return 0;
}

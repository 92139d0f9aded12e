// SPDX-License-Identifier: MIT
/*
 * random_d BTF-DIR OUT-DIR FIRST COUNT: writes the D programs SEED.d, over the types of a kernel.
 *
 * Each picks a route into some struct, such as `->ops->open`, and reaches the value at its end
 * twice: through casts, or through variables, structs, unions, typedefs, arrays, inlines and
 * translators that it declares. Then it has the two values meet in one statement. Programs are
 * short, since any error that DTrace finds by itself would hide one that only we cause.
 */
#include <glob.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/sample.h"

#define MAX_STEPS 6
#define MAX_UNITS 5000

/* vmlinux or a module. */
struct unit {
	const char *name;
	struct btf *btf;
	uint32_t first_id;
};

/* Step 0 is a named struct. Each later step follows a member, a pointer or an array. */
struct route {
	const struct unit *unit;
	unsigned int length;
	struct {
		uint32_t type;
		const char *format; /* makes this step's value of the last one's */
	} steps[MAX_STEPS];
};

static struct unit units[MAX_UNITS];
static size_t unit_count;
static unsigned int seed, name_count;
static FILE *declarations;
static const char *prologue; /* statements that come before the last */

static unsigned int below(size_t limit)
{
	return rand_r(&seed) % limit;
}

#define ONE_OF(...)                                                      \
	({                                                               \
		const char *const choices_[] = { __VA_ARGS__ };          \
		choices_[below(sizeof(choices_) / sizeof(choices_[0]))]; \
	})

/* The result is never freed. */
__attribute__((format(printf, 1, 2))) static const char *text(const char *format, ...)
{
	va_list args;
	char *result;

	va_start(args, format);
	must(vasprintf(&result, format, args) >= 0);
	va_end(args);
	return result;
}

/* Writes @pattern with @type in place of each T, @value for each V, and @name for each N. */
static const char *fill(const char *pattern, const char *type, const char *value, const char *name)
{
	const char *result = "";

	for (; *pattern; pattern++) {
		const char *word = *pattern == 'T' ? type : *pattern == 'V' ? value : name;

		result = strchr("TVN", *pattern) ? text("%s%s", result, word) :
						   text("%s%c", result, *pattern);
	}
	return result;
}

static const struct btf_type *bare(const struct btf *btf, uint32_t id)
{
	const struct btf_type *t = btf__type_by_id(btf, id);

	while (btf_is_mod(t) || btf_is_typedef(t))
		t = btf__type_by_id(btf, t->type);
	return t;
}

/* The type's name in D, or NULL if it has none. */
static const char *spell(const struct unit *unit, uint32_t id)
{
	const struct btf_type *t = btf__type_by_id(unit->btf, id);
	const char *name = btf__name_by_offset(unit->btf, t->name_off), *keyword = "", *inner;

	if (!id)
		return "void";
	if (btf_is_mod(t) || (btf_is_typedef(t) && below(8) == 0))
		return spell(unit, t->type);
	if (btf_is_ptr(t)) {
		inner = spell(unit, t->type);
		return inner ? text("%s *", inner) : NULL;
	}
	if (!*name)
		return NULL;
	if (btf_is_int(t) || btf_is_float(t))
		return name;
	if (btf_is_any_enum(t))
		keyword = "enum ";
	else if (btf_is_union(t) || (btf_is_fwd(t) && btf_kflag(t)))
		keyword = "union ";
	else if (!btf_is_typedef(t))
		keyword = "struct ";
	if (below(3))
		return text("%s%s", keyword, name);
	return text("%s%s`%s", keyword, id < unit->first_id ? "vmlinux" : unit->name, name);
}

static bool take_step(struct route *route)
{
	const struct btf *btf = route->unit->btf;
	const struct btf_type *t = bare(btf, route->steps[route->length - 1].type);
	const char *format, *name;
	uint32_t type;

	if (btf_is_ptr(t)) {
		type = t->type;
		format = "(*V)";
	} else if (btf_is_array(t)) {
		type = btf_array(t)->type;
		format = "V[0]";
	} else if (btf_is_composite(t) && btf_vlen(t)) {
		const struct btf_member *member = btf_members(t) + below(btf_vlen(t));

		/* Most members are integers, of which little is to be learnt. */
		for (int i = 0; i < 2 && btf_is_int(bare(btf, member->type)); i++)
			member = btf_members(t) + below(btf_vlen(t));
		name = btf__name_by_offset(btf, member->name_off);
		if (strpbrk(name, "TVN"))
			return false;
		type = member->type;
		format = *name ? text("V.%s", name) : "V";
	} else {
		return false;
	}
	if (!type || btf_is_func_proto(bare(btf, type)) || btf_is_fwd(bare(btf, type)))
		return false;
	route->steps[route->length].type = type;
	route->steps[route->length++].format = format;
	return true;
}

static void pick_route(struct route *route)
{
	const struct btf_type *t;
	const unsigned int wanted = 1 + below(MAX_STEPS);

	do {
		const struct unit *unit = &units[below(3) ? 0 : below(unit_count)];
		const uint32_t count = btf__type_cnt(unit->btf) - unit->first_id;

		*route = (struct route){ .unit = unit, .length = 1 };
		route->steps[0].type = count ? unit->first_id + below(count) : 0;
		t = btf__type_by_id(unit->btf, route->steps[0].type);
	} while (!btf_is_composite(t) || !t->name_off);
	while (route->length < wanted && take_step(route))
		continue;
}

/* Each declares something, and gives an expression of the type T. V is such an expression. */
static const struct holder {
	const char *declaration, *statement, *expression;
} holders[] = {
	{ "", "", "V" },
	{ "", "", "V" },
	{ "", "", "(**(T **)arg1)" },
	{ "", "N = V;", "N" },
	{ "", "this->N = &V;", "(*this->N)" },
	{ "T N;", "", "N" },
	{ "self T N;", "", "self->N" },
	{ "this T N;", "", "this->N" },
	{ "T *N; T *N;", "", "(*N)" },
	{ "T **N; T **N;", "", "(**N)" },
	{ "self T ***N; self T ***N;", "", "(***self->N)" },
	{ "T N[2];", "", "N[1]" },
	{ "T N[int];", "", "N[1]" },
	{ "T *N[T **]; T *N[T **];", "", "(*N[(T **)arg1])" },
	{ "ERROR { N = &V; } T *N;", "", "(*N)" },
	{ "struct N_s { char pad; T m; }; struct N_s N;", "", "N.m" },
	{ "struct N_s { T m; }; this struct N_s N;", "", "this->N.m" },
	{ "struct N_s { T *m; }; self struct N_s N;", "", "(*self->N.m)" },
	{ "struct N_s { T m[3]; T *p[2]; }; struct N_s *N;", "", "N->m[2]" },
	{ "struct N_s { struct { T *p[2]; } in; }; struct N_s N;", "", "(*N.in.p[1])" },
	{ "union N_u { long pad; T m; }; union N_u N;", "", "N.m" },
	{ "typedef T N_t; N_t N;", "", "N" },
	{ "typedef T N_t;", "", "(*(N_t *)arg1)" },
	{ "typedef T *N_t; this N_t N;", "", "(*this->N)" },
	{ "typedef T N_t[2];", "", "(*(N_t *)arg1)[1]" },
	{ "inline T N = V;", "", "N" },
	{ "inline T *N[int i] = &V;", "", "(*N[1])" },
	{ "typedef T N_t; inline N_t N = V;", "", "N" },
	{ "struct N_s { T m; }; translator struct N_s < T in > { m = in; };", "",
	  "xlate < struct N_s > (V).m" },
	{ "struct N_s { T *m; }; translator struct N_s < T *in > { m = in; };", "",
	  "(*xlate < struct N_s * > (&V)->m)" },
	{ "typedef struct { T m; } N_t; translator N_t < int in > { m = V; };", "",
	  "xlate < N_t > (1).m" },
	{ "typedef T N_t; struct N_s { N_t m; }; translator struct N_s < N_t in > { m = in; }; "
	  "inline struct N_s *N = xlate < struct N_s * > (V);",
	  "", "N->m" },
};

static const char *hold(const char *type, const char *value)
{
	const struct holder *holder = &holders[below(sizeof(holders) / sizeof(*holders))];
	const char *name = text("own%u", name_count++);

	fprintf(declarations, "%s\n", fill(holder->declaration, type, value, name));
	prologue = text("%s %s", prologue, fill(holder->statement, type, value, name));
	return fill(holder->expression, type, value, name);
}

/* An expression for the value at the end of the route. One or two steps go through a holder. */
static const char *follow(const struct route *route)
{
	const unsigned int held = below(route->length), also = below(3 * (size_t)route->length);
	const char *value = text("(*(%s *)arg0)", spell(route->unit, route->steps[0].type));

	for (unsigned int i = 0; i < route->length; i++) {
		const char *type = spell(route->unit, route->steps[i].type);

		if (i)
			value = fill(route->steps[i].format, NULL, value, NULL);
		if (type && (i == held || i == also))
			value = hold(type, value);
	}
	return value;
}

/* V and N are the two values, and T is their type. */
static const char *pick_statement(const struct btf_type *t)
{
	if (below(3) == 0)
		return ONE_OF("trace(&V == &N);", "trace(arg2 ? &V : &N);", "trace(&V - &N);",
			      "p = &V; p = &N;", "trace(sizeof(V) + sizeof(N));", "print(&V);",
			      "keyed[&V] = 1; keyed[&N] = 2;", "*(T *)arg2 = V;");
	if (btf_is_composite(t) || btf_is_array(t))
		return ONE_OF("V = N;", "v = V; v = N;", "self->v = arg2 ? V : N;", "trace(V);",
			      "keyed[V] = 1; keyed[N] = 2;", "this->v = (T)V;");
	return ONE_OF("V = N;", "v = V; v = N;", "trace(V == N);", "trace(V < N);",
		      "trace(arg2 ? V : N);", "trace((T)V != N);",
		      "@[V] = count(); @[N] = count();", "keyed[V] = 1; keyed[N] = 2;",
		      "printf(\"%x %d\", (long)V, !N);");
}

static void write_program(const char *path)
{
	struct route route, other;
	const char *first, *second;
	uint32_t type;

	declarations = fopen(path, "we");
	must(declarations);
	prologue = "";
	name_count = 0;
	pick_route(&route);
	other = route;
	/* DTrace also takes some types for compatible that C would not. */
	if (below(10) == 0)
		pick_route(&other);
	type = route.steps[route.length - 1].type;
	first = follow(&route);
	second = follow(&other);
	fprintf(declarations, "BEGIN {%s %s }\n", prologue,
		fill(pick_statement(bare(route.unit->btf, type)), spell(route.unit, type) ?: "long",
		     first, second));
	must(fclose(declarations) == 0);
}

static void load_units(const char *dir)
{
	glob_t files;

	units[unit_count++] =
		(struct unit){ "vmlinux", btf__parse_raw(text("%s/vmlinux", dir)), 1 };
	must(units[0].btf && glob(text("%s/*", dir), 0, NULL, &files) == 0);
	for (size_t i = 0; i < files.gl_pathc && unit_count < MAX_UNITS; i++) {
		const char *path = files.gl_pathv[i];

		if (strcmp(basename(path), "vmlinux") == 0)
			continue;
		units[unit_count] =
			(struct unit){ basename(path), btf__parse_raw_split(path, units[0].btf),
				       btf__type_cnt(units[0].btf) };
		must(units[unit_count++].btf);
	}
}

int main(int argc, char **argv)
{
	unsigned long first, count;

	if (argc != 5)
		return 2;
	first = strtoul(argv[3], NULL, 10);
	count = strtoul(argv[4], NULL, 10);
	load_units(argv[1]);
	for (unsigned long number = first; number < first + count; number++) {
		/* Neighbouring seeds would start with nearly the same numbers. */
		seed = number * 2654435761u;
		write_program(text("%s/%lu.d", argv[2], number));
	}
	return 0;
}

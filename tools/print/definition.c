// SPDX-License-Identifier: MIT
/* Prints an answer as C, with offsets and sizes in comments. */
#include <inttypes.h>
#include <stdarg.h>

#include "cache/base/text.h"
#include "cache/lookup/query/arguments.h"
#include "cache/lookup/query/declarator.h"
#include "cache/lookup/query/outline.h"
#include "cache/lookup/query/rows.h"
#include "tools/cli/output.h"
#include "tools/print/answer.h"

#define COMMENT_COLUMN 56
#define COMMENT_SIZE 512

struct printer {
	const struct btf_reader *btf;
	bool expand;
	unsigned int depth;
	unsigned int lines;
	int status;
};

/* One declaration. @offset is in bits, from the start of the outermost type. */
struct declaration {
	const char *prefix, *name;
	uint32_t type, bits;
	uint64_t offset;
	bool is_member;
	char comment[COMMENT_SIZE];
};

__attribute__((format(printf, 3, 4))) static void line(struct printer *p, const char *comment,
						       const char *format, ...)
{
	char safe_comment[TEXT_ESCAPED_SIZE(COMMENT_SIZE)];
	auto_free char *raw = NULL, *text = NULL;
	int length, width;
	va_list args;

	if (!p->status && ++p->lines > MAX_ROWS)
		p->status = -ERR_LIMIT;
	if (p->status)
		return;
	va_start(args, format);
	length = vasprintf(&raw, format, args);
	va_end(args);
	if (length < 0)
		raw = NULL;
	else
		text = malloc(TEXT_ESCAPED_SIZE(length + 1ul));
	if (!text) {
		p->status = -ENOMEM;
		return;
	}
	width = printf("%*s%s", 4 * (int)p->depth, "",
		       text_escape(text, TEXT_ESCAPED_SIZE(length + 1ul), raw, TEXT_TERMINAL));
	if (*comment)
		printf("%*s /* %s */", width < COMMENT_COLUMN ? COMMENT_COLUMN - width : 0, "",
		       text_escape(safe_comment, sizeof(safe_comment), comment, TEXT_TERMINAL));
	putchar('\n');
}

__attribute__((format(printf, 2, 3))) static void remark(struct declaration *d, const char *format,
							 ...)
{
	size_t used = strlen(d->comment);
	va_list args;

	va_start(args, format);
	vsnprintf(d->comment + used, sizeof(d->comment) - used, format, args);
	va_end(args);
}

static void remark_size(const struct printer *p, struct declaration *d, int64_t size)
{
	if (size >= 0)
		remark(d, "size %" PRId64, size);
	else
		remark(d, btf_is_func_proto(reader_type(p->btf, reader_resolve(p->btf, d->type))) ?
				  "a function" :
				  "incomplete");
}

static struct declaration of_member(const struct printer *p, const struct member *member,
				    uint64_t start)
{
	struct declaration d = { "",	       member->name,	       member->type,
				 member->bits, start + member->offset, .is_member = true };

	remark(&d, "offset %" PRIu64 ", ", d.offset / 8);
	if (d.bits)
		remark(&d, "bit %" PRIu64, d.offset % 8);
	else
		remark_size(p, &d, reader_size(p->btf, d.type));
	return d;
}

static void print_gap(struct printer *p, const char *what, uint64_t bits)
{
	const uint64_t bytes = bits / 8, rest = bits % 8;

	if (bytes && rest)
		line(p, "", "/* %s: %" PRIu64 " %s and %" PRIu64 " %s */", what, bytes,
		     plural(bytes, "byte", "bytes"), rest, plural(rest, "bit", "bits"));
	else if (bits)
		line(p, "", "/* %s: %" PRIu64 " %s%s */", what, bytes ?: rest,
		     bytes ? "byte" : "bit", plural(bytes ?: rest, "", "s"));
}

static void declare(struct printer *p, const struct declaration *d);

static void print_body(struct printer *p, const struct btf_type *t, uint64_t offset)
{
	struct rows rows = { .btf = p->btf, .type = t };
	char value[VALUE_TEXT_SIZE];
	struct row row;

	if (++p->depth > MAX_ROW_DEPTH)
		p->status = -ERR_LIMIT;
	for (uint32_t i = 0; !btf_is_composite(t) && i < btf_vlen(t); i++) {
		struct enumerator enumerator = reader_enumerator(p->btf, t, i);

		line(p, "", "%s = %s,", enumerator.name, enumerator_format(value, &enumerator));
	}
	while (!p->status && btf_is_composite(t) && rows_next(&rows, &row)) {
		struct declaration d = of_member(p, &row.member, offset);

		print_gap(p, "hole", row.hole);
		declare(p, &d);
	}
	print_gap(p, "padding", rows_padding(&rows));
	p->depth--;
}

static bool has_body(const struct btf_type *t)
{
	return *spell_keyword(t) && !reader_is_declaration(t);
}

static void declare(struct printer *p, const struct declaration *d)
{
	const struct btf_type *bare = reader_type(p->btf, reader_resolve(p->btf, d->type)), *base;
	cleanup(declarator_free) struct declarator parts = { 0 };
	auto_free char *text = NULL;
	char width[16] = "";

	p->status = p->status ?: declarator_make(p->btf, d->type, d->name, &parts);
	if (p->status)
		return;
	if (d->bits)
		snprintf(width, sizeof(width), ":%u", d->bits);
	base = reader_type(p->btf, parts.base);
	if (has_body(base) && !*reader_name(p->btf, parts.base) && !strpbrk(parts.text, "*(")) {
		line(p, "", "%s%s%s{", d->prefix, spell_qualifiers(parts.qualifiers),
		     spell_keyword(base));
		print_body(p, base, d->offset);
		line(p, d->comment, "}%s%s%s;", *parts.text ? " " : "", parts.text, width);
		return;
	}
	p->status = declarator_spell(p->btf, &parts, NULL, &text);
	line(p, d->comment, "%s%s%s;", d->prefix, text ?: "", width);
	/* The members of an anonymous member are the outer struct's own, even if it has a tag. */
	if (btf_is_composite(bare) && (p->expand || (d->is_member && !*d->name)))
		print_body(p, bare, d->offset);
}

static void print_type(struct printer *p, const struct answer *answer)
{
	const struct symbol *symbol = &answer->meaning->symbol;
	const struct btf_type *t = reader_type(p->btf, symbol->id);
	const unsigned int qualifiers = answer->name->qualifiers[0];
	struct declaration d = { .prefix = "", .name = "", .type = symbol->id };
	auto_free char *text = NULL;

	remark_size(p, &d, answer_size(answer));
	if (!answer_is_derived(answer) && has_body(t)) {
		line(p, "", "%s%s%s {", spell_qualifiers(qualifiers), spell_keyword(t),
		     symbol->name);
		print_body(p, t, 0);
		line(p, d.comment, "};");
	} else if (!answer_is_derived(answer) && !qualifiers && btf_is_typedef(t)) {
		d.prefix = "typedef ";
		d.name = symbol->name;
		d.type = t->type;
		declare(p, &d);
	} else {
		p->status = spell_derived(p->btf, symbol->id, answer->name, &text);
		line(p, d.comment, "%s;", text ?: "");
	}
}

static void print_argument(struct printer *p, const char *name, const struct argument *argument)
{
	if (argument->in_d)
		line(p, "", "/*     %s%s%s */", name, *name ? " = " : "", argument->in_d);
	else
		line(p, "", "/*     %s: %s */", *name ? name : argument->type, argument->why_not);
}

static void print_function(struct printer *p, const struct symbol *symbol)
{
	cleanup(arguments_free) struct arguments arguments = { 0 };
	auto_free char *text = NULL;

	p->status = spell_function(p->btf, symbol->id, &text) ?: arguments_of(symbol, &arguments);
	if (p->status)
		return;
	line(p, "", "%s;", text);
	if (arguments.list.count)
		line(p, "", "/* in fbt:%s:%s:entry */", symbol->unit->name, symbol->name);
	for_each(argument, &arguments.list)
		print_argument(p, argument->name, argument);
	if (arguments.result.type) {
		line(p, "", "/* in fbt:%s:%s:return */", symbol->unit->name, symbol->name);
		print_argument(p, "result", &arguments.result);
	}
}

static void print_variable(struct printer *p, const struct symbol *symbol)
{
	struct declaration d = { .prefix = "",
				 .name = symbol->name,
				 .type = reader_type(p->btf, symbol->id)->type };

	remark(&d, "%svariable, ", reader_is_per_cpu(p->btf, symbol->id) ? "per-CPU " : "");
	remark_size(p, &d, reader_size(p->btf, d.type));
	declare(p, &d);
}

static void print_enumerator(struct printer *p, const struct symbol *symbol)
{
	struct enumerator enumerator =
		reader_enumerator(p->btf, reader_type(p->btf, symbol->id), symbol->index);
	const char *tag = reader_name(p->btf, symbol->id);
	char value[VALUE_TEXT_SIZE], comment[COMMENT_SIZE];

	snprintf(comment, sizeof(comment), "in %s%s", *tag ? "enum " : "an enum without a name",
		 tag);
	line(p, comment, "%s = %s,", symbol->name, enumerator_format(value, &enumerator));
}

static void print_place(struct printer *p, const struct destination *place)
{
	struct declaration d = of_member(p, &place->member, 0);

	if (*place->container.name)
		remark(&d, ", in %s%s", symbol_keyword(place->container.kind),
		       place->container.name);
	declare(p, &d);
}

int answer_print(const struct answer *answer)
{
	const struct symbol *symbol =
		answer->place ? &answer->place->container : &answer->meaning->symbol;
	struct printer p = { .btf = symbol->btf, .expand = answer->expand };

	if (answer->place)
		print_place(&p, answer->place);
	else if (symbol->kind == SYMBOL_FUNCTION)
		print_function(&p, symbol);
	else if (symbol->kind == SYMBOL_VARIABLE)
		print_variable(&p, symbol);
	else if (symbol->kind == SYMBOL_ENUMERATOR)
		print_enumerator(&p, symbol);
	else
		print_type(&p, answer);
	return p.status;
}

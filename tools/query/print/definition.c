// SPDX-License-Identifier: MIT
/* Prints an answer as C, with offsets and sizes in comments. */
#include <inttypes.h>

#include "cache/base/bytes.h"
#include "tools/cli/output.h"
#include "tools/kernel/btf/declarator.h"
#include "tools/query/print/answer.h"
#include "tools/query/print/idioms.h"
#include "tools/query/print/layout.h"
#include "tools/query/print/values.h"

#define COMMENT_COLUMN 56
#define MAX_LINES 1000000

struct printer {
	struct walk walk; /* its status is that of the printing too */
	struct layouts layouts;
	const char *owner; /* the name of what is printed, after which fillers are named */
	unsigned int depth, lines, fillers;
	unsigned int commented_depth; /* from this depth on, lines are commented out; or 0 */
	struct strbuf raw, line;      /* kept from line to line, for their memory */
	VECTOR(const struct btf_type *) enums; /* that have been defined, which C allows but once */
};

/* Prints one line at the current depth. @comment may be NULL or empty. */
__attribute__((format(printf, 3, 4))) static void
line(struct printer *p, const struct strbuf *comment, const char *format, ...)
{
	struct strbuf *text = &p->line;
	va_list args;

	if (!p->walk.status && ++p->lines > MAX_LINES)
		p->walk.status = -ERR_LIMIT;
	if (p->walk.status)
		return;
	strbuf_clear(&p->raw);
	va_start(args, format);
	strbuf_vprintf(&p->raw, format, args);
	va_end(args);
	strbuf_clear(text);
	for (unsigned int depth = 1; depth <= p->depth; depth++)
		strbuf_add(text, depth == p->commented_depth ? "//  " : "    ");
	strbuf_add_escaped(text, strbuf_text(&p->raw), TEXT_TERMINAL);
	if (comment && strbuf_length(comment)) {
		if (strbuf_length(text) < COMMENT_COLUMN)
			strbuf_printf(text, "%*s", COMMENT_COLUMN - (int)strbuf_length(text), "");
		write_comment(text, " ", "%s", strbuf_text(comment));
	} else {
		strbuf_add_char(text, '\n');
	}
	fputs(strbuf_text(text), stdout);
}

/* Adds to a comment, after a comma unless it is empty. */
__attribute__((format(printf, 2, 3))) static void remark(struct strbuf *comment, const char *format,
							 ...)
{
	va_list args;

	if (strbuf_length(comment))
		strbuf_add(comment, ", ");
	va_start(args, format);
	strbuf_vprintf(comment, format, args);
	va_end(args);
}

static void remark_size(struct strbuf *comment, const struct row *row, int64_t size)
{
	const struct btf_reader *btf = row->walk->btf;

	if (size >= 0)
		remark(comment, "size %" PRId64, size);
	else if (btf_is_func_proto(reader_type(btf, reader_resolve(btf, row->member.type))))
		remark(comment, "a function");
	else
		remark(comment, "incomplete");
}

static struct strbuf comment_on_member(const struct row *row)
{
	const struct member *member = &row->member;
	struct strbuf comment = { 0 };

	remark(&comment, "offset %" PRIu64, member->offset / 8);
	if (member->bits)
		remark(&comment, "bit %" PRIu64, member->offset % 8);
	else
		remark_size(&comment, row, reader_size(row->walk->btf, member->type));
	return comment;
}

static struct strbuf comment_on_gap(const char *what, uint64_t bits)
{
	const uint64_t bytes = bits / 8, rest = bits % 8;
	struct strbuf comment = { 0 };

	if (bytes && rest)
		remark(&comment, "%s: %" PRIu64 " %s and %" PRIu64 " %s", what, bytes,
		       plural(bytes, "byte", "bytes"), rest, plural(rest, "bit", "bits"));
	else if (bytes)
		remark(&comment, "%s: %" PRIu64 " %s", what, bytes, plural(bytes, "byte", "bytes"));
	else if (rest)
		remark(&comment, "%s: %" PRIu64 " %s", what, rest, plural(rest, "bit", "bits"));
	return comment;
}

/*
 * Takes up the bits from @start to @end. Whole bytes get an array, since on arm64 a wide bit-field
 * without a name would align the struct.
 */
static void print_filler(struct printer *p, const struct strbuf *comment, uint64_t start,
			 uint64_t end)
{
	const uint64_t next_byte = round_up(start, 8);

	if (end >= next_byte + 8) {
		line(p, comment, "char %s_gap_%u[%" PRIu64 "];", p->owner, ++p->fillers,
		     (end - next_byte) / 8);
		start = end - end % 8;
		comment = NULL;
	} else if (start < next_byte && next_byte < end) {
		line(p, comment, "char :%" PRIu64 ";", next_byte - start);
		start = next_byte;
		comment = NULL;
	}
	if (start < end)
		line(p, comment, "char :%" PRIu64 ";", end - start);
}

/* A union is larger than its members if an attribute has raised its alignment. */
static void print_union_filler(struct printer *p, uint64_t size)
{
	auto_strbuf struct strbuf comment = { 0 };

	remark(&comment, "the size of the union");
	print_filler(p, &comment, 0, size);
}

/*
 * A gap is a hole or the padding at the end. It ends at @end in the kernel, and would end at
 * @compiled without a filler. If the two agree, a comment is enough.
 */
static void print_gap(struct printer *p, const char *what, uint64_t start, uint64_t end,
		      uint64_t compiled)
{
	auto_strbuf struct strbuf comment = comment_on_gap(what, end > start ? end - start : 0);

	if (!p->commented_depth && compiled != end && start <= end)
		print_filler(p, &comment, start, end);
	else if (strbuf_length(&comment))
		line(p, NULL, "/* %s */", strbuf_text(&comment));
}

/* BTF before Linux 6.0 has no signs of enums, so the other reading of a top bit is given too. */
static void print_enumerator(struct printer *p, const struct btf_type *t, uint32_t index,
			     struct strbuf *comment)
{
	const struct enumerator enumerator = reader_enumerator(p->walk.btf, t, index);
	const int64_t other = enumerator.is_negative ? (int64_t)(uint32_t)enumerator.value :
						       (int64_t)(int32_t)enumerator.value;
	char value[VALUE_TEXT_SIZE];

	if (enumerator.sign_is_guessed)
		remark(comment, "or %" PRId64 ": its sign is not recorded", other);
	line(p, comment, "%s = %s,", enumerator.name, spell_value(value, &enumerator));
}

static void declare(struct printer *p, const struct row *row, const char *prefix,
		    unsigned int spelling, struct strbuf *comment);

/*
 * Before each member, its place in the kernel is held against the place that a compiler would give
 * it, and a filler makes up the difference. C allows "[]" only at the end of a struct that has
 * another member with a name, so any other array without elements is printed with "[0]".
 */
static void print_members(struct printer *p, const struct row *outer)
{
	const struct btf_type *body = outer->body;
	const struct layout layout = layout_of(&p->layouts, body);
	const uint64_t size = UINT64_C(8) * body->size;
	bool may_be_flexible = false, is_c = true;
	struct row row = { 0 };

	for (uint64_t end = 0; row_next(outer, &row); end = btf_is_struct(body) ? row.end : 0) {
		const struct member member = reader_member(p->walk.btf, body, row.position - 1);
		const bool is_last = btf_is_struct(body) && row.position == btf_vlen(body) &&
				     layout_size(&p->layouts, layout, row.end) == size;
		auto_strbuf struct strbuf comment = comment_on_member(&row);

		is_c &= btf_is_struct(body) ? member.offset >= end : !member.offset;
		is_c &= member.bits || member.offset % 8 == 0;
		print_gap(p, "hole", end, member.offset,
			  layout_place(&p->layouts, layout, &member, end));
		declare(p, &row, "", is_last && may_be_flexible ? SPELL_FLEXIBLE : 0, &comment);
		may_be_flexible |= *row.member.name || row.body;
	}
	if (btf_is_struct(body))
		print_gap(p, "padding", row.end, size, layout_size(&p->layouts, layout, row.end));
	else if (!p->commented_depth && layout_size(&p->layouts, layout, row.end) < size)
		print_union_filler(p, size);
	/* Rust, for one, orders members as it likes. */
	if (!is_c || row.end > size)
		line(p, NULL, "_Static_assert(0, \"C cannot give these members their offsets\");");
}

/* What follows the closing brace of @body. */
static const char *attribute_of(struct printer *p, const struct btf_type *body)
{
	if (btf_is_any_enum(body))
		return layout_enum_attribute(p->walk.btf, body);
	return layout_of(&p->layouts, body).is_packed ? " __attribute__((packed))" : "";
}

/* Under --expand, the members of a struct with a name are comments, so that the C stays valid. */
static void print_body(struct printer *p, const struct row *outer)
{
	const struct btf_type *body = outer->body;

	p->depth++;
	if (outer->body_has_name && !p->commented_depth)
		p->commented_depth = p->depth;
	if (btf_is_composite(body))
		print_members(p, outer);
	for (uint32_t i = 0; btf_is_any_enum(body) && !p->walk.status && i < btf_vlen(body); i++) {
		auto_strbuf struct strbuf comment = { 0 };

		print_enumerator(p, body, i, &comment);
	}
	if (enum_may_lack_values(p->walk.btf, body))
		line(p, NULL, "/* An entry holds no enumerators past 32 bits. */");
	if (p->commented_depth == p->depth)
		p->commented_depth = 0;
	p->depth--;
}

/* BTF merges equal enums without a name, and C allows each enumerator to be defined only once. */
static bool is_repeated_enum(struct printer *p, const struct btf_type *body)
{
	if (!btf_is_any_enum(body) || p->commented_depth)
		return false;
	for_each(known, &p->enums) {
		if (*known == body)
			return true;
	}
	xpush(&p->enums, body);
	return false;
}

/*
 * Prints one declaration. A type without a name is written out in its place, since nothing else
 * could refer to it. An enum that cannot be is given as an integer of its size.
 */
static void declare(struct printer *p, const struct row *row, const char *prefix,
		    unsigned int spelling, struct strbuf *comment)
{
	const struct btf_reader *btf = p->walk.btf;
	auto_free struct declarator parts = { 0 };
	auto_free char *text = NULL;
	const struct btf_type *base;
	char width[16] = "";

	if (!p->walk.status)
		parts = declarator_make(btf, row->member.type, row->member.name,
					spelling | SPELL_FOR_COMPILER);
	if (!walk_takes(&p->walk, parts.text))
		return;
	if (row->member.bits)
		snprintf(width, sizeof(width), ":%u", row->member.bits);
	base = reader_type(btf, parts.base);
	if (row->body && !row->body_has_name && !is_repeated_enum(p, row->body)) {
		line(p, NULL, "%s%s%s{", prefix, spell_qualifiers(parts.qualifiers),
		     spell_keyword(base));
		print_body(p, row);
		line(p, comment, "}%s%s%s%s;", attribute_of(p, row->body), *parts.text ? " " : "",
		     parts.text, width);
		return;
	}
	if (btf_is_any_enum(base) && !base->name_off) {
		remark(comment, row->body ? "the same enum as above" : "an enum without a name");
		text = declarator_spell_as_integer(btf, &parts);
	} else {
		text = declarator_spell(btf, &parts);
	}
	line(p, comment, "%s%s%s;", prefix, text, width);
	if (row->body_has_name)
		print_body(p, row);
}

/*
 * A pointer to a type, or an array of it, is only named: its members are those of another question.
 */
static void print_type(struct printer *p, const struct answer *answer, const struct row *row)
{
	const struct symbol *symbol = &answer->definition->symbol;
	const struct type_name *name = &answer->reading->name;
	auto_strbuf struct strbuf comment = { 0 };
	auto_free char *text = NULL;

	remark_size(&comment, row, answer_size(answer));
	if (!answer_is_derived(answer) && symbol->kind != SYMBOL_TYPEDEF && row->body) {
		line(p, NULL, "%s%s%s {", spell_qualifiers(name->qualifiers[0]),
		     symbol_keyword(symbol->kind), symbol->name);
		print_body(p, row);
		line(p, &comment, "}%s;", attribute_of(p, row->body));
	} else if (!answer_is_derived(answer) && symbol->kind == SYMBOL_TYPEDEF &&
		   !name->qualifiers[0]) {
		declare(p, row, "typedef ", 0, &comment);
	} else {
		if (enum_may_lack_values(symbol->btf, reader_type(symbol->btf, symbol->id)))
			remark(&comment, "an entry holds no enumerators past 32 bits");
		text = spell_derived(symbol->btf, symbol->id, name);
		if (walk_takes(&p->walk, text))
			line(p, &comment, "%s;", text);
	}
}

static void print_traced(struct printer *p, const struct answer *answer, const struct row *row)
{
	cleanup(clauses_free) struct clauses clauses = { 0 };
	auto_strbuf struct strbuf comment = { 0 };

	p->walk.status = answer_clauses(answer, &clauses);
	if (answer->definition->symbol.kind == SYMBOL_TRACEPOINT) {
		remark(&comment, "a tracepoint");
		line(p, &comment, "%s;", clauses.prototype ?: "");
	} else if (clauses.prototype) {
		declare(p, row, "", SPELL_PARAMETER_NAMES, &comment);
	}
	if (!p->walk.status)
		fputs(strbuf_text(&clauses.text), stdout);
}

/* The D after a type is guarded, so that the output stays valid C. `dtrace -C` defines __SUNW_D. */
static void print_idiom(struct printer *p, const struct symbol *symbol)
{
	auto_free char *text = p->walk.status ? NULL : idiom_of(symbol);

	if (!text)
		return;
	if (symbol->kind == SYMBOL_VARIABLE)
		fputs(text, stdout);
	else
		printf("#ifdef __SUNW_D\n%s#endif\n", text);
}

static void print_symbol(struct printer *p, const struct answer *answer)
{
	const struct symbol *symbol = &answer->definition->symbol;
	const struct row row = walk_start_symbol(&p->walk, symbol);
	const char *tag = reader_name(symbol->btf, symbol->id);
	auto_strbuf struct strbuf comment = { 0 };

	switch (symbol->kind) {
	case SYMBOL_FUNCTION:
	case SYMBOL_TRACEPOINT:
		print_traced(p, answer, &row);
		break;
	case SYMBOL_VARIABLE:
		if (symbol_is_untyped(symbol)) {
			print_idiom(p, symbol);
			break;
		}
		remark(&comment, "%svariable",
		       reader_is_per_cpu(symbol->btf, symbol->id) ? "per-CPU " : "");
		remark_size(&comment, &row, reader_size(symbol->btf, row.member.type));
		declare(p, &row, "", SPELL_FLEXIBLE, &comment);
		break;
	case SYMBOL_ENUMERATOR:
		remark(&comment, "in %s%s", *tag ? "enum " : "an enum without a name", tag);
		line(p, NULL, "enum {");
		p->depth++;
		print_enumerator(p, row.body, symbol->index, &comment);
		p->depth--;
		line(p, NULL, "};");
		break;
	default:
		print_type(p, answer, &row);
		if (!answer_is_derived(answer))
			print_idiom(p, symbol);
	}
}

static void print_place(struct printer *p, const struct destination *place)
{
	const struct row row = walk_start(&p->walk, place->member);
	auto_strbuf struct strbuf comment = comment_on_member(&row);

	if (*place->container.name)
		remark(&comment, "in %s%s", symbol_keyword(place->container.kind),
		       place->container.name);
	declare(p, &row, "", SPELL_FLEXIBLE, &comment);
}

int answer_print(const struct answer *answer)
{
	const char *name = answer->definition->symbol.name;
	struct printer p = { .walk = answer_walk(answer),
			     .owner = is_identifier(name) ? name : "" };

	p.layouts.btf = p.walk.btf;
	if (answer->place)
		print_place(&p, answer->place);
	else
		print_symbol(&p, answer);
	vector_free(&p.enums);
	strbuf_free(&p.raw);
	strbuf_free(&p.line);
	layouts_free(&p.layouts);
	return p.walk.status ? p.walk.status : p.layouts.status;
}

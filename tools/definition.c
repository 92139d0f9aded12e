// SPDX-License-Identifier: MIT
#include "tools/definition.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "cache/base/text.h"
#include "cache/lookup/lookup.h"
#include "tools/declarator.h"
#include "tools/output.h"

/* Unnamed structs are printed in place, so a few can be made to fill any screen. */
#define MAX_LINES 1000000
#define MAX_DEPTH 100
#define COMMENT_COLUMN 56
#define COMMENT_SIZE 128

struct printer {
	ctf_dict_t *dict;
	unsigned int depth;
	unsigned int lines;
	int status;
};

__attribute__((format(printf, 3, 4))) static void line(struct printer *p, const char *comment,
						       const char *format, ...)
{
	auto_free char *raw = NULL, *text = NULL;
	int length, width;
	va_list args;

	if (!p->status && ++p->lines > MAX_LINES)
		p->status = -EFBIG;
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
		       comment);
	putchar('\n');
}

static void declare(struct printer *p, const char *prefix, ctf_id_t id, const char *name,
		    const char *suffix, const char *comment, uint64_t offset);

static void describe_size(const struct printer *p, ctf_id_t id, char *comment, size_t room)
{
	int kind = ctf_type_kind(p->dict, ctf_type_resolve(p->dict, id));
	ssize_t size = ctf_type_size(p->dict, id);

	if (kind == CTF_K_FUNCTION)
		snprintf(comment, room, "a function");
	else if (kind == CTF_K_FORWARD || size < 0)
		snprintf(comment, room, "incomplete");
	else
		snprintf(comment, room, "size %zd", size);
}

/* @offset is in bits, from the start of the outermost type. */
static void print_member(struct printer *p, const char *name, ctf_id_t id, uint64_t offset)
{
	char comment[COMMENT_SIZE], width[16] = "";
	int length = snprintf(comment, sizeof(comment), "offset %" PRIu64 ", ", offset / 8);
	ctf_encoding_t encoding = { 0 };

	if (lookup_is_bitfield(p->dict, id)) {
		ctf_type_encoding(p->dict, id, &encoding);
		snprintf(width, sizeof(width), ":%u", encoding.cte_bits);
		snprintf(comment + length, sizeof(comment) - length, "bit %" PRIu64, offset % 8);
	} else {
		describe_size(p, id, comment + length, sizeof(comment) - length);
	}
	declare(p, "", id, name, width, comment, offset);
}

static void print_body(struct printer *p, ctf_id_t id, uint64_t offset)
{
	ctf_next_t *next = NULL;
	const char *name;
	ctf_id_t type;
	ssize_t at;
	int value;

	if (++p->depth > MAX_DEPTH)
		p->status = -EFBIG;
	if (ctf_type_kind(p->dict, id) == CTF_K_ENUM) {
		while (!p->status &&
		       (name = ctf_enum_next(p->dict, lookup_unsliced(p->dict, id), &next, &value)))
			line(p, "", "%s = %d,", name, value);
	} else {
		while (!p->status &&
		       (at = ctf_member_next(p->dict, id, &next, &name, &type, 0)) >= 0)
			print_member(p, name ?: "", type, offset + at);
	}
	if (next)
		ctf_next_destroy(next);
	p->depth--;
}

static bool has_body(const struct printer *p, ctf_id_t id)
{
	return *declarator_keyword(p->dict, id) && ctf_type_kind(p->dict, id) != CTF_K_FORWARD;
}

static bool is_pointed_to(const struct declarator *d)
{
	return strpbrk(d->text, "*(");
}

static void declare(struct printer *p, const char *prefix, ctf_id_t id, const char *name,
		    const char *suffix, const char *comment, uint64_t offset)
{
	cleanup(declarator_free) struct declarator d = { 0 };
	auto_free char *text = NULL;

	p->status = p->status ?: declarator_make(p->dict, id, name, &d);
	if (p->status)
		return;
	if (has_body(p, d.base) && !*declarator_name(p->dict, d.base) && !is_pointed_to(&d)) {
		line(p, "", "%s%s%s{", prefix, d.qualifiers, declarator_keyword(p->dict, d.base));
		print_body(p, d.base, offset);
		line(p, comment, "}%s%s%s;", *d.text ? " " : "", d.text, suffix);
	} else {
		p->status = declarator_spell(p->dict, &d, &text);
		line(p, comment, "%s%s%s;", prefix, text ?: "", suffix);
	}
}

int definition_print(ctf_dict_t *dict, ctf_id_t id)
{
	struct printer p = { .dict = dict };
	char comment[COMMENT_SIZE];

	describe_size(&p, id, comment, sizeof(comment));
	if (has_body(&p, id)) {
		line(&p, "", "%s%s {", declarator_keyword(dict, id), declarator_name(dict, id));
		print_body(&p, id, 0);
		line(&p, comment, "};");
	} else if (ctf_type_kind(dict, id) == CTF_K_TYPEDEF) {
		declare(&p, "typedef ", ctf_type_reference(dict, id), declarator_name(dict, id), "",
			comment, 0);
	} else {
		declare(&p, "", id, "", "", comment, 0);
	}
	return p.status;
}

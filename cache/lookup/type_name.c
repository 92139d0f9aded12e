// SPDX-License-Identifier: MIT
#include "cache/lookup/type_name.h"

#include <stdio.h>
#include <string.h>

#include "cache/base/cleanup.h"
#include "cache/base/reserved.h"

#define SPACES " \t\r\n\v\f"
#define PUNCTUATION SPACES "*`.[](),;{}="

enum {
	SIGNED = 1 << 0,
	UNSIGNED = 1 << 1,
	CHAR = 1 << 2,
	SHORT = 1 << 3,
	LONG = 1 << 4,
	LONG_LONG = 1 << 5,
	INT128 = 1 << 6,
	DOUBLE = 1 << 7,
	INT = 1 << 8,
};

static const char *const integer_words[] = { "signed", "unsigned", "char",   "short", "long",
					     "",       "__int128", "double", "int" };

/* gcc's spelling, then clang's, then any other that BTF has been seen with. */
static const struct {
	unsigned int words; /* without those that change nothing */
	const char *spellings[4];
} integers[] = {
	{ 0, { "int", "signed int" } },
	{ UNSIGNED, { "unsigned int", "unsigned" } },
	{ CHAR, { "char" } },
	{ SIGNED | CHAR, { "signed char" } },
	{ UNSIGNED | CHAR, { "unsigned char" } },
	{ SHORT, { "short int", "short" } },
	{ UNSIGNED | SHORT, { "short unsigned int", "unsigned short", "unsigned short int" } },
	{ LONG, { "long int", "long" } },
	{ UNSIGNED | LONG, { "long unsigned int", "unsigned long", "unsigned long int" } },
	{ LONG | LONG_LONG, { "long long int", "long long" } },
	{ UNSIGNED | LONG | LONG_LONG,
	  { "long long unsigned int", "unsigned long long", "unsigned long long int" } },
	{ INT128, { "__int128" } },
	{ UNSIGNED | INT128, { "__int128 unsigned", "unsigned __int128" } },
	{ DOUBLE, { "double" } },
	{ LONG | DOUBLE, { "long double" } },
};

/* Words of a declaration in the kernel's source that say nothing about the type. */
static const char *const ignored_words[] = {
	"static",	   "extern",	     "register",  "auto",      "typedef",
	"inline",	   "__user",	     "__kernel",  "__iomem",   "__percpu",
	"__rcu",	   "__force",	     "__bitwise", "__private", "__read_mostly",
	"__ro_after_init", "__maybe_unused",
};

struct parser {
	const char *text, *at;
	struct type_name *out;
	unsigned int integer_words;
	struct error *err;
};

struct word {
	const char *start;
	size_t length;
};

static bool is(struct word word, const char *text)
{
	return word.length == strlen(text) && memcmp(word.start, text, word.length) == 0;
}

static int index_in(struct word word, const char *const *list, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (is(word, list[i]))
			return (int)i;
	}
	return -1;
}

static const char *skip_blanks(const char *at)
{
	for (;;) {
		const char *end;

		at += strspn(at, SPACES);
		if (strncmp(at, "/*", 2) != 0)
			return at;
		end = strstr(at + 2, "*/");
		at = end ? end + 2 : at + strlen(at);
	}
}

static struct word take_word(const char **at)
{
	struct word word = { *at, 0 };

	while (word.start[word.length] && !strchr(PUNCTUATION, word.start[word.length]) &&
	       strncmp(word.start + word.length, "->", 2) != 0 &&
	       strncmp(word.start + word.length, "/*", 2) != 0)
		word.length++;
	*at += word.length;
	return word;
}

static int refuse(const struct parser *p, const char *why)
{
	return fail(p->err, ERR_MALFORMED, "no type '%s': %s", p->text, why);
}

static unsigned int qualifier_of(struct word word)
{
	static const char *const words[] = { "const",	  "volatile",	  "restrict",
					     "__const",	  "__volatile__", "__restrict",
					     "__const__", "__volatile",	  "_Restrict" };
	int index = index_in(word, words, ARRAY_SIZE(words));

	return index < 0 ? 0 : 1u << index % 3;
}

static int append_name(struct parser *p, struct word word)
{
	char *name = p->out->name;
	size_t used = strlen(name);

	if (used + 1 + word.length > LIMIT_NAME_LENGTH + !used)
		return refuse(p, "the name is too long");
	snprintf(name + used, sizeof(p->out->name) - used, "%s%.*s", used ? " " : "",
		 (int)word.length, word.start);
	return 0;
}

static int add_word(struct parser *p, struct word word)
{
	static const char *const tags[] = { "", "struct", "union", "enum" };
	struct type_name *out = p->out;
	int tag = index_in(word, tags, ARRAY_SIZE(tags));
	int integer = index_in(word, integer_words, ARRAY_SIZE(integer_words));

	if (*p->at == '`') {
		if (out->has_module || word.length > NAME_MAX)
			return refuse(p, "it can name only one module");
		snprintf(out->module, sizeof(out->module), "%.*s", (int)word.length, word.start);
		if (!word.length)
			snprintf(out->module, sizeof(out->module), VMLINUX_NAME);
		out->has_module = true;
		p->at++;
		return 0;
	}
	out->qualifiers[out->pointers] |= qualifier_of(word);
	if (qualifier_of(word) || index_in(word, ignored_words, ARRAY_SIZE(ignored_words)) >= 0)
		return 0;
	if (out->has_declarator || (tag > 0 && (out->tag || *out->name)))
		return refuse(p, "it is more than one name");
	if (tag > 0) {
		out->tag = tag;
		return 0;
	}
	if (integer >= 0 && !out->tag && !out->pointers && (p->integer_words || !*out->name)) {
		unsigned int bit = 1u << integer;

		bit = bit == LONG && p->integer_words & LONG ? LONG_LONG : bit;
		if (p->integer_words & bit)
			return refuse(p, "C has no such integer");
		p->integer_words |= bit;
		return append_name(p, word);
	}
	out->has_declarator = *out->name;
	return out->has_declarator ? 0 : append_name(p, word);
}

/* @at is past the bracket. An empty pair gives 0. */
static bool take_number(const char **at, uint64_t *out)
{
	const char *start = skip_blanks(*at);
	char *end = (char *)start;

	*out = *start >= '0' && *start <= '9' ? strtoull(start, &end, 0) : 0;
	*at = skip_blanks(end);
	return *out <= UINT32_MAX && *(*at)++ == ']';
}

static int add_token(struct parser *p)
{
	struct type_name *out = p->out;
	uint64_t length;

	switch (*p->at) {
	case '*':
		if (!*out->name || out->has_declarator || out->pointers == TYPE_NAME_MAX_POINTERS)
			return refuse(p, "a '*' is out of place");
		out->pointers++;
		p->at++;
		return 0;
	case '[':
		p->at++;
		if (out->dimensions == TYPE_NAME_MAX_DIMENSIONS || !take_number(&p->at, &length))
			return refuse(p, "an array needs a number as its length");
		out->lengths[out->dimensions++] = length;
		out->has_declarator = true;
		return 0;
	case ']':
	case '}':
		return refuse(p, "a bracket is out of place");
	case ')':
		p->at++;
		return 0;
	default:
		return add_word(p, take_word(&p->at));
	}
}

static int resolve_integer(struct parser *p)
{
	unsigned int words = p->integer_words;

	if (!(words & (CHAR | INT128 | DOUBLE)))
		words &= ~INT;
	if (!(words & (CHAR | UNSIGNED | DOUBLE)))
		words &= ~SIGNED;
	for (size_t i = 0; i < ARRAY_SIZE(integers); i++) {
		if (integers[i].words == words) {
			p->out->integer = integers[i].spellings;
			return 0;
		}
	}
	return refuse(p, "C has no such integer");
}

static bool starts_path(const char *at)
{
	return *at == '.' || strncmp(at, "->", 2) == 0;
}

int type_name_parse(const char *text, struct type_name *out, struct error *err)
{
	struct parser p = { .text = text, .at = skip_blanks(text), .out = out, .err = err };

	memset(out, 0, offsetof(struct type_name, name) + 1);
	memset(&out->integer, 0, sizeof(*out) - offsetof(struct type_name, integer));
	out->path = "";
	while (*p.at == '(') /* a cast */
		p.at = skip_blanks(p.at + 1);

	/* What follows one of these is an initialiser, a body or a list of parameters. */
	while (*p.at && !strchr(";,={(", *p.at) && !starts_path(p.at)) {
		int ret = add_token(&p);

		if (ret)
			return ret;
		p.at = skip_blanks(p.at);
	}
	if (!*out->name)
		return refuse(&p, "the name is missing");
	if (starts_path(p.at))
		out->path = p.at;
	if (*p.at == '(' && (out->has_declarator || *skip_blanks(p.at + 1) == '*'))
		return refuse(&p, "give a function by its name alone");
	return p.integer_words ? resolve_integer(&p) : 0;
}

const char *type_name_spelling(const struct type_name *name, size_t index)
{
	if (!index)
		return name->name;
	return name->integer ? name->integer[index - 1] : NULL;
}

const char *type_name_usual_spelling(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(integers); i++) {
		for (const char *const *spelling = integers[i].spellings; *spelling; spelling++) {
			if (**spelling == *name && strcmp(*spelling, name) == 0)
				return integers[i].spellings[0];
		}
	}
	return NULL;
}

const char *tag_keyword(enum tag tag)
{
	static const char *const keywords[] = { "", "struct ", "union ", "enum " };

	return keywords[tag];
}

int type_name_next_step(const char **path, struct path_step *out, struct error *err)
{
	const char *start = skip_blanks(*path), *at = start;
	struct word word = { 0 };
	bool sound;

	out->member[0] = '\0';
	if (!*at || *at == ';')
		return 0;
	if (*at == '[') {
		at++;
		sound = take_number(&at, &out->index);
	} else {
		sound = starts_path(at);
		at = skip_blanks(at + (sound && *at == '-' ? 2 : 1));
		word = take_word(&at);
		sound = sound && word.length && word.length <= LIMIT_NAME_LENGTH;
	}
	if (!sound)
		return fail(err, ERR_MALFORMED, "'%s' is neither .MEMBER, ->MEMBER nor [INDEX]",
			    start);
	if (word.length)
		snprintf(out->member, sizeof(out->member), "%.*s", (int)word.length, word.start);
	*path = at;
	return 1;
}

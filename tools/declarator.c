// SPDX-License-Identifier: MIT
#include "tools/declarator.h"

#include <stdio.h>
#include <string.h>

#include "cache/base/limits.h"
#include "cache/lookup/lookup.h"

/* Prototypes among the parameters of prototypes. */
#define MAX_DEPTH 64
#define MAX_TEXT (4 * MIB)

/* A declarator grows outwards from its name, so the left side is kept backwards. */
struct speller {
	ctf_dict_t *dict;
	struct blob left, right;
	unsigned int qualifiers; /* a bit for each kind that waits for its type */
	unsigned int depth;
	int status;
};

static int make(ctf_dict_t *dict, ctf_id_t id, const char *name, unsigned int depth,
		struct declarator *out);

static void append(struct speller *s, const char *text)
{
	if (!s->status && s->right.size > MAX_TEXT)
		s->status = -EFBIG;
	if (!s->status)
		s->status = blob_append(&s->right, text, strlen(text));
}

static void prepend(struct speller *s, const char *text)
{
	for (size_t i = strlen(text); i && !s->status; i--)
		s->status = blob_push(&s->left, &text[i - 1]);
}

static char *take_qualifiers(struct speller *s, char out[32])
{
	snprintf(out, 32, "%s%s%s", s->qualifiers & 1u << CTF_K_CONST ? "const " : "",
		 s->qualifiers & 1u << CTF_K_VOLATILE ? "volatile " : "",
		 s->qualifiers & 1u << CTF_K_RESTRICT ? "restrict " : "");
	s->qualifiers = 0;
	return out;
}

static void bind_pointer(struct speller *s)
{
	if (s->left.size && s->left.data[s->left.size - 1] == '*') {
		prepend(s, "(");
		append(s, ")");
	}
}

static ctf_id_t add_array(struct speller *s, ctf_id_t id)
{
	ctf_arinfo_t info = { 0 };
	char length[16] = "[]";

	ctf_array_info(s->dict, id, &info);
	if (info.ctr_nelems)
		snprintf(length, sizeof(length), "[%u]", info.ctr_nelems);
	bind_pointer(s);
	append(s, length);
	return info.ctr_contents;
}

static ctf_id_t add_function(struct speller *s, ctf_id_t id)
{
	ctf_funcinfo_t info = { 0 };
	auto_free ctf_id_t *parameters = NULL;

	ctf_func_type_info(s->dict, id, &info);
	parameters = calloc(info.ctc_argc + 1, sizeof(*parameters));
	if (!parameters || s->depth == MAX_DEPTH) {
		s->status = parameters ? -EFBIG : -ENOMEM;
		return id;
	}
	ctf_func_type_args(s->dict, id, info.ctc_argc, parameters);
	bind_pointer(s);
	append(s, "(");
	for (uint32_t i = 0; !s->status && i < info.ctc_argc; i++) {
		cleanup(declarator_free) struct declarator d = { 0 };
		auto_free char *parameter = NULL;

		s->status = make(s->dict, parameters[i], "", s->depth + 1, &d);
		s->status = s->status ?: declarator_spell(s->dict, &d, &parameter);
		append(s, i ? ", " : "");
		append(s, parameter ?: "");
	}
	if (info.ctc_flags & CTF_FUNC_VARARG)
		append(s, info.ctc_argc ? ", ...)" : "...)");
	else
		append(s, info.ctc_argc ? ")" : "void)");
	return info.ctc_return;
}

/* Returns what @id is derived from, or @id if it is the base. */
static ctf_id_t add_derivation(struct speller *s, ctf_id_t id)
{
	int kind = ctf_type_kind(s->dict, id);
	char qualifiers[32];

	switch (kind) {
	case CTF_K_CONST:
	case CTF_K_VOLATILE:
	case CTF_K_RESTRICT:
		s->qualifiers |= 1u << kind;
		return ctf_type_reference(s->dict, id);
	case CTF_K_POINTER:
		prepend(s, take_qualifiers(s, qualifiers));
		prepend(s, "*");
		return ctf_type_reference(s->dict, id);
	case CTF_K_ARRAY:
		return add_array(s, id);
	case CTF_K_FUNCTION:
		return add_function(s, id);
	default:
		return id;
	}
}

static int make(ctf_dict_t *dict, ctf_id_t id, const char *name, unsigned int depth,
		struct declarator *out)
{
	struct speller s = { .dict = dict, .depth = depth };
	char qualifiers[32];

	append(&s, name);
	for (ctf_id_t next; !s.status && (next = add_derivation(&s, id)) != id;)
		id = next;
	*out = (struct declarator){ id, strdup(take_qualifiers(&s, qualifiers)),
				    calloc(1, s.left.size + s.right.size + 1) };
	for (size_t i = 0; out->text && i < s.left.size + s.right.size; i++)
		out->text[i] = (char)(i < s.left.size ? s.left.data[s.left.size - 1 - i] :
							s.right.data[i - s.left.size]);
	blob_free(&s.left);
	blob_free(&s.right);
	return s.status ?: out->qualifiers && out->text ? 0 : -ENOMEM;
}

int declarator_make(ctf_dict_t *dict, ctf_id_t id, const char *name, struct declarator *out)
{
	return make(dict, id, name, 0, out);
}

int declarator_spell(ctf_dict_t *dict, const struct declarator *d, char **out)
{
	const char *base = declarator_name(dict, d->base);

	if (asprintf(out, "%s%s%s%s%s", d->qualifiers, declarator_keyword(dict, d->base),
		     *base ? base : "{...}", *d->text ? " " : "", d->text) >= 0)
		return 0;
	*out = NULL;
	return -ENOMEM;
}

void declarator_free(struct declarator *declarator)
{
	free(declarator->qualifiers);
	free(declarator->text);
}

const char *declarator_keyword(ctf_dict_t *dict, ctf_id_t id)
{
	int kind = ctf_type_kind_forwarded(dict, id);

	return kind == CTF_K_STRUCT ? "struct " :
	       kind == CTF_K_UNION  ? "union " :
	       kind == CTF_K_ENUM   ? "enum " :
				      "";
}

const char *declarator_name(ctf_dict_t *dict, ctf_id_t id)
{
	return ctf_type_name_raw(dict, lookup_unsliced(dict, id)) ?: "";
}

// SPDX-License-Identifier: MIT
#include "cache/lookup/lookup.h"

#include <stdio.h>
#include <string.h>

#include "cache/base/bytes.h"
#include "cache/base/cleanup.h"
#include "cache/lookup/type_name.h"

#define SPACES " \t\r\n\v\f"

ctf_id_t lookup_unsliced(ctf_dict_t *dict, ctf_id_t id)
{
	int kind = ctf_type_kind(dict, id);
	ctf_id_t target = kind == CTF_K_INTEGER || kind == CTF_K_ENUM ?
				  ctf_type_reference(dict, id) :
				  CTF_ERR;

	return target == CTF_ERR ? id : target;
}

bool lookup_is_bitfield(ctf_dict_t *dict, ctf_id_t id)
{
	ctf_id_t target = lookup_unsliced(dict, id);
	ctf_encoding_t encoding = { 0 };

	if (target == id)
		return false;
	if (target + 1 != id || ctf_type_kind(dict, id) != CTF_K_ENUM)
		return true;
	/* In a module that names no type, a bit-field too may come straight after its enum. */
	ctf_type_encoding(dict, id, &encoding);
	return encoding.cte_bits == 32 || encoding.cte_bits != 8 * (size_t)ctf_type_size(dict, id);
}

ctf_id_t lookup_true_size(ctf_dict_t *dict, ctf_id_t id)
{
	if (ctf_type_kind(dict, id) == CTF_K_ENUM && lookup_unsliced(dict, id + 1) == id)
		return id + 1;
	return id;
}

/* From 2.44 on, libctf answers an enumerator's name with its enum. */
static bool is_enumerator(ctf_dict_t *dict, ctf_id_t id, const char *name)
{
	return id != CTF_ERR && ctf_type_kind(dict, id) == CTF_K_ENUM && !strstr(name, "enum ") &&
	       !strstr(name, "enum\t");
}

/* libctf crashes on "struct " and its like, and on a name that is nothing but spaces. */
static bool lacks_a_name(const char *name)
{
	static const char *const keywords[] = { "struct", "union", "enum" };
	const char *at = name + strspn(name, SPACES);

	for (size_t length; (length = strcspn(at, SPACES "*")); at += strspn(at, SPACES)) {
		bool is_keyword = false;

		for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
			is_keyword |= length == strlen(keywords[i]) &&
				      memcmp(at, keywords[i], length) == 0;
		at += length;
		if (!is_keyword && strchr("*", at[strspn(at, SPACES)]))
			return false;
	}
	return true;
}

ctf_id_t lookup_as_libctf(ctf_dict_t *dict, const char *name)
{
	ctf_id_t id = lacks_a_name(name) ? CTF_ERR : ctf_lookup_by_name(dict, name);

	/* A module's enumerator may hide a typedef of vmlinux. */
	if (is_enumerator(dict, id, name) && ctf_parent_dict(dict))
		id = ctf_lookup_by_name(ctf_parent_dict(dict), name);
	if (id == CTF_ERR || is_enumerator(dict, id, name))
		return CTF_ERR;
	return lookup_true_size(dict, id);
}

static bool points_to(ctf_dict_t *dict, ctf_id_t id, size_t stars, ctf_id_t target)
{
	for (; stars && id != CTF_ERR; stars--)
		id = ctf_type_kind(dict, id) == CTF_K_POINTER ? ctf_type_reference(dict, id) :
								CTF_ERR;
	return id == target;
}

/* @text is a name, with room for the stars. */
static ctf_id_t lookup_pointer(ctf_dict_t *dict, char *text, size_t stars)
{
	ctf_id_t base = lookup_as_libctf(dict, text), id = base;
	size_t length = strlen(text);

	if (base == CTF_ERR)
		return CTF_ERR;
	for (size_t i = 0; i < stars && id != CTF_ERR; i++)
		id = ctf_type_pointer(dict, id);
	if (points_to(dict, id, stars, base))
		return id;
	/* Only the name leads to a module's pointer to a type of vmlinux. */
	memset(text + length, '*', stars);
	text[length + stars] = '\0';
	id = ctf_lookup_by_name(dict, text);
	return points_to(dict, id, stars, base) ? id : CTF_ERR;
}

/* BTF may name a type anything, such as "complex float". */
static ctf_id_t lookup_literally(ctf_dict_t *dict, const char *name)
{
	size_t length = strcspn(name, "*"), stars = 0;
	char text[2 * LIMIT_NAME_LENGTH];

	if (strlen(name) >= sizeof(text) || name[length + strspn(name + length, "* \t")])
		return CTF_ERR;
	for (const char *at = name + length; *at; at++)
		stars += *at == '*';
	memcpy(text, name, length);
	text[length] = '\0';
	return lookup_pointer(dict, text, stars);
}

static bool parse_for_ctf(const char *name, struct type_name *out)
{
	struct error unused;

	return type_name_parse(name, out, &unused) == 0 && !out->has_module && !*out->path &&
	       !out->has_declarator;
}

ctf_id_t lookup_type(ctf_dict_t *dict, const char *name)
{
	struct type_name parsed;
	const char *spelling;
	ctf_id_t id = lookup_literally(dict, name);

	if (id != CTF_ERR || !parse_for_ctf(name, &parsed))
		return id;
	for (size_t i = 0; id == CTF_ERR && (spelling = type_name_spelling(&parsed, i)); i++) {
		char text[sizeof(parsed.name) + sizeof("struct ") + TYPE_NAME_MAX_POINTERS];

		snprintf(text, sizeof(text), "%s%s", tag_keyword(parsed.tag), spelling);
		id = lookup_pointer(dict, text, parsed.pointers);
	}
	return id;
}

bool lookup_may_find(const uint8_t *ctf, size_t size, const char *name)
{
	const ctf_header_t *header = (const ctf_header_t *)ctf;
	struct type_name parsed;

	/* A module may have its own pointer to a type that only vmlinux names. */
	if (header->cth_magic != CTF_MAGIC || header->cth_flags & CTF_F_COMPRESS ||
	    !parse_for_ctf(name, &parsed) || parsed.integer || parsed.pointers ||
	    !range_fits(header->cth_stroff, header->cth_strlen, size - sizeof(*header)))
		return true;
	return memmem(ctf + sizeof(*header) + header->cth_stroff, header->cth_strlen, parsed.name,
		      strlen(parsed.name) + 1);
}

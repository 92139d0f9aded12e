// SPDX-License-Identifier: MIT
#include "cache/lookup/lookup.h"

#include <string.h>

#include "cache/base/limits.h"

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

	return target != id && (target + 1 != id || ctf_type_kind(dict, id) != CTF_K_ENUM);
}

ctf_id_t lookup_true_size(ctf_dict_t *dict, ctf_id_t id)
{
	if (ctf_type_kind(dict, id) == CTF_K_ENUM && lookup_unsliced(dict, id + 1) == id)
		return id + 1;
	return id;
}

static ctf_id_t lookup_plain(ctf_dict_t *dict, const char *name)
{
	ctf_id_t id = ctf_lookup_by_name(dict, name);

	/* From 2.44 on, libctf answers an enumerator's name with its enum. */
	if (id != CTF_ERR && ctf_type_kind(dict, id) == CTF_K_ENUM && !strstr(name, "enum ") &&
	    !strstr(name, "enum\t"))
		return CTF_ERR;
	return id;
}

static bool points_to(ctf_dict_t *dict, ctf_id_t id, size_t stars, ctf_id_t target)
{
	for (; stars && id != CTF_ERR; stars--)
		id = ctf_type_kind(dict, id) == CTF_K_POINTER ? ctf_type_reference(dict, id) :
								CTF_ERR;
	return id == target;
}

ctf_id_t lookup_type(ctf_dict_t *dict, const char *name)
{
	size_t length = strcspn(name, "*"), stars = 0;
	char base_name[2 * LIMIT_NAME_LENGTH];
	ctf_id_t base, id;

	if (length >= sizeof(base_name) || name[length + strspn(name + length, "* \t")])
		return CTF_ERR;
	memcpy(base_name, name, length);
	base_name[length] = '\0';

	base = lookup_plain(dict, base_name);
	if (base == CTF_ERR && ctf_parent_dict(dict))
		base = lookup_plain(ctf_parent_dict(dict), base_name);
	if (base == CTF_ERR)
		return CTF_ERR;
	id = base = lookup_true_size(dict, base);
	for (const char *star = strchr(name, '*'); star; star = strchr(star + 1, '*'), stars++)
		id = id == CTF_ERR ? id : ctf_type_pointer(dict, id);
	/* Only the name leads to a module's pointer to a type of vmlinux. */
	if (!points_to(dict, id, stars, base))
		id = ctf_lookup_by_name(dict, name);
	return points_to(dict, id, stars, base) ? id : CTF_ERR;
}

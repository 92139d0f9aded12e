// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/enums.h"

#include <bpf/btf.h>
#include <string.h>

#include "cache/lookup/lookup.h"
#include "libdtrace/adapter/copy.h"
#include "libdtrace/adapter/handle.h"

static bool find_in(const struct btf *btf, const struct btf_type *t, const char *name,
		    int64_t *value)
{
	for (uint32_t i = 0; i < btf_vlen(t); i++) {
		if (btf_is_enum64(t) &&
		    strcmp(btf__name_by_offset(btf, btf_enum64(t)[i].name_off), name) == 0)
			*value = (int64_t)btf_enum64_value(btf_enum64(t) + i);
		else if (btf_is_enum(t) &&
			 strcmp(btf__name_by_offset(btf, btf_enum(t)[i].name_off), name) == 0)
			*value = btf_kflag(t) || t->size != sizeof(int32_t) ?
					 btf_enum(t)[i].val :
					 (int64_t)(uint32_t)btf_enum(t)[i].val;
		else
			continue;
		return true;
	}
	return false;
}

/* A module's types come last in its BTF, and are tried first. */
static bool find_true_value(const struct origin *origin, const char *name, int64_t *value)
{
	const char *module, *tag = ctf_type_name_raw(origin->dict, origin->id) ?: "";
	const struct handle *handle = handle_of_dict(origin->dict, &module);
	const struct btf *btf =
		handle ? dtcache_btf(handle->session,
				     ctf_type_isparent(origin->dict, origin->id) ? NULL : module) :
			 NULL;

	for (uint32_t id = btf ? btf__type_cnt(btf) - 1 : 0; id; id--) {
		const struct btf_type *t = btf__type_by_id(btf, id);

		if (btf_is_any_enum(t) && strcmp(btf__name_by_offset(btf, t->name_off), tag) == 0 &&
		    find_in(btf, t, name, value))
			return true;
	}
	return false;
}

static int take_if_negative(const char *name, int value, void *out)
{
	*(const char **)out = name;
	return value < 0;
}

ctf_id_t enums_signed_base(ctf_dict_t *dict, ctf_id_t id)
{
	struct origin origin;
	const char *name;
	int64_t value;

	if (ctf_type_kind(dict, id) != CTF_K_ENUM ||
	    ctf_enum_iter(dict, id, take_if_negative, &name) != 1)
		return CTF_ERR;
	origin = copy_origin(dict, id);
	if (!find_true_value(&origin, name, &value) || value >= 0)
		return CTF_ERR;
	dtcache_lock();
	id = ctf_lookup_by_name(dict, "int");
	dtcache_unlock();
	return id;
}

int enums_encoding(ctf_dict_t *dict, ctf_id_t id, ctf_encoding_t *encoding)
{
	int ret = ctf_type_encoding(dict, id, encoding);

	if (!ret && !encoding->cte_bits && enums_signed_base(dict, id) != CTF_ERR)
		encoding->cte_bits = 8 * sizeof(int32_t);
	return ret;
}

int enums_value(ctf_dict_t *dict, ctf_id_t id, const char *name, int *value)
{
	int found, ret = ctf_enum_value(dict, id, name, &found);
	struct origin origin = copy_origin(dict, lookup_unsliced(dict, ctf_type_resolve(dict, id)));
	int64_t exact;

	if ((ret ? ctf_type_size(dict, id) == sizeof(int64_t) : found < 0) &&
	    handle_of_dict(origin.dict, NULL)) {
		ret = find_true_value(&origin, name, &exact) && exact == (int)exact ? 0 : -1;
		found = ret ? 0 : (int)exact;
	}
	if (!ret && value)
		*value = found;
	return ret;
}

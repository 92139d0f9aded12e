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
		if (strcmp(btf__name_by_offset(btf, btf_enum64(t)[i].name_off), name) == 0) {
			*value = (int64_t)btf_enum64_value(btf_enum64(t) + i);
			return true;
		}
	}
	return false;
}

/* A module's types come last in its BTF, and are tried first. */
static bool find_true_value(const struct origin *origin, const char *name, int64_t *value)
{
	const char *module = NULL, *tag = ctf_type_name_raw(origin->dict, origin->id) ?: "";
	const struct handle *handle = handle_of_dict(origin->dict);
	const struct btf *btf;

	if (!handle)
		return false;
	for_each(served, &handle->modules) {
		if (served->dict == origin->dict && !ctf_type_isparent(origin->dict, origin->id))
			module = served->name;
	}
	btf = dtcache_btf(handle->session, module);
	if (!btf)
		return false;
	for (uint32_t id = btf__type_cnt(btf) - 1; id; id--) {
		const struct btf_type *t = btf__type_by_id(btf, id);

		if (btf_is_enum64(t) && strcmp(btf__name_by_offset(btf, t->name_off), tag) == 0 &&
		    find_in(btf, t, name, value))
			return true;
	}
	return false;
}

static unsigned int width_of(ctf_dict_t *dict, ctf_id_t id)
{
	ctf_encoding_t encoding;

	if (lookup_unsliced(dict, id) != id && ctf_type_encoding(dict, id, &encoding) == 0)
		return encoding.cte_bits;
	return 32;
}

int enums_value(ctf_dict_t *dict, ctf_id_t id, const char *name, int *value)
{
	const ctf_id_t bare = ctf_type_resolve(dict, id);
	const struct origin origin = copy_origin(dict, lookup_unsliced(dict, bare));
	const unsigned int width = width_of(dict, bare);
	int64_t wide;
	int found;

	if (!handle_of_dict(origin.dict))
		return ctf_enum_value(dict, id, name, value);
	if (ctf_enum_value(dict, id, name, &found)) {
		if (width != 64 || !find_true_value(&origin, name, &wide) || wide != (int)wide)
			return -1;
		found = (int)wide;
	} else if (found < 0 && width < 32) {
		found &= (int)((1u << width) - 1);
	} else if (found < 0 && width != 64) {
		return -1;
	}
	if (value)
		*value = found;
	return 0;
}

// SPDX-License-Identifier: MIT
#include "cache/convert/parent.h"

int parent_types_prepare(struct parent_types *parent, const struct parsed_btf *vmlinux,
			 const uint32_t *type_ids, size_t id_count, const char *file,
			 struct error *err)
{
	if (parent->type_ids)
		return 0;
	if (id_count != vmlinux->end_id)
		return fail(err, ERR_DAMAGED, "%s: its entry has ids for other types", file);
	if (names_build(&parent->names, vmlinux))
		return fail_memory(err, file);
	parent->type_ids = type_ids;
	return 0;
}

// SPDX-License-Identifier: MIT
/* What a module's conversion needs to know of vmlinux. */
#pragma once

#include "cache/convert/names.h"

struct parent_types {
	struct names names;
	const uint32_t *type_ids;
};

/* Fills the zeroed @parent, unless that is done. The caller frees its names. */
int parent_types_prepare(struct parent_types *parent, const struct parsed_btf *vmlinux,
			 const uint32_t *type_ids, size_t id_count, const char *file,
			 struct error *err);

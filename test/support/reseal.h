/* SPDX-License-Identifier: MIT */
/* Makes an edited entry's index checksum hold again, as if another version had written it. */
#pragma once

#include "cache/base/blob.h"
#include "cache/entry/format.h"

static inline struct index_header *index_in(const struct blob *entry)
{
	return (struct index_header *)(entry->data + sizeof(struct elf_prefix));
}

static inline void reseal(const struct blob *entry)
{
	uint64_t head_end =
		entry->size < ctf_section_offset(0) ? 0 : le64toh(index_in(entry)->head_end);

	if (head_end >= CHECKED_FROM && head_end <= entry->size)
		index_in(entry)->checksum =
			hash_bytes(entry->data + CHECKED_FROM, head_end - CHECKED_FROM);
}

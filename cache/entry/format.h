/* SPDX-License-Identifier: MIT */
/*
 * The bytes of an entry, as docs/format.md specifies them. All integers are little-endian.
 *
 *	            0 +-------------------------------------+
 *	              | struct elf_prefix                   |
 *	.dtrace_cache +-------------------------------------+ -+
 *	              | struct index_header                 |  | covered by the
 *	              | struct index_record, per dictionary |  | checksum in the
 *	         .ctf +-------------------------------------+  | index header
 *	              | the archive's header, table, names  |  |
 *	     head_end | ................................... | -+
 *	              | size | dictionary | padding         |    each has a checksum
 *	              | size | dictionary | padding ...     |    in its record
 *	    .type_ids +-------------------------------------+
 *	              | a CTF id for each BTF id of vmlinux |    has a checksum of its own
 *	              +-------------------------------------+
 *
 * An add-on has the same layout, with another magic, and without vmlinux:
 *
 *	         magic    dictionaries                       .type_ids
 *	entry    DTCACHE  shared_ctf, vmlinux, and modules   filled
 *	add-on   DTADDON  modules                            empty
 *
 * An add-on's parent_id tells which entries it can be used with.
 */
#pragma once

#include <elf.h>

#include "cache/entry/name.h"

#define ENTRY_MAGIC "DTCACHE"
#define ADD_ON_MAGIC "DTADDON"

enum section {
	SECTION_NULL,
	SECTION_NAMES,
	SECTION_INDEX,
	SECTION_CTF,
	SECTION_TYPE_IDS,
	SECTION_COUNT
};

struct elf_prefix {
	Elf64_Ehdr header;
	Elf64_Shdr sections[SECTION_COUNT];
	char names[40];
};

struct index_header {
	/* A struct checksum_header. Every format version has the fields up to head_end. */
	char magic[8];
	struct hash checksum; /* from the next field to head_end */
	uint32_t version;
	uint32_t revision;
	uint64_t head_end;

	uint64_t ctf_size;
	uint64_t type_ids_size;
	uint32_t dictionary_count;
	uint32_t build_id_size;
	struct hash btf_hash;
	union {
		struct hash type_ids_checksum; /* of an entry */
		struct hash parent_id;	       /* of an add-on */
	};
	uint8_t build_id[BUILD_ID_MAX];
	char release[RELEASE_SIZE];
};

struct index_record {
	uint64_t size;
	uint64_t omitted_enumerators;
	struct hash checksum;
	struct hash btf_hash;
};

_Static_assert(sizeof(struct elf_prefix) == 424, "the ELF prefix has no padding");
_Static_assert(sizeof(struct index_header) == 256, "the index header has no padding");
_Static_assert(sizeof(struct index_record) == 48, "an index record has no padding");

/* The file offset at which the bytes that the index's checksum covers start. */
#define CHECKED_FROM (sizeof(struct elf_prefix) + offsetof(struct index_header, version))
#define DICTIONARY_ALIGNMENT 8

static inline uint64_t ctf_section_offset(uint32_t dictionary_count)
{
	return sizeof(struct elf_prefix) + sizeof(struct index_header) +
	       (uint64_t)dictionary_count * sizeof(struct index_record);
}

/* The ELF headers follow from the index. A reader makes them again and compares. */
void elf_prefix_make(struct elf_prefix *out, const struct index_header *index);

/* SPDX-License-Identifier: MIT */
/*
 * Lays out a new entry or add-on for writev(). Only the head is built in memory. The other parts
 * point into the dictionaries, so nothing large is copied.
 *
 *	parts: | head | size | dictionary | padding | size | dictionary | ... | type ids |
 */
#pragma once

#include <sys/uio.h>

#include "cache/entry/entry.h"

struct entry_contents {
	const struct key *key;
	bool is_add_on; /* names the parent, but holds neither it nor the type ids */
	const char *release;
	uint32_t revision;
	uint32_t pointer_size;
	const struct dictionary *parent;
	const struct type_ids *type_ids;
	const struct dictionary *modules; /* of distinct names, in any order */
	size_t module_count;
};

struct assembly {
	struct file_name name;
	uint8_t *head;
	struct iovec *parts;
	size_t part_count;
	size_t size;
};

/* Both return 0 or -ENOMEM. The contents must outlive the assembly. */
int entry_assemble(const struct entry_contents *contents, struct assembly *out);
int assembly_flatten(const struct assembly *assembly, struct blob *out);
void assembly_free(struct assembly *assembly);

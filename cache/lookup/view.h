/* SPDX-License-Identifier: MIT */
/*
 * libctf 2.44 and later hash every string of a dictionary as they open it, to be ready for writing.
 * They leave alone an external string table, which is how CTF in an executable shares .dynstr. A
 * view is a copy of a dictionary's types in which every name is marked as external, so that the
 * dictionary's strings can be given as that table. No lookup can tell the difference.
 *
 *	mapped dictionary:  | header | variables, types               | strings |
 *	view:               | header | the same, with external names --------^
 *
 * A view costs each process a private copy of the types, under 2 MB. libctf still hashes the names
 * of types and enumerators, which lookups need.
 */
#pragma once

#include <ctf-api.h>

#include "cache/base/blob.h"

/* True if the libctf in this process opens a view faster than it opens the dictionary. */
bool view_is_faster(void);

/*
 * @data is a dictionary of ours. Returns false, and makes nothing, if it is compressed or of the
 * other byte order, or if memory runs out. @strings points into @data.
 */
bool view_make(const uint8_t *data, size_t size, struct blob *view, ctf_sect_t *strings);

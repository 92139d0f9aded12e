// SPDX-License-Identifier: MIT
#include "tools/entries/pack.h"

#include <ctf.h>
#include <zlib.h>

int pack_dictionary(struct blob *dict)
{
	const size_t header = sizeof(ctf_header_t);
	uLongf size = compressBound(dict->size - header);
	auto_blob struct blob packed = { 0 };

	if (blob_reserve(&packed, header + size) || blob_append(&packed, dict->data, header) ||
	    compress(packed.data + header, &size, dict->data + header, dict->size - header) != Z_OK)
		return -ENOMEM;
	packed.data[offsetof(ctf_preamble_t, ctp_flags)] |= CTF_F_COMPRESS;
	packed.size += size;
	blob_trim(&packed);
	blob_free(dict);
	*dict = blob_take(&packed);
	return 0;
}

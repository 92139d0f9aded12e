// SPDX-License-Identifier: MIT
#include "cache/lookup/view.h"

#include <dlfcn.h>
#include <string.h>

#include "cache/base/bytes.h"

#define WORDS(type) (sizeof(type) / sizeof(uint32_t))
#define EXTERNAL ((uint32_t)CTF_STRTAB_1 << 31)

static bool hashes_strings;

/*
 * libctf has no version to ask for, but this function came with the hashing. It is sought now,
 * since a thread that asks the loader later may wait for ever: the host may hold the loader's lock
 * as it waits for that thread, if it opens DTrace from the constructor of a plug-in.
 */
__attribute__((constructor)) static void look_at_libctf(void)
{
	hashes_strings = dlsym(RTLD_DEFAULT, "ctf_lookup_enumerator");
	dlerror();
}

bool view_is_faster(void)
{
	return hashes_strings;
}

/*
 * Each of @count items starts with a name. Returns what follows them, or NULL if that is past @end.
 */
static uint32_t *mark_names(uint32_t *item, const uint32_t *end, size_t count, size_t words)
{
	if (count * words > (size_t)(end - item))
		return NULL;
	for (; count; count--, item += words)
		*item |= *item ? EXTERNAL : 0;
	return item;
}

static uint32_t *mark_type(uint32_t *words, const uint32_t *end)
{
	const ctf_stype_t *type = (const ctf_stype_t *)words;
	size_t count, skipped = 0;

	words = mark_names(words, end, 1, WORDS(ctf_stype_t));
	if (!words)
		return NULL;
	if (type->ctt_size == CTF_LSIZE_SENT)
		skipped = WORDS(ctf_type_t) - WORDS(ctf_stype_t);
	count = CTF_V2_INFO_VLEN(type->ctt_info);

	switch (CTF_V2_INFO_KIND(type->ctt_info)) {
	case CTF_K_STRUCT:
	case CTF_K_UNION:
		if (skipped > (size_t)(end - words))
			return NULL;
		return mark_names(words + skipped, end, count,
				  type->ctt_size < CTF_LSTRUCT_THRESH ? WORDS(ctf_member_t) :
									WORDS(ctf_lmember_t));
	case CTF_K_ENUM:
		return mark_names(words, end, count, WORDS(ctf_enum_t));
	case CTF_K_INTEGER:
	case CTF_K_FLOAT:
		skipped++;
		break;
	case CTF_K_ARRAY:
		skipped += WORDS(ctf_array_t);
		break;
	case CTF_K_SLICE:
		skipped += WORDS(ctf_slice_t);
		break;
	case CTF_K_FUNCTION:
		skipped += count + count % 2;
		break;
	default:
		break;
	}
	return skipped <= (size_t)(end - words) ? words + skipped : NULL;
}

bool view_make(const uint8_t *data, size_t size, struct blob *view, ctf_sect_t *strings)
{
	const ctf_header_t *header = (const ctf_header_t *)data;
	auto_blob struct blob copy = { 0 };
	size_t own_size; /* the dictionary's own name is the first string after the empty one */
	uint32_t *at, *end;

	if (header->cth_magic != CTF_MAGIC || header->cth_flags & CTF_F_COMPRESS ||
	    header->cth_varoff || header->cth_stroff % sizeof(uint32_t) || header->cth_strlen < 2 ||
	    !range_fits(header->cth_stroff, header->cth_strlen, size - sizeof(*header)))
		return false;
	*strings = (ctf_sect_t){ ".strtab", data + sizeof(*header) + header->cth_stroff,
				 header->cth_strlen, 1 };
	own_size = strnlen((const char *)strings->cts_data + 1, strings->cts_size - 2) + 2;
	if (blob_append(&copy, data, sizeof(*header) + header->cth_stroff + own_size))
		return false;
	((ctf_header_t *)copy.data)->cth_strlen = own_size;

	at = (uint32_t *)(copy.data + sizeof(*header));
	end = at + header->cth_stroff / sizeof(uint32_t);
	at = mark_names(at, end, header->cth_typeoff / sizeof(ctf_varent_t), WORDS(ctf_varent_t));
	while (at && at < end)
		at = mark_type(at, end);
	if (at)
		*view = blob_take(&copy);
	return at;
}

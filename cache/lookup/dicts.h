/* SPDX-License-Identifier: MIT */
/* Opens dictionaries with libctf, without copying: the bytes must outlive them. Takes no lock. */
#pragma once

#include <ctf-api.h>

#include "cache/entry/entry.h"

/* What libctf reads in place of a parent's own bytes, unless it is empty. libctf only reads it. */
struct parent_view {
	struct blob types;
	ctf_sect_t strings;
};

struct parent_dict {
	ctf_dict_t *dict;
	struct parent_view view;
};

/*
 * @dictionary must come from entry_dictionary(), which has checked it. @file is for messages. Close
 * @out even after a failure.
 */
int dicts_open_parent(const struct dictionary *dictionary, uint32_t pointer_size, const char *file,
		      struct parent_dict *out, struct error *err);
void dicts_close_parent(struct parent_dict *parent);

/* The same, for several parents of one @dictionary. The first makes @view, which outlives all. */
int dicts_open_through_view(const struct dictionary *dictionary, uint32_t pointer_size,
			    const char *file, struct parent_view *view, ctf_dict_t **out,
			    struct error *err);

/* Without a @dictionary the child has no types of its own. Without a @parent it is only checked. */
int dicts_open_child(const struct dictionary *dictionary, ctf_dict_t *parent, const char *file,
		     ctf_dict_t **out, struct error *err);

void dicts_close(ctf_dict_t **dict);

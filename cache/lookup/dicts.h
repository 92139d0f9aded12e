/* SPDX-License-Identifier: MIT */
/* Opens dictionaries with libctf, without copying: the bytes must outlive them. Takes no lock. */
#pragma once

#include <ctf-api.h>

#include "cache/entry/entry.h"

struct parent_dict {
	ctf_dict_t *dict;
	struct blob view; /* what libctf reads in place of the types, if it is not empty */
};

/*
 * @dictionary must come from entry_dictionary(), which has checked it. @file is for messages. Close
 * @out even after a failure.
 */
int dicts_open_parent(const struct dictionary *dictionary, uint32_t pointer_size, const char *file,
		      struct parent_dict *out, struct error *err);
void dicts_close_parent(struct parent_dict *parent);

/* Without a @dictionary the child has no types of its own. Without a @parent it is only checked. */
int dicts_open_child(const struct dictionary *dictionary, ctf_dict_t *parent, const char *file,
		     ctf_dict_t **out, struct error *err);

void dicts_close(ctf_dict_t **dict);

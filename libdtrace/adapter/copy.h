// SPDX-License-Identifier: MIT
/*
 * Copies our types into DTrace's own dictionaries, in place of ctf_add_type(). That one gives every
 * enum four bytes, grows a struct that ends in a bit-field, follows pointers to thousands of types,
 * and lets a name find the copy before the kernel's type.
 *
 * Here a copy is exact, and no name finds it. A struct that is only pointed to starts as a shell,
 * which has its name and its size but no members. Copying `struct file` leaves `struct inode` a
 * shell, until a script follows `file->f_inode` and copy_complete() adds the members.
 */
#pragma once

#include <ctf-api.h>
#include <stdbool.h>

struct origin {
	ctf_dict_t *dict;
	ctf_id_t id;
};

/* @from must outlive @to. Returns CTF_ERR on failure. */
ctf_id_t copy_type(ctf_dict_t *to, ctf_dict_t *from, ctf_id_t id);

/* Fills any shell that the type @id is or contains. It may be of any dictionary. */
bool copy_complete(ctf_dict_t *dict, ctf_id_t id);

/*
 * Looks up a name in one of DTrace's own dictionaries. Its D library counts on finding a pointer to
 * a typedef of a copy, such as "ipaddr_t *", so one is made if there is none.
 */
ctf_id_t copy_lookup(ctf_dict_t *dict, const char *name);

/* What a type was copied from; or the type itself. */
struct origin copy_origin(ctf_dict_t *dict, ctf_id_t id);

/* For a dictionary that is about to be closed. */
void copy_forget(const ctf_dict_t *dict);

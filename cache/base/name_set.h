/* SPDX-License-Identifier: MIT */
/* A set of structs whose first field is their name, a char *. A zeroed set is empty. */
#pragma once

struct name_set {
	void *root;
};

/*
 * Adds @item unless the set has its name already. Returns the set's item of that name, or NULL if
 * memory ran out.
 */
void *name_set_add(struct name_set *set, void *item);
void name_set_free(struct name_set *set, void (*free_item)(void *item));

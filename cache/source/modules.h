/* SPDX-License-Identifier: MIT */
/* A list of module files: one for each name, sorted by name. Names have underscores, not dashes. */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"

struct module_file {
	char *name;
	char *path;
	unsigned int rank; /* of two files with one name, the lower rank wins */
};

struct module_list {
	struct blob files;
};

/* The name is the first @length bytes of @name. The list is usable after module_list_settle(). */
int module_list_add(struct module_list *list, const char *name, size_t length, const char *path,
		    unsigned int rank, struct error *err);
void module_list_settle(struct module_list *list);
void module_list_free(struct module_list *list);

/* Lists a directory like /sys/kernel/btf. Names with a dot, other than NAME.ko, are no modules. */
int module_list_read(struct module_list *list, const char *dir, struct error *err);

const struct module_file *module_list_find(const struct module_list *list, const char *name);

/* Turns dashes into underscores, in place. */
void module_name_normalize(char *name);

/* False for what cannot be the name of a module's file, or is the name of another member. */
bool module_name_is_valid(const char *name);

static inline size_t module_list_count(const struct module_list *list)
{
	return blob_count(&list->files, struct module_file);
}

static inline struct module_file *module_list_at(const struct module_list *list, size_t index)
{
	return &blob_items(&list->files, struct module_file)[index];
}

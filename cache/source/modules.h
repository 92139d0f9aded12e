/* SPDX-License-Identifier: MIT */
/* A list of module files: one for each name, sorted by name. Names have underscores, not dashes. */
#pragma once

#include "cache/base/error.h"
#include "cache/base/vector.h"

struct module_file {
	char *name;
	char *path;
	unsigned int rank; /* of two files with one name, the lower rank wins */
};

typedef VECTOR(struct module_file) module_list;

/*
 * Adds a module that is named by the first @length bytes of @name. After the last one, call
 * module_list_sort_unique(), which sorts the list and keeps one file for each name.
 */
int module_list_add(module_list *list, const char *name, size_t length, const char *path,
		    unsigned int rank, struct error *err);
void module_list_sort_unique(module_list *list);
void module_list_free(module_list *list);

/* Lists a directory like /sys/kernel/btf. A name with a dot needs a module's suffix. */
int module_list_read(module_list *list, const char *dir, struct error *err);

const struct module_file *module_list_find(const module_list *list, const char *name);

/* The first module whose name sorts after @name, or NULL. */
const struct module_file *module_list_after(const module_list *list, const char *name);

/* Turns dashes into underscores, in place. */
void module_name_normalize(char *name);

/* False for what cannot be the name of a module's file, or is the name of another dictionary. */
bool module_name_is_valid(const char *name);

/* True for ".ko", with or without the suffix of a compressor. */
bool module_suffix_is_known(const char *suffix);

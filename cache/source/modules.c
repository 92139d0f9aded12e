// SPDX-License-Identifier: MIT
#include "cache/source/modules.h"

#include <fcntl.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/lower_bound.h"
#include "cache/base/reserved.h"

void module_name_normalize(char *name)
{
	while ((name = strchr(name, '-')))
		*name = '_';
}

bool module_name_is_valid(const char *name)
{
	return *name && !strpbrk(name, "./") && strcmp(name, VMLINUX_NAME) != 0 &&
	       strcmp(name, PARENT_NAME) != 0;
}

static void module_file_free(struct module_file *file)
{
	free(file->name);
	free(file->path);
}

int module_list_add(module_list *list, const char *name, size_t length, const char *path,
		    unsigned int rank, struct error *err)
{
	cleanup(module_file_free) struct module_file file = { strndup(name, length), strdup(path),
							      rank };

	if (!file.name || !file.path)
		return fail_memory(err, path);
	module_name_normalize(file.name);
	if (!module_name_is_valid(file.name))
		return 0;
	if (list->count == LIMIT_MODULES)
		return fail(err, ERR_TOO_MANY_MODULES, "%s: more than the limit of %u modules",
			    path, LIMIT_MODULES);
	if (vector_push(list, file))
		return fail_memory(err, path);
	file = (struct module_file){ 0 };
	return 0;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct module_file *)left)->name,
		      ((const struct module_file *)right)->name);
}

static int compare_files(const void *left, const void *right)
{
	const struct module_file *a = left, *b = right;
	const int order = compare_names(a, b);

	if (order)
		return order;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return strcmp(a->path, b->path);
}

void module_list_sort_unique(module_list *list)
{
	size_t kept = 0;

	vector_sort(list, compare_files);
	for_each(file, list) {
		if (kept && compare_names(&list->items[kept - 1], file) == 0)
			module_file_free(file);
		else
			list->items[kept++] = *file;
	}
	list->count = kept;
}

void module_list_free(module_list *list)
{
	for_each(file, list)
		module_file_free(file);
	vector_free(list);
}

bool module_suffix_is_known(const char *suffix)
{
	static const char *const suffixes[] = { ".ko",	   ".ko.gz",  ".ko.xz",	  ".ko.zst",
						".ko.lz4", ".ko.bz2", ".ko.lzma", ".ko.lzo" };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (strcmp(suffix, suffixes[i]) == 0)
			return true;
	}
	return false;
}

int module_list_read(module_list *list, const char *dir, struct error *err)
{
	cleanup(close_directory) DIR *listing = directory_open(AT_FDCWD, dir);
	const struct dirent *found;

	while (listing && (found = directory_next(listing))) {
		const char *name = found->d_name;
		size_t length = strcspn(name, ".");
		auto_free char *path = NULL;
		unsigned int rank;
		int ret;

		if (found->d_type == DT_DIR ||
		    (name[length] && !module_suffix_is_known(name + length)))
			continue;
		path = path_join(dir, name);
		if (!path)
			return fail_memory(err, dir);
		/* The file that DTrace would read, under the module's very name, wins. */
		rank = strpbrk(name, ".-") != NULL;
		ret = module_list_add(list, name, length, path, rank, err);
		if (ret)
			return ret;
	}
	if (!listing || errno)
		return fail_errno(err, "%s: cannot list", dir);
	module_list_sort_unique(list);
	return 0;
}

static bool sorts_up_to(const void *files, size_t i, const void *name)
{
	return strcmp(((const struct module_file *)files)[i].name, name) <= 0;
}

const struct module_file *module_list_after(const module_list *list, const char *name)
{
	const size_t next = lower_bound(list->items, list->count, name, sorts_up_to);

	return next < list->count ? &list->items[next] : NULL;
}

const struct module_file *module_list_find(const module_list *list, const char *name)
{
	struct module_file wanted = { .name = (char *)name };

	return vector_search(list, &wanted, compare_names);
}

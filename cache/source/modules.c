// SPDX-License-Identifier: MIT
#include "cache/source/modules.h"

#include <fcntl.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/convert/convert.h"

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

int module_list_add(struct module_list *list, const char *name, size_t length, const char *path,
		    unsigned int rank, struct error *err)
{
	cleanup(module_file_free) struct module_file file = { strndup(name, length), strdup(path),
							      rank };

	if (!file.name || !file.path)
		return fail_memory(err, path);
	module_name_normalize(file.name);
	if (!module_name_is_valid(file.name))
		return 0;
	if (module_list_count(list) == LIMIT_MODULES)
		return fail(err, E2BIG, "%s: more than the limit of %u modules", path,
			    LIMIT_MODULES);
	if (blob_push(&list->files, &file))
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

	return compare_names(a, b) ?: (int)a->rank - (int)b->rank ?: strcmp(a->path, b->path);
}

void module_list_settle(struct module_list *list)
{
	size_t count = module_list_count(list), kept = 0;

	if (count)
		qsort(list->files.data, count, sizeof(struct module_file), compare_files);
	for (size_t i = 0; i < count; i++) {
		if (kept &&
		    compare_names(module_list_at(list, kept - 1), module_list_at(list, i)) == 0)
			module_file_free(module_list_at(list, i));
		else
			*module_list_at(list, kept++) = *module_list_at(list, i);
	}
	list->files.size = kept * sizeof(struct module_file);
}

void module_list_free(struct module_list *list)
{
	for (size_t i = 0; i < module_list_count(list); i++)
		module_file_free(module_list_at(list, i));
	blob_free(&list->files);
}

int module_list_read(struct module_list *list, const char *dir, struct error *err)
{
	cleanup(close_directory) DIR *listing = directory_open(AT_FDCWD, dir);
	const struct dirent *found;

	while (listing && (found = directory_next(listing))) {
		const char *name = found->d_name;
		size_t length = strcspn(name, ".");
		auto_free char *path = NULL;
		int ret;

		if (found->d_type == DT_DIR || (name[length] && strcmp(name + length, ".ko") != 0))
			continue;
		path = path_join(dir, name);
		/* The file that DTrace would read, under the module's very name, wins. */
		ret = path ? module_list_add(list, name, length, path, strpbrk(name, ".-") != NULL,
					     err) :
			     fail_memory(err, dir);
		if (ret)
			return ret;
	}
	if (!listing || errno)
		return fail_errno(err, "%s: cannot list", dir);
	module_list_settle(list);
	return 0;
}

const struct module_file *module_list_find(const struct module_list *list, const char *name)
{
	struct module_file wanted = { .name = (char *)name };

	if (!list->files.size)
		return NULL;
	return bsearch(&wanted, list->files.data, module_list_count(list), sizeof(wanted),
		       compare_names);
}

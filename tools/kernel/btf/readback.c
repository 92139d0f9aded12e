// SPDX-License-Identifier: MIT
#include "tools/kernel/btf/readback.h"

#include "cache/base/file.h"
#include "tools/kernel/btf/dictionary.h"

static int add_file(struct entry_set *set, const char *dir, const char *name, struct error *err)
{
	auto_free char *path = allocated(path_join(dir, name));
	struct entry *entry = NULL;
	const int ret = entry_open(path, &entry, err);

	if (ret)
		return ret;
	return entry_set_add(set, &entry, err);
}

static void add_neighbours(struct entry_set *set, const char *dir, const struct log *log)
{
	cleanup(close_directory) DIR *listing = opendir(dir);
	const struct dirent *found;
	struct error err;

	while (listing && (found = directory_next(listing))) {
		struct file_name name;
		const char *rest = file_name_parse(found->d_name, &name);

		if (rest && !*rest && name.kind == FILE_ADD_ON && key_equal(&name.key, &set->key) &&
		    add_file(set, dir, found->d_name, &err))
			log_warn(log, "%s", err.text);
	}
}

static int open_files(struct entry_set *set, const char *path, const struct log *log,
		      struct error *err)
{
	cleanup(entry_unref) struct entry *entry = NULL;
	auto_free char *dir = basename(path) == path ?
				      xstrdup(".") :
				      allocated(strndup(path, basename(path) - path));
	char name[FILE_NAME_SIZE];
	int ret = entry_open(path, &entry, err);

	if (ret)
		return ret;
	set->key = entry->key;
	if (entry->is_add_on) {
		ret = add_file(set, dir, file_name_of_entry(name, &entry->key), err);
		if (ret)
			return fail(err, -ret,
				    "%s: is an add-on, and needs its entry beside it: %s", path,
				    err->text);
	}
	ret = entry_set_add(set, &entry, err);
	if (!ret)
		add_neighbours(set, dir, log);
	return ret;
}

int readback_list_modules(const struct entry_set *set, module_list *out, struct error *err)
{
	int ret = 0;

	for_each(entry, &set->entries) {
		for (uint32_t i = 0; !ret && i < (*entry)->dictionary_count; i++) {
			struct dictionary dictionary;

			entry_describe(*entry, i, &dictionary);
			ret = module_list_add(out, dictionary.name, strlen(dictionary.name),
					      entry_label(*entry), 0, err);
		}
	}
	module_list_sort_unique(out);
	return ret;
}

/* Of several builds of a module, the one that was written last counts. */
int readback_module(const struct entry_set *set, const struct btf_reader *vmlinux, const char *name,
		    struct blob *out, struct error *err)
{
	const struct entry *latest = NULL;
	struct dictionary dictionary;
	int ret;

	for_each(entry, &set->entries) {
		if ((!latest || (*entry)->st.st_ctime >= latest->st.st_ctime) &&
		    entry_find(*entry, name) >= 0)
			latest = *entry;
	}
	if (!latest)
		return fail(err, ENOENT, "no module '%s'", name);
	ret = entry_dictionary(latest, entry_find(latest, name), &dictionary, err);
	if (ret)
		return ret;
	return dictionary_to_btf(&dictionary, vmlinux, entry_label(latest), out, err);
}

int readback_open(struct entry_set *set, const char *path, const struct log *log,
		  struct btf_reader *vmlinux, struct error *err)
{
	int ret = open_files(set, path, log, err);

	if (!ret)
		ret = dictionary_to_btf(&set->parent, NULL, path, &vmlinux->owned[0], err);
	if (!ret)
		ret = reader_open(vmlinux, &vmlinux->owned[0], NULL, set->base->pointer_size, path,
				  err);
	vmlinux->is_from_entry = true;
	return ret;
}

// SPDX-License-Identifier: MIT
#include "cache/types.h"

#include "cache/convert/parse.h"

int types_init(struct kernel_types *types, struct source *source, struct error *err)
{
	*types = (struct kernel_types){ .key = source->key,
					.vmlinux_path = strdup(source->vmlinux_path) };
	if (!types->vmlinux_path)
		return fail_memory(err, source->vmlinux_path);
	types->raw = blob_take(&source->btf);
	return 0;
}

void types_free(struct kernel_types *types)
{
	while (types->entries) {
		struct entry *entry = types->entries;

		types->entries = entry->next;
		entry_close(&entry);
	}
	names_free(&types->names);
	parsed_btf_free(&types->vmlinux);
	blob_free(&types->raw);
	free(take_ptr(types->vmlinux_path));
}

int types_parse(struct kernel_types *types, struct error *err)
{
	int ret;

	if (types->vmlinux.btf)
		return 0;
	ret = btf_parse_vmlinux(&types->raw, types->vmlinux_path, &types->vmlinux, err);
	if (!ret)
		blob_free(&types->raw); /* libbpf has its own copy */
	return ret;
}

int types_add(struct kernel_types *types, struct entry **entry, struct error *err)
{
	cleanup(entry_close) struct entry *added = take_ptr(*entry);
	struct type_ids type_ids;
	struct member parent;
	int ret = entry_member(added, entry_find(added, PARENT_NAME), &parent, err) ?:
			  entry_type_ids(added, &type_ids, err);

	if (ret)
		return ret;
	if (!types->base) {
		types->base = added;
		types->parent = parent;
		types->type_ids = type_ids;
	} else if (!hash_equal(&parent.checksum, &types->parent.checksum) ||
		   !hash_equal(&type_ids.checksum, &types->type_ids.checksum)) {
		return fail(err, ESTALE, "%s: made by another revision of the converter",
			    entry_label(added));
	}
	added->next = types->entries;
	types->entries = take_ptr(added);
	return 0;
}

static bool is_mapped(const struct kernel_types *types, const struct entry *entry)
{
	for (const struct entry *known = types->entries; known; known = known->next) {
		if (known->path && known->st.st_dev == entry->st.st_dev &&
		    known->st.st_ino == entry->st.st_ino)
			return true;
	}
	return false;
}

static int look_in(struct kernel_types *types, const struct store *store, uint32_t oldest,
		   const struct log *log, struct error *err)
{
	cleanup(entry_close) struct entry *entry = NULL;
	auto_close int dir = store_open(store, err);
	char name[ENTRY_NAME_SIZE];
	int ret;

	if (dir < 0)
		return dir;
	ret = store_map_entry(store, dir, key_file_name(name, &types->key), &types->key, &entry,
			      err);
	if (ret || is_mapped(types, entry))
		return ret;
	if (entry->revision < oldest)
		return fail(err, ESTALE, "%s: made by the older converter revision %u", entry->path,
			    entry->revision);
	ret = types_add(types, &entry, err);
	if (!ret)
		log_debug(log, "mapped %s", types->entries->path);
	return ret;
}

bool types_look(struct kernel_types *types, const struct stores *stores, enum look look,
		const struct log *log)
{
	uint32_t oldest = look == LOOK_OLDER ? 0 : CONVERTER_REVISION;
	bool explained = false;
	struct error err;

	if (types->base && types->base->revision < oldest)
		oldest = types->base->revision;
	error_set(&types->miss, "%s",
		  stores->count ? "no store has an entry for this kernel" :
				  "DTRACE_CACHE turns the cache off");
	for (size_t i = 0; i < stores->count && (look == LOOK_ALL || !types->base); i++) {
		int ret = look_in(types, &stores->list[i], oldest, log, &err);

		if (!ret || ret == -ENOENT)
			continue;
		log_write(log, ret == -ESTALE ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARN, "%s", err.text);
		if (!explained)
			types->miss = err;
		explained = true;
	}
	return types->base;
}

bool types_find_module(const struct entry *entries, const char *name, const struct hash *btf_hash,
		       struct member *out)
{
	struct error err;

	for (const struct entry *entry = entries; entry; entry = entry->next) {
		int index = entry_find(entry, name);

		if (index < 0)
			continue;
		entry_describe(entry, index, out);
		if (hash_equal(&out->btf_hash, btf_hash) &&
		    entry_member(entry, index, out, &err) == 0)
			return true;
	}
	return false;
}

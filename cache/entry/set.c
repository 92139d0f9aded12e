// SPDX-License-Identifier: MIT
#include "cache/entry/set.h"

#include "cache/base/reserved.h"

void entry_set_free(struct entry_set *set)
{
	for_each(entry, &set->entries)
		entry_unref(entry);
	vector_free(&set->entries);
	set->base = NULL;
}

static int add_base(struct entry_set *set, struct entry **entry, struct error *err)
{
	struct entry *base = *entry;
	int ret;

	if (base->is_add_on)
		return fail(err, ERR_MISMATCH, "%s: is an add-on, and has no entry to belong to",
			    entry_label(base));
	ret = entry_dictionary(base, entry_find(base, PARENT_NAME), &set->parent, err);
	if (ret)
		return ret;
	ret = entry_type_ids(base, &set->type_ids, err);
	if (ret)
		return ret;
	if (vector_push(&set->entries, base))
		return fail_memory(err, entry_label(base));
	set->base = take_ptr(*entry);
	return 0;
}

int entry_set_add(struct entry_set *set, struct entry **entry, struct error *err)
{
	cleanup(entry_unref) struct entry *added = take_ptr(*entry);

	if (!set->base)
		return add_base(set, &added, err);
	if (!hash_equal(&added->parent_id, &set->base->parent_id))
		return fail(err, ERR_MISMATCH, "%s: made by another revision of the converter",
			    entry_label(added));

	for_each(old, &set->entries) {
		if (*old != set->base && (*old)->path && added->path &&
		    strcmp((*old)->path, added->path) == 0) {
			entry_unref(old);
			*old = take_ptr(added);
			return 0;
		}
	}
	if (vector_push(&set->entries, added))
		return fail_memory(err, entry_label(added));
	added = NULL;
	return 0;
}

int entry_set_start_from(struct entry_set *set, const struct entry_set *other)
{
	set->key = other->key;
	if (vector_push(&set->entries, other->base))
		return -ENOMEM;
	set->base = entry_ref(other->base);
	set->parent = other->parent;
	set->type_ids = other->type_ids;
	return 0;
}

int entry_set_merge(struct entry_set *set, const struct entry_set *other, struct error *err)
{
	for_each(entry, &other->entries) {
		struct entry *reference;
		int ret;

		if (*entry == set->base ||
		    ((*entry)->path && entry_set_has_file(set, &(*entry)->st)))
			continue;
		reference = entry_ref(*entry);
		ret = entry_set_add(set, &reference, err);
		if (ret)
			return ret;
	}
	return 0;
}

bool entry_set_has_file(const struct entry_set *set, const struct stat *st)
{
	for_each(entry, &set->entries) {
		if ((*entry)->path && (*entry)->st.st_dev == st->st_dev &&
		    (*entry)->st.st_ino == st->st_ino)
			return true;
	}
	return false;
}

struct entry *entry_set_find_name(const struct entry_set *set, const char *name)
{
	for_each(entry, &set->entries) {
		if (entry_find(*entry, name) >= 0)
			return *entry;
	}
	return NULL;
}

struct entry *entry_set_find(const struct entry_set *set, const char *name,
			     const struct hash *btf_hash, struct dictionary *out)
{
	for_each(entry, &set->entries) {
		if (entry_holds(*entry, name, btf_hash, out))
			return *entry;
	}
	return NULL;
}

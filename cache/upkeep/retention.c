// SPDX-License-Identifier: MIT
#include "cache/upkeep/retention.h"

#include <sys/param.h>
#include <time.h>

enum rank {
	RANK_WRITING,
	RANK_RUNNING,
	RANK_OTHER,
};

struct judge {
	struct catalog *catalog;
	const struct policy *policy;
	uint64_t kept_count, kept_size;
};

static enum rank rank_of(const struct judge *judge, const struct item *item)
{
	const struct written_file *written = judge->policy->written;

	if (written && key_matches(written->key, &item->name.key))
		return RANK_WRITING;
	return catalog_is_running(judge->catalog, &item->name.key) ? RANK_RUNNING : RANK_OTHER;
}

static bool is_chosen(const struct policy *policy, const struct item *item)
{
	return !policy->release || strcmp(item->release, policy->release) == 0;
}

static bool is_just_written(const struct policy *policy, const struct item *item)
{
	return policy->written && strcmp(item->path, policy->written->path) == 0;
}

/* A writer has mended its entry itself. Other kernels' files are not worth a start's time. */
static bool is_worth_reading(const struct policy *policy, const struct item *item)
{
	return !policy->written ||
	       (item->name.kind == FILE_ADD_ON && key_equal(policy->written->key, &item->name.key));
}

static const char *judge_soundness(const struct policy *policy, struct item *item)
{
	if (item->state == ITEM_LEFTOVER)
		return "left by a writer";
	if (policy->everything)
		return "asked for";
	if (is_just_written(policy, item))
		return NULL;
	if (is_worth_reading(policy, item))
		item_check_contents(item);
	if (item->state == ITEM_UNTRUSTED)
		return "not trusted";
	if (item->state == ITEM_DAMAGED)
		return "damaged";
	return item->has_bad_block ? "cannot be read" : NULL;
}

/*
 * A writer may remove an older add-on of the kernels in use, but never their entries or pieces: an
 * add-on takes milliseconds to make again, and those take far longer.
 */
static bool writer_keeps(const struct policy *policy, const struct item *item, enum rank rank)
{
	return policy->written && rank != RANK_OTHER &&
	       (item->name.kind != FILE_ADD_ON || is_just_written(policy, item));
}

static const char *judge_size(struct judge *judge, const struct item *item, enum rank rank)
{
	/* What does not fit counts too, so that an older file never outlives a newer one. */
	judge->kept_size += item->file.st.st_size;
	if (judge->kept_size > judge->policy->max_size && !writer_keeps(judge->policy, item, rank))
		return "past the size to keep";
	return NULL;
}

static const char *judge_limits(struct judge *judge, const struct item *item, enum rank rank)
{
	const struct policy *policy = judge->policy;
	const bool is_entry = item->name.kind == FILE_ENTRY;
	int64_t age = time(NULL) - MAX(item_last_access(item), item->last_use.at_the_latest);
	const char *verdict;

	if (rank == RANK_OTHER && age > 0 && (uint64_t)age > policy->max_age)
		return "too old";
	if (is_entry && judge->kept_count >= policy->max_count)
		return "past the number to keep";
	verdict = judge_size(judge, item, rank);
	if (verdict)
		return verdict;
	judge->kept_count += is_entry;
	if (rank == RANK_OTHER && policy->is_installed && item->name.kind != FILE_ADD_ON &&
	    !policy->is_installed(policy->arg, &item->name.key, item->release))
		return "neither running nor installed";
	return NULL;
}

/* True if @other stays, and has modules that fit the same parent as those of @item. */
static bool stays_with(const struct item *item, const struct item *other)
{
	return other != item && other->entry && !other->verdict &&
	       key_equal(&other->name.key, &item->name.key) &&
	       other->entry->revision >= item->entry->revision &&
	       hash_equal(&other->entry->parent_id, &item->entry->parent_id);
}

/* A shipped file can replace any file. An entry can replace an add-on of the same store. */
static bool is_held_elsewhere(const struct catalog *catalog, const struct item *item,
			      const struct dictionary *wanted)
{
	struct dictionary found;
	struct error unused;
	struct type_ids ids;

	for_each(other, &catalog->items) {
		if (!stays_with(item, other))
			continue;
		if (other->store->place != PLACE_PACKAGED &&
		    (other->store != item->store || other->entry->is_add_on))
			continue;
		if (entry_holds(other->entry, wanted->name, &wanted->btf_hash, &found) &&
		    (dictionary_is_module(wanted) ||
		     entry_type_ids(other->entry, &ids, &unused) == 0))
			return true;
	}
	return false;
}

static bool is_redundant(const struct catalog *catalog, const struct item *item)
{
	for (uint32_t i = 0; i < item->entry->dictionary_count; i++) {
		struct dictionary dictionary;

		entry_describe(item->entry, i, &dictionary);
		if (!is_held_elsewhere(catalog, item, &dictionary))
			return false;
	}
	return true;
}

/* The catalogue lists the files of one kernel in one store from the latest to the earliest. */
static bool has_later_build(const struct judge *judge, const struct item *item, const char *module)
{
	for_each(other, &judge->catalog->items) {
		if (other->store == item->store && stays_with(item, other) &&
		    (other < item || is_just_written(judge->policy, other)) &&
		    entry_find(other->entry, module) >= 0)
			return true;
	}
	return false;
}

static bool is_superseded(const struct judge *judge, const struct item *item)
{
	if (!item->entry->is_add_on || is_just_written(judge->policy, item))
		return false;
	for (uint32_t i = 0; i < item->entry->dictionary_count; i++) {
		struct dictionary dictionary;

		entry_describe(item->entry, i, &dictionary);
		if (!has_later_build(judge, item, dictionary.name))
			return false;
	}
	return true;
}

/* An entry that cannot be read just now may be the one that @item needs, so it counts too. */
static bool has_base(const struct catalog *catalog, const struct item *item)
{
	for_each(other, &catalog->items) {
		if (other->name.kind != FILE_ENTRY || other->verdict ||
		    !key_matches(&other->name.key, &item->name.key))
			continue;
		if (other->state == ITEM_UNREADABLE)
			return true;
		if (other->entry &&
		    (!item->entry || hash_equal(&other->entry->parent_id, &item->entry->parent_id)))
			return true;
	}
	return false;
}

static bool loses_base(const struct catalog *catalog, const struct item *item)
{
	for_each(other, &catalog->items) {
		if (other->name.kind == FILE_ENTRY && other->entry && other->verdict &&
		    key_matches(&other->name.key, &item->name.key))
			return true;
	}
	return false;
}

static const char *judge_pieces(struct judge *judge, const struct item *item, enum rank rank)
{
	if (has_base(judge->catalog, item))
		return judge_size(judge, item, rank);
	if (rank == RANK_OTHER && loses_base(judge->catalog, item))
		return "its entry is gone";
	return judge_limits(judge, item, rank);
}

static void judge_rank(struct judge *judge, const struct store *store, enum rank rank,
		       enum file_kind kind)
{
	for_each(item, &judge->catalog->items) {
		if (item->store != store || item->verdict || item->state != ITEM_SOUND ||
		    item->name.kind != kind || !is_chosen(judge->policy, item) ||
		    rank_of(judge, item) != rank)
			continue;
		if (kind == FILE_PIECES)
			item->verdict = judge_pieces(judge, item, rank);
		else if (kind == FILE_ADD_ON && rank != RANK_WRITING &&
			 !has_base(judge->catalog, item))
			item->verdict = "an add-on without its entry";
		else if (!judge->policy->written && is_redundant(judge->catalog, item))
			item->verdict = "needless: a shipped or larger file holds all of it";
		else if (is_superseded(judge, item))
			item->verdict = "superseded: later files hold each of its modules";
		else
			item->verdict = judge_limits(judge, item, rank);
	}
}

void retention_mark(struct catalog *catalog, const struct store *store, const struct policy *policy)
{
	struct judge judge = { .catalog = catalog, .policy = policy };

	for_each(item, &catalog->items) {
		if (item->store == store && is_chosen(policy, item))
			item->verdict = judge_soundness(policy, item);
	}
	/* What a writer keeps in any case is counted first, so that the rest fits beside it. */
	judge_rank(&judge, store, RANK_WRITING, FILE_ENTRY);
	judge_rank(&judge, store, RANK_RUNNING, FILE_ENTRY);
	judge_rank(&judge, store, RANK_WRITING, FILE_PIECES);
	judge_rank(&judge, store, RANK_RUNNING, FILE_PIECES);
	judge_rank(&judge, store, RANK_WRITING, FILE_ADD_ON);
	judge_rank(&judge, store, RANK_RUNNING, FILE_ADD_ON);
	judge_rank(&judge, store, RANK_OTHER, FILE_ENTRY);
	judge_rank(&judge, store, RANK_OTHER, FILE_PIECES);
	judge_rank(&judge, store, RANK_OTHER, FILE_ADD_ON);
	for_each(item, &catalog->items) {
		if (item->store == store && !file_kind_holds_types(item->name.kind) &&
		    item->name.kind != FILE_PIECES && item->state == ITEM_SOUND && !item->verdict &&
		    !has_base(catalog, item))
			item->verdict = "its entry is gone";
	}
}

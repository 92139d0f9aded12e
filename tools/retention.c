// SPDX-License-Identifier: MIT
#include "tools/retention.h"

#include <time.h>

#include "cache/kernel/installed.h"

#define LIMITS (OPTION(KEEP) | OPTION(OLDER_THAN) | OPTION(MAX_SIZE))
#define CHOICES (LIMITS | OPTION(OF_KERNEL) | OPTION(ALL))

struct kernel {
	struct release release;
	enum {
		KEY_UNREAD,
		KEY_KNOWN,
		KEY_UNREADABLE
	} state;
	struct key key;
};

int retention_start(struct retention *retention, const struct options *options, struct error *err)
{
	auto_blob struct blob releases = { 0 };
	int ret = options->given & CHOICES ? 0 : installed_list(options->root, &releases, err);

	*retention = (struct retention){ .options = options };
	for (size_t i = 0; !ret && i < blob_count(&releases, struct release); i++) {
		struct kernel kernel = { .release = blob_items(&releases, struct release)[i] };

		if (blob_push(&retention->kernels, &kernel))
			ret = fail_memory(err, options->root);
	}
	return ret;
}

void retention_free(struct retention *retention)
{
	blob_free(&retention->kernels);
}

static void read_key(const char *root, struct kernel *kernel)
{
	cleanup(source_free) struct source source = { 0 };
	struct error err;

	kernel->state = installed_open(&source, root, kernel->release.name, &err) ? KEY_UNREADABLE :
										    KEY_KNOWN;
	kernel->key = source.key;
}

/*
 * A release string may stand for several builds, so the image decides. One that cannot be read gets
 * the benefit of the doubt. Unpacking is slow, so the kernel of the same release is tried first.
 */
static bool is_installed(struct retention *retention, const struct entry *entry)
{
	struct kernel *kernels = blob_items(&retention->kernels, struct kernel);
	size_t count = blob_count(&retention->kernels, struct kernel);

	for (size_t i = 0; i < 2 * count; i++) {
		struct kernel *kernel = &kernels[i < count ? i : i - count];
		bool same_release = strcmp(kernel->release.name, entry->release) == 0;

		if (same_release != (i < count))
			continue;
		if (kernel->state == KEY_UNREAD)
			read_key(retention->options->root, kernel);
		if (kernel->state == KEY_KNOWN ? key_equal(&kernel->key, &entry->key) :
						 same_release)
			return true;
	}
	return false;
}

static const char *judge_limits(struct retention *retention, const struct item *item)
{
	const struct options *options = retention->options;
	int64_t age = time(NULL) - item->file.st.st_mtime;

	if (options->given & OPTION(OLDER_THAN) && !item->running && age > 0 &&
	    (uint64_t)age > options->older_than)
		return "too old";
	if (options->given & OPTION(KEEP) && retention->kept >= options->keep)
		return "past the number to keep";
	/* What does not fit counts too, so that an older entry never outlives a newer one. */
	retention->kept_size += item->file.st.st_size;
	if (options->given & OPTION(MAX_SIZE) && retention->kept_size > options->max_size)
		return "past the size to keep";
	retention->kept++;
	return NULL;
}

const char *retention_judge(struct retention *retention, const struct item *item)
{
	const struct options *options = retention->options;
	struct error err;

	if (options->kernel && (!item->entry || strcmp(item->entry->release, options->kernel) != 0))
		return NULL;
	if (item->state == ITEM_LEFTOVER)
		return "left by a writer";
	if (options->given & OPTION(ALL) || (options->kernel && !(options->given & LIMITS)))
		return "asked for";
	if (item->state == ITEM_LATER || item->state == ITEM_UNREADABLE)
		return NULL;
	if (item->state == ITEM_UNTRUSTED)
		return "not trusted";
	if (!item->entry || entry_check_all(item->entry, &err))
		return "damaged";
	if (options->given & LIMITS)
		return judge_limits(retention, item);
	return item->running || is_installed(retention, item->entry) ?
		       NULL :
		       "neither running nor installed";
}

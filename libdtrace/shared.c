// SPDX-License-Identifier: MIT
#include "libdtrace/shared.h"

#include <stdio.h>

#include "cache/update/locate.h"
#include "libdtrace/lock.h"

static struct shared_types *registry;

/* Until @vmlinux is loaded, only the types that came from the running kernel's sysfs file match. */
static struct shared_types *find_and_ref(const struct vmlinux *vmlinux, bool cache_off)
{
	LOCK_SCOPE();

	for (struct shared_types *shared = registry; shared; shared = shared->next) {
		if (shared->vmlinux.running != vmlinux->running || shared->cache_off != cache_off)
			continue;
		if (vmlinux->loaded ? key_equal(&vmlinux->key, &shared->vmlinux.key) :
				      shared->in_sysfs) {
			shared->sessions++;
			return shared;
		}
	}
	return NULL;
}

static void destroy(struct shared_types **reference)
{
	struct shared_types *shared = take_ptr(*reference);

	if (!shared)
		return;
	dicts_close_parent(&shared->parent);
	entry_set_free(&shared->set);
	loader_free(&shared->loader);
	vmlinux_free(&shared->vmlinux);
	free(shared);
}

/* Another thread may have made the same types meanwhile: then @fresh is left to the caller. */
static struct shared_types *publish_types(struct shared_types **fresh)
{
	LOCK_SCOPE();
	struct shared_types *shared = find_and_ref(&(*fresh)->vmlinux, (*fresh)->cache_off);

	if (shared)
		return shared;
	shared = take_ptr(*fresh);
	shared->sessions = 1;
	shared->next = registry;
	registry = shared;
	return shared;
}

/* What is done if no store has an entry. @miss says why none has. */
typedef int miss_handler(struct entry_set *set, struct source *source,
			 const struct context *context, const char *miss,
			 struct acquired_types *out, struct error *err);

static int convert_on_miss(struct entry_set *set, struct source *source,
			   const struct context *context, const char *miss,
			   struct acquired_types *out, struct error *err)
{
	struct serve_result result = { 0 };
	struct deferred_log deferred;
	int ret = source_list_modules(source, err);

	if (ret)
		return ret;
	deferred_log_start(&deferred, context);
	log_debug(&deferred.context.log, "miss: %s", miss);
	ret = serve_base(set, &deferred.context, &source->vmlinux, &source->modules, &result, err);
	deferred_log_flush(&deferred);
	if (ret)
		return ret;

	out->origin = result.converted ? DTCACHE_ORIGIN_CONVERTED : DTCACHE_ORIGIN_MAPPED;
	if (!result.converted)
		snprintf(out->reason, REASON_SIZE,
			 "another process stored the entry while this one waited");
	else if (*result.not_stored.text && context->stores.count)
		snprintf(out->reason, REASON_SIZE, "%s; not stored: %s", miss,
			 result.not_stored.text);
	else
		snprintf(out->reason, REASON_SIZE, "%s", miss);
	return 0;
}

static int fail_on_miss(struct entry_set *set, struct source *source, const struct context *context,
			const char *miss, struct acquired_types *out, struct error *err)
{
	return fail(err, ENOENT, "%s: %s", source->vmlinux.path, miss);
}

static int create(struct source *source, const struct context *context, miss_handler *on_miss,
		  struct acquired_types *out, struct error *err)
{
	cleanup(destroy) struct shared_types *fresh = calloc(1, sizeof(*fresh));
	struct error miss;

	if (!fresh)
		return fail_memory(err, source->vmlinux.path);
	fresh->set.key = source->vmlinux.key;
	if (locate_base(&fresh->set, context, &miss)) {
		out->origin = DTCACHE_ORIGIN_MAPPED;
		snprintf(out->reason, REASON_SIZE, "a store has a trusted entry for this kernel");
	} else {
		int ret = on_miss(&fresh->set, source, context, miss.text, out, err);

		if (ret)
			return ret;
	}

	fresh->cache_off = context->settings.off_by;
	fresh->in_sysfs = vmlinux_is_in_sysfs(&source->vmlinux);
	fresh->vmlinux = source->vmlinux;
	fresh->vmlinux.btf = blob_take(&source->vmlinux.btf);
	fresh->vmlinux.path = strdup(source->vmlinux.path);
	if (!fresh->vmlinux.path)
		return fail_memory(err, source->vmlinux.path);
	vmlinux_drop_btf(&fresh->vmlinux);
	loader_init(&fresh->loader, &fresh->vmlinux);
	out->shared = publish_types(&fresh);
	return 0;
}

static int acquire(struct source *source, const struct context *context, miss_handler *on_miss,
		   struct acquired_types *out, struct error *err)
{
	bool cache_off = context->settings.off_by;

	*out = (struct acquired_types){ .origin = DTCACHE_ORIGIN_SHARED,
					.reason = "another session of this process has them" };
	if (vmlinux_is_in_sysfs(&source->vmlinux))
		out->shared = find_and_ref(&source->vmlinux, cache_off);
	if (!out->shared) {
		int ret = vmlinux_load(&source->vmlinux, err);

		if (ret)
			return ret;
		out->shared = find_and_ref(&source->vmlinux, cache_off);
	}
	if (!out->shared)
		return create(source, context, on_miss, out, err);
	blob_free(&source->vmlinux.btf);
	return 0;
}

int shared_types_get(struct source *source, const struct context *context,
		     struct acquired_types *out, struct error *err)
{
	return acquire(source, context, convert_on_miss, out, err);
}

int shared_types_get_stored(struct source *source, const struct context *context,
			    struct acquired_types *out, struct error *err)
{
	return acquire(source, context, fail_on_miss, out, err);
}

static int open_parent(struct shared_types *shared, ctf_dict_t **out, struct error *err)
{
	const struct entry *base = shared->set.base;
	const int ret = dicts_open_through_view(&shared->set.parent, base->pointer_size,
						entry_label(base), &shared->parent.view, out, err);

	entry_release_pages(base);
	return ret;
}

int shared_types_open_parent(struct shared_types *shared, bool is_own, ctf_dict_t **out,
			     struct error *err)
{
	LOCK_SCOPE();

	if (is_own)
		return open_parent(shared, out, err);
	if (!shared->parent.dict) {
		const int ret = open_parent(shared, &shared->parent.dict, err);

		if (ret)
			return ret;
	}
	*out = shared->parent.dict;
	ctf_ref(*out);
	return 0;
}

void shared_types_put(struct shared_types **reference)
{
	LOCK_SCOPE();
	struct shared_types *shared = take_ptr(*reference), **link = &registry;

	if (!shared || --shared->sessions)
		return;
	while (*link != shared)
		link = &(*link)->next;
	*link = shared->next;
	destroy(&shared);
}

/* The work is done on a set of this thread's own, which shares only the base with the others. */
int shared_types_serve_modules(struct shared_types *shared, const struct context *context,
			       const module_list *modules, const char *wanted, struct error *err)
{
	cleanup(entry_set_free) struct entry_set own = { 0 };
	struct deferred_log deferred;
	struct error merging;
	int ret, merged;

	if (entry_set_start_from(&own, &shared->set))
		return fail_memory(err, shared->vmlinux.path);
	deferred_log_start(&deferred, context);
	dtcache_unlock();
	ret = serve_modules(&own, &deferred.context, &shared->vmlinux, modules, wanted, err);
	dtcache_lock();
	deferred_log_flush(&deferred);
	merged = entry_set_merge(&shared->set, &own, &merging);
	if (ret)
		return ret;
	if (merged)
		*err = merging;
	return merged;
}

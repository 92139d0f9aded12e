// SPDX-License-Identifier: MIT
#include "libdtrace/shared.h"

static struct shared_types *registry;

/* Without a @key, finds the types that came from the running kernel's sysfs file. */
static struct shared_types *find(const struct source *source, const struct key *key, bool cache_off)
{
	for (struct shared_types *shared = registry; shared; shared = shared->next) {
		if (shared->running == source->running && shared->cache_off == cache_off &&
		    (key ? key_equal(key, &shared->types.key) : shared->from_sysfs))
			return shared;
	}
	return NULL;
}

/* An entry of an older converter serves only where it cannot be replaced. */
static bool map_entry(struct kernel_types *types, const struct cover_request *request,
		      struct error *miss)
{
	struct error unused;

	if (types_look(types, request->stores, LOOK_FIRST, request->log))
		return true;
	*miss = types->miss;
	return !stores_find_writable(request->stores, &unused) &&
	       types_look(types, request->stores, LOOK_OLDER, &silent_log);
}

static int obtain(struct kernel_types *types, struct source *source,
		  const struct cover_request *request, struct provenance *provenance,
		  struct error *err)
{
	cleanup(coverage_free) struct coverage coverage = { 0 };
	struct cover_request again = *request;
	struct error *reason = &provenance->reason;
	int ret;

	provenance->origin = DTCACHE_ORIGIN_MAPPED;
	if (map_entry(types, request, reason)) {
		error_set(reason, "a store has a trusted entry for this kernel");
		return 0;
	}
	log_debug(request->log, "miss: %s", reason->text);

	again.looked = true;
	ret = types_cover(types, source, &again, &coverage, err);
	if (ret)
		return ret;
	if (!coverage.converted_vmlinux) {
		error_set(reason, "another process stored the entry while this one waited");
		return 0;
	}
	provenance->origin = DTCACHE_ORIGIN_CONVERTED;
	if (!coverage.entry && request->stores->count)
		error_set(reason, "%s; not stored: %s", reason->text, coverage.why_not.text);
	return 0;
}

static int create(struct source *source, const struct cover_request *request,
		  struct shared_types **out, struct provenance *provenance, struct error *err)
{
	cleanup(shared_types_put) struct shared_types *shared = calloc(1, sizeof(*shared));
	struct kernel_types *types;
	int ret;

	if (!shared)
		return fail_memory(err, source->vmlinux_path);
	shared->sessions = 1;
	shared->running = source->running;
	shared->from_sysfs = source_is_sysfs(source);
	shared->cache_off = !request->stores->count;
	shared->next = registry;
	registry = shared;

	types = &shared->types;
	ret = types_init(types, source, err) ?: obtain(types, source, request, provenance, err);
	if (!ret)
		ret = dicts_open_parent(&types->parent, types->base->pointer_size,
					entry_label(types->base), &shared->parent, err);
	if (!ret)
		*out = take_ptr(shared);
	return ret;
}

int shared_types_get(struct source *source, const struct cover_request *request,
		     struct shared_types **out, struct provenance *provenance, struct error *err)
{
	bool cache_off = !request->stores->count;
	struct shared_types *shared = find(source, NULL, cache_off);

	if (!shared || !source_is_sysfs(source)) {
		int ret = source_load(source, err);

		if (ret)
			return ret;
		shared = find(source, &source->key, cache_off);
	}
	if (!shared)
		return create(source, request, out, provenance, err);

	blob_free(&source->btf);
	shared->sessions++;
	provenance->origin = DTCACHE_ORIGIN_SHARED;
	error_set(&provenance->reason, "another session of this process has them");
	*out = shared;
	return 0;
}

void shared_types_put(struct shared_types **reference)
{
	struct shared_types *shared = take_ptr(*reference), **link = &registry;

	if (!shared || --shared->sessions)
		return;
	while (*link != shared)
		link = &(*link)->next;
	*link = shared->next;
	dicts_close_parent(&shared->parent);
	types_free(&shared->types);
	free(shared);
}

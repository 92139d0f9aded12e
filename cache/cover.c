// SPDX-License-Identifier: MIT
/* The course of types_cover(): the parent, then the modules, then whether an entry has them all. */
#include "cache/job.h"

struct member member_of_conversion(const char *name, const struct conversion *conversion,
				   const struct hash *btf_hash)
{
	return (struct member){
		.name = name,
		.data = conversion->dict.data,
		.size = conversion->dict.size,
		.omitted_enumerators = conversion->omitted_enumerators,
		.checksum = hash_bytes(conversion->dict.data, conversion->dict.size),
		.btf_hash = *btf_hash,
	};
}

void job_lock(struct job *job)
{
	const struct cover_request *request = job->request;
	char name[ENTRY_NAME_SIZE];

	if (job->tried_lock || request->mode == COVER_CHECK || request->output)
		return;
	job->tried_lock = true;
	job->dir = stores_open_writable(request->stores, &job->store, &job->out->why_not);
	if (job->dir < 0)
		return;
	/* Without the lock work may be done twice, but publishing stays atomic. */
	if (claim_lock(&job->lock, job->dir, key_file_name(name, &job->types->key)))
		log_warn(request->log, "%s/%s: going on without the lock: %m", job->store->path,
			 job->lock.name);
	if (request->mode == COVER_MISSING)
		types_look(job->types, request->stores, LOOK_ALL, &silent_log);
}

static int obtain_parent(struct job *job)
{
	struct kernel_types *types = job->types;
	const struct blob *ids = &job->vmlinux.type_ids;
	int ret;

	if (!types->base) {
		/* Parsing comes first so that a bad file leaves no trace in the store. */
		ret = types_parse(types, job->err);
		if (ret)
			return ret;
		job_lock(job);
	}
	if (types->base) {
		job->parent = types->parent;
		job->type_ids = types->type_ids;
		return 0;
	}

	ret = convert_vmlinux(&types->vmlinux, types->vmlinux_path, &job->vmlinux, job->err);
	if (ret)
		return ret;
	job->parent = member_of_conversion(PARENT_NAME, &job->vmlinux, &types->key.btf);
	job->type_ids = (struct type_ids){ blob_items(ids, uint32_t), blob_count(ids, uint32_t),
					   hash_bytes(ids->data, ids->size) };
	job->out->converted_vmlinux = true;
	log_debug(
		job->request->log,
		"converted %s: %u records; %u enumerators left out, as they need more than 32 bits",
		types->vmlinux_path, types->vmlinux.end_id - 1, job->vmlinux.omitted_enumerators);
	return 0;
}

static int check_covers(const struct job *job, const struct entry *entry, struct error *why_not)
{
	for (size_t i = 0; i < module_list_count(&job->source->modules); i++) {
		const struct module_slot *slot = &job->slots[i];
		int index = slot->hashed ? entry_find(entry, slot->member.name) : -ENOENT;
		struct member held;

		if (index < 0 && slot->member.data)
			return fail(why_not, ENOENT, "%s: lacks the module %s", entry->path,
				    slot->member.name);
		if (index < 0)
			continue;
		entry_describe(entry, index, &held);
		if (!hash_equal(&held.btf_hash, &slot->member.btf_hash))
			return fail(why_not, ESTALE, "%s: holds the module %s from other BTF",
				    entry->path, held.name);
		if (job->request->compress && !hash_equal(&held.checksum, &slot->member.checksum))
			return fail(why_not, ESTALE, "%s: is not compressed", entry->path);
	}
	return entry_check_all(entry, why_not);
}

/* The list has the newest first; among entries that do, the one that was found first wins. */
static bool find_covering(struct job *job, struct error *why_not)
{
	for (const struct entry *entry = job->types->entries; entry; entry = entry->next) {
		if (entry->path && check_covers(job, entry, why_not) == 0)
			job->out->entry = entry;
	}
	return job->out->entry;
}

static int run(struct job *job)
{
	struct error unused;
	int ret = obtain_parent(job) ?: job_gather_modules(job);

	if (ret)
		return ret;
	if (job->request->mode == COVER_CHECK) {
		find_covering(job, &job->out->why_not);
		return 0;
	}
	if (find_covering(job, &unused))
		return 0;
	if (!job->tried_lock) {
		job_lock(job);
		if (find_covering(job, &unused))
			return 0;
	}
	return job_replace_entry(job);
}

static void job_free(struct job *job)
{
	claim_release(&job->lock);
	close_descriptor(&job->dir);
	for (size_t i = 0; job->slots && i < module_list_count(&job->source->modules); i++) {
		blob_free(&job->slots[i].converted);
		free(job->slots[i].why);
	}
	free(job->slots);
	conversion_free(&job->vmlinux);
	pthread_mutex_destroy(&job->mutex);
}

int types_cover(struct kernel_types *types, struct source *source,
		const struct cover_request *request, struct coverage *out, struct error *err)
{
	cleanup(job_free) struct job job = {
		.types = types,
		.source = source,
		.request = request,
		.out = out,
		.mutex = PTHREAD_MUTEX_INITIALIZER,
		.err = err,
		.dir = -1,
		.lock = CLAIM_NONE,
	};
	int ret;

	*out = (struct coverage){ 0 };
	if (request->mode != COVER_AFRESH && !request->looked)
		types_look(types, request->stores, LOOK_ALL, request->log);
	if (request->mode == COVER_CHECK && !types->base) {
		out->why_not = types->miss;
		return types_parse(types, err);
	}

	ret = source_list_modules(source, err);
	if (ret)
		return ret;
	job.slots = calloc(module_list_count(&source->modules) + 1, sizeof(*job.slots));
	return job.slots ? run(&job) : fail_memory(err, source->vmlinux_path);
}

void coverage_free(struct coverage *coverage)
{
	struct skipped_module *skipped = blob_items(&coverage->skipped, struct skipped_module);

	for (size_t i = 0; i < blob_count(&coverage->skipped, *skipped); i++) {
		free(skipped[i].name);
		free(skipped[i].why);
	}
	blob_free(&coverage->skipped);
}

static int compare_skipped(const void *name, const void *skipped)
{
	return strcmp(name, ((const struct skipped_module *)skipped)->name);
}

const struct skipped_module *coverage_find_skipped(const struct coverage *coverage,
						   const char *name)
{
	const struct blob *list = &coverage->skipped;

	return list->size ? bsearch(name, list->data, blob_count(list, struct skipped_module),
				    sizeof(struct skipped_module), compare_skipped) :
			    NULL;
}

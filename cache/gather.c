// SPDX-License-Identifier: MIT
/* The second stage of types_cover(): each module is found in an entry, or else converted. */
#include "cache/base/parallel.h"
#include "cache/convert/parse.h"
#include "cache/job.h"

static bool find(struct job *job, struct module_slot *slot, bool under_lock)
{
	const struct entry *entries;
	struct member found;

	pthread_mutex_lock(&job->mutex);
	if (under_lock)
		job_lock(job);
	entries = job->types->entries;
	pthread_mutex_unlock(&job->mutex);

	if (!types_find_module(entries, slot->member.name, &slot->member.btf_hash, &found) ||
	    (job->request->compress && !member_is_compressed(&found)))
		return false;
	slot->member = found;
	return true;
}

static int prepare_parent(struct job *job, struct error *err)
{
	struct kernel_types *types = job->types;
	int ret = types_parse(types, err);

	if (ret)
		return ret;
	if (job->type_ids.count != types->vmlinux.end_id)
		return fail(err, EBADMSG, "%s: its entry has ids for other types",
			    types->vmlinux_path);
	if (!types->names.slots && names_build(&types->names, &types->vmlinux))
		return fail_memory(err, types->vmlinux_path);
	return 0;
}

static int convert(struct job *job, const struct module_file *file, const struct btf_object *object,
		   struct module_slot *slot, struct error *err)
{
	cleanup(conversion_free) struct conversion conversion = { 0 };
	cleanup(parsed_btf_free) struct parsed_btf parsed = { 0 };
	struct parent_types parent;
	int ret;

	pthread_mutex_lock(&job->mutex);
	ret = prepare_parent(job, err);
	parent = (struct parent_types){ job->types->names, job->type_ids.ids };
	pthread_mutex_unlock(&job->mutex);

	ret = ret ?:
		      btf_parse_module(&object->btf, &object->distilled_base, &job->types->vmlinux, file->path, &parsed, err) ?:
		      convert_module(&parsed, &parent, file->name, file->path, &conversion, err);
	if (ret)
		return ret;
	if (job->request->compress && job->request->compress(&conversion.dict))
		return fail_memory(err, file->path);
	slot->member = member_of_conversion(file->name, &conversion, &slot->member.btf_hash);
	slot->converted = blob_take(&conversion.dict);
	return 0;
}

static int obtain(struct job *job, const struct module_file *file, struct module_slot *slot,
		  struct error *err)
{
	cleanup(object_free) struct btf_object object = { 0 };
	int ret = source_load_module_file(job->source, file->path, &object, err);

	if (ret)
		return ret;
	slot->member.btf_hash = object_hash(&object);
	slot->hashed = true;
	if (find(job, slot, false) || find(job, slot, true))
		return 0;
	return convert(job, file, &object, slot, err);
}

static bool is_fatal(const struct job *job, int code)
{
	bool lasting = is_refusal(code) || code == -ENODATA || code == -ENOENT || code == -EACCES;

	return code == -ENOMEM || (code && job->request->strict && !lasting);
}

static void gather(void *arg, size_t index)
{
	struct job *job = arg;
	const struct module_file *file = module_list_at(&job->source->modules, index);
	struct module_slot *slot = &job->slots[index];
	struct error err;

	slot->member.name = file->name;
	slot->status = obtain(job, file, slot, &err);
	if (slot->status && !(slot->why = strdup(err.text)))
		slot->status = fail_memory(&err, file->path);

	pthread_mutex_lock(&job->mutex);
	if (is_fatal(job, slot->status)) {
		job->status = slot->status;
		*job->err = err;
	}
	job->done++;
	if (job->request->progress)
		job->request->progress(job->done, module_list_count(&job->source->modules));
	pthread_mutex_unlock(&job->mutex);
}

static int report(struct job *job, struct module_slot *slot)
{
	const struct log *log = job->request->log;
	struct skipped_module skipped;

	if (slot->converted.size) {
		job->out->converted_modules++;
		log_debug(log, "converted module %s", slot->member.name);
	}
	if (!slot->status || slot->status == -ENOENT)
		return 0;

	log_write(log, slot->status == -ENODATA ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARN,
		  "module %s is left out: %s", slot->member.name, slot->why);
	skipped = (struct skipped_module){ strdup(slot->member.name), slot->why, slot->status,
					   slot->member.btf_hash };
	if (!skipped.name || blob_push(&job->out->skipped, &skipped)) {
		free(skipped.name);
		return fail_memory(job->err, job->source->vmlinux_path);
	}
	slot->why = NULL;
	return 0;
}

int job_gather_modules(struct job *job)
{
	size_t count = module_list_count(&job->source->modules);

	parallel_for(count, job->request->threads, gather, job);
	for (size_t i = 0; !job->status && i < count; i++)
		job->status = report(job, &job->slots[i]);
	return job->status;
}

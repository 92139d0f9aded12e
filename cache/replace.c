// SPDX-License-Identifier: MIT
/* The last stage of types_cover(): a new entry, in the store if possible and in memory if not. */
#include <bpf/btf.h>

#include "cache/base/limits.h"
#include "cache/job.h"
#include "cache/store/inventory.h"
#include "cache/store/publish.h"

/* The entry before @stop, or the source, already decides about this module. */
static bool is_decided(const struct job *job, const struct entry *stop, const char *name)
{
	const struct module_list *modules = &job->source->modules;
	const struct module_file *file = module_list_find(modules, name);
	struct member member;
	struct error err;

	if (file && job->slots[file - module_list_at(modules, 0)].hashed)
		return true;
	for (const struct entry *entry = job->types->entries; entry != stop; entry = entry->next) {
		int index = entry_find(entry, name);

		if (index >= 0 && entry_member(entry, index, &member, &err) == 0)
			return true;
	}
	return false;
}

/* Modules that are not loaded now will be again, so they are carried over. */
static int add_old_modules(const struct job *job, struct blob *members)
{
	struct member member;
	struct error err;

	for (const struct entry *entry = job->types->entries; entry; entry = entry->next) {
		for (uint32_t i = 0;
		     i < entry->member_count && blob_count(members, member) < LIMIT_MODULES; i++) {
			entry_describe(entry, i, &member);
			if (!member_is_module(&member) || is_decided(job, entry, member.name) ||
			    entry_member(entry, i, &member, &err))
				continue;
			if (blob_push(members, &member))
				return -ENOMEM;
		}
	}
	return 0;
}

static int assemble(const struct job *job, bool whole, struct assembly *out, struct error *err)
{
	const struct entry *base = job->types->base;
	auto_blob struct blob members = { 0 };
	struct entry_contents contents = {
		.key = &job->types->key,
		.release = base && !job->source->release[0] ? base->release : job->source->release,
		.revision = base && base->revision < CONVERTER_REVISION ? base->revision :
									  CONVERTER_REVISION,
		.pointer_size =
			base ? base->pointer_size : btf__pointer_size(job->types->vmlinux.btf),
		.parent = &job->parent,
		.type_ids = &job->type_ids,
	};
	int ret = 0;

	for (size_t i = 0; !ret && i < module_list_count(&job->source->modules); i++) {
		if (whole ? job->slots[i].member.data != NULL : job->slots[i].converted.size != 0)
			ret = blob_push(&members, &job->slots[i].member);
	}
	if (!ret && whole)
		ret = add_old_modules(job, &members);
	contents.modules = blob_items(&members, struct member);
	contents.module_count = blob_count(&members, struct member);
	return ret || entry_assemble(&contents, out) ? fail_memory(err, job->source->vmlinux_path) :
						       0;
}

static int check_replaceable(const struct job *job, const char *name, struct error *err)
{
	cleanup(entry_close) struct entry *old = NULL;
	int ret = store_map_entry(job->store, job->dir, name, &job->types->key, &old, err);

	return ret == -EPROTONOSUPPORT ? fail(err, -ret, "%s, and is left alone", err->text) : 0;
}

static int write_entry(struct job *job, struct entry **out, struct error *err)
{
	cleanup(assembly_free) struct assembly assembly = { 0 };
	const struct key *key = &job->types->key;
	char name[ENTRY_NAME_SIZE];
	int ret;

	if (job->request->output)
		return assemble(job, true, &assembly, err) ?:
			       publish_at(job->request->output, key, &assembly, out, err);
	if (job->dir < 0)
		return job->dir;

	key_file_name(name, key);
	ret = check_replaceable(job, name, err) ?: assemble(job, true, &assembly, err);
	ret = ret ?: publish(job->dir, job->store->path, name, &assembly, out, err);
	if (!ret)
		inventory_trim(job->dir, job->store->path, key, job->request->log);
	return ret;
}

static int keep_in_memory(struct job *job)
{
	cleanup(assembly_free) struct assembly assembly = { 0 };
	auto_blob struct blob bytes = { 0 };
	struct entry *entry = NULL;
	int ret;

	if (job->types->base && !job->out->converted_modules)
		return 0;
	ret = assemble(job, false, &assembly, job->err);
	if (!ret && assembly_flatten(&assembly, &bytes))
		ret = fail_memory(job->err, job->source->vmlinux_path);
	ret = ret ?: entry_adopt(&bytes, NULL, &job->types->key, &entry, job->err);
	return ret ?: types_add(job->types, &entry, job->err);
}

int job_replace_entry(struct job *job)
{
	struct error *why_not = &job->out->why_not;
	struct entry *entry = NULL;

	if (write_entry(job, &entry, why_not) || types_add(job->types, &entry, why_not)) {
		log_write(job->request->log,
			  job->request->stores->count || job->request->output ? LOG_LEVEL_WARN :
										LOG_LEVEL_DEBUG,
			  "not stored: %s", why_not->text);
		return keep_in_memory(job);
	}
	job->out->entry = job->types->entries;
	log_debug(job->request->log, "published %s", job->out->entry->path);
	return 0;
}

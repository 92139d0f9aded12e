// SPDX-License-Identifier: MIT
#include "cache/update/commit.h"

#include <bpf/btf.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/entry/assemble.h"
#include "cache/store/publish.h"
#include "cache/upkeep/prune.h"

void writer_open(struct writer *writer, const struct context *context, const struct key *key)
{
	char name[FILE_NAME_SIZE];

	writer->dir = stores_open_writable(&context->stores, &writer->store, &writer->why_not);
	if (writer->dir < 0)
		return;
	/* What a crash has left may be all that fills the disk. */
	prune_leftovers(writer->store, writer->dir, &context->log);
	if (claim_lock(&writer->lock, writer->dir, file_name_of_entry(name, key)))
		log_warn(&context->log, "%s/%s: going on without the lock: %m", writer->store->path,
			 writer->lock.name);
}

void writer_close(struct writer *writer)
{
	claim_release(&writer->lock);
	close_descriptor(&writer->dir);
}

typedef VECTOR(struct dictionary) dictionary_list;

/* Modules that this source lacks, such as those not loaded now, are wanted again later. */
static int carry_over(const struct plan *plan, const struct entry *old, dictionary_list *modules)
{
	struct dictionary dictionary;
	struct error unused;

	for (uint32_t i = 0; i < old->dictionary_count && modules->count < LIMIT_MODULES; i++) {
		const struct planned_module *planned;

		entry_describe(old, i, &dictionary);
		planned = plan_find(plan, dictionary.name);
		if (!dictionary_is_module(&dictionary) || (planned && planned->hashed) ||
		    entry_dictionary(old, i, &dictionary, &unused))
			continue;
		if (vector_push(modules, dictionary))
			return -ENOMEM;
	}
	return 0;
}

static int add_planned(const struct plan *plan, enum commit_kind kind, dictionary_list *modules)
{
	for_each(module, &plan->modules) {
		const bool is_included =
			module->state == MODULE_CONVERTED ||
			(module->state == MODULE_STORED && kind != COMMIT_ADD_ON_OF_NEW);

		if (is_included && vector_push(modules, module->dictionary))
			return -ENOMEM;
	}
	return 0;
}

/* @old is the entry that will be replaced, or NULL. */
static int assemble(const struct plan *plan, enum commit_kind kind, const struct entry *old,
		    struct assembly *out, struct error *err)
{
	const struct vmlinux *vmlinux = plan->loader.vmlinux;
	const struct entry *base = plan->set->base;
	auto_vector dictionary_list modules = { 0 };
	struct entry_contents contents = {
		.key = &vmlinux->key,
		.is_add_on = kind != COMMIT_ENTRY,
		.release = vmlinux->release,
		.revision = CONVERTER_REVISION,
		.pointer_size =
			base ? base->pointer_size : btf__pointer_size(plan->loader.parsed.btf),
		.parent = base ? &plan->set->parent : &plan->parent,
		.type_ids = base ? &plan->set->type_ids : &plan->type_ids,
	};
	struct hash parent_id =
		parent_id_of(&contents.parent->checksum, &contents.type_ids->checksum);

	if (!*contents.release && (old || base))
		contents.release = old ? old->release : base->release;
	if (add_planned(plan, kind, &modules))
		return fail_memory(err, vmlinux->path);
	if (old && hash_equal(&old->parent_id, &parent_id) && carry_over(plan, old, &modules))
		return fail_memory(err, vmlinux->path);
	if (contents.is_add_on && !modules.count)
		return fail(err, ERR_NO_BTF, "%s: no module with BTF is there to make an add-on of",
			    vmlinux->path);
	contents.modules = modules.items;
	contents.module_count = modules.count;
	if (entry_assemble(&contents, out))
		return fail_memory(err, vmlinux->path);
	return 0;
}

/* Maps the file that was just published as @fd, which it takes, or passes on the failure. */
static int adopt_file(struct plan *plan, int fd, const char *path, const struct entry **out,
		      struct error *err)
{
	auto_close int owned = fd;
	cleanup(entry_unref) struct entry *entry = NULL;
	const struct entry *mapped;
	int ret;

	if (owned < 0)
		return owned;
	ret = entry_map(owned, path, NULL, &entry, err);
	if (ret)
		return ret;
	/* An add-on that is built by itself needs a base to join. */
	if (entry->is_add_on && !plan->set->base) {
		ret = commit_to_memory(plan, err);
		if (ret)
			return ret;
	}
	mapped = entry;
	ret = entry_set_add(plan->set, &entry, err);
	if (ret)
		return ret;
	*out = mapped;
	log_debug(&plan->context->log, "published %s", path);
	return 0;
}

/* Maps the entry that is about to be replaced. Leaves @old NULL if there is no usable one. */
static int map_replaced(const struct plan *plan, const struct writer *writer, struct entry **old,
			struct error *err)
{
	const struct file_name name = { .key = plan->set->key, .kind = FILE_ENTRY };
	char text[FILE_NAME_SIZE];
	int ret = catalog_map(writer->store, writer->dir, file_name_format(text, &name), &name, old,
			      err);

	return catalog_check_replaceable(ret, err);
}

static struct file_contents contents_of(const struct assembly *assembly)
{
	return (struct file_contents){ assembly->parts, assembly->part_count, .mode = 0644 };
}

static bool replaces_a_module(const struct plan *plan)
{
	for_each(module, &plan->modules) {
		if (module->state == MODULE_CONVERTED &&
		    entry_set_find_name(plan->set, module->file->name))
			return true;
	}
	return false;
}

int commit_to_store(struct plan *plan, const struct writer *writer, enum commit_kind kind,
		    const struct entry **out, struct error *err)
{
	const struct context *context = plan->context;
	struct write_info write = {
		.outdates_a_file = replaces_a_module(plan) || plan->set->has_met_damage,
		.max_size = context->settings.max_size,
	};
	cleanup(assembly_free) struct assembly assembly = { 0 };
	cleanup(entry_unref) struct entry *old = NULL;
	struct file_contents contents;
	auto_free char *path = NULL;
	char name[FILE_NAME_SIZE];
	int ret;

	if (writer->dir < 0) {
		*err = writer->why_not;
		return writer->dir;
	}
	if (kind == COMMIT_ENTRY) {
		ret = map_replaced(plan, writer, &old, err);
		if (ret)
			return ret;
	}
	ret = assemble(plan, kind, old, &assembly, err);
	if (ret)
		return ret;
	path = path_join(writer->store->path, file_name_format(name, &assembly.name));
	if (!path)
		return fail_memory(err, writer->store->path);
	contents = contents_of(&assembly);
	ret = adopt_file(plan, publish(writer->dir, name, path, &contents, err), path, out, err);
	if (ret)
		return ret;
	write.file = (struct written_file){ path, &plan->set->key };
	prune_after_write(&context->stores, writer->store, writer->dir, &write, &context->log);
	return 0;
}

int commit_to_path(struct plan *plan, const char *path, enum commit_kind kind,
		   const struct entry **out, struct error *err)
{
	cleanup(assembly_free) struct assembly assembly = { 0 };
	struct file_contents contents;
	auto_free char *file = NULL;
	char name[FILE_NAME_SIZE];
	struct stat st;
	int ret = assemble(plan, kind, NULL, &assembly, err);

	if (ret)
		return ret;
	if (stat(path, &st) ? path[strlen(path) - 1] == '/' : S_ISDIR(st.st_mode))
		file = path_join(path, file_name_format(name, &assembly.name));
	else
		file = strdup(path);
	if (!file)
		return fail_memory(err, path);
	contents = contents_of(&assembly);
	return adopt_file(plan, publish_at(file, &contents, err), file, out, err);
}

int commit_to_memory(struct plan *plan, struct error *err)
{
	cleanup(assembly_free) struct assembly assembly = { 0 };
	auto_blob struct blob bytes = { 0 };
	struct entry *entry = NULL;
	int ret;

	if (plan->set->base && !plan_count(plan, MODULE_CONVERTED))
		return 0;
	ret = assemble(plan, plan->set->base ? COMMIT_ADD_ON_OF_NEW : COMMIT_ENTRY, NULL, &assembly,
		       err);
	if (ret)
		return ret;
	if (assembly_flatten(&assembly, &bytes))
		return fail_memory(err, plan->loader.vmlinux->path);
	ret = entry_adopt(&bytes, NULL, &assembly.name, &entry, err);
	if (ret)
		return ret;
	return entry_set_add(plan->set, &entry, err);
}

void commit_refusals(struct plan *plan, const struct writer *writer)
{
	struct error unused;
	bool changed = false;

	for_each(module, &plan->modules) {
		if (module->state != MODULE_LEFT_OUT || !module->hashed ||
		    !error_is_refusal(module->error) ||
		    refusals_check(&plan->refusals, &module->btf_hash, &unused))
			continue;
		refusals_add(&plan->refusals, &module->btf_hash, module->error, module->why);
		changed = true;
	}
	if (changed && writer->dir >= 0)
		refusals_save(&plan->refusals, writer->store, writer->dir, &plan->set->key);
}

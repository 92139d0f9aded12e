// SPDX-License-Identifier: MIT
#include "cache/update/serve.h"

#include "cache/base/limits.h"
#include "cache/update/locate.h"

/* Up to this size an entry is written anew, so that small ones stay one file. */
#define MAX_REWRITTEN MIB

/* A module that @entry lists is converted only if its dictionary there is of no use. */
static bool has_bad_module(const struct plan *plan, const struct entry *entry)
{
	for_each(module, &plan->modules) {
		if (module->state == MODULE_CONVERTED &&
		    entry_lists(entry, module->file->name, &module->btf_hash))
			return true;
	}
	return false;
}

static enum commit_kind choose_kind(const struct plan *plan, const struct writer *writer)
{
	const struct entry *own = NULL;
	bool stored = false;
	size_t size = 0;

	for_each(entry, &plan->set->entries) {
		if (!(*entry)->path || (*entry)->is_add_on)
			continue;
		stored = true;
		if (stores_find_owner(&plan->context->stores, (*entry)->path) == writer->store)
			own = *entry;
	}
	for_each(module, &plan->modules)
		size += module->converted.size;
	if (!stored)
		return COMMIT_ENTRY;
	if (own && (own->bytes.size + size < MAX_REWRITTEN || has_bad_module(plan, own)))
		return COMMIT_ENTRY;
	return COMMIT_ADD_ON_OF_NEW;
}

int convert_under_lock(struct plan *plan, struct writer *writer, ctf_compressor *compress,
		       struct error *err)
{
	/* Parsing comes first, so that a bad file leaves no trace in the store. */
	int ret = plan->set->base ? 0 : loader_parse_vmlinux(&plan->loader, err);

	if (ret)
		return ret;
	writer_open(writer, plan->context, &plan->set->key);
	locate_all(plan->set, plan->context, &silent_log);
	ret = plan_compare(plan, err);
	return ret ? ret : convert_missing(plan, compress, err);
}

/* If what is converted is not stored, @why_not says why; otherwise it is left alone. */
static int update(struct plan *plan, struct error *why_not, struct error *err)
{
	const struct context *context = plan->context;
	cleanup(writer_close) struct writer writer = WRITER_NONE;
	const struct entry *entry;
	struct error failure;
	const int ret = convert_under_lock(plan, &writer, NULL, err);

	if (ret)
		return ret;
	commit_refusals(plan, &writer);
	if (plan->set->base && !plan_count(plan, MODULE_CONVERTED))
		return 0;

	if (commit_to_store(plan, &writer, choose_kind(plan, &writer), &entry, &failure) == 0)
		return 0;
	*why_not = failure;
	log_write(&context->log, context->stores.count ? LOG_LEVEL_WARN : LOG_LEVEL_DEBUG,
		  "not stored: %s", failure.text);
	return commit_to_memory(plan, err);
}

int serve_base(struct entry_set *set, const struct context *context, const struct vmlinux *vmlinux,
	       const module_list *modules, struct serve_result *out, struct error *err)
{
	cleanup(plan_free) struct plan plan = { 0 };
	int ret = plan_init(&plan, context, vmlinux, modules, set, err);

	if (ret)
		return ret;
	ret = update(&plan, &out->not_stored, err);
	if (ret)
		return ret;
	out->converted = plan.vmlinux.dict.size;
	return 0;
}

int serve_modules(struct entry_set *set, const struct context *context,
		  const struct vmlinux *vmlinux, const module_list *modules, const char *wanted,
		  struct error *err)
{
	cleanup(plan_free) struct plan plan = { 0 };
	int ret = plan_init(&plan, context, vmlinux, modules, set, err);
	const struct planned_module *module;
	struct error unused;

	if (ret)
		return ret;
	module = wanted ? plan_find(&plan, wanted) : NULL;
	locate_all(set, context, &silent_log);
	ret = plan_compare(&plan, err);
	if (ret)
		return ret;

	if (plan_count(&plan, MODULE_MISSING) && !(module && module->error)) {
		ret = update(&plan, &unused, err);
		if (ret)
			return ret;
	} else {
		convert_log_left_out(&plan);
	}
	if (module && module->error)
		return fail(err, -module->error, "%s", module->why);
	return 0;
}

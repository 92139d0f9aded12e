// SPDX-License-Identifier: MIT
#include "cache/update/plan.h"

#include "cache/base/parallel.h"

int plan_init(struct plan *plan, const struct context *context, const struct vmlinux *vmlinux,
	      const module_list *modules, struct entry_set *set, struct error *err)
{
	*plan = (struct plan){ .context = context, .set = set };
	loader_init(&plan->loader, vmlinux);
	if (vector_reserve(&plan->modules, modules->count))
		return fail_memory(err, vmlinux->path);
	for_each(file, modules)
		plan->modules.items[plan->modules.count++] =
			(struct planned_module){ .file = file };
	return 0;
}

void plan_free(struct plan *plan)
{
	for_each(module, &plan->modules) {
		blob_free(&module->converted);
		free(module->why);
	}
	vector_free(&plan->modules);
	conversion_free(&plan->vmlinux);
	refusals_free(&plan->refusals);
	loader_free(&plan->loader);
}

struct round {
	struct plan *plan;
	module_work *work;
	void *arg;

	pthread_mutex_t mutex; /* over all below */
	size_t done;
	int status;
	struct error *err;
};

static void run_one(void *arg, size_t index)
{
	struct round *round = arg;
	struct plan *plan = round->plan;
	struct planned_module *module = &plan->modules.items[index];
	struct error err;
	int ret = round->work(plan, module, round->arg, &err);

	if (ret) {
		module->state = ret == -ENOENT ? MODULE_GONE : MODULE_LEFT_OUT;
		module->error = ret;
		module->why = strdup(err.text);
		if (!module->why)
			ret = fail_memory(&err, module->file->path);
	}
	pthread_mutex_lock(&round->mutex);
	if (ret == -ENOMEM) {
		round->status = ret;
		*round->err = err;
	}
	if (plan->context->progress)
		plan->context->progress(++round->done, plan->modules.count);
	pthread_mutex_unlock(&round->mutex);
}

int plan_for_each_module(struct plan *plan, module_work *work, void *arg, struct error *err)
{
	struct round round = { plan, work, arg, PTHREAD_MUTEX_INITIALIZER, .err = err };

	parallel_for(plan->modules.count, plan->context->threads, run_one, &round);
	pthread_mutex_destroy(&round.mutex);
	return round.status;
}

static int compare_module(struct plan *plan, struct planned_module *module, void *arg,
			  struct error *err)
{
	const struct module_file *file = module->file;

	if (module->state != MODULE_MISSING && module->state != MODULE_STORED)
		return 0;
	/*
	 * Reading may mean unpacking, which a module that must be converted should need only once.
	 */
	if (!module->hashed &&
	    (plan->refusals.lines.size || entry_set_find_name(plan->set, file->name))) {
		cleanup(module_btf_free) struct module_btf btf = { 0 };
		int ret = loader_read_module(&plan->loader, file->path, &btf, err);

		if (ret)
			return ret;
		module->btf_hash = btf.hash;
		module->hashed = true;
	}
	module->state = MODULE_MISSING;
	if (!module->hashed)
		return 0;
	if (!entry_set_find(plan->set, file->name, &module->btf_hash, &module->dictionary))
		return refusals_check(&plan->refusals, &module->btf_hash, err);
	module->state = MODULE_STORED;
	return 0;
}

int plan_compare(struct plan *plan, struct error *err)
{
	if (!plan->set->base)
		return 0;
	refusals_load(&plan->refusals, &plan->context->stores, &plan->set->key);
	return plan_for_each_module(plan, compare_module, NULL, err);
}

size_t plan_count(const struct plan *plan, enum module_state state)
{
	size_t count = 0;

	for_each(module, &plan->modules)
		count += module->state == state;
	return count;
}

static int compare_name(const void *name, const void *module)
{
	return strcmp(name, ((const struct planned_module *)module)->file->name);
}

const struct planned_module *plan_find(const struct plan *plan, const char *name)
{
	return vector_search(&plan->modules, name, compare_name);
}

int plan_check_covered(const struct plan *plan, const struct entry *entry, struct error *why_not)
{
	for_each(module, &plan->modules) {
		const char *name = module->file->name;
		int index = entry_find(entry, name);
		struct dictionary held;

		if (index < 0 && module->state != MODULE_LEFT_OUT && module->state != MODULE_GONE)
			return fail(why_not, ERR_MISMATCH, "%s: lacks the module %s",
				    entry_label(entry), name);
		if (index < 0 || !module->hashed)
			continue;
		entry_describe(entry, index, &held);
		if (!hash_equal(&held.btf_hash, &module->btf_hash))
			return fail(why_not, ERR_MISMATCH, "%s: holds the module %s from other BTF",
				    entry_label(entry), name);
	}
	return entry_check_all(entry, why_not);
}

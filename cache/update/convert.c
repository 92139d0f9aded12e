// SPDX-License-Identifier: MIT
#include "cache/update/convert.h"

struct batch {
	ctf_compressor *compress;
	const struct type_ids *type_ids;
	pthread_mutex_t mutex; /* over the parent until its names are there */
	struct parent_types parent;
};

static int convert_parent(struct plan *plan, struct error *err)
{
	const struct vmlinux *vmlinux = plan->loader.vmlinux;
	const struct conversion *result = &plan->vmlinux;
	int ret = loader_parse_vmlinux(&plan->loader, err);

	if (ret)
		return ret;
	ret = convert_vmlinux(&plan->loader.parsed, vmlinux->path, &plan->vmlinux, err);
	if (ret)
		return ret;
	plan->parent = dictionary_of(PARENT_NAME, &result->dict, result->omitted_enumerators,
				     &vmlinux->key.btf);
	plan->type_ids =
		(struct type_ids){ (const uint32_t *)result->type_ids.data,
				   result->type_ids.size / sizeof(uint32_t),
				   hash_bytes(result->type_ids.data, result->type_ids.size) };
	log_debug(
		&plan->context->log,
		"converted %s: %u records; %u enumerators left out, as they need more than 32 bits",
		vmlinux->path, plan->loader.parsed.end_id - 1, result->omitted_enumerators);
	return 0;
}

static int prepare_parent(struct plan *plan, struct batch *batch, struct error *err)
{
	int ret;

	pthread_mutex_lock(&batch->mutex);
	ret = parent_types_prepare(&batch->parent, &plan->loader.parsed, batch->type_ids->ids,
				   batch->type_ids->count, plan->loader.vmlinux->path, err);
	pthread_mutex_unlock(&batch->mutex);
	return ret;
}

static int convert_one(struct plan *plan, struct planned_module *module, void *arg,
		       struct error *err)
{
	cleanup(conversion_free) struct conversion result = { 0 };
	cleanup(parsed_btf_free) struct parsed_btf parsed = { 0 };
	cleanup(module_btf_free) struct module_btf btf = { 0 };
	const struct module_file *file = module->file;
	struct batch *batch = arg;
	int ret;

	if (batch->compress && module->state == MODULE_STORED &&
	    !dictionary_is_compressed(&module->dictionary))
		module->state = MODULE_MISSING;
	if (module->state != MODULE_MISSING)
		return 0;
	ret = loader_read_module(&plan->loader, file->path, &btf, err);
	if (ret)
		return ret;
	module->btf_hash = btf.hash;
	module->hashed = true;

	ret = loader_parse_module(&plan->loader, &btf, file->path, &parsed, err);
	if (ret)
		return ret;
	ret = prepare_parent(plan, batch, err);
	if (ret)
		return ret;
	ret = convert_module(&parsed, &batch->parent, file->name, file->path, &result, err);
	if (ret)
		return ret;
	if (batch->compress && batch->compress(&result.dict))
		return fail_memory(err, file->path);
	module->converted = blob_take(&result.dict);
	module->dictionary = dictionary_of(file->name, &module->converted,
					   result.omitted_enumerators, &btf.hash);
	module->state = MODULE_CONVERTED;
	return 0;
}

void convert_log_left_out(const struct plan *plan)
{
	for_each(module, &plan->modules) {
		if (module->state == MODULE_LEFT_OUT)
			log_write(&plan->context->log,
				  module->error == -ERR_NO_BTF ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARN,
				  "module %s is left out: %s", module->file->name, module->why);
	}
}

int convert_missing(struct plan *plan, ctf_compressor *compress, struct error *err)
{
	struct batch batch = { .compress = compress, .mutex = PTHREAD_MUTEX_INITIALIZER };
	int ret;

	if (plan->set->base) {
		batch.type_ids = &plan->set->type_ids;
	} else {
		ret = convert_parent(plan, err);
		if (ret)
			return ret;
		batch.type_ids = &plan->type_ids;
	}
	ret = plan_for_each_module(plan, convert_one, &batch, err);
	names_free(&batch.parent.names);
	pthread_mutex_destroy(&batch.mutex);
	if (ret)
		return ret;

	for_each(module, &plan->modules) {
		if (module->state == MODULE_CONVERTED)
			log_debug(&plan->context->log, "converted module %s", module->file->name);
	}
	convert_log_left_out(plan);
	return 0;
}

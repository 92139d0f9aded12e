// SPDX-License-Identifier: MIT
/* The part of model.h that finds, through the index, the modules which can answer a question. */
#include <fnmatch.h>

#include "cache/base/parallel.h"
#include "tools/kernel/model.h"

#define FEWEST_FOR_PROGRESS 500

/* One pass over the modules, on several threads. */
struct pass {
	struct kernel *kernel;
	const struct module_match *match;
	VECTOR(struct part *) parts;

	pthread_mutex_t mutex; /* over the progress */
	size_t done;
};

static bool has_queries(const struct module_match *match)
{
	return match->queries[0].lists;
}

/* A module that has no record may hold anything. */
static void match_part(const struct module_match *match, struct part *part)
{
	bool matches = true;

	for (size_t i = ARRAY_SIZE(match->queries); part->record && matches && i--;) {
		if (match->queries[i].lists) {
			part->fingerprint = index_record_match(part->record, &match->queries[i]);
			matches = part->fingerprint;
		}
	}
	part->matched = matches ? part : NULL;
}

static void look_up(void *arg, size_t i)
{
	const struct pass *pass = arg;
	struct part *part = pass->parts.items[i];
	struct hash stamp;

	if (!part->record && pass->kernel->index.records.count && index_stamp(part->path, &stamp))
		part->record = index_find(&pass->kernel->index, &stamp);
	match_part(pass->match, part);
}

/* Reads a module, and keeps only a record of it if it turns out not to be needed. */
static void read_and_record(struct pass *pass, struct part *part)
{
	struct hash stamp;
	const bool needs_record = has_queries(pass->match) && !part->record && !part->btf.types &&
				  !part->error && !pass->kernel->entries.base &&
				  index_stamp(part->path, &stamp);

	kernel_read_part(pass->kernel, part, NULL);
	if (!needs_record || (part->error && part->error != -ERR_NO_BTF))
		return;
	part->record = part->new_record =
		index_record_make(part->error ? NULL : &part->btf, &part->symbols, &stamp);
	match_part(pass->match, part);
	if (!part->matched && !part->error) {
		reader_close(&part->btf);
		blob_free(&part->symbols);
	}
}

static void read_matched(void *arg, size_t i)
{
	struct pass *pass = arg;
	const struct context *context = pass->kernel->context;

	read_and_record(pass, pass->parts.items[i]);
	if (context->progress && pass->parts.count >= FEWEST_FOR_PROGRESS) {
		pthread_mutex_lock(&pass->mutex);
		context->progress(++pass->done, pass->parts.count);
		pthread_mutex_unlock(&pass->mutex);
	}
}

/* Leaves in @pass the parts that have yet to be read, without duplicates if it may skip those. */
static void keep_unread(struct pass *pass)
{
	struct part **kept = pass->parts.items;

	for_each(each, &pass->parts) {
		struct part *part = *each;

		for (struct part **other = pass->parts.items;
		     pass->match->skips_duplicates && part->record && part->matched == part &&
		     other < kept;
		     other++) {
			if ((*other)->record && (*other)->fingerprint == part->fingerprint)
				part->matched = *other;
		}
		if (part->matched == part && !part->btf.types && !part->error)
			*kept++ = part;
	}
	pass->parts.count = kept - pass->parts.items;
}

static void save_index(const struct kernel *kernel)
{
	auto_vector VECTOR(const struct index_record *) records = { 0 };

	for_each(part, &kernel->modules) {
		if (part->record)
			xpush(&records, part->record);
	}
	index_save(records.items, records.count, &kernel->context->stores,
		   &kernel->source.vmlinux.key, kernel->context->settings.max_size);
}

static int report_failures(const struct pass *pass, struct error *err)
{
	for_each(part, &pass->parts) {
		if (error_is_refusal((*part)->error))
			log_warn(&pass->kernel->context->log, "module %s is left out: %s",
				 (*part)->name, (*part)->why);
	}
	for_each(part, &pass->kernel->modules) {
		if (part->matched && part->error && !error_is_refusal(part->error) &&
		    part->error != -ERR_NO_BTF && part->error != -ENOENT)
			return fail(err, -part->error, "%s", part->why);
	}
	return 0;
}

int kernel_match_modules(struct kernel *kernel, const struct module_match *match, struct error *err)
{
	struct pass pass = { kernel, match, .mutex = PTHREAD_MUTEX_INITIALIZER };
	const unsigned int threads = kernel->context->threads;
	bool has_news = false;
	int ret = kernel_list(kernel, err);

	if (ret || !kernel->modules.count)
		return ret;
	if (has_queries(match) && !kernel->has_loaded_index && !kernel->entries.base) {
		index_load(&kernel->index, &kernel->context->stores, &kernel->source.vmlinux.key);
		kernel->has_loaded_index = true;
	}
	for_each(part, &kernel->modules)
		xpush(&pass.parts, part);
	parallel_for(pass.parts.count, threads, look_up, &pass);
	for_each(part, &kernel->modules) {
		if (match->module_pattern && fnmatch(match->module_pattern, part->name, 0) != 0)
			part->matched = NULL;
	}
	keep_unread(&pass);
	parallel_for(pass.parts.count, threads, read_matched, &pass);
	for_each(part, &pass.parts)
		has_news |= (*part)->new_record != NULL;
	if (has_news)
		save_index(kernel);
	ret = report_failures(&pass, err);
	vector_free(&pass.parts);
	return ret;
}

int kernel_visit_matched(const struct kernel *kernel, unsigned int kinds, symbol_visitor *visit,
			 void *arg)
{
	int ret = 0;

	for_each(part, &kernel->modules) {
		if (!ret && part->matched && part->matched->btf.types)
			ret = symbols_visit(&part->matched->btf, part->name, kinds, visit, arg);
	}
	return ret;
}

// SPDX-License-Identifier: MIT
#include "tools/entries/verify_entry.h"

#include <stdatomic.h>

#include "cache/base/parallel.h"
#include "cache/convert/convert.h"
#include "cache/lookup/dicts.h"
#include "cache/source/loader.h"
#include "tools/cli/allocate.h"

static int open_parent(const struct entry *entry, struct parent_dict *out, struct error *err)
{
	struct dictionary parent;
	int ret = entry_dictionary(entry, entry_find(entry, PARENT_NAME), &parent, err);

	if (ret)
		return ret;
	return dicts_open_parent(&parent, entry->pointer_size, entry_label(entry), out, err);
}

int verify_entry(const struct entry *entry, struct error *err)
{
	cleanup(dicts_close_parent) struct parent_dict parent = { 0 };
	int ret = entry_check_all(entry, err);

	if (!ret && !entry->is_add_on)
		ret = open_parent(entry, &parent, err);
	for (uint32_t i = 0; !ret && i < entry->dictionary_count; i++) {
		cleanup(dicts_close) ctf_dict_t *dict = NULL;
		struct dictionary dictionary;

		ret = entry_dictionary(entry, i, &dictionary, err);
		if (!ret && dictionary_is_module(&dictionary))
			ret = dicts_open_child(&dictionary, parent.dict, entry_label(entry), &dict,
					       err);
	}
	return ret;
}

struct subject {
	const struct entry *entry, *base;
	const struct entry_set *set;
	const module_list *modules;
	struct loader loader;
	struct parent_types parent_types;
	struct comparison of_vmlinux;
	atomic_size_t next_module;
	pthread_mutex_t mutex; /* over all below */
	struct verification *out;
	int status;
	struct error *err;
};

/* libctf's lookups write to a parent, so each thread has its own. */
struct worker {
	struct subject *subject;
	struct parent_dict parent;
	struct comparison comparison;
	uint32_t compared_modules;
};

static void report_locked(void *arg, const char *module, const char *difference)
{
	struct subject *s = arg;

	pthread_mutex_lock(&s->mutex);
	if (s->out->comparison.report)
		s->out->comparison.report(s->out->comparison.arg, module, difference);
	pthread_mutex_unlock(&s->mutex);
}

static int check_absent(struct subject *s, const struct module_file *file,
			const struct parsed_btf *parsed, struct error *err)
{
	cleanup(conversion_free) struct conversion conversion = { 0 };
	int ret =
		convert_module(parsed, &s->parent_types, file->name, file->path, &conversion, err);

	if (ret)
		return error_is_refusal(ret) ? 0 : ret;
	pthread_mutex_lock(&s->mutex);
	s->out->missing++;
	if (s->out->report_missing)
		s->out->report_missing(s->out->comparison.arg, file->name);
	pthread_mutex_unlock(&s->mutex);
	return 0;
}

static int check_module(struct worker *worker, const struct module_file *file, struct error *err)
{
	cleanup(module_btf_free) struct module_btf btf = { 0 };
	cleanup(parsed_btf_free) struct parsed_btf parsed = { 0 };
	cleanup(dicts_close) ctf_dict_t *dict = NULL;
	struct subject *s = worker->subject;
	struct dictionary held;
	int ret;

	if (s->entry->is_add_on && !s->out->wants_all && entry_find(s->entry, file->name) < 0)
		return 0;
	ret = loader_read_module(&s->loader, file->path, &btf, err);
	if (!ret)
		ret = loader_parse_module(&s->loader, &btf, file->path, &parsed, err);
	if (ret)
		return ret == -ENOENT || ret == -ERR_NO_BTF || error_is_refusal(ret) ? 0 : ret;
	if (!entry_holds(s->entry, file->name, &btf.hash, &held)) {
		if (entry_set_find(s->set, file->name, &btf.hash, &held))
			return 0;
		return check_absent(s, file, &parsed, err);
	}
	ret = dicts_open_child(&held, worker->parent.dict, entry_label(s->entry), &dict, err);
	if (ret)
		return ret;
	compare_types(&worker->comparison, parsed.btf, dict, file->name);
	worker->compared_modules++;
	return 0;
}

static int start_worker(struct worker *worker, struct error *err)
{
	struct subject *s = worker->subject;
	const size_t count = s->loader.parsed.end_id;

	worker->comparison.pairs.items = xcalloc(count, sizeof(uint32_t));
	worker->comparison.pairs.capacity = count;
	memcpy(worker->comparison.pairs.items, s->of_vmlinux.pairs.items, count * sizeof(uint32_t));
	worker->comparison.pairs.count = count;
	return open_parent(s->base, &worker->parent, err);
}

static void work(void *arg, size_t unused)
{
	struct subject *s = arg;
	struct worker worker = { .subject = s,
				 .comparison = { .report = report_locked, .arg = s } };
	struct error err;
	int ret = s->next_module < s->modules->count ? start_worker(&worker, &err) : 0;

	for (size_t i; !ret && (i = s->next_module++) < s->modules->count;)
		ret = check_module(&worker, &s->modules->items[i], &err);
	pthread_mutex_lock(&s->mutex);
	s->out->comparison.checked += worker.comparison.checked;
	s->out->comparison.differences += worker.comparison.differences;
	s->out->compared_modules += worker.compared_modules;
	if (ret && !s->status) {
		s->status = ret;
		*s->err = err;
	}
	pthread_mutex_unlock(&s->mutex);
	dicts_close_parent(&worker.parent);
	comparison_free(&worker.comparison);
}

/* An add-on needs this only to learn which types of vmlinux are which. */
static int check_vmlinux(struct subject *s, struct error *err)
{
	cleanup(dicts_close_parent) struct parent_dict parent = { 0 };
	const char *path = s->loader.vmlinux->path;
	struct type_ids ids;
	int ret = loader_parse_vmlinux(&s->loader, err);

	if (ret)
		return ret;
	ret = entry_type_ids(s->base, &ids, err);
	if (ret)
		return ret;
	ret = parent_types_prepare(&s->parent_types, &s->loader.parsed, ids.ids, ids.count, path,
				   err);
	if (ret)
		return ret;
	ret = open_parent(s->base, &parent, err);
	if (ret)
		return ret;
	if (s->entry == s->base)
		s->of_vmlinux = (struct comparison){ .report = report_locked, .arg = s };
	compare_types(&s->of_vmlinux, s->loader.parsed.btf, parent.dict, VMLINUX_NAME);
	if (s->entry == s->base) {
		s->out->comparison.checked = s->of_vmlinux.checked;
		s->out->comparison.differences = s->of_vmlinux.differences;
	}
	return 0;
}

static void subject_free(struct subject *s)
{
	comparison_free(&s->of_vmlinux);
	names_free(&s->parent_types.names);
	loader_free(&s->loader);
	pthread_mutex_destroy(&s->mutex);
}

int verify_against(const struct entry *entry, const struct entry_set *set, struct source *source,
		   struct verification *out, struct error *err)
{
	cleanup(subject_free) struct subject s = { .entry = entry,
						   .base = entry->is_add_on ? set->base : entry,
						   .set = set,
						   .modules = &source->modules,
						   .mutex = PTHREAD_MUTEX_INITIALIZER,
						   .out = out,
						   .err = err };
	int ret;

	loader_init(&s.loader, &source->vmlinux);
	if (!key_equal(&entry->key, &source->vmlinux.key))
		return fail(err, ERR_MISMATCH, "%s: is the entry of another kernel than %s",
			    entry_label(entry), source->vmlinux.path);
	if (!s.base || !hash_equal(&s.base->parent_id, &entry->parent_id))
		return fail(err, ERR_MISMATCH,
			    "%s: is an add-on, and its entry is neither named nor in a store",
			    entry_label(entry));
	ret = source_list_modules(source, err);
	if (ret)
		return ret;
	ret = check_vmlinux(&s, err);
	if (ret)
		return ret;
	parallel_for(out->threads ?: 1, out->threads, work, &s);
	return s.status;
}

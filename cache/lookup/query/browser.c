// SPDX-License-Identifier: MIT
#include "cache/lookup/query/browser.h"

#include <stdio.h>

#include "cache/base/file.h"
#include "cache/base/parallel.h"
#include "cache/base/reserved.h"
#include "cache/lookup/query/stored.h"
#include "cache/update/locate.h"
#include "cache/update/serve.h"
#include "cache/upkeep/usage.h"

int browser_open(struct browser *browser, const struct context *context, struct source *source,
		 struct error *err)
{
	const struct vmlinux *vmlinux = &browser->source.vmlinux;
	struct provenance provenance = { 0 };
	int ret = 0;

	browser->context = context;
	browser->source = *source;
	*source = (struct source){ 0 };
	loader_init(&browser->loader, vmlinux);
	browser->set.key = vmlinux->key;
	browser->vmlinux = (struct unit){ .name = VMLINUX_NAME, .path = vmlinux->path };

	if (!locate_base_to_serve(&browser->set, context, &provenance.reason)) {
		ret = source_list_modules(&browser->source, err);
		ret = ret   ?:
			      serve_base(&browser->set, context, vmlinux, &browser->source.modules,
					 &provenance, err);
	}
	if (ret)
		return ret;
	log_debug(&context->log, "session: %s: %s", provenance.converted ? "converted" : "mapped",
		  entry_label(browser->set.base));
	if (browser->set.base->path)
		usage_mark_used(&context->stores, &vmlinux->key);
	return reader_open(&browser->vmlinux.exact, &vmlinux->btf, NULL,
			   browser->set.base->pointer_size, vmlinux->path, err);
}

static int read_stored_parent(struct browser *browser, struct error *err)
{
	const struct entry *base = browser->set.base;

	if (browser->vmlinux.stored.types)
		return 0;
	return stored_open(&browser->vmlinux.stored, &browser->set.parent, NULL, base->pointer_size,
			   entry_label(base), err);
}

static int add_file(struct entry_set *set, const char *dir, const char *name, struct error *err)
{
	auto_free char *path = path_join(dir, name);
	struct entry *entry = NULL;

	if (!path)
		return fail_memory(err, dir);
	return entry_open(path, &entry, err) ?: entry_set_add(set, &entry, err);
}

static void add_neighbours(struct browser *browser, const char *dir)
{
	cleanup(close_directory) DIR *listing = opendir(dir);
	const struct dirent *found;
	struct error err;

	while (listing && (found = directory_next(listing))) {
		struct file_name name;
		const char *rest = file_name_parse(found->d_name, &name);

		if (rest && !*rest && name.kind == FILE_ADD_ON &&
		    key_equal(&name.key, &browser->set.key) &&
		    add_file(&browser->set, dir, found->d_name, &err))
			log_warn(&browser->context->log, "%s", err.text);
	}
}

int browser_open_entry(struct browser *browser, const struct context *context, const char *path,
		       struct error *err)
{
	cleanup(entry_unref) struct entry *entry = NULL;
	auto_free char *dir =
		basename(path) == path ? strdup(".") : strndup(path, basename(path) - path);
	char name[FILE_NAME_SIZE];
	int ret = dir ? entry_open(path, &entry, err) : fail_memory(err, path);

	browser->context = context;
	browser->vmlinux.name = VMLINUX_NAME;
	if (ret)
		return ret;
	browser->set.key = entry->key;
	ret = entry->is_add_on ?
		      add_file(&browser->set, dir, file_name_of_entry(name, &entry->key), err) :
		      0;
	if (ret)
		return fail(err, -ret, "%s: is an add-on, and needs its entry beside it: %s", path,
			    err->text);
	ret = entry_set_add(&browser->set, &entry, err);
	if (!ret)
		add_neighbours(browser, dir);
	return ret ?: read_stored_parent(browser, err);
}

static void unit_close(struct unit *unit)
{
	reader_close(&unit->exact);
	reader_close(&unit->stored);
	free(unit->why);
}

void browser_close(struct browser *browser)
{
	for_each(unit, &browser->modules)
		unit_close(unit);
	vector_free(&browser->modules);
	unit_close(&browser->vmlinux);
	entry_set_free(&browser->set);
	loader_free(&browser->loader);
	source_free(&browser->source);
}

const struct btf_reader *unit_reader(const struct unit *unit)
{
	if (unit->exact.types)
		return &unit->exact;
	return unit->stored.types && !unit->error ? &unit->stored : NULL;
}

/* In a browser on an entry, the source serves only to hold the names. */
static int list_stored(struct browser *browser, struct error *err)
{
	int ret = 0;

	for_each(entry, &browser->set.entries) {
		for (uint32_t i = 0; !ret && i < (*entry)->dictionary_count; i++) {
			struct dictionary dictionary;

			entry_describe(*entry, i, &dictionary);
			ret = module_list_add(&browser->source.modules, dictionary.name,
					      strlen(dictionary.name), "", 0, err);
		}
	}
	module_list_settle(&browser->source.modules);
	return ret;
}

void browser_skip_modules(struct browser *browser)
{
	browser->modules.count = 0;
	browser->listed = true;
}

int browser_list(struct browser *browser, struct error *err)
{
	const module_list *files = &browser->source.modules;
	bool exact = browser_is_exact(browser);
	int ret;

	if (browser->listed)
		return 0;
	ret = exact ? source_list_modules(&browser->source, err) : list_stored(browser, err);
	if (ret)
		return ret;
	if (vector_reserve(&browser->modules, files->count))
		return fail_memory(err, "the list of modules");
	for_each(file, files)
		browser->modules.items[browser->modules.count++] =
			(struct unit){ .name = file->name, .path = exact ? file->path : NULL };
	if (exact && files->count)
		locate_all(&browser->set, browser->context, &browser->context->log);
	browser->listed = true;
	return 0;
}

/* Some of the modules, to be worked on by several threads. */
struct batch {
	struct browser *browser;
	VECTOR(struct unit *) units;
};

static void leave_out(struct unit *unit, int error, const struct error *err)
{
	reader_close(&unit->exact);
	unit->error = error;
	unit->why = strdup(err->text);
}

static void read_file(void *arg, size_t index)
{
	const struct batch *batch = arg;
	struct browser *browser = batch->browser;
	struct unit *unit = batch->units.items[index];
	struct module_btf btf = { 0 };
	struct error err;
	int ret = loader_read_module(&browser->loader, unit->path, &btf, &err);

	unit->exact.owned[0] = btf.bytes;
	unit->btf_hash = btf.hash;
	if (ret)
		leave_out(unit, ret, &err);
}

static bool is_accepted(const struct browser *browser, const struct unit *unit)
{
	struct dictionary unused;

	return entry_set_find(&browser->set, unit->name, &unit->btf_hash, &unused);
}

/* Has the converter judge, and the store keep, those of the files that the set does not hold. */
static int convert_unknown(const struct batch *batch, struct error *err)
{
	cleanup(module_list_free) module_list unknown = { 0 };
	struct browser *browser = batch->browser;
	int ret = 0;

	for_each(each, &batch->units) {
		if (!ret && !(*each)->error && !is_accepted(browser, *each))
			ret = module_list_add(&unknown, (*each)->name, strlen((*each)->name),
					      (*each)->path, 0, err);
	}
	if (ret || !unknown.count)
		return ret;
	return serve_modules(&browser->set, browser->context, &browser->source.vmlinux, &unknown,
			     NULL, err);
}

/* Reads the exact form of each unit of @batch, and frees that. */
static int read_exact(struct batch *batch, struct error *err)
{
	struct browser *browser = batch->browser;
	const struct btf_reader *base = &browser->vmlinux.exact;
	int ret;

	parallel_for(batch->units.count, browser->context->threads, read_file, batch);
	ret = convert_unknown(batch, err);
	for_each(each, &batch->units) {
		struct unit *unit = *each;
		struct error failure;
		int result = unit->error;

		if (!result && !is_accepted(browser, unit))
			result = fail(&failure, ERR_MALFORMED, "%s: its BTF cannot be converted",
				      unit->path);
		result = result ?:
				  reader_open(&unit->exact, &unit->exact.owned[0], base,
					      base->pointer_size, unit->path, &failure);
		if (result && !unit->error)
			leave_out(unit, result, &failure);
		else if (error_is_refusal(result))
			log_warn(&browser->context->log, "module %s is left out: %s", unit->name,
				 unit->why ?: "");
		/* One that cannot be read just now may hold the answer. */
		if (!ret && result && !error_is_refusal(result) && result != -ERR_NO_BTF &&
		    result != -ENOENT)
			ret = fail(err, -result, "%s", unit->why ?: "out of memory");
	}
	vector_free(&batch->units);
	return ret;
}

static int add_unread(struct batch *batch, struct unit *unit, struct error *err)
{
	if (unit->exact.types || unit->error || !vector_push(&batch->units, unit))
		return 0;
	vector_free(&batch->units);
	return fail_memory(err, unit->name);
}

/* The file that was written last among those that have the module. */
static const struct entry *find_stored(const struct browser *browser, const struct unit *unit)
{
	const struct entry *best = NULL;

	for_each(entry, &browser->set.entries) {
		if ((!best || !(*entry)->path || (*entry)->st.st_ctime >= best->st.st_ctime) &&
		    entry_find(*entry, unit->name) >= 0)
			best = *entry;
	}
	return best;
}

static int read_stored(struct browser *browser, struct unit *unit, const char *mentioning,
		       struct error *err)
{
	const struct entry *entry =
		unit_reader(unit) || unit->error ? NULL : find_stored(browser, unit);
	struct dictionary dictionary;
	int ret;

	if (!entry)
		return 0;
	ret = entry_dictionary(entry, entry_find(entry, unit->name), &dictionary, err);
	if (ret || (mentioning && !stored_mentions(&dictionary, mentioning)))
		return ret;
	return read_stored_parent(browser, err) ?:
		       stored_open(&unit->stored, &dictionary, &browser->vmlinux.stored,
				   entry->pointer_size, entry_label(entry), err);
}

int browser_read(struct browser *browser, struct unit *unit, struct error *err)
{
	struct batch batch = { .browser = browser };
	int ret;

	if (!browser_is_exact(browser))
		return read_stored(browser, unit, NULL, err);
	ret = add_unread(&batch, unit, err) ?: read_exact(&batch, err);
	return !ret && unit->error ? fail(err, -unit->error, "%s", unit->why ?: "out of memory") :
				     ret;
}

static int compare_name(const void *name, const void *unit)
{
	return strcmp(name, ((const struct unit *)unit)->name);
}

int browser_find_unit(struct browser *browser, const char *name, struct unit **out,
		      struct error *err)
{
	char normal[NAME_MAX + 1];
	int ret;

	*out = &browser->vmlinux;
	if (strcmp(name, VMLINUX_NAME) == 0 || strcmp(name, PARENT_NAME) == 0)
		return 0;
	ret = browser_list(browser, err);
	if (ret)
		return ret;
	snprintf(normal, sizeof(normal), "%s", name);
	module_name_normalize(normal);
	*out = vector_search(&browser->modules, normal, compare_name);
	if (!*out)
		return fail(err, ENOENT, "%s: no module '%s' with BTF",
			    browser->source.module_dir	  ?:
				    browser->vmlinux.path ?:
							    entry_label(browser->set.base),
			    name);
	return browser_read(browser, *out, err);
}

int browser_read_stored(struct browser *browser, const char *mentioning, struct error *err)
{
	int ret = browser_list(browser, err);

	for_each(unit, &browser->modules) {
		ret = ret ?: read_stored(browser, unit, mentioning, err);
		if (ret == -ERR_DAMAGED && browser_is_exact(browser))
			ret = 0; /* its file will do */
	}
	return ret;
}

/*
 * Only a file that must be unpacked is worth sparing. Its time of change cannot be set by hand, so
 * an earlier one than the entry's shows that the entry has seen it.
 */
static bool can_spare(const struct browser *browser, const struct unit *unit)
{
	const struct entry *entry = find_stored(browser, unit);
	const char *suffix = strrchr(unit->path, '.');
	struct stat st;

	if (!entry || !entry->path || !suffix || strchr(suffix, '/') || stat(unit->path, &st))
		return false;
	if (st.st_ctim.tv_sec != entry->st.st_ctim.tv_sec)
		return st.st_ctim.tv_sec < entry->st.st_ctim.tv_sec;
	return st.st_ctim.tv_nsec < entry->st.st_ctim.tv_nsec;
}

/* Looks for a string in the stored forms, which for thousands of modules is worth some threads. */
struct sieve {
	const struct browser *browser;
	const char *mentioning;
	bool *lacking;
};

static void sift(void *arg, size_t index)
{
	const struct sieve *sieve = arg;
	const struct unit *unit = &sieve->browser->modules.items[index];
	const struct entry *entry = find_stored(sieve->browser, unit);
	struct dictionary dictionary;
	struct error unused;

	sieve->lacking[index] =
		can_spare(sieve->browser, unit) &&
		entry_dictionary(entry, entry_find(entry, unit->name), &dictionary, &unused) == 0 &&
		!stored_mentions(&dictionary, sieve->mentioning);
}

int browser_read_types(struct browser *browser, const char *mentioning, struct error *err)
{
	struct batch batch = { .browser = browser };
	auto_free bool *lacking = NULL;
	int ret;

	if (!browser_is_exact(browser))
		return browser_read_stored(browser, mentioning, err);
	ret = browser_list(browser, err);
	if (!ret && mentioning && (lacking = calloc(browser->modules.count + 1, sizeof(*lacking))))
		parallel_for(browser->modules.count, browser->context->threads, sift,
			     &(struct sieve){ browser, mentioning, lacking });
	for_each(unit, &browser->modules) {
		if (ret || (lacking && lacking[unit - browser->modules.items]))
			continue;
		if (!can_spare(browser, unit) || read_stored(browser, unit, NULL, err))
			ret = add_unread(&batch, unit, err);
	}
	return ret ?: read_exact(&batch, err);
}

int browser_read_chosen(struct browser *browser, bool (*choose)(const struct unit *unit, void *arg),
			void *arg, struct error *err)
{
	struct batch batch = { .browser = browser };
	int ret = browser_list(browser, err);

	for_each(unit, &browser->modules) {
		if (!ret && (!choose || choose(unit, arg)))
			ret = add_unread(&batch, unit, err);
	}
	return ret ?: read_exact(&batch, err);
}

int browser_read_everything(struct browser *browser, struct error *err)
{
	return browser_is_exact(browser) ? browser_read_chosen(browser, NULL, NULL, err) :
					   browser_read_stored(browser, NULL, err);
}

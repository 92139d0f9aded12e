// SPDX-License-Identifier: MIT
#include "tools/kernel/model.h"

#include <fnmatch.h>
#include <stdio.h>

#include "cache/base/parallel.h"
#include "cache/base/reserved.h"
#include "tools/kernel/image/symbol_table.h"
#include "tools/kernel/package/installed.h"
#include "tools/kernel/package/tree.h"

#define FEWEST_FOR_PROGRESS 500

void browser_init(struct browser *browser, const struct browser_settings *settings)
{
	*browser = (struct browser){ .settings = *settings, .vmlinux.name = VMLINUX_NAME };
	loader_init(&browser->loader, &browser->source.vmlinux);
}

static int check_vmlinux(struct browser *browser, struct error *err)
{
	const struct vmlinux *vmlinux = &browser->source.vmlinux;

	if (browser->checked.kinds || browser->placeholder.read)
		return 0;
	return btf_check(vmlinux->btf.data, vmlinux->btf.size, NULL, vmlinux->path,
			 &browser->checked, err);
}

/*
 * btf_check() takes as long as most questions do, so it runs only if it is needed: to name a fault
 * that the reader has met, or to find the size of a pointer in BTF that has no `long`.
 */
int browser_open(struct browser *browser, struct source *source, struct error *err)
{
	const struct vmlinux *vmlinux = &browser->source.vmlinux;
	struct btf_reader *btf = &browser->vmlinux.btf;
	int ret, check_status;

	browser->source = *source;
	*source = (struct source){ 0 };
	ret = reader_open(btf, &vmlinux->btf, NULL, 0, vmlinux->path, err);
	for (uint32_t id = 1; !ret && id < btf->end_id; id++) {
		const struct btf_type *t = reader_type(btf, id);

		if (btf_is_int(t) && btf_is_long(reader_name(btf, id), t->size)) {
			btf->pointer_size = t->size;
			return 0;
		}
	}
	check_status = check_vmlinux(browser, err);
	btf->pointer_size = browser->checked.pointer_size;
	if (check_status)
		return check_status;
	return ret;
}

void browser_close(struct browser *browser)
{
	for_each(unit, &browser->modules) {
		reader_close(&unit->btf);
		blob_free(&unit->symbols);
		free(unit->why);
		free(unit->new_record);
	}
	vector_free(&browser->modules);
	for_each(table, &browser->loaded)
		blob_free(&table->symbols);
	vector_free(&browser->loaded);
	reader_close(&browser->vmlinux.btf);
	blob_free(&browser->vmlinux.symbols);
	index_free(&browser->index);
	if (browser->placeholder.close)
		browser->placeholder.close(browser->placeholder.state);
	parsed_btf_free(&browser->checked);
	loader_free(&browser->loader);
	source_free(&browser->source);
}

static int list_files(struct browser *browser, struct error *err)
{
	const struct browser_settings *settings = &browser->settings;
	module_list *files = &browser->source.modules;

	if (settings->tree)
		return tree_list_modules(files, "/", settings->tree, err);
	if (settings->release)
		return installed_list_modules(&(struct installed){ .root = settings->root },
					      settings->release, files, err);
	return source_list_modules(&browser->source, err);
}

int browser_list(struct browser *browser, struct error *err)
{
	const module_list *files = &browser->source.modules;
	int ret;

	if (browser->is_listed || browser->settings.skips_modules)
		return 0;
	ret = list_files(browser, err);
	if (!ret && files->count)
		ret = check_vmlinux(browser, err);
	if (ret)
		return ret;
	if (vector_reserve(&browser->modules, files->count))
		return fail_memory(err, "the list of modules");
	for_each(file, files)
		browser->modules.items[browser->modules.count++] =
			(struct unit){ .name = file->name, .path = file->path };
	browser->is_listed = true;
	return 0;
}

struct table_request {
	struct blob *table;
	int status;
};

static void take_symbols(void *arg, struct Elf *elf, const struct btf_object *object,
			 const char *path)
{
	struct table_request *request = arg;

	request->status = symbol_table_add_elf(request->table, elf);
}

static int read_file(struct browser *browser, struct unit *unit, struct blob *out,
		     struct error *err)
{
	cleanup(parsed_btf_free) struct parsed_btf checked = { 0 };
	struct table_request request = { .table = &unit->symbols };
	struct module_btf btf = { .visitor = &(struct object_visitor){ take_symbols, &request } };
	const int ret = loader_read_module(&browser->loader, unit->path, &btf, err);

	*out = btf.bytes;
	if (request.status)
		return fail_memory(err, unit->path);
	if (ret)
		return ret;
	return btf_check(out->data, out->size, &browser->checked, unit->path, &checked, err);
}

/* Threads may do this for different units. */
static void read_unit(struct browser *browser, struct unit *unit)
{
	const struct btf_reader *vmlinux = &browser->vmlinux.btf;
	struct blob *bytes = &unit->btf.owned[0];
	struct error err;

	if (unit->btf.types || unit->error)
		return;
	if (browser->placeholder.read)
		unit->error = browser->placeholder.read(browser, unit->name, bytes, &err);
	else
		unit->error = read_file(browser, unit, bytes, &err);
	if (!unit->error)
		unit->error = reader_open(&unit->btf, bytes, vmlinux, vmlinux->pointer_size,
					  unit->path, &err);
	if (unit->error) {
		reader_close(&unit->btf);
		unit->why = strdup(err.text);
	}
}

static int explain(const struct unit *unit, struct error *err)
{
	return fail(err, -unit->error, "%s", unit->why ?: "out of memory");
}

static int compare_name(const void *name, const void *unit)
{
	return strcmp(name, ((const struct unit *)unit)->name);
}

int browser_find_unit(struct browser *browser, const char *name, const struct unit **out,
		      struct error *err)
{
	char normal[NAME_MAX + 1];
	struct unit *unit;
	int ret;

	*out = &browser->vmlinux;
	if (strcmp(name, VMLINUX_NAME) == 0 || strcmp(name, PARENT_NAME) == 0)
		return 0;
	if (browser->settings.skips_modules)
		return fail(err, ENOENT, "'%s' was not searched: --no-modules leaves it out", name);
	ret = browser_list(browser, err);
	if (ret)
		return ret;
	snprintf(normal, sizeof(normal), "%s", name);
	module_name_normalize(normal);
	*out = unit = vector_search(&browser->modules, normal, compare_name);
	if (!unit)
		return fail(err, ENOENT, "%s: no module '%s' with BTF%s",
			    browser->source.module_dir ?: browser->source.vmlinux.path, name,
			    browser_what_was_skipped(browser, 0));
	read_unit(browser, unit);
	return unit->error ? explain(unit, err) : 0;
}

/* One pass over the modules, on several threads. */
struct pass {
	struct browser *browser;
	const struct module_match *match;
	VECTOR(struct unit *) units;

	pthread_mutex_t mutex; /* over the progress */
	size_t done;
};

static bool has_queries(const struct module_match *match)
{
	return match->queries[0].lists;
}

/* A module that has no record may hold anything. */
static void match_unit(const struct module_match *match, struct unit *unit)
{
	bool matches = true;

	for (size_t i = ARRAY_SIZE(match->queries); unit->record && matches && i--;) {
		if (match->queries[i].lists) {
			unit->fingerprint = index_record_match(unit->record, &match->queries[i]);
			matches = unit->fingerprint;
		}
	}
	unit->matched = matches ? unit : NULL;
}

static void look_up(void *arg, size_t i)
{
	const struct pass *pass = arg;
	struct unit *unit = pass->units.items[i];
	struct hash stamp;

	if (!unit->record && pass->browser->index.records.count && index_stamp(unit->path, &stamp))
		unit->record = index_find(&pass->browser->index, &stamp);
	match_unit(pass->match, unit);
}

/* Reads a module, and keeps only a record of it if it turns out not to be needed. */
static void read_and_record(struct pass *pass, struct unit *unit)
{
	struct hash stamp;
	const bool needs_record = has_queries(pass->match) && !unit->record && !unit->btf.types &&
				  !unit->error && !pass->browser->placeholder.read &&
				  index_stamp(unit->path, &stamp);

	read_unit(pass->browser, unit);
	if (!needs_record || (unit->error && unit->error != -ERR_NO_BTF))
		return;
	unit->record = unit->new_record =
		index_record_make(unit->error ? NULL : &unit->btf, &unit->symbols, &stamp);
	match_unit(pass->match, unit);
	if (!unit->matched && !unit->error) {
		reader_close(&unit->btf);
		blob_free(&unit->symbols);
	}
}

static void read_matched(void *arg, size_t i)
{
	struct pass *pass = arg;
	const struct browser_settings *settings = &pass->browser->settings;

	read_and_record(pass, pass->units.items[i]);
	if (settings->progress && pass->units.count >= FEWEST_FOR_PROGRESS) {
		pthread_mutex_lock(&pass->mutex);
		settings->progress(++pass->done, pass->units.count);
		pthread_mutex_unlock(&pass->mutex);
	}
}

/* Leaves in @pass the units that have yet to be read, without duplicates if it may skip those. */
static void keep_unread(struct pass *pass)
{
	struct unit **kept = pass->units.items;

	for_each(each, &pass->units) {
		struct unit *unit = *each;

		for (struct unit **other = pass->units.items;
		     pass->match->skips_duplicates && unit->record && unit->matched == unit &&
		     other < kept;
		     other++) {
			if ((*other)->record && (*other)->fingerprint == unit->fingerprint)
				unit->matched = *other;
		}
		if (unit->matched == unit && !unit->btf.types && !unit->error)
			*kept++ = unit;
	}
	pass->units.count = kept - pass->units.items;
}

static void save_index(const struct browser *browser)
{
	auto_vector VECTOR(const struct index_record *) records = { 0 };

	for_each(unit, &browser->modules) {
		if (unit->record && vector_push(&records, unit->record))
			return;
	}
	index_save(records.items, records.count, browser->settings.stores,
		   &browser->source.vmlinux.key, browser->settings.max_store_size);
}

static int report_failures(const struct pass *pass, struct error *err)
{
	for_each(unit, &pass->units) {
		if (error_is_refusal((*unit)->error))
			log_warn(pass->browser->settings.log, "module %s is left out: %s",
				 (*unit)->name, (*unit)->why ?: "out of memory");
	}
	for_each(unit, &pass->browser->modules) {
		if (unit->matched && unit->error && !error_is_refusal(unit->error) &&
		    unit->error != -ERR_NO_BTF && unit->error != -ENOENT)
			return explain(unit, err);
	}
	return 0;
}

int browser_match_modules(struct browser *browser, const struct module_match *match,
			  struct error *err)
{
	struct pass pass = { browser, match, .mutex = PTHREAD_MUTEX_INITIALIZER };
	const unsigned int threads = browser->settings.threads;
	bool has_news = false;
	int ret = browser_list(browser, err);

	if (ret || !browser->modules.count)
		return ret;
	if (vector_reserve(&pass.units, browser->modules.count))
		return fail_memory(err, "the list of modules");
	if (has_queries(match) && !browser->has_loaded_index && !browser->placeholder.read) {
		index_load(&browser->index, browser->settings.stores, &browser->source.vmlinux.key);
		browser->has_loaded_index = true;
	}
	for_each(unit, &browser->modules)
		pass.units.items[pass.units.count++] = unit;
	parallel_for(pass.units.count, threads, look_up, &pass);
	for_each(unit, &browser->modules) {
		if (match->module_pattern && fnmatch(match->module_pattern, unit->name, 0) != 0)
			unit->matched = NULL;
	}
	keep_unread(&pass);
	parallel_for(pass.units.count, threads, read_matched, &pass);
	for_each(unit, &pass.units)
		has_news |= (*unit)->new_record != NULL;
	if (has_news)
		save_index(browser);
	ret = report_failures(&pass, err);
	vector_free(&pass.units);
	return ret;
}

int browser_visit_matched(const struct browser *browser, unsigned int kinds, symbol_visitor *visit,
			  void *arg)
{
	int ret = 0;

	for_each(unit, &browser->modules) {
		if (!ret && unit->matched && unit->matched->btf.types)
			ret = symbols_visit(&unit->matched->btf, unit->name, kinds, visit, arg);
	}
	return ret;
}

static bool has_types(const struct unit *unit)
{
	return unit->record ? index_record_has_btf(unit->record) : !unit->error;
}

bool browser_has_module_types(const struct browser *browser)
{
	for_each(unit, &browser->modules) {
		if (has_types(unit))
			return true;
	}
	return false;
}

const char *browser_what_was_skipped(const struct browser *browser, unsigned int kinds)
{
	if (browser->vmlinux.btf.is_from_entry && kinds & ~TYPE_KINDS)
		return " (an entry holds no functions, no per-CPU variables and no enumerators "
		       "past 32 bits: name the kernel or its BTF)";
	if (browser->settings.skips_modules || !browser->is_listed)
		return "";
	if (browser->source.vmlinux.running && browser_has_module_types(browser))
		return " (only loaded modules were searched: --kernel \"$(uname -r)\" searches "
		       "all)";
	if (browser->source.vmlinux.running)
		return " (no loaded module has BTF, so none was searched: --kernel \"$(uname -r)\" "
		       "searches the installed ones)";
	if (!browser->modules.count)
		return " (no module was searched: this source has none)";
	if (!browser_has_module_types(browser))
		return " (no module was searched: none has BTF that can be used)";
	for_each(unit, &browser->modules) {
		if (!has_types(unit))
			return " (modules without BTF that can be used were not searched)";
	}
	return "";
}

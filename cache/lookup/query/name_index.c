// SPDX-License-Identifier: MIT
/*
 * The file is the hash of what follows, and then for each module, in order of name: its name, the
 * stamp of its file, its names, and an empty string. Each string ends in NUL.
 */
#include "cache/lookup/query/name_index.h"

#include <stdio.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/lookup/query/symbol.h"
#include "cache/store/files.h"
#include "cache/store/publish.h"

#define STAMP_SIZE 96

struct record {
	const char *module;
	size_t size; /* of the whole record */
};

/* What is known of one unit. */
struct note {
	char stamp[STAMP_SIZE];	     /* empty if its file is not worth an index */
	const struct record *record; /* if that is still true */
};

struct index {
	struct browser *browser;
	name_test *is_wanted;
	const void *arg;
	char file_name[FILE_NAME_SIZE];
	struct blob bytes;
	VECTOR(struct record) records;
	struct note *notes; /* for each of the browser's modules */
};

static const char *next(const char *string)
{
	return string + strlen(string) + 1;
}

static void load(struct index *index, const struct store *store)
{
	struct error unused;
	auto_close int dir = store_open(store, &unused);
	auto_close int fd = dir < 0 ? -1 : store_open_file(dir, index->file_name, "", &unused);
	const char *at, *end;
	struct hash hash;

	blob_free(&index->bytes);
	if (fd < 0 || file_read(fd, "", LIMIT_DICT_SIZE, &index->bytes, &unused) ||
	    index->bytes.size < sizeof(hash) + 2)
		return;
	at = (const char *)index->bytes.data + sizeof(hash);
	end = (const char *)index->bytes.data + index->bytes.size;
	hash = hash_bytes(at, end - at);
	if (memcmp(&hash, index->bytes.data, sizeof(hash)) != 0)
		return;
	for (const char *last;
	     (last = memmem(at, end - at, "\0", 2)) && last > at && next(at) < last;
	     at = last + 2) {
		if (vector_push(&index->records, (struct record){ at, last + 2 - at }))
			return;
	}
}

static int compare_module(const void *name, const void *record)
{
	return strcmp(name, ((const struct record *)record)->module);
}

static bool must_read(const struct unit *unit, void *arg)
{
	const struct index *index = arg;
	struct note *note = &index->notes[unit - index->browser->modules.items];
	const struct record *record = vector_search(&index->records, unit->name, compare_module);
	struct stat st;

	if (!strstr(basename(unit->path), ".ko.") || stat(unit->path, &st))
		return true;
	snprintf(note->stamp, sizeof(note->stamp), "%ju %jd %jd.%ld", (uintmax_t)st.st_ino,
		 (intmax_t)st.st_size, (intmax_t)st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
	if (!record || strcmp(next(record->module), note->stamp) != 0)
		return true;
	note->record = record;
	for (const char *name = next(next(record->module)); *name; name = next(name)) {
		if (index->is_wanted(name, index->arg))
			return true;
	}
	return false;
}

static int add_string(struct blob *out, const char *string)
{
	return blob_append(out, string, strlen(string) + 1);
}

static int add_name(const struct symbol *symbol, void *out)
{
	if (!*symbol->name || (symbol->kind == SYMBOL_ENUMERATOR &&
			       reader_type(symbol->btf, symbol->id)->size <= sizeof(int32_t)))
		return 0;
	return add_string(out, symbol->name);
}

static int add_record(struct blob *out, struct unit *unit, const struct note *note)
{
	if (note->record)
		return blob_append(out, note->record->module, note->record->size);
	if (!*note->stamp || !unit->exact.types)
		return 0;
	return add_string(out, unit->name) || add_string(out, note->stamp) ||
	       unit_for_each_symbol(unit, ALL_KINDS & ~TYPE_KINDS, add_name, out) ||
	       add_string(out, "");
}

static void save(const struct index *index)
{
	struct browser *browser = index->browser;
	auto_blob struct blob body = { 0 };
	auto_close int dir = -1, fd = -1;
	const struct store *store;
	struct error unused;
	bool has_news = false;
	struct hash hash;

	for (size_t i = 0; i < browser->modules.count; i++)
		has_news |= *index->notes[i].stamp && !index->notes[i].record &&
			    browser->modules.items[i].exact.types;
	for (size_t i = 0; has_news && i < browser->modules.count; i++) {
		if (add_record(&body, &browser->modules.items[i], &index->notes[i]))
			return;
	}
	if (has_news)
		dir = stores_open_writable(&browser->context->stores, &store, &unused);
	if (dir < 0)
		return;
	hash = hash_bytes(body.data, body.size);
	fd = publish(dir, index->file_name, store->path,
		     &(struct file_contents){
			     (struct iovec[]){ { &hash, sizeof(hash) }, { body.data, body.size } },
			     2, .mode = 0644 },
		     &unused);
}

static void index_free(struct index *index)
{
	blob_free(&index->bytes);
	vector_free(&index->records);
	free(index->notes);
}

int name_index_read_modules(struct browser *browser, name_test *is_wanted, const void *arg,
			    struct error *err)
{
	cleanup(index_free) struct index index = { .browser = browser,
						   .is_wanted = is_wanted,
						   .arg = arg };
	const struct stores *stores = &browser->context->stores;
	int ret = browser_list(browser, err);

	if (ret || !browser_is_exact(browser) || !browser->modules.count)
		return ret;
	index.notes = calloc(browser->modules.count, sizeof(*index.notes));
	if (!index.notes)
		return fail_memory(err, "the index of names");
	file_name_format(index.file_name,
			 &(struct file_name){ .key = browser->set.key, .kind = FILE_NAMES });
	for (size_t i = 0; i < stores->count && !index.records.count; i++)
		load(&index, &stores->list[i]);
	ret = browser_read_chosen(browser, must_read, &index, err);
	if (!ret)
		save(&index);
	return ret;
}

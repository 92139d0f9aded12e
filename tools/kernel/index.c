// SPDX-License-Identifier: MIT
#include "tools/kernel/index.h"

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/entry/checksum.h"
#include "cache/store/publish.h"
#include "cache/upkeep/prune.h"
#include "tools/cli/name_list.h"
#include "tools/kernel/btf/outline.h"
#include "tools/kernel/btf/walk.h"
#include "tools/kernel/image/symbol_table.h"

#define INDEX_MAGIC "DTNAMES"
#define INDEX_VERSION 2

/* How long a file system's clock may stand still, in nanoseconds. */
#define FINE_TICK INT64_C(20000000)
#define COARSE_TICK INT64_C(2000000000)

struct index_record {
	struct hash stamp;
	uint32_t size; /* of the whole record, which is a multiple of 4 */
	uint32_t has_btf;
	uint32_t ends[LIST_COUNT]; /* of each list within ->names */
	char names[];		   /* each ends in NUL; a symbol's is followed by a digest */
};

typedef uint64_t digest_t;

struct header {
	struct checksum_header start;
	/* What a name or a fingerprint means may change with any version of the program. */
	char program_version[20];
};

static struct header make_header(void)
{
	return (struct header){ .start.magic = INDEX_MAGIC,
				.start.version = htole32(INDEX_VERSION),
				.program_version = DTCACHE_VERSION };
}

static bool has_valid_header(const struct blob *bytes)
{
	struct header expected = make_header();

	if (bytes->size < sizeof(expected) || !checksum_is_valid(bytes->data, bytes->size))
		return false;
	expected.start.checksum = ((const struct header *)bytes->data)->start.checksum;
	return memcmp(bytes->data, &expected, sizeof(expected)) == 0;
}

static char *format_name(char out[FILE_NAME_SIZE], const struct key *key)
{
	return file_name_format(out, &(struct file_name){ .key = *key, .kind = FILE_NAMES });
}

static bool is_whole(const struct index_record *record, size_t room)
{
	uint32_t end = 0;

	if (room < sizeof(*record) || record->size <= sizeof(*record) || record->size > room ||
	    record->size % sizeof(uint32_t))
		return false;
	for (int list = 0; list < LIST_COUNT; end = record->ends[list++]) {
		if (record->ends[list] < end)
			return false;
	}
	return (uint64_t)end + sizeof(digest_t) < record->size - sizeof(*record) &&
	       !record->names[end];
}

static void load_file(struct index *index, const struct store *store, const char *name)
{
	auto_blob struct blob bytes = { 0 };
	const uint8_t *at, *end;

	if (!store_try_read(store, name, LIMIT_DICT_SIZE, &bytes) || !has_valid_header(&bytes))
		return;
	at = bytes.data + sizeof(struct header);
	end = bytes.data + bytes.size;
	xpush(&index->files, blob_take(&bytes));
	for (; is_whole((const struct index_record *)at, end - at);
	     at += (*vector_last(&index->records))->size)
		xpush(&index->records, (const struct index_record *)at);
}

/* A record starts with its stamp. */
static int compare_stamps(const void *left, const void *right)
{
	return memcmp(*(const void *const *)left, *(const void *const *)right, sizeof(struct hash));
}

void index_load(struct index *index, const struct stores *stores, const struct key *key)
{
	char name[FILE_NAME_SIZE];

	for (size_t i = 0; i < stores->count; i++)
		load_file(index, &stores->list[i], format_name(name, key));
	vector_sort(&index->records, compare_stamps);
}

void index_free(struct index *index)
{
	for_each(file, &index->files)
		blob_free(file);
	vector_free(&index->files);
	vector_free(&index->records);
}

/*
 * A file's ctime cannot be forged, but a second change within one tick of the clock would not alter
 * it. So this waits for a short tick to end, and returns false during a long one.
 */
static bool wait_until_settled(const struct timespec *changed)
{
	const int64_t tick = changed->tv_nsec ? FINE_TICK : COARSE_TICK;
	struct timespec now;
	double age;

	clock_gettime(CLOCK_REALTIME, &now);
	age = difftime(now.tv_sec, changed->tv_sec) * 1e9 +
	      (double)(now.tv_nsec - changed->tv_nsec);
	if (age >= (double)tick)
		return true;
	return age >= 0 && tick == FINE_TICK &&
	       nanosleep(&(struct timespec){ .tv_nsec = tick - (int64_t)age }, NULL) == 0;
}

/* Raw BTF, as in sysfs, is read as quickly as a record. */
bool index_stamp(const char *path, struct hash *out)
{
	struct stat st;

	if (!strstr(basename(path), ".ko") || stat(path, &st) || !wait_until_settled(&st.st_ctim))
		return false;
	*out = hash_bytes((const uint64_t[]){ st.st_dev, st.st_ino, st.st_size, st.st_mtim.tv_sec,
					      st.st_mtim.tv_nsec, st.st_ctim.tv_sec,
					      st.st_ctim.tv_nsec },
			  7 * sizeof(uint64_t));
	return true;
}

const struct index_record *index_find(const struct index *index, const struct hash *stamp)
{
	const struct index_record *const *found =
		vector_search(&index->records, &stamp, compare_stamps);

	return found ? *found : NULL;
}

typedef VECTOR(const char *) text_list;

struct recorder {
	struct blob lists[LIST_COUNT];
	text_list members, used_types, typed;
	struct use_search uses;
};

static bool note_used_type(const struct btf_reader *btf, uint32_t id, unsigned int pointers,
			   void *arg)
{
	struct recorder *recorder = arg;

	xpush(&recorder->used_types, id ? reader_name(btf, id) : "void");
	return false;
}

static void note_row(struct recorder *recorder, const struct row *outer)
{
	walk_uses(outer->walk, outer->member.declared_type ?: outer->member.type);
	for_each_row(row, outer) {
		xpush(&recorder->members, row.member.name);
		note_row(recorder, &row);
	}
}

static int note_symbol(const struct symbol *symbol, void *arg)
{
	struct recorder *recorder = arg;
	struct blob *list = &recorder->lists[symbol->kind];
	struct walk walk = { .btf = symbol->btf, .uses = &recorder->uses };
	const struct row row = walk_start_symbol(&walk, symbol);
	digest_t fingerprint;
	const int ret = outline_fingerprint(symbol, 0, &fingerprint);

	note_row(recorder, &row);
	if (symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_VARIABLE)
		xpush(&recorder->typed, symbol->name);
	xappend(list, symbol->name, strlen(symbol->name) + 1);
	xappend(list, &fingerprint, sizeof(digest_t));
	return ret;
}

/* BTF holds each string once, so equal names mostly have one address. */
static int compare_addresses(const void *left, const void *right)
{
	const uintptr_t a = (uintptr_t) * (const char *const *)left,
			b = (uintptr_t) * (const char *const *)right;

	return (a > b) - (a < b);
}

static void add_each_once(struct blob *list, text_list *names)
{
	vector_sort(names, compare_addresses);
	for_each(name, names) {
		if (name == names->items || *name != name[-1])
			xappend(list, *name, strlen(*name) + 1);
	}
}

static void recorder_free(struct recorder *recorder)
{
	for (int list = 0; list < LIST_COUNT; list++)
		blob_free(&recorder->lists[list]);
	vector_free(&recorder->members);
	vector_free(&recorder->used_types);
	vector_free(&recorder->typed);
	free(recorder->uses.known);
}

/* Returns false if a type goes on without end. */
static bool fill_lists(struct recorder *r, const struct btf_reader *btf)
{
	r->uses = (struct use_search){ note_used_type, r, xcalloc(btf->end_id, 1),
				       .known_count = btf->end_id };
	if (symbols_visit(btf, NULL, ALL_KINDS, note_symbol, r))
		return false;
	add_each_once(&r->lists[LIST_MEMBERS], &r->members);
	add_each_once(&r->lists[LIST_USED_TYPES], &r->used_types);
	return true;
}

static void fill_untyped(struct recorder *r, const struct blob *symbols)
{
	vector_sort(&r->typed, compare_strings);
	for_each_entry(entry, symbols) {
		if (!vector_search(&r->typed, &(const char *){ entry + 1 }, compare_strings))
			xappend(&r->lists[LIST_UNTYPED], entry, strlen(entry) + 1);
	}
}

struct index_record *index_record_make(const struct btf_reader *btf, const struct blob *symbols,
				       const struct hash *stamp)
{
	cleanup(recorder_free) struct recorder recorder = { 0 };
	struct index_record *record;
	size_t size = sizeof(*record), end = 0;

	if (btf && !fill_lists(&recorder, btf))
		return NULL;
	fill_untyped(&recorder, symbols);
	for (int list = 0; list < LIST_COUNT; list++)
		size += recorder.lists[list].size;
	/* The zeroes at the end stop a reader of a record that lies about its lists. */
	size += sizeof(uint32_t) + sizeof(digest_t) + -size % sizeof(uint32_t);
	if (size >= LIMIT_DICT_SIZE)
		return NULL;
	record = xcalloc(1, size);
	*record = (struct index_record){ .stamp = *stamp, .size = size, .has_btf = btf != NULL };
	for (int list = 0; list < LIST_COUNT; list++) {
		if (recorder.lists[list].size)
			memcpy(record->names + end, recorder.lists[list].data,
			       recorder.lists[list].size);
		end += recorder.lists[list].size;
		record->ends[list] = end;
	}
	return record;
}

bool index_record_has_btf(const struct index_record *record)
{
	return record->has_btf;
}

uint64_t index_record_match(const struct index_record *record, const struct query *query)
{
	uint64_t result = 0;

	for (int list = 0; list < LIST_COUNT; list++) {
		const size_t digest_size = list < SYMBOL_KIND_COUNT ? sizeof(digest_t) : 0;
		const char *name = record->names + (list ? record->ends[list - 1] : 0);

		while (query->lists >> list & 1 && name < record->names + record->ends[list]) {
			const size_t size = strlen(name) + 1 + digest_size;

			if (query->matches(name, query->arg))
				result = hash_mix(result + list, name, size) ?: 1;
			name += size;
		}
	}
	return result;
}

void index_save(const struct index_record *const *records, size_t count,
		const struct stores *stores, const struct key *key, uint64_t max_size)
{
	const struct header header = make_header();
	auto_blob struct blob bytes = { 0 };
	char name[FILE_NAME_SIZE];
	const struct store *store;
	auto_close int dir = stores_open_writable(stores, &store, IGNORED), fd = -1;

	if (dir < 0 || blob_append(&bytes, &header, sizeof(header)))
		return;
	for (size_t i = 0; i < count; i++) {
		if (blob_append(&bytes, records[i], records[i]->size))
			return;
	}
	if (bytes.size - sizeof(header) > max_size)
		return;
	checksum_write(bytes.data, bytes.size);
	publish_remove_leftovers(store, dir, format_name(name, key));
	fd = publish(dir, name, store->path,
		     &(struct file_contents){ &(struct iovec){ bytes.data, bytes.size }, 1,
					      .mode = 0644, .skip_fsync = true },
		     IGNORED);
	close_descriptor(&fd);
	prune_indexes(store, dir, max_size);
}

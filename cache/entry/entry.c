// SPDX-License-Identifier: MIT
#include "cache/entry/entry.h"

#include <ctf-api.h>
#include <sys/mman.h>

#include "cache/base/bytes.h"
#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/reserved.h"
#include "cache/entry/checksum.h"
#include "cache/entry/format.h"

/* Linux 5.14 has it, but Enterprise Linux 9's glibc does not name it. */
#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif

static const struct index_header *index_of(const struct entry *entry)
{
	return (const void *)(entry->bytes.data + sizeof(struct elf_prefix));
}

static const struct ctf_archive *archive_of(const struct entry *entry)
{
	return (const void *)(entry->bytes.data + ctf_section_offset(entry->dictionary_count));
}

static const ctf_archive_modent_t *table_of(const struct entry *entry)
{
	return (const void *)(archive_of(entry) + 1);
}

/* The names end, with a NUL, where the dictionaries start. */
static const char *name_of(const struct entry *entry, uint32_t index)
{
	const struct ctf_archive *archive = archive_of(entry);
	uint64_t names = le64toh(archive->ctfa_names);
	uint64_t offset = le64toh(table_of(entry)[index].name_offset);

	return offset < le64toh(archive->ctfa_ctfs) - names ?
		       (const char *)archive + names + offset :
		       "";
}

static int damaged(const struct entry *entry, const char *cause, struct error *err)
{
	return fail_damaged(err, entry_label(entry), cause);
}

/*
 * Call this before touching a part of the entry: a page that the disk cannot give raises SIGBUS.
 * MADV_POPULATE_READ fails instead. Reading the file then tells the cause, or shows that only the
 * call was refused, as it is by an old kernel or a sandbox.
 */
static int page_in(const struct entry *entry, size_t offset, size_t size, struct error *err)
{
	const size_t before = offset % sysconf(_SC_PAGESIZE);
	auto_close int fd = -1;
	struct stat st;

	if (!entry->bytes.mapped ||
	    madvise(entry->bytes.data + offset - before, before + size, MADV_POPULATE_READ) == 0)
		return 0;
	fd = file_open(entry->path, err);
	if (fd < 0)
		return fd;
	if (fstat(fd, &st))
		return fail_errno(err, "%s", entry->path);
	if (st.st_dev != entry->st.st_dev || st.st_ino != entry->st.st_ino)
		return fail(err, ENOENT, "%s: has been replaced", entry->path);
	return file_check_readable(fd, entry->path, offset, size, err);
}

static int check_index_header(const struct entry *entry, struct error *err)
{
	const struct index_header *index;
	uint64_t head_end;
	int ret;

	if (entry->bytes.size < ctf_section_offset(0))
		return damaged(entry, "it is cut short", err);
	ret = page_in(entry, 0, ctf_section_offset(0), err);
	if (ret)
		return ret;
	index = index_of(entry);
	head_end = le64toh(index->head_end);
	if (memcmp(index->magic, ENTRY_MAGIC, sizeof(index->magic)) != 0 &&
	    memcmp(index->magic, ADD_ON_MAGIC, sizeof(index->magic)) != 0)
		return damaged(entry, "it has no index", err);
	if (head_end < ctf_section_offset(0) || head_end > entry->bytes.size)
		return damaged(entry, "its index is cut short", err);
	ret = page_in(entry, 0, head_end, err);
	if (ret)
		return ret;
	if (!checksum_is_valid(index, head_end - sizeof(struct elf_prefix)))
		return damaged(entry, "the checksum of its index does not hold", err);
	return check_format_version(le32toh(index->version), entry_label(entry), err);
}

static bool archive_is_valid(const struct entry *entry)
{
	const struct index_header *index = index_of(entry);
	const struct ctf_archive *archive = archive_of(entry);
	uint64_t table_size =
		le64toh(index->head_end) - ctf_section_offset(entry->dictionary_count);
	uint64_t names =
		sizeof(*archive) + (uint64_t)entry->dictionary_count * sizeof(ctf_archive_modent_t);

	return names < table_size && table_size <= le64toh(index->ctf_size) &&
	       table_size % DICTIONARY_ALIGNMENT == 0 &&
	       le64toh(archive->ctfa_magic) == CTFA_MAGIC &&
	       le64toh(archive->ctfa_ndicts) == entry->dictionary_count &&
	       le64toh(archive->ctfa_names) == names && le64toh(archive->ctfa_ctfs) == table_size &&
	       ((const char *)archive)[table_size - 1] == '\0' &&
	       (entry_find(entry, PARENT_NAME) < 0) == entry->is_add_on &&
	       (entry_find(entry, VMLINUX_NAME) < 0) == entry->is_add_on;
}

static const struct index_record *record_of(const struct entry *entry, uint32_t index)
{
	return (const struct index_record *)(index_of(entry) + 1) + index;
}

static int check_head(struct entry *entry, const struct file_name *name, struct error *err)
{
	const struct index_header *index;
	struct elf_prefix prefix;
	uint64_t ctf, ctf_size;
	int ret = check_index_header(entry, err);

	if (ret)
		return ret;
	index = index_of(entry);
	entry->dictionary_count = le32toh(index->dictionary_count);
	entry->is_add_on = memcmp(index->magic, ADD_ON_MAGIC, sizeof(index->magic)) == 0;
	ctf = ctf_section_offset(entry->dictionary_count);
	ctf_size = le64toh(index->ctf_size);
	if (!range_fits(ctf, ctf_size, entry->bytes.size) ||
	    le64toh(index->type_ids_size) != entry->bytes.size - ctf - ctf_size)
		return damaged(entry, "its length is not the one that its index states", err);
	elf_prefix_make(&prefix, index);
	if (memcmp(&prefix, entry->bytes.data, sizeof(prefix)) != 0)
		return damaged(entry, "its ELF headers do not agree with its index", err);
	if (le32toh(index->version) != FORMAT_VERSION ||
	    le32toh(index->build_id_size) > BUILD_ID_MAX || index->release[RELEASE_SIZE - 1] ||
	    entry->dictionary_count > LIMIT_MODULES + 2 || ctf > le64toh(index->head_end) ||
	    ctf_size % DICTIONARY_ALIGNMENT || !archive_is_valid(entry))
		return damaged(entry, "its index is malformed", err);

	entry->key.btf = index->btf_hash;
	entry->key.build_id.size = le32toh(index->build_id_size);
	memcpy(entry->key.build_id.bytes, index->build_id, entry->key.build_id.size);
	if (name && !key_equal(&name->key, &entry->key))
		return damaged(entry, "it holds the types of another kernel", err);
	if (name && entry->is_add_on != (name->kind == FILE_ADD_ON))
		return damaged(entry, "its name and its index disagree on whether it is an add-on",
			       err);
	if (entry->is_add_on)
		entry->parent_id = index->parent_id;
	else
		entry->parent_id =
			parent_id_of(&record_of(entry, entry_find(entry, PARENT_NAME))->checksum,
				     &index->type_ids_checksum);
	entry->revision = le32toh(index->revision);
	entry->release = index->release;
	entry->pointer_size = le64toh(archive_of(entry)->ctfa_model) == CTF_MODEL_ILP32 ? 4 : 8;
	return 0;
}

static int adopt(struct blob *bytes, const char *path, const struct stat *st,
		 const struct file_name *name, struct entry **out, struct error *err)
{
	cleanup(entry_unref) struct entry *entry = calloc(1, sizeof(*entry));
	int ret;

	if (entry)
		entry->references = 1;
	if (!entry || (path && !(entry->path = strdup(path)))) {
		blob_free(bytes);
		return fail_memory(err, path ?: "an entry");
	}
	entry->bytes = blob_take(bytes);
	entry->st = *st;
	ret = check_head(entry, name, err);
	if (!ret)
		*out = take_ptr(entry);
	return ret;
}

int entry_adopt(struct blob *bytes, const char *path, const struct file_name *name,
		struct entry **out, struct error *err)
{
	return adopt(bytes, path, &(struct stat){ 0 }, name, out, err);
}

int entry_map(int fd, const char *path, const struct file_name *name, struct entry **out,
	      struct error *err)
{
	struct blob bytes = { 0 };
	struct stat st;

	if (fstat(fd, &st))
		return fail_errno(err, "%s", path);
	if (st.st_size) {
		void *data = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

		if (data == MAP_FAILED)
			return fail_errno(err, "%s: cannot map", path);
		bytes = (struct blob){ .data = data, .size = st.st_size, .mapped = true };
	}
	return adopt(&bytes, path, &st, name, out, err);
}

int entry_open(const char *path, struct entry **out, struct error *err)
{
	auto_close int fd = file_open(path, err);
	struct file_name name;
	const char *rest = file_name_parse(basename(path), &name);

	if (fd < 0)
		return fd;
	return entry_map(fd, path, rest && !*rest ? &name : NULL, out, err);
}

struct entry *entry_ref(struct entry *entry)
{
	entry->references++;
	return entry;
}

void entry_unref(struct entry **reference)
{
	struct entry *entry = take_ptr(*reference);

	if (!entry || --entry->references)
		return;
	blob_free(&entry->bytes);
	free(entry->path);
	free(entry);
}

struct wanted_name {
	const struct entry *entry;
	const char *name;
};

static int compare_with_row(const void *key, const void *row)
{
	const struct wanted_name *wanted = key;
	const uint32_t index = (const ctf_archive_modent_t *)row - table_of(wanted->entry);

	return strcmp(wanted->name, name_of(wanted->entry, index));
}

int entry_find(const struct entry *entry, const char *name)
{
	const struct wanted_name wanted = { entry, name };
	const ctf_archive_modent_t *table = table_of(entry);
	const ctf_archive_modent_t *row =
		bsearch(&wanted, table, entry->dictionary_count, sizeof(*table), compare_with_row);

	return row ? (int)(row - table) : -ENOENT;
}

void entry_describe(const struct entry *entry, uint32_t index, struct dictionary *out)
{
	const struct index_record *record = record_of(entry, index);

	*out = (struct dictionary){
		.name = name_of(entry, index),
		.size = le64toh(record->size),
		.omitted_enumerators = le64toh(record->omitted_enumerators),
		.checksum = record->checksum,
		.btf_hash = record->btf_hash,
	};
}

static int bad_dictionary(const struct entry *entry, uint32_t index, struct error *err)
{
	return fail(err, ERR_DAMAGED, "%s: damaged: the checksum of %s does not hold",
		    entry_label(entry), name_of(entry, index));
}

/* The checksum covers the dictionary. The size before it and the padding after it are compared. */
int entry_dictionary(const struct entry *entry, uint32_t index, struct dictionary *out,
		     struct error *err)
{
	static const uint8_t zeros[DICTIONARY_ALIGNMENT];
	const struct index_record *record = record_of(entry, index);
	uint64_t start = le64toh(archive_of(entry)->ctfa_ctfs);
	uint64_t offset = le64toh(table_of(entry)[index].ctf_offset);
	uint64_t size = le64toh(record->size), padded = round_up(size, DICTIONARY_ALIGNMENT);
	const uint8_t *data;
	struct hash checksum;
	int ret;

	entry_describe(entry, index, out);
	if (size < sizeof(ctf_header_t) || size > UINT32_MAX || offset % DICTIONARY_ALIGNMENT ||
	    !range_fits(offset, sizeof(uint64_t) + padded,
			le64toh(index_of(entry)->ctf_size) - start))
		return bad_dictionary(entry, index, err);
	offset += ctf_section_offset(entry->dictionary_count) + start;
	ret = page_in(entry, offset, sizeof(uint64_t) + padded, err);
	if (ret)
		return ret;
	data = entry->bytes.data + offset + sizeof(uint64_t);
	checksum = hash_bytes(data, size);
	if (memcmp(data - sizeof(uint64_t), &record->size, sizeof(uint64_t)) != 0 ||
	    memcmp(data + size, zeros, padded - size) != 0 ||
	    !hash_equal(&checksum, &record->checksum))
		return bad_dictionary(entry, index, err);
	out->data = data;
	return 0;
}

bool entry_lists(const struct entry *entry, const char *name, const struct hash *btf_hash)
{
	const int index = entry_find(entry, name);

	return index >= 0 && hash_equal(&record_of(entry, index)->btf_hash, btf_hash);
}

bool entry_holds(const struct entry *entry, const char *name, const struct hash *btf_hash,
		 struct dictionary *out)
{
	struct dictionary found;
	struct error unused;

	if (!entry_lists(entry, name, btf_hash) ||
	    entry_dictionary(entry, entry_find(entry, name), &found, &unused))
		return false;
	*out = found;
	return true;
}

int entry_type_ids(const struct entry *entry, struct type_ids *out, struct error *err)
{
	size_t size = le64toh(index_of(entry)->type_ids_size);
	const uint8_t *data = entry->bytes.data + entry->bytes.size - size;
	int ret = page_in(entry, entry->bytes.size - size, size, err);

	if (ret)
		return ret;
	*out = (struct type_ids){ (const uint32_t *)data, size / sizeof(uint32_t),
				  hash_bytes(data, size) };
	if (!hash_equal(&out->checksum, &index_of(entry)->type_ids_checksum))
		return damaged(entry, "the checksum of its type ids does not hold", err);
	return 0;
}

int entry_check_all(const struct entry *entry, struct error *err)
{
	struct type_ids ids;
	struct dictionary dictionary;
	int ret = entry->is_add_on ? 0 : entry_type_ids(entry, &ids, err);

	for (uint32_t i = 0; !ret && i < entry->dictionary_count; i++)
		ret = entry_dictionary(entry, i, &dictionary, err);
	return ret;
}

void entry_release_pages(const struct entry *entry)
{
	if (entry->bytes.mapped)
		madvise(entry->bytes.data, entry->bytes.size, MADV_DONTNEED);
}

uint32_t entry_module_count(const struct entry *entry)
{
	return entry->dictionary_count - (entry->is_add_on ? 0 : 2);
}

uint64_t entry_omitted_enumerators(const struct entry *entry)
{
	uint64_t omitted = 0;

	for (uint32_t i = 0; i < entry->dictionary_count; i++) {
		if (strcmp(name_of(entry, i), VMLINUX_NAME) != 0)
			omitted += le64toh(record_of(entry, i)->omitted_enumerators);
	}
	return omitted;
}

bool dictionary_is_module(const struct dictionary *dictionary)
{
	return strcmp(dictionary->name, PARENT_NAME) != 0 &&
	       strcmp(dictionary->name, VMLINUX_NAME) != 0;
}

bool dictionary_is_compressed(const struct dictionary *dictionary)
{
	return dictionary->data[offsetof(ctf_preamble_t, ctp_flags)] & CTF_F_COMPRESS;
}

struct dictionary dictionary_of(const char *name, const struct blob *ctf,
				uint32_t omitted_enumerators, const struct hash *btf_hash)
{
	return (struct dictionary){
		.name = name,
		.data = ctf->data,
		.size = ctf->size,
		.omitted_enumerators = omitted_enumerators,
		.checksum = hash_bytes(ctf->data, ctf->size),
		.btf_hash = *btf_hash,
	};
}

struct hash parent_id_of(const struct hash *checksum, const struct hash *type_ids_checksum)
{
	const struct hash both[] = { *checksum, *type_ids_checksum };

	return hash_bytes(both, sizeof(both));
}

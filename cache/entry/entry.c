// SPDX-License-Identifier: MIT
#include "cache/entry/entry.h"

#include <ctf-api.h>
#include <sys/mman.h>

#include "cache/base/bytes.h"
#include "cache/base/limits.h"
#include "cache/convert/convert.h"
#include "cache/entry/format.h"

static const struct index_header *index_of(const struct entry *entry)
{
	return (const void *)(entry->bytes.data + sizeof(struct elf_prefix));
}

static const struct ctf_archive *archive_of(const struct entry *entry)
{
	return (const void *)(entry->bytes.data + ctf_section_offset(entry->member_count));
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
	return fail(err, EBADMSG, "%s: damaged: %s", entry_label(entry), cause);
}

static int check_envelope(const struct entry *entry, struct error *err)
{
	const struct index_header *index;
	struct hash checksum;
	uint64_t head_end;

	if (entry->bytes.size < ctf_section_offset(0))
		return damaged(entry, "it is cut short", err);
	index = index_of(entry);
	head_end = le64toh(index->head_end);
	if (memcmp(index->magic, INDEX_MAGIC, sizeof(index->magic)) != 0)
		return damaged(entry, "it has no index", err);
	if (head_end < ctf_section_offset(0) || head_end > entry->bytes.size)
		return damaged(entry, "its index is cut short", err);
	checksum = hash_bytes(entry->bytes.data + CHECKED_FROM, head_end - CHECKED_FROM);
	if (!hash_equal(&checksum, &index->checksum))
		return damaged(entry, "the checksum of its index does not hold", err);
	if (le32toh(index->version) > FORMAT_VERSION)
		return fail(err, EPROTONOSUPPORT, "%s: has the later format version %u",
			    entry_label(entry), le32toh(index->version));
	return 0;
}

static bool archive_is_sound(const struct entry *entry)
{
	const struct index_header *index = index_of(entry);
	const struct ctf_archive *archive = archive_of(entry);
	uint64_t table_size = le64toh(index->head_end) - ctf_section_offset(entry->member_count);
	uint64_t names =
		sizeof(*archive) + (uint64_t)entry->member_count * sizeof(ctf_archive_modent_t);

	return names < table_size && table_size <= le64toh(index->ctf_size) &&
	       table_size % MEMBER_ALIGNMENT == 0 && le64toh(archive->ctfa_magic) == CTFA_MAGIC &&
	       le64toh(archive->ctfa_ndicts) == entry->member_count &&
	       le64toh(archive->ctfa_names) == names && le64toh(archive->ctfa_ctfs) == table_size &&
	       ((const char *)archive)[table_size - 1] == '\0' &&
	       entry_find(entry, PARENT_NAME) >= 0 && entry_find(entry, VMLINUX_NAME) >= 0;
}

static int check_head(struct entry *entry, const struct key *key, struct error *err)
{
	const struct index_header *index;
	struct elf_prefix prefix;
	uint64_t ctf, ctf_size;
	int ret = check_envelope(entry, err);

	if (ret)
		return ret;
	index = index_of(entry);
	entry->member_count = le32toh(index->member_count);
	ctf = ctf_section_offset(entry->member_count);
	ctf_size = le64toh(index->ctf_size);
	if (!range_fits(ctf, ctf_size, entry->bytes.size) ||
	    le64toh(index->type_ids_size) != entry->bytes.size - ctf - ctf_size)
		return damaged(entry, "its length is not the one that its index states", err);
	elf_prefix_make(&prefix, index);
	if (memcmp(&prefix, entry->bytes.data, sizeof(prefix)) != 0)
		return damaged(entry, "its ELF headers do not agree with its index", err);
	if (le32toh(index->version) != FORMAT_VERSION ||
	    le32toh(index->build_id_size) > BUILD_ID_MAX || index->release[RELEASE_SIZE - 1] ||
	    entry->member_count > LIMIT_MODULES + 2 || ctf > le64toh(index->head_end) ||
	    ctf_size % MEMBER_ALIGNMENT || !archive_is_sound(entry))
		return damaged(entry, "its index is malformed", err);

	entry->key.btf = index->btf_hash;
	entry->key.build_id.size = le32toh(index->build_id_size);
	memcpy(entry->key.build_id.bytes, index->build_id, entry->key.build_id.size);
	if (key && !key_equal(key, &entry->key))
		return damaged(entry, "it holds the types of another kernel", err);
	entry->revision = le32toh(index->revision);
	entry->release = index->release;
	entry->pointer_size = le64toh(archive_of(entry)->ctfa_model) == CTF_MODEL_ILP32 ? 4 : 8;
	return 0;
}

int entry_adopt(struct blob *bytes, const char *path, const struct key *key, struct entry **out,
		struct error *err)
{
	cleanup(entry_close) struct entry *entry = calloc(1, sizeof(*entry));
	int ret;

	if (!entry || (path && !(entry->path = strdup(path)))) {
		blob_free(bytes);
		return fail_memory(err, path ?: "an entry");
	}
	entry->bytes = blob_take(bytes);
	ret = check_head(entry, key, err);
	if (!ret)
		*out = take_ptr(entry);
	return ret;
}

int entry_map(int fd, const char *path, const struct key *key, struct entry **out,
	      struct error *err)
{
	struct blob bytes = { 0 };
	struct stat st;
	int ret;

	if (fstat(fd, &st))
		return fail_errno(err, "%s", path);
	if (st.st_size) {
		void *data = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

		if (data == MAP_FAILED)
			return fail_errno(err, "%s: cannot map", path);
		bytes = (struct blob){ .data = data, .size = st.st_size, .mapped = true };
	}
	ret = entry_adopt(&bytes, path, key, out, err);
	if (!ret)
		(*out)->st = st;
	return ret;
}

void entry_close(struct entry **entry)
{
	if (!*entry)
		return;
	blob_free(&(*entry)->bytes);
	free((*entry)->path);
	free(take_ptr(*entry));
}

int entry_find(const struct entry *entry, const char *name)
{
	uint32_t low = 0, high = entry->member_count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		int order = strcmp(name, name_of(entry, middle));

		if (!order)
			return (int)middle;
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return -ENOENT;
}

static const struct index_record *record_of(const struct entry *entry, uint32_t index)
{
	return (const struct index_record *)(index_of(entry) + 1) + index;
}

void entry_describe(const struct entry *entry, uint32_t index, struct member *out)
{
	const struct index_record *record = record_of(entry, index);

	*out = (struct member){
		.name = name_of(entry, index),
		.size = le64toh(record->size),
		.omitted_enumerators = le64toh(record->omitted_enumerators),
		.checksum = record->checksum,
		.btf_hash = record->btf_hash,
	};
}

/* The checksum covers the dictionary. The size before it and the padding after it are compared. */
static const uint8_t *sound_bytes(const struct entry *entry, uint32_t index)
{
	static const uint8_t zeros[MEMBER_ALIGNMENT];
	const struct index_record *record = record_of(entry, index);
	const struct ctf_archive *archive = archive_of(entry);
	uint64_t start = le64toh(archive->ctfa_ctfs);
	uint64_t offset = le64toh(table_of(entry)[index].ctf_offset);
	uint64_t size = le64toh(record->size), padded = round_up(size, MEMBER_ALIGNMENT);
	const uint8_t *data;
	struct hash checksum;

	if (size < sizeof(ctf_header_t) || size > UINT32_MAX || offset % MEMBER_ALIGNMENT ||
	    !range_fits(offset, sizeof(uint64_t) + padded,
			le64toh(index_of(entry)->ctf_size) - start))
		return NULL;
	data = (const uint8_t *)archive + start + offset + sizeof(uint64_t);
	if (memcmp(data - sizeof(uint64_t), &record->size, sizeof(uint64_t)) != 0 ||
	    memcmp(data + size, zeros, padded - size) != 0)
		return NULL;
	checksum = hash_bytes(data, size);
	return hash_equal(&checksum, &record->checksum) ? data : NULL;
}

int entry_member(const struct entry *entry, uint32_t index, struct member *out, struct error *err)
{
	entry_describe(entry, index, out);
	out->data = sound_bytes(entry, index);
	if (!out->data)
		return fail(err, EBADMSG, "%s: damaged: the checksum of %s does not hold",
			    entry_label(entry), out->name);
	return 0;
}

int entry_type_ids(const struct entry *entry, struct type_ids *out, struct error *err)
{
	size_t size = le64toh(index_of(entry)->type_ids_size);
	const uint8_t *data = entry->bytes.data + entry->bytes.size - size;

	*out = (struct type_ids){ (const uint32_t *)data, size / sizeof(uint32_t),
				  hash_bytes(data, size) };
	if (!hash_equal(&out->checksum, &index_of(entry)->type_ids_checksum))
		return damaged(entry, "the checksum of its type ids does not hold", err);
	return 0;
}

int entry_check_all(const struct entry *entry, struct error *err)
{
	struct type_ids ids;
	struct member member;
	int ret = entry_type_ids(entry, &ids, err);

	for (uint32_t i = 0; !ret && i < entry->member_count; i++)
		ret = entry_member(entry, i, &member, err);
	return ret;
}

bool member_is_module(const struct member *member)
{
	return strcmp(member->name, PARENT_NAME) != 0 && strcmp(member->name, VMLINUX_NAME) != 0;
}

bool member_is_compressed(const struct member *member)
{
	return member->data[offsetof(ctf_preamble_t, ctp_flags)] & CTF_F_COMPRESS;
}

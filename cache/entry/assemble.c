// SPDX-License-Identifier: MIT
#include "cache/entry/assemble.h"

#include <ctf-api.h>

#include "cache/base/bytes.h"
#include "cache/base/reserved.h"
#include "cache/entry/checksum.h"
#include "cache/entry/format.h"

static int compare_dictionaries(const void *left, const void *right)
{
	return strcmp(((const struct dictionary *)left)->name,
		      ((const struct dictionary *)right)->name);
}

/*
 * vmlinux is a second name for the parent's bytes, not an empty child: in libctf 2.40 a failed
 * variable lookup leaves no error on a child, and DTrace then refuses symbols that have no type.
 */
static struct dictionary *sort_dictionaries(const struct entry_contents *contents, size_t count)
{
	struct dictionary *all = malloc((count + 1) * sizeof(*all));

	if (!all)
		return NULL;
	for (size_t i = 0; i < contents->module_count; i++)
		all[i] = contents->modules[i];
	if (!contents->is_add_on) {
		all[count - 2] = all[count - 1] = *contents->parent;
		all[count - 2].name = PARENT_NAME;
		all[count - 1].name = VMLINUX_NAME;
	}
	qsort(all, count, sizeof(*all), compare_dictionaries);
	return all;
}

static void add_part(struct assembly *out, const void *data, size_t size)
{
	if (size)
		out->parts[out->part_count++] = (struct iovec){ (void *)data, size };
	out->size += size;
}

static void fill_index(struct index_header *index, const struct entry_contents *contents,
		       size_t count, size_t head_end, size_t ctf_size)
{
	*index = (struct index_header){
		.magic = ENTRY_MAGIC,
		.version = htole32(FORMAT_VERSION),
		.revision = htole32(contents->revision),
		.head_end = htole64(head_end),
		.ctf_size = htole64(ctf_size),
		.type_ids_size = htole64(contents->type_ids->count * sizeof(uint32_t)),
		.dictionary_count = htole32(count),
		.build_id_size = htole32(contents->key->build_id.size),
		.btf_hash = contents->key->btf,
		.type_ids_checksum = contents->type_ids->checksum,
	};
	if (contents->is_add_on) {
		memcpy(index->magic, ADD_ON_MAGIC, sizeof(index->magic));
		index->type_ids_size = 0;
		index->parent_id =
			parent_id_of(&contents->parent->checksum, &contents->type_ids->checksum);
	}
	memcpy(index->build_id, contents->key->build_id.bytes, contents->key->build_id.size);
	memcpy(index->release, contents->release, strnlen(contents->release, RELEASE_SIZE - 1));
}

int entry_assemble(const struct entry_contents *contents, struct assembly *out)
{
	static const uint8_t zeros[DICTIONARY_ALIGNMENT];
	size_t count = contents->module_count + (contents->is_add_on ? 0 : 2);
	auto_free struct dictionary *dictionaries = sort_dictionaries(contents, count);
	size_t ctf = ctf_section_offset(count);
	size_t names = sizeof(struct ctf_archive) + count * sizeof(ctf_archive_modent_t);
	size_t head_end = ctf + names, name_offset = 0, parent_offset = 0;
	struct index_header *index;
	struct index_record *record;
	struct ctf_archive *archive;
	ctf_archive_modent_t *row;

	if (!dictionaries)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		head_end += strlen(dictionaries[i].name) + 1;
	head_end = round_up(head_end, DICTIONARY_ALIGNMENT);
	*out = (struct assembly){ .head = calloc(1, head_end),
				  .parts = calloc(3 * count + 2, sizeof(struct iovec)) };
	if (!out->head || !out->parts)
		return -ENOMEM;
	add_part(out, out->head, head_end);

	index = (struct index_header *)(out->head + sizeof(struct elf_prefix));
	archive = (struct ctf_archive *)(out->head + ctf);
	*archive = (struct ctf_archive){
		.ctfa_magic = htole64(CTFA_MAGIC),
		.ctfa_model =
			htole64(contents->pointer_size == 4 ? CTF_MODEL_ILP32 : CTF_MODEL_LP64),
		.ctfa_ndicts = htole64(count),
		.ctfa_names = htole64(names),
		.ctfa_ctfs = htole64(head_end - ctf),
	};
	record = (struct index_record *)(index + 1);
	row = (ctf_archive_modent_t *)(archive + 1);
	for (const struct dictionary *m = dictionaries; m < dictionaries + count;
	     m++, record++, row++) {
		bool alias = strcmp(m->name, VMLINUX_NAME) == 0;
		size_t offset = alias ? parent_offset : out->size - head_end;

		if (strcmp(m->name, PARENT_NAME) == 0)
			parent_offset = offset;
		*record = (struct index_record){ htole64(m->size), htole64(m->omitted_enumerators),
						 m->checksum, m->btf_hash };
		*row = (ctf_archive_modent_t){ htole64(name_offset), htole64(offset) };
		memcpy((char *)archive + names + name_offset, m->name, strlen(m->name) + 1);
		name_offset += strlen(m->name) + 1;
		if (alias)
			continue;
		add_part(out, &record->size, sizeof(record->size));
		add_part(out, m->data, m->size);
		add_part(out, zeros, round_up(m->size, DICTIONARY_ALIGNMENT) - m->size);
	}

	fill_index(index, contents, count, head_end, out->size - ctf);
	checksum_write(index, head_end - sizeof(struct elf_prefix));
	elf_prefix_make((struct elf_prefix *)out->head, index);
	add_part(out, contents->type_ids->ids, le64toh(index->type_ids_size));
	out->name = (struct file_name){ .key = *contents->key,
					.kind = contents->is_add_on ? FILE_ADD_ON : FILE_ENTRY,
					.add_on_id = index->checksum };
	return 0;
}

int assembly_flatten(const struct assembly *assembly, struct blob *out)
{
	int ret = blob_reserve(out, assembly->size);

	for (size_t i = 0; !ret && i < assembly->part_count; i++)
		ret = blob_append(out, assembly->parts[i].iov_base, assembly->parts[i].iov_len);
	return ret;
}

void assembly_free(struct assembly *assembly)
{
	free(take_ptr(assembly->head));
	free(take_ptr(assembly->parts));
}

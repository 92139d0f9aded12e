// SPDX-License-Identifier: MIT
#include "cache/entry/pieces.h"

#include <stdio.h>

#include "cache/base/bytes.h"
#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/reserved.h"
#include "cache/entry/checksum.h"

#define MAGIC "DTPIECE"

struct header {
	struct checksum_header start;
	uint32_t build_id_size;
	uint8_t build_id[BUILD_ID_MAX];
	char release[RELEASE_SIZE];
};

struct record {
	char name[MODULE_NAME_SIZE];
	uint64_t symbols;
	uint32_t size; /* of the lines, which follow */
	uint32_t build_id_size;
	uint8_t build_id[BUILD_ID_MAX];
};

_Static_assert(sizeof(struct header) == 192, "the header has no padding");
_Static_assert(sizeof(struct record) == 144, "a record has no padding");

const struct piece_id vmlinux_piece_id = { .name = VMLINUX_NAME };

void pieces_free(struct pieces *pieces)
{
	for_each(buffer, &pieces->buffers)
		blob_free(buffer);
	vector_free(&pieces->buffers);
	vector_free(&pieces->list);
}

static int compare_name(const void *name, const void *piece)
{
	return strcmp(name, ((const struct piece *)piece)->id.name);
}

int pieces_borrow(struct pieces *pieces, const struct piece *piece)
{
	struct piece *place = vector_search(&pieces->list, piece->id.name, compare_name);

	if (!place) {
		if (vector_push(&pieces->list, *piece))
			return -ENOMEM;
		/* Pieces mostly come in order of name, so few have to move. */
		place = vector_last(&pieces->list);
		for (; place > pieces->list.items && compare_name(piece->id.name, place - 1) < 0;
		     place--)
			place[0] = place[-1];
	}
	*place = *piece;
	return 0;
}

int pieces_add(struct pieces *pieces, const struct piece_id *id, struct blob *lines)
{
	const struct piece piece = { *id, lines->data, lines->size };

	if (vector_push(&pieces->buffers, *lines))
		return -ENOMEM;
	*lines = (struct blob){ 0 };
	return pieces_borrow(pieces, &piece);
}

void pieces_remove(struct pieces *pieces, const char *name)
{
	struct piece *place = vector_search(&pieces->list, name, compare_name);

	if (!place)
		return;
	memmove(place, place + 1, (vector_last(&pieces->list) - place) * sizeof(*place));
	pieces->list.count--;
}

const struct piece *pieces_find_name(const struct pieces *pieces, const char *name)
{
	return vector_search(&pieces->list, name, compare_name);
}

const struct piece *pieces_find(const struct pieces *pieces, const struct piece_id *id)
{
	const struct piece *piece = pieces_find_name(pieces, id->name);

	return piece && piece_id_equal(&piece->id, id) ? piece : NULL;
}

bool piece_id_equal(const struct piece_id *a, const struct piece_id *b)
{
	return strcmp(a->name, b->name) == 0 && build_id_equal(&a->build_id, &b->build_id) &&
	       a->symbols == b->symbols;
}

bool piece_lines_equal(const struct piece *a, const struct piece *b)
{
	return a->size == b->size && (!a->size || memcmp(a->lines, b->lines, a->size) == 0);
}

int pieces_encode(const struct pieces *pieces, struct blob *out, struct hash *checksum)
{
	struct header header = { .start.magic = MAGIC,
				 .start.version = htole32(FORMAT_VERSION),
				 .build_id_size = htole32(pieces->kernel.size) };

	memcpy(header.build_id, pieces->kernel.bytes, pieces->kernel.size);
	snprintf(header.release, sizeof(header.release), "%s", pieces->release);
	if (blob_append(out, &header, sizeof(header)))
		return -ENOMEM;
	for_each(piece, &pieces->list) {
		const struct piece_id *id = &piece->id;
		struct record record = { .symbols = htole64(id->symbols),
					 .size = htole32(piece->size),
					 .build_id_size = htole32(id->build_id.size) };

		snprintf(record.name, sizeof(record.name), "%s", id->name);
		memcpy(record.build_id, id->build_id.bytes, id->build_id.size);
		if (blob_append(out, &record, sizeof(record)) ||
		    blob_append(out, piece->lines, piece->size))
			return -ENOMEM;
	}
	*checksum = checksum_write(out->data, out->size);
	return 0;
}

static bool decode_build_id(const uint8_t *bytes, uint32_t size, struct build_id *out)
{
	if (size > BUILD_ID_MAX)
		return false;
	*out = (struct build_id){ .size = size };
	memcpy(out->bytes, bytes, size);
	return true;
}

/* Reads the piece at the offset @at, and moves that past it. */
static bool decode_piece(const struct blob *bytes, size_t *at, struct piece *out)
{
	struct record record;

	if (!range_fits(*at, sizeof(record), bytes->size))
		return false;
	memcpy(&record, bytes->data + *at, sizeof(record));
	*at += sizeof(record);
	*out = (struct piece){ .id.symbols = le64toh(record.symbols),
			       .lines = bytes->data + *at,
			       .size = le32toh(record.size) };
	if (record.name[sizeof(record.name) - 1] || !range_fits(*at, out->size, bytes->size) ||
	    (out->size && out->lines[out->size - 1] != '\n'))
		return false;
	*at += out->size;
	memcpy(out->id.name, record.name, sizeof(record.name));
	return decode_build_id(record.build_id, le32toh(record.build_id_size), &out->id.build_id);
}

static int decode_header(const struct blob *bytes, const char *path, const struct file_name *name,
			 struct pieces *out, struct error *err)
{
	struct header header;
	int ret;

	if (bytes->size < sizeof(header) || memcmp(bytes->data, MAGIC, sizeof(MAGIC)) != 0)
		return fail_damaged(err, path, "it has no header of pieces");
	memcpy(&header, bytes->data, sizeof(header));
	if (!checksum_is_valid(bytes->data, bytes->size))
		return fail_damaged(err, path, "its checksum is wrong");
	ret = check_format_version(le32toh(header.start.version), path, err);
	if (ret)
		return ret;
	if (le32toh(header.start.version) != FORMAT_VERSION ||
	    header.release[sizeof(header.release) - 1] ||
	    !decode_build_id(header.build_id, le32toh(header.build_id_size), &out->kernel))
		return fail_damaged(err, path, "its header is malformed");
	if (name && !build_id_equal(&out->kernel, &name->key.build_id))
		return fail_damaged(err, path,
				    "it holds the pieces of another kernel than its name says");
	memcpy(out->release, header.release, sizeof(out->release));
	return 0;
}

int pieces_decode(struct blob *bytes, const char *path, const struct file_name *name,
		  struct pieces *out, struct error *err)
{
	auto_blob struct blob owned = blob_take(bytes);
	int ret = decode_header(&owned, path, name, out, err);

	if (ret)
		return ret;
	for (size_t at = sizeof(struct header); at < owned.size;) {
		struct piece piece;

		if (!decode_piece(&owned, &at, &piece) ||
		    (out->list.count && compare_name(piece.id.name, vector_last(&out->list)) <= 0))
			return fail_damaged(err, path, "a piece is malformed");
		if (vector_push(&out->list, piece))
			return fail_memory(err, path);
	}
	if (vector_push(&out->buffers, owned))
		return fail_memory(err, path);
	owned = (struct blob){ 0 };
	return 0;
}

int pieces_read(int fd, const char *path, const struct file_name *name, struct pieces *out,
		struct error *err)
{
	struct blob bytes = { 0 };
	int ret = file_read(fd, path, LIMIT_FUNCTIONS_SIZE, &bytes, err);

	if (ret == -ERR_LIMIT)
		return -ERR_DAMAGED;
	if (ret)
		return ret;
	return pieces_decode(&bytes, path, name, out, err);
}

bool pieces_are_at(const char *path)
{
	struct error unused;
	auto_close int fd = file_open(path, &unused);
	char magic[sizeof(MAGIC)];
	struct file_name name;

	if (file_name_parse(basename(path), &name) && name.kind == FILE_PIECES)
		return true;
	return fd >= 0 && read(fd, magic, sizeof(magic)) == sizeof(magic) &&
	       memcmp(magic, MAGIC, sizeof(MAGIC)) == 0;
}

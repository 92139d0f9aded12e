// SPDX-License-Identifier: MIT
#include "cache/kernel/compression.h"

#define ZLIB_CONST
#include <ctf.h>
#include <lz4.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "cache/base/bytes.h"
#include "cache/base/limits.h"

#define LZ4_LEGACY_MAGIC 0x184c2102
#define LZ4_LEGACY_BLOCK (8 * MIB)
#define XZ_MEMORY_LIMIT (256 * MIB)
#define FIRST_GUESS_MAX (16 * MIB)

/* An unpacker returns 0, -ENODATA if the input ends early, -EINVAL, -EFBIG or -ENOMEM. */
typedef int unpacker(const uint8_t *data, size_t size, struct blob *out);

/* Leaves at least @wanted bytes of room. */
static int make_room(struct blob *out, size_t wanted)
{
	if (out->size > LIMIT_UNPACKED_SIZE)
		return -EFBIG;
	return blob_reserve(out, wanted);
}

/* One byte past the limit is enough to know that it is passed. */
static size_t room(const struct blob *out)
{
	return (out->capacity <= LIMIT_UNPACKED_SIZE ? out->capacity : LIMIT_UNPACKED_SIZE + 1) -
	       out->size;
}

static int unpack_gzip(const uint8_t *data, size_t size, struct blob *out)
{
	z_stream stream = { .next_in = data, .avail_in = size };
	int ret = 0, state = inflateInit2(&stream, 16 + MAX_WBITS);

	while (state == Z_OK && !(ret = make_room(out, 1))) {
		stream.next_out = out->data + out->size;
		stream.avail_out = room(out);
		state = inflate(&stream, Z_NO_FLUSH);
		out->size = stream.total_out;
	}
	inflateEnd(&stream);
	if (ret || state == Z_STREAM_END)
		return ret;
	return state == Z_MEM_ERROR ? -ENOMEM : state == Z_BUF_ERROR ? -ENODATA : -EINVAL;
}

static int unpack_xz(const uint8_t *data, size_t size, struct blob *out)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret state = lzma_stream_decoder(&stream, XZ_MEMORY_LIMIT, 0);
	int ret = 0;

	stream.next_in = data;
	stream.avail_in = size;
	while (state == LZMA_OK && !(ret = make_room(out, 1))) {
		stream.next_out = out->data + out->size;
		stream.avail_out = room(out);
		state = lzma_code(&stream, LZMA_FINISH);
		out->size = stream.total_out;
	}
	lzma_end(&stream);
	if (ret || state == LZMA_STREAM_END)
		return ret;
	return state == LZMA_MEM_ERROR ? -ENOMEM : state == LZMA_BUF_ERROR ? -ENODATA : -EINVAL;
}

static int unpack_zstd(const uint8_t *data, size_t size, struct blob *out)
{
	ZSTD_DCtx *context = ZSTD_createDCtx();
	ZSTD_inBuffer input = { data, size, 0 };
	int ret = context ? 0 : -ENOMEM;
	size_t left = 1;

	while (!ret && left && !(ret = make_room(out, 1))) {
		ZSTD_outBuffer output = { out->data + out->size, room(out), 0 };

		left = ZSTD_decompressStream(context, &output, &input);
		out->size += output.pos;
		if (ZSTD_isError(left))
			ret = ZSTD_getErrorCode(left) == ZSTD_error_memory_allocation ? -ENOMEM :
											-EINVAL;
		else if (left && input.pos == size && output.pos < output.size)
			ret = -ENODATA;
	}
	ZSTD_freeDCtx(context);
	return ret;
}

static int unpack_lz4_frame(const uint8_t *data, size_t size, struct blob *out)
{
	LZ4F_dctx *context = NULL;
	int ret =
		LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) ? -ENOMEM : 0;
	size_t left = 1, at = 0;

	while (!ret && left && !(ret = make_room(out, 1))) {
		size_t made = room(out), taken = size - at;

		left = LZ4F_decompress(context, out->data + out->size, &made, data + at, &taken,
				       NULL);
		out->size += made;
		at += taken;
		if (LZ4F_isError(left))
			ret = -EINVAL;
		else if (left && !made && !taken)
			ret = -ENODATA;
	}
	LZ4F_freeDecompressionContext(context);
	return ret;
}

/* What kernels use: blocks, each after its size, with no mark at the end. */
static int unpack_lz4_legacy(const uint8_t *data, size_t size, struct blob *out)
{
	for (size_t at = 0; size - at > sizeof(uint32_t);) {
		uint32_t packed = load_le32(data + at);
		int ret, made;

		at += sizeof(uint32_t);
		if (packed == LZ4_LEGACY_MAGIC)
			continue;
		if (out->size && packed == out->size)
			break;
		if (packed > size - at)
			return -ENODATA;
		ret = make_room(out, LZ4_LEGACY_BLOCK);
		if (ret)
			return ret;
		made = LZ4_decompress_safe((const char *)data + at, (char *)out->data + out->size,
					   (int)packed, LZ4_LEGACY_BLOCK);
		if (made < 0)
			return -EINVAL;
		out->size += made;
		at += packed;
	}
	return 0;
}

#define MAGIC(text) text, sizeof(text) - 1

static const struct compressor {
	const char *name;
	const char *magic;
	size_t magic_size;
	unpacker *unpack;
} compressors[] = {
	{ "gzip", MAGIC("\x1f\x8b"), unpack_gzip },
	{ "xz",
	  MAGIC("\xfd"
		"7zXZ\0"),
	  unpack_xz },
	{ "zstd", MAGIC("\x28\xb5\x2f\xfd"), unpack_zstd },
	{ "lz4", MAGIC("\x02\x21\x4c\x18"), unpack_lz4_legacy },
	{ "lz4", MAGIC("\x04\x22\x4d\x18"), unpack_lz4_frame },
	{ "bzip2", MAGIC("BZh"), NULL },
	{ "lzma", MAGIC("\x5d\0\0"), NULL },
	{ "lzo", MAGIC("\x89LZO"), NULL },
};

static const struct compressor *identify(const uint8_t *data, size_t size)
{
	for (const struct compressor *c = compressors; c < compressors + ARRAY_SIZE(compressors);
	     c++) {
		if (size >= c->magic_size && memcmp(data, c->magic, c->magic_size) == 0)
			return c;
	}
	return NULL;
}

const char *compression_name(const uint8_t *data, size_t size)
{
	const struct compressor *compressor = identify(data, size);

	return compressor ? compressor->name : NULL;
}

int compression_unpack(const uint8_t *data, size_t size, const char *path, struct blob *out,
		       struct error *err)
{
	const struct compressor *compressor = identify(data, size);
	auto_blob struct blob bytes = { 0 };
	int ret;

	if (!compressor || !compressor->unpack)
		return fail(err, ENOTSUP,
			    "%s: compressed with %s; only gzip, xz, zstd and lz4 are read: unpack "
			    "it first, or name the ELF vmlinux",
			    path, compressor ? compressor->name : "an unknown compressor");

	/* Untouched room costs nothing, and growing may copy. */
	ret = blob_reserve(&bytes, 8 * (size < FIRST_GUESS_MAX ? size : FIRST_GUESS_MAX)) ?:
		      compressor->unpack(data, size, &bytes);
	if (ret == -ENOMEM)
		return fail_memory(err, path);
	if (ret == -EFBIG || bytes.size > LIMIT_UNPACKED_SIZE)
		return fail(err, EFBIG, "%s: unpacks to more than the limit of %u MiB", path,
			    LIMIT_UNPACKED_SIZE / MIB);
	if (ret)
		return fail(err, EINVAL, "%s: the %s data is %s: get a whole copy of the file",
			    path, compressor->name, ret == -ENODATA ? "cut short" : "damaged");
	*out = blob_take(&bytes);
	return 0;
}

int compression_pack_dict(struct blob *dict)
{
	const size_t header = sizeof(ctf_header_t);
	uLongf size = compressBound(dict->size - header);
	auto_blob struct blob packed = { 0 };

	if (blob_reserve(&packed, header + size) || blob_append(&packed, dict->data, header) ||
	    compress(packed.data + header, &size, dict->data + header, dict->size - header) != Z_OK)
		return -ENOMEM;
	packed.data[offsetof(ctf_preamble_t, ctp_flags)] |= CTF_F_COMPRESS;
	packed.size += size;
	blob_trim(&packed);
	blob_free(dict);
	*dict = blob_take(&packed);
	return 0;
}

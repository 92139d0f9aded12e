// SPDX-License-Identifier: MIT
#include "libdtrace/unpack/compression.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lz4.h>
#include <lz4frame.h>
#include <lzma.h>
#include <lzo/lzo1x.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "cache/base/bytes.h"
#include "cache/base/limits.h"

#define LZ4_LEGACY_MAGIC 0x184c2102
#define LZ4_LEGACY_BLOCK (8 * MIB)
#define XZ_MEMORY_LIMIT (256 * MIB)
#define ZSTD_WINDOW_LOG 29
#define FIRST_GUESS_MAX (16 * MIB)

enum unpacking {
	UNPACKED,
	ENDS_EARLY,
	DAMAGED,
	UNKNOWN_OPTIONS,
	TOO_LARGE,
	NO_MEMORY,
};

struct output {
	struct blob bytes;
	size_t limit;
};

static void output_free(struct output *out)
{
	blob_free(&out->bytes);
}

/* Appends one stream to @out, and leaves in @size how many bytes follow it. */
typedef enum unpacking unpacker(const uint8_t *data, size_t *size, struct output *out);

/* Leaves at least @wanted bytes of room. */
static enum unpacking make_room(struct output *out, size_t wanted)
{
	if (out->bytes.size > out->limit)
		return TOO_LARGE;
	return blob_reserve(&out->bytes, wanted) ? NO_MEMORY : UNPACKED;
}

/* One byte past the limit is enough to know that it is passed. */
static size_t room(const struct output *out)
{
	return (out->bytes.capacity <= out->limit ? out->bytes.capacity : out->limit + 1) -
	       out->bytes.size;
}

static enum unpacking unpack_gzip(const uint8_t *data, size_t *size, struct output *out)
{
	z_stream stream = { .next_in = data, .avail_in = *size };
	int state = inflateInit2(&stream, 16 + MAX_WBITS);
	enum unpacking ret = UNPACKED;

	while (state == Z_OK && !(ret = make_room(out, 1))) {
		stream.next_out = out->bytes.data + out->bytes.size;
		stream.avail_out = room(out);
		state = inflate(&stream, Z_NO_FLUSH);
		out->bytes.size = stream.next_out - out->bytes.data;
	}
	*size = stream.avail_in;
	inflateEnd(&stream);
	if (ret || state == Z_STREAM_END)
		return ret;
	if (state == Z_MEM_ERROR)
		return NO_MEMORY;
	return state == Z_BUF_ERROR ? ENDS_EARLY : DAMAGED;
}

static enum unpacking unpack_bzip2(const uint8_t *data, size_t *size, struct output *out)
{
	bz_stream stream = { .next_in = (char *)data, .avail_in = *size };
	int state = BZ2_bzDecompressInit(&stream, 0, 0);
	enum unpacking ret = UNPACKED;

	while (state == BZ_OK && !ret && !(ret = make_room(out, 1))) {
		stream.next_out = (char *)out->bytes.data + out->bytes.size;
		stream.avail_out = room(out);
		state = BZ2_bzDecompress(&stream);
		out->bytes.size = (uint8_t *)stream.next_out - out->bytes.data;
		if (state == BZ_OK && !stream.avail_in && stream.avail_out)
			ret = ENDS_EARLY;
	}
	*size = stream.avail_in;
	BZ2_bzDecompressEnd(&stream);
	if (ret || state == BZ_STREAM_END)
		return ret;
	return state == BZ_MEM_ERROR ? NO_MEMORY : DAMAGED;
}

static enum unpacking run_lzma(lzma_stream *stream, lzma_ret state, size_t *size,
			       struct output *out)
{
	enum unpacking ret = UNPACKED;

	while (state == LZMA_OK && !(ret = make_room(out, 1))) {
		stream->next_out = out->bytes.data + out->bytes.size;
		stream->avail_out = room(out);
		state = lzma_code(stream, LZMA_FINISH);
		out->bytes.size = stream->next_out - out->bytes.data;
	}
	*size = stream->avail_in;
	lzma_end(stream);
	switch (state) {
	case LZMA_OK:
	case LZMA_STREAM_END:
		return ret;
	case LZMA_MEM_ERROR:
		return NO_MEMORY;
	case LZMA_BUF_ERROR:
		return ENDS_EARLY;
	case LZMA_OPTIONS_ERROR: /* such as the filter for RISC-V, before liblzma 5.6 */
	case LZMA_MEMLIMIT_ERROR:
		return UNKNOWN_OPTIONS;
	default:
		return DAMAGED;
	}
}

static enum unpacking unpack_xz(const uint8_t *data, size_t *size, struct output *out)
{
	lzma_stream stream = { .next_in = data, .avail_in = *size };

	return run_lzma(&stream, lzma_stream_decoder(&stream, XZ_MEMORY_LIMIT, 0), size, out);
}

static enum unpacking unpack_lzma(const uint8_t *data, size_t *size, struct output *out)
{
	lzma_stream stream = { .next_in = data, .avail_in = *size };

	return run_lzma(&stream, lzma_alone_decoder(&stream, XZ_MEMORY_LIMIT), size, out);
}

static enum unpacking unpack_zstd(const uint8_t *data, size_t *size, struct output *out)
{
	ZSTD_DCtx *context = ZSTD_createDCtx();
	enum unpacking ret = context ? UNPACKED : NO_MEMORY;
	ZSTD_inBuffer input = { data, *size, 0 };
	size_t left = 1;

	/* `zstd --long` may ask for a window above the default limit. */
	if (context)
		ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG);
	while (!ret && left && !(ret = make_room(out, 1))) {
		ZSTD_outBuffer output = { out->bytes.data + out->bytes.size, room(out), 0 };

		left = ZSTD_decompressStream(context, &output, &input);
		out->bytes.size += output.pos;
		if (ZSTD_getErrorCode(left) == ZSTD_error_memory_allocation)
			ret = NO_MEMORY;
		else if (ZSTD_getErrorCode(left) == ZSTD_error_frameParameter_windowTooLarge)
			ret = UNKNOWN_OPTIONS;
		else if (ZSTD_isError(left))
			ret = DAMAGED;
		else if (left && input.pos == input.size && output.pos < output.size)
			ret = ENDS_EARLY;
	}
	*size -= input.pos;
	ZSTD_freeDCtx(context);
	return ret;
}

static enum unpacking unpack_lz4_frame(const uint8_t *data, size_t *size, struct output *out)
{
	LZ4F_dctx *context = NULL;
	enum unpacking ret = LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) ?
				     NO_MEMORY :
				     UNPACKED;
	size_t left = 1;

	while (!ret && left && !(ret = make_room(out, 1))) {
		size_t made = room(out), taken = *size;

		left = LZ4F_decompress(context, out->bytes.data + out->bytes.size, &made, data,
				       &taken, NULL);
		out->bytes.size += made;
		data += taken;
		*size -= taken;
		if (LZ4F_isError(left))
			ret = DAMAGED;
		else if (left && !made && !taken)
			ret = ENDS_EARLY;
	}
	LZ4F_freeDecompressionContext(context);
	return ret;
}

/* What kernels use: blocks, each after its size, with no mark at the end but the whole size. */
static enum unpacking unpack_lz4_legacy(const uint8_t *data, size_t *size, struct output *out)
{
	const size_t end = *size;

	*size = 0;
	for (size_t at = 0; end - at > sizeof(uint32_t);) {
		uint32_t packed = load_le32(data + at);
		enum unpacking ret;
		int made;

		at += sizeof(uint32_t);
		if (packed == LZ4_LEGACY_MAGIC)
			continue;
		if (out->bytes.size && (!packed || packed == out->bytes.size))
			break;
		if (packed > end - at)
			return ENDS_EARLY;
		ret = make_room(out, LZ4_LEGACY_BLOCK);
		if (ret)
			return ret;
		made = LZ4_decompress_safe((const char *)data + at,
					   (char *)out->bytes.data + out->bytes.size, (int)packed,
					   LZ4_LEGACY_BLOCK);
		if (made < 0)
			return DAMAGED;
		out->bytes.size += made;
		at += packed;
	}
	return UNPACKED;
}

/* lzop's file format, whose integers are big-endian. liblzo2 knows only the blocks. */
enum {
	LZOP_FLAGS = 17,
	LZOP_NAME_LENGTH = 33,
	LZOP_PLAIN_SUMS = 0x101,
	LZOP_PACKED_SUMS = 0x202,
	LZOP_EXTRA_FIELDS = 0x840,
};

static enum unpacking unpack_lzop(const uint8_t *data, size_t *size, struct output *out)
{
	uint32_t flags;
	uint64_t at;

	if (*size <= LZOP_NAME_LENGTH)
		return ENDS_EARLY;
	flags = load32(data + LZOP_FLAGS, true);
	if (flags & LZOP_EXTRA_FIELDS || lzo_init() != LZO_E_OK)
		return UNKNOWN_OPTIONS;
	at = LZOP_NAME_LENGTH + 1 + data[LZOP_NAME_LENGTH] + sizeof(uint32_t);
	while (range_fits(at, 2 * sizeof(uint32_t), *size) && load32(data + at, true)) {
		uint32_t plain = load32(data + at, true), packed = load32(data + at + 4, true);
		uint32_t sums = flags & (packed < plain ? LZOP_PLAIN_SUMS | LZOP_PACKED_SUMS :
							  LZOP_PLAIN_SUMS);
		const uint8_t *first_sum = data + at + 2 * sizeof(uint32_t);
		enum unpacking ret = plain > out->limit ? TOO_LARGE : make_room(out, plain);
		lzo_uint made = plain;

		at += (2 + __builtin_popcount(sums)) * sizeof(uint32_t);
		if (ret)
			return ret;
		if (!range_fits(at, packed, *size))
			return ENDS_EARLY;
		if (packed == plain)
			memcpy(out->bytes.data + out->bytes.size, data + at, plain);
		else if (lzo1x_decompress_safe(data + at, packed, out->bytes.data + out->bytes.size,
					       &made, NULL) ||
			 made != plain)
			return DAMAGED;
		if (flags & LZOP_PLAIN_SUMS &&
		    load32(first_sum, true) !=
			    (flags & 1 ? adler32(1, out->bytes.data + out->bytes.size, plain) :
					 crc32(0, out->bytes.data + out->bytes.size, plain)))
			return DAMAGED;
		out->bytes.size += plain;
		at += packed;
	}
	if (!range_fits(at, sizeof(uint32_t), *size) || load32(data + at, true))
		return ENDS_EARLY;
	*size -= at + sizeof(uint32_t);
	return UNPACKED;
}

#define MAGIC(text) text, sizeof(text) - 1

static const struct compressor {
	const char *name;
	const char *magic;
	size_t magic_size;
	unpacker *unpack;
} compressors[] = {
	{ "gzip", MAGIC("\x1f\x8b\x08"), unpack_gzip },
	{ "xz", MAGIC("\3757zXZ\0"), unpack_xz },
	{ "zstd", MAGIC("\x28\xb5\x2f\xfd"), unpack_zstd },
	{ "zstd", MAGIC("\x50\x2a\x4d\x18"), unpack_zstd }, /* a frame to skip, as pzstd writes */
	{ "lz4", MAGIC("\x02\x21\x4c\x18"), unpack_lz4_legacy },
	{ "lz4", MAGIC("\x04\x22\x4d\x18"), unpack_lz4_frame },
	{ "bzip2", MAGIC("BZh"), unpack_bzip2 },
	{ "lzma", MAGIC("\x5d\0\0"), unpack_lzma },
	{ "lzo", MAGIC("\x89LZO\0\r\n\x1a\n"), unpack_lzop },
};

static const struct compressor *identify(const uint8_t *data, size_t size)
{
	for (const struct compressor *c = compressors; c < compressors + ARRAY_SIZE(compressors);
	     c++) {
		if (size >= c->magic_size && *data == (uint8_t)*c->magic &&
		    memcmp(data, c->magic, c->magic_size) == 0)
			return c;
	}
	return NULL;
}

const char *compression_name(const uint8_t *data, size_t size)
{
	const struct compressor *compressor = identify(data, size);

	return compressor ? compressor->name : NULL;
}

/* Streams may follow one another, with zeros between them. Four last bytes are a kernel's size. */
static enum unpacking unpack_streams(const struct compressor *first, const uint8_t *data,
				     size_t size, struct output *out)
{
	const uint8_t *end = data + size;
	const struct compressor *next;

	do {
		enum unpacking ret = first->unpack(end - size, &size, out);

		if (ret)
			return ret;
		while (size && !*(end - size))
			size--;
		next = size > sizeof(uint32_t) ? identify(end - size, size) : NULL;
	} while (next && next->unpack == first->unpack);
	return out->bytes.size > out->limit ? TOO_LARGE : UNPACKED;
}

int compression_unpack(const uint8_t *data, size_t size, size_t limit, const char *path,
		       struct blob *out, struct error *err)
{
	const struct compressor *compressor = identify(data, size);
	cleanup(output_free) struct output output = { .limit = limit };
	enum unpacking ret;

	if (!compressor)
		return fail(err, ERR_UNSUPPORTED,
			    "%s: compressed with an unknown compressor: unpack it first, or name "
			    "the ELF vmlinux",
			    path);

	/* Untouched room costs nothing, and growing may copy. */
	ret = make_room(&output, 8 * (size < FIRST_GUESS_MAX ? size : FIRST_GUESS_MAX));
	if (ret == UNPACKED)
		ret = unpack_streams(compressor, data, size, &output);
	switch (ret) {
	case UNPACKED:
		*out = blob_take(&output.bytes);
		return 0;
	case NO_MEMORY:
		return fail_memory(err, path);
	case TOO_LARGE:
		return fail(err, ERR_LIMIT, "%s: unpacks to more than the limit of %zu MiB", path,
			    limit / MIB);
	case UNKNOWN_OPTIONS:
		return fail(err, ERR_UNSUPPORTED,
			    "%s: uses a filter or an option that this machine's %s library lacks: "
			    "upgrade that, or unpack the file first",
			    path, compressor->name);
	case ENDS_EARLY:
		return fail(err, ERR_MALFORMED,
			    "%s: the %s data is cut short: get a whole copy of the file", path,
			    compressor->name);
	default:
		return fail(err, ERR_MALFORMED,
			    "%s: the %s data is damaged: get a whole copy of the file", path,
			    compressor->name);
	}
}

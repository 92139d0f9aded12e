// SPDX-License-Identifier: MIT
#include "tools/kernel/package/unwrap.h"

#include <ctype.h>

#include "cache/base/bytes.h"
#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/btf/header.h"
#include "libdtrace/unpack/compression.h"
#include "tools/cli/allocate.h"
#include "tools/kernel/package/flat.h"

/* A UKI holds a zboot image, which holds a compressed Image. Only a file made to loop has more. */
#define MAX_WRAPPERS 8

#define BANNER "Linux version "

/*
 * Offsets in x86's setup header (Documentation/arch/x86/boot.rst). The payload's offset counts from
 * the end of the setup code, which is the boot sector and so many more, or 4 if that says 0.
 */
enum {
	BZ_SETUP_SECTORS = 0x1f1,
	BZ_MAGIC = 0x202,
	BZ_PAYLOAD_OFFSET = 0x248,
	BZ_PAYLOAD_SIZE = 0x24c,
	BZ_SECTOR = 512
};

/* In the header of an EFI zboot image (drivers/firmware/efi/libstub/zboot-header.S). */
enum {
	ZBOOT_MAGIC = 4,
	ZBOOT_PAYLOAD_OFFSET = 8,
	ZBOOT_PAYLOAD_SIZE = 12,
	ZBOOT_COMPRESSOR = 24,
	ZBOOT_HEADER_SIZE = 56
};

/* In a PE file: the place of the header's offset, and then offsets in that header. */
enum {
	PE_POINTER = 0x3c,
	PE_SECTION_COUNT = 6,
	PE_OPTIONAL_SIZE = 20,
	PE_HEADER_SIZE = 24
};

/* In each item of its table of sections. A UKI has the kernel in the section .linux. */
enum {
	PE_VIRTUAL_SIZE = 8,
	PE_RAW_SIZE = 16,
	PE_RAW_OFFSET = 20,
	PE_SECTION_SIZE = 40
};

/* Where the images of those machines have their magic numbers. */
enum {
	ARM64_MAGIC = 56,
	ARM_MAGIC = 0x24,
	S390_MAGIC = 0x10008,
};

/* A decompressor's code may hold the magic numbers of compressors, but no more often than this. */
#define MAX_FALSE_STARTS 1024

static bool has_text(const struct blob *image, size_t offset, const char *text)
{
	return range_fits(offset, strlen(text), image->size) &&
	       memcmp(image->data + offset, text, strlen(text)) == 0;
}

static int cut_short(const struct blob *image, uint64_t needed, const char *path, struct error *err)
{
	return fail(err, ERR_MALFORMED,
		    "%s: the image is cut short: it has %zu of at least %llu bytes; get a whole "
		    "copy of the file",
		    path, image->size, (unsigned long long)needed);
}

static int unpack(struct blob *image, uint64_t offset, uint64_t size, const char *path,
		  struct error *err)
{
	struct blob inner = { 0 };
	int ret;

	if (!range_fits(offset, size, image->size))
		return cut_short(image, offset + size, path, err);
	if (object_is_elf(image->data + offset, size)) {
		memmove(image->data, image->data + offset, size);
		image->size = size;
		return 0;
	}
	ret = compression_unpack(image->data + offset, size, LIMIT_UNPACKED_SIZE, path, &inner,
				 err);
	blob_free(image);
	*image = inner;
	return ret;
}

static int unwrap_bzimage(struct blob *image, const char *path, struct error *err)
{
	uint64_t start;

	if (image->size < BZ_PAYLOAD_SIZE + sizeof(uint32_t))
		return cut_short(image, BZ_PAYLOAD_SIZE + sizeof(uint32_t), path, err);
	start = ((image->data[BZ_SETUP_SECTORS] ?: 4) + 1ull) * BZ_SECTOR;
	return unpack(image, start + load_le32(image->data + BZ_PAYLOAD_OFFSET),
		      load_le32(image->data + BZ_PAYLOAD_SIZE), path, err);
}

static int unwrap_zboot(struct blob *image, const char *path, struct error *err)
{
	char compressor[ZBOOT_HEADER_SIZE - ZBOOT_COMPRESSOR + 1] = "";
	int ret;

	if (image->size < ZBOOT_HEADER_SIZE)
		return cut_short(image, ZBOOT_HEADER_SIZE, path, err);
	memcpy(compressor, image->data + ZBOOT_COMPRESSOR, sizeof(compressor) - 1);
	ret = unpack(image, load_le32(image->data + ZBOOT_PAYLOAD_OFFSET),
		     load_le32(image->data + ZBOOT_PAYLOAD_SIZE), path, err);
	if (ret == -ERR_UNSUPPORTED)
		return fail(err, ERR_UNSUPPORTED, "%s (its header says '%s')", err->text,
			    compressor);
	return ret;
}

/* Returns -ENOENT, with no message, for what is not a UKI: a kernel with an EFI stub is PE too. */
static int unwrap_uki(struct blob *image, const char *path, struct error *err)
{
	uint64_t header, table, count;

	if (!has_text(image, 0, "MZ") || image->size < PE_POINTER + sizeof(uint32_t))
		return -ENOENT;
	header = load_le32(image->data + PE_POINTER);
	if (!range_fits(header, PE_HEADER_SIZE, image->size) || !has_text(image, header, "PE"))
		return -ENOENT;
	table = header + PE_HEADER_SIZE + load_le16(image->data + header + PE_OPTIONAL_SIZE);
	count = load_le16(image->data + header + PE_SECTION_COUNT);
	if (!range_fits(table, count * PE_SECTION_SIZE, image->size))
		return cut_short(image, table + count * PE_SECTION_SIZE, path, err);

	for (const uint8_t *section = image->data + table; count--; section += PE_SECTION_SIZE) {
		uint64_t offset = load_le32(section + PE_RAW_OFFSET),
			 size = load_le32(section + PE_RAW_SIZE);
		uint64_t unpadded = load_le32(section + PE_VIRTUAL_SIZE);

		if (size && !range_fits(offset, size, image->size))
			return cut_short(image, offset + size, path, err);
		if (size && memcmp(section, ".linux", sizeof(".linux")) == 0) {
			image->size = unpadded && unpadded < size ? unpadded : size;
			memmove(image->data, image->data + offset, image->size);
			return 0;
		}
	}
	return -ENOENT;
}

/* The banner's format string starts alike, but has "%s" where the release has a digit. */
static bool find_release(const struct blob *image, char release[RELEASE_SIZE])
{
	const uint8_t *at = image->data, *end = image->data + image->size;

	while (image->size && (at = memmem(at, end - at, BANNER, strlen(BANNER)))) {
		size_t length = 0;

		at += strlen(BANNER);
		while (at + length < end && length < RELEASE_SIZE - 1 && isgraph(at[length]))
			length++;
		if (length && isdigit(*at)) {
			memcpy(release, at, length);
			release[length] = '\0';
			return true;
		}
	}
	return false;
}

static bool unpacks_itself(const struct blob *image)
{
	return has_text(image, S390_MAGIC, "S390EP") ||
	       has_text(image, ARM_MAGIC, "\x18\x28\x6f\x01") ||
	       has_text(image, ARM_MAGIC, "\x01\x6f\x28\x18");
}

/*
 * Such an image is a decompressor and then the packed kernel, and no header says where. Returns
 * -ENOENT if nothing in it unpacks to a kernel, which may then lie there as it is.
 */
static int unwrap_payload(struct blob *image, const char *path, struct error *err)
{
	char release[RELEASE_SIZE];
	unsigned int tries = 0;

	for (size_t at = 1; at < image->size && tries < MAX_FALSE_STARTS; at++) {
		auto_blob struct blob inner = { 0 };
		int ret;

		if (!compression_name(image->data + at, image->size - at))
			continue;
		tries++;
		ret = compression_unpack(image->data + at, image->size - at, LIMIT_UNPACKED_SIZE,
					 path, &inner, err);
		if (ret == -ENOMEM || ret == -ERR_LIMIT)
			return ret;
		if (!ret && find_release(&inner, release)) {
			blob_free(image);
			*image = blob_take(&inner);
			return 0;
		}
	}
	return -ENOENT;
}

/* Takes off one wrapper, or returns -ENOENT. */
static int unwrap(struct blob *image, const char *path, struct error *err)
{
	int ret;

	if (object_is_elf(image->data, image->size) || btf_has_magic(image->data, image->size))
		return -ENOENT;
	if (compression_name(image->data, image->size))
		return unpack(image, 0, image->size, path, err);
	if (has_text(image, 0, "MZ") && has_text(image, ZBOOT_MAGIC, "zimg"))
		return unwrap_zboot(image, path, err);
	if (has_text(image, BZ_MAGIC, "HdrS"))
		return unwrap_bzimage(image, path, err);
	ret = unwrap_uki(image, path, err);
	return ret == -ENOENT && unpacks_itself(image) ? unwrap_payload(image, path, err) : ret;
}

static int read_object(struct blob *bytes, const char *path, struct btf_object *out,
		       struct error *err)
{
	if (object_is_elf(bytes->data, bytes->size))
		return object_from_elf(bytes, path, out, err);
	out->btf = blob_take(bytes);
	return 0;
}

int image_read(struct blob *bytes, const char *path, struct btf_object *out,
	       char release[RELEASE_SIZE], struct error *err)
{
	bool has_banner;
	int ret = 0;

	for (int depth = 0; !ret; depth++) {
		if (depth > MAX_WRAPPERS)
			return fail(err, ERR_CYCLE, "%s: wrapped more than %d times", path,
				    MAX_WRAPPERS);
		ret = unwrap(bytes, path, err);
	}
	if (ret != -ENOENT)
		return ret;

	ret = object_check_container(bytes, path, err);
	if (ret)
		return ret;
	has_banner = find_release(bytes, release);
	if (object_is_elf(bytes->data, bytes->size) || btf_has_magic(bytes->data, bytes->size))
		ret = read_object(bytes, path, out, err);
	else if (has_banner || has_text(bytes, ARM64_MAGIC, "ARM\x64"))
		ret = flat_read(bytes, path, out, err);
	else if (unpacks_itself(bytes))
		ret = fail(err, ERR_MALFORMED,
			   "%s: the kernel that is packed in it is cut short or damaged: get a "
			   "whole copy of the file",
			   path);
	else
		ret = fail(err, ERR_MALFORMED,
			   "%s: not a kernel image of a known format or compressor: name an ELF "
			   "vmlinux, a bzImage, a zImage, an arm64 or s390 image, an EFI zboot "
			   "image or a UKI",
			   path);
	if (ret == -ERR_NO_BTF)
		return fail(err, ERR_NO_BTF, "%s: build the kernel with CONFIG_DEBUG_INFO_BTF=y",
			    err->text);
	return ret;
}

int image_read_compressed(struct blob *bytes, const char *path, struct btf_object *out,
			  struct error *err)
{
	int ret;

	if (compression_name(bytes->data, bytes->size)) {
		ret = unpack(bytes, 0, bytes->size, path, err);
		if (ret)
			return ret;
	}
	ret = object_check_container(bytes, path, err);
	if (ret)
		return ret;
	if (!object_is_elf(bytes->data, bytes->size) && !btf_has_magic(bytes->data, bytes->size) &&
	    (has_text(bytes, 0, "MZ") || has_text(bytes, BZ_MAGIC, "HdrS") ||
	     has_text(bytes, ARM64_MAGIC, "ARM\x64") || unpacks_itself(bytes)))
		return fail(err, ERR_MALFORMED,
			    "%s: not BTF, but a kernel image: name it with --image", path);
	return read_object(bytes, path, out, err);
}

int image_load(struct vmlinux *vmlinux, const char *path, struct error *err)
{
	cleanup(object_free) struct btf_object object = { 0 };
	auto_blob struct blob bytes = { 0 };
	int ret;

	*vmlinux = (struct vmlinux){ .path = xstrdup(path),
				     .reader = image_read_compressed,
				     .keeps_image = vmlinux->keeps_image };
	ret = file_load(path, LIMIT_UNPACKED_SIZE, &bytes, err);
	if (ret)
		return ret;
	ret = image_read(&bytes, path, &object, vmlinux->release, err);
	if (ret)
		return ret;
	vmlinux_adopt(vmlinux, &object);
	if (vmlinux->keeps_image)
		vmlinux->image = blob_take(&bytes);
	return 0;
}

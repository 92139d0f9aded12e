// SPDX-License-Identifier: MIT
/* A baseline: only_unpack IMAGE MODULES unpacks a kernel's files on one core, and keeps nothing. */
#include <stdio.h>

#include "cache/base/bytes.h"
#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "libdtrace/unpack/compression.h"
#include "tools/cli/heap.h"
#include "tools/kernel/package/tree.h"

/* In a bzImage the payload comes after the setup code. */
static size_t payload_offset(const struct blob *file)
{
	if (file->size < 0x250 || memcmp(file->data + 0x202, "HdrS", 4) != 0)
		return 0;
	return (file->data[0x1f1] + 1ul) * 512 + load_le32(file->data + 0x248);
}

static int unpack(const char *path, struct error *err)
{
	auto_blob struct blob packed = { 0 }, unpacked = { 0 };
	int ret = file_load(path, LIMIT_UNPACKED_SIZE, &packed, err);
	size_t offset = payload_offset(&packed);

	if (ret)
		return ret;
	return compression_unpack(packed.data + offset, packed.size - offset, LIMIT_UNPACKED_SIZE,
				  path, &unpacked, err);
}

int main(int argc, char **argv)
{
	cleanup(module_list_free) module_list modules = { 0 };
	struct error err = { "usage: only_unpack IMAGE MODULES" };
	int ret;

	heap_tune();
	ret = argc != 3 || unpack(argv[1], &err) || tree_list_modules(&modules, "/", argv[2], &err);
	for (size_t i = 0; !ret && i < modules.count; i++)
		ret = unpack(modules.items[i].path, &err);
	if (ret)
		fprintf(stderr, "%s\n", err.text);
	return !!ret;
}

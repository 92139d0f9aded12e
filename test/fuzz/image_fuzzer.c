// SPDX-License-Identifier: MIT
/* Kernel images of each format, and the decompressors as we drive them. */
#include "test/fuzz/target.h"
#include "tools/kernel/package/unwrap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup(object_free) struct btf_object object = { 0 };
	auto_blob struct blob bytes = { 0 };
	char release[RELEASE_SIZE] = "";
	struct error err = { "" };

	if (blob_append(&bytes, data, size) == 0 &&
	    image_read(&bytes, "image", &object, release, &err) && !strstr(err.text, "image: "))
		abort();
	return 0;
}

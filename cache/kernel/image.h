/* SPDX-License-Identifier: MIT */
/* Finds the BTF in kernel images and module files, however they are wrapped. */
#pragma once

#include "cache/source/object.h"

/*
 * Reads an ELF vmlinux, a bzImage, an arm64 Image, an EFI zboot image or a UKI, compressed or not.
 * Uses up @bytes. Sets @release from the kernel's banner, and leaves it alone if there is none.
 */
int image_read(struct blob *bytes, const char *path, struct btf_object *out,
	       char release[RELEASE_SIZE], struct error *err);

/* An object_reader for compressed modules and compressed BTF. */
int image_read_compressed(struct blob *bytes, const char *path, struct btf_object *out,
			  struct error *err);

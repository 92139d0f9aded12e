/* SPDX-License-Identifier: MIT */
/* Finds the BTF in kernel images and module files, however they are wrapped. */
#pragma once

#include "cache/source/vmlinux.h"

/*
 * Reads an ELF vmlinux, a bzImage, an arm64 Image, an image that unpacks itself (s390, ARM), an EFI
 * zboot image or a UKI, compressed or not. Leaves the unpacked kernel in @bytes. Sets @release from
 * the kernel's banner, and leaves it alone if there is none.
 */
int image_read(struct blob *bytes, const char *path, struct btf_object *out,
	       char release[RELEASE_SIZE], struct error *err);

/* An object_reader for compressed modules and compressed BTF. */
int image_read_compressed(struct blob *bytes, const char *path, struct btf_object *out,
			  struct error *err);

/*
 * image_read() for the file @path. Free the zeroed @vmlinux even after a failure, which may still
 * have set its release.
 */
int image_load(struct vmlinux *vmlinux, const char *path, struct error *err);

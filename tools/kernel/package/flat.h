/* SPDX-License-Identifier: MIT */
/* A kernel that is a flat copy of memory, as arm64's Image is, has no table of sections. */
#pragma once

#include "cache/source/object.h"

/* Finds its BTF by the header, and its build-id just before. No BTF is -ERR_NO_BTF. */
int flat_read(const struct blob *image, const char *path, struct btf_object *out,
	      struct error *err);

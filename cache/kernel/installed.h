/* SPDX-License-Identifier: MIT */
/* Kernels that are not running, as sources: where Debian, Fedora, SUSE and Arch install them. */
#pragma once

#include "cache/source/source.h"

struct release {
	char name[NAME_MAX + 1];
};

/* Fills @releases with the struct release of each kernel in @root that has an image, in order. */
int installed_list(const char *root, struct blob *releases, struct error *err);

/* Both give a loaded source. An unknown release is -ENOENT, and the message lists the known. */
int installed_open(struct source *source, const char *root, const char *release, struct error *err);
int installed_open_image(struct source *source, const char *image, const char *module_dir,
			 struct error *err);

/* SPDX-License-Identifier: MIT */
/* Paths inside another system's root directory. */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"

/*
 * Resolves @path as if @root were "/": absolute links and ".." stay inside it. Returns the path on
 * this system, on the heap; or NULL, with errno set, if it leads nowhere.
 */
char *root_resolve(const char *root, const char *path);

/* True if both paths lead to one name. An empty path leads nowhere. */
bool root_are_one_file(const char *root, const char *path, const char *other);
bool root_has_file(const char *root, const char *path);

/* As file_load(), for a file that is no larger than a program or a library. */
int root_load(const char *root, const char *path, struct blob *out, struct error *err);

/*
 * Holds @path to the trust rule of file.h, and with it every directory and link on the way there.
 * If it leads nowhere, the part that exists is held to that rule.
 */
int root_check_trust(const char *root, const char *path, struct error *err);

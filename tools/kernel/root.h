/* SPDX-License-Identifier: MIT */
/* Paths inside another system's root directory. */
#pragma once

/*
 * Resolves @path as if @root were "/": absolute links and ".." stay inside it. Returns the path on
 * this system, on the heap; or NULL, with errno set, if it leads nowhere.
 */
char *root_resolve(const char *root, const char *path);

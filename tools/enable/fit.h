// SPDX-License-Identifier: MIT
/* Whether the front can stand for a given libdtrace. */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"

/*
 * Fails if a program could not use the library at @path through the front whose bytes are @front.
 * The message is what follows the library's name in a sentence, such as "is damaged".
 * -EEXIST means that the library is itself a front.
 */
int fit_check(const char *path, const struct blob *front, struct error *err);

/* True if @path is a library for another kind of machine than @front is, which the loader skips. */
bool fit_is_foreign(const char *path, const struct blob *front);

/* True if @text is a whole string in a file's @bytes, and not the end of a longer one. */
bool has_string(const struct blob *bytes, const char *text);

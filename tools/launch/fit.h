// SPDX-License-Identifier: MIT
/* Whether the front can stand for a given libdtrace. */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"

/*
 * Fails if a program could not use the library at @path through the front whose bytes are @front.
 * The message is what follows the library's name in a sentence, such as "is no library".
 */
int fit_check(const char *path, const struct blob *front, struct error *err);

/* True if @text is a whole string in a file's @bytes, and not the end of a longer one. */
bool has_string(const struct blob *bytes, const char *text);

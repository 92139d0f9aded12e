// SPDX-License-Identifier: MIT
/* The symbol versions that a shared library defines. */
#pragma once

#include "cache/base/blob.h"

/* True if the library at @path can be read, and @front has the name of each of its versions. */
bool versions_are_in(const char *path, const struct blob *front);

/* True if @text is a whole string in a file's @bytes, and not the end of a longer one. */
bool has_string(const struct blob *bytes, const char *text);

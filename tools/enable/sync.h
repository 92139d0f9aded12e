// SPDX-License-Identifier: MIT
/* After a power cut, the front must not lead to half a library, or lack its links. */
#pragma once

#include "cache/base/error.h"

/* Syncs a file or a directory. A file system that cannot sync, such as squashfs, is no failure. */
int sync_path(const char *path, struct error *err);

// SPDX-License-Identifier: MIT
/*
 * The name under which libdtrace is given our archive.
 *
 * Debian's dtrace 2.0.7-3 has its test of that name inverted, and opens only the empty one. Builds
 * that have mended it refuse the empty one, and cannot be told from it by their version or their
 * imports. So the first handle is made to load vmlinux with every file denied, to see which name it
 * tries to open.
 */
#pragma once

#include "libdtrace/adapter/handle.h"
#include "libdtrace/adapter/stub.h"

enum lesson {
	LESSON_LEARNT,
	LESSON_NO_ARCHIVE, /* this libdtrace opens neither name */
};

/*
 * Call this with each new handle. If it sets @spoilt, libdtrace has taken the denied files for an
 * answer, and the handle must be replaced.
 */
enum lesson archive_name_learn(struct dtrace_hdl *dtrace, bool *spoilt);

/* Returns @out. */
const char *archive_name_of(uint64_t serial, char out[STUB_NAME_SIZE]);

/* True if libdtrace must be denied what it asks for now. @path, if there is one, is noted. */
bool archive_name_is_probing(const char *path);

/* True if @path stands for our archive. The empty one gives the serial number 0. */
bool archive_name_parse(const char *path, uint64_t *serial);

/* The steered handle that has opened the stub @serial, and has libctf report to @error; or NULL. */
struct handle *archive_name_find_asker(uint64_t serial, const int *error);

// SPDX-License-Identifier: MIT
/*
 * The name under which libdtrace is given our archive.
 *
 * Debian's dtrace 2.0.7-3 has its test of that name inverted, and opens only the empty one. Builds
 * that have mended it refuse the empty one, and cannot be told from it by their version or their
 * imports. So we probe: a handle of our own is made to load vmlinux with every file denied, to see
 * which name it tries to open. The host never gets that handle.
 */
#pragma once

#include "libdtrace/adapter/handle.h"
#include "libdtrace/adapter/stub.h"

/*
 * Call this before a handle is opened, with the arguments of dtrace_open(). Returns false if
 * libdtrace has tried neither name.
 */
bool archive_name_detect(int version, int flags);

/* Returns @out. */
const char *archive_name_of(uint64_t serial, char out[STUB_NAME_SIZE]);

bool archive_name_is_probing(void);

/*
 * True if the probe's handle is open, and libdtrace must not get the file @path; or, for NULL, CTF.
 */
bool archive_name_probe_denies(const char *path);

/* True if @path stands for our archive. The empty one gives the serial number 0. */
bool archive_name_parse(const char *path, uint64_t *serial);

/* The steered handle that has opened the stub @serial, and has libctf report to @error; or NULL. */
struct handle *archive_name_find_handle(uint64_t serial, const int *error);

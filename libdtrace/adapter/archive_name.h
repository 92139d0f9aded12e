// SPDX-License-Identifier: MIT
/*
 * The name that libdtrace is given as its ctfpath. There are three kinds of libdtrace, which are
 * told apart by their imports and by a probe:
 *
 *	those that call ctf_arc_open()                        get the stub's name
 *	those that copy .ctf and call ctf_arc_bufopen()       get the stub's name
 *	Debian's 2.0.7-3                                      gets ""
 *
 * Debian's has its test of the name inverted, and opens only the empty one. Builds that have fixed
 * that refuse the empty one, and have the same version and imports. So we probe: a handle of our
 * own loads vmlinux with every file denied, and we see which name it tries to open. The host never
 * gets that handle.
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
 * True while this thread probes: libdtrace must then be denied the file @path or, if that is NULL,
 * a new dictionary. Notes whether @path is the name under test.
 */
bool archive_name_probe_denies(const char *path);

/* True if @path stands for our archive. The empty one gives the serial number 0. */
bool archive_name_parse(const char *path, uint64_t *serial);

/*
 * Returns the handle that is opening the archive, or NULL. It is known by @serial or, for the empty
 * name, by the @error pointer that it has passed to libctf.
 */
struct handle *archive_name_find_handle(uint64_t serial, const int *error);

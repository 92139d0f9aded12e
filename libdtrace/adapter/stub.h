/* SPDX-License-Identifier: MIT */
/*
 * The stub is a tiny ELF file in memory, which libdtrace opens in place of a CTF archive. It only
 * says which handle is asking, by a serial number:
 *
 *	name:   /dev/null/dtrace-cache/SERIAL
 *	bytes:  | ELF header | 3 section headers | .ctf: "dtrace-cache stub", SERIAL | .shstrtab |
 *
 * No file has that name. A libdtrace that calls ctf_arc_open() shows us the name. One that opens
 * the file itself and calls ctf_arc_bufopen() shows us the .ctf section.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STUB_NAME_SIZE 64

/* Returns @out. */
const char *stub_name(uint64_t serial, char out[STUB_NAME_SIZE]);
bool stub_parse_name(const char *name, uint64_t *serial);

/* Returns a new descriptor of such a file; or -1, with errno set. */
int stub_open(uint64_t serial);

bool stub_recognize(const void *section, size_t size, uint64_t *serial);

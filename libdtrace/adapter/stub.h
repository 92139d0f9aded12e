/* SPDX-License-Identifier: MIT */
/*
 * A tiny ELF file in memory that stands for a handle's archive. A libdtrace that calls
 * ctf_arc_open() shows us its name, which leads to no file. One that copies the .ctf section itself
 * and calls ctf_arc_bufopen() shows us that section, which holds the handle's serial number.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STUB_NAME_SIZE 64

/* Returns @out. */
const char *stub_name(uint64_t serial, char out[STUB_NAME_SIZE]);
bool stub_parse_name(const char *name, uint64_t *serial);

/* Returns a new descriptor of such a file, or -1. */
int stub_open(uint64_t serial);

bool stub_recognize(const void *section, size_t size, uint64_t *serial);

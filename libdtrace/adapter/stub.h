/* SPDX-License-Identifier: MIT */
/*
 * A tiny ELF file in memory that stands for a handle's archive. A libdtrace that calls
 * ctf_arc_open() shows us its path. One that copies the .ctf section itself and calls
 * ctf_arc_bufopen() shows us that section, which holds the handle's serial number.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct stub {
	int fd;
	char path[32];
};

#define STUB_NONE        \
	(struct stub)    \
	{                \
		.fd = -1 \
	}

/* Does nothing if it is made already. Returns false if DTrace could not open it. */
bool stub_make(struct stub *stub, uint64_t serial);
void stub_free(struct stub *stub);

/* Returns a new descriptor of such a file, or -1. */
int stub_open(uint64_t serial);

bool stub_recognize(const void *section, size_t size, uint64_t *serial);

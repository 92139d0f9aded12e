/* SPDX-License-Identifier: MIT */
/* Makes the product's calls fail. They are wrapped at link time; test/rules.mk has the list. */
#pragma once

#include <stdbool.h>

enum call {
	CALL_ALLOCATE,
	CALL_OPEN,
	CALL_READ,
	CALL_WRITE,
	CALL_FSYNC,
	CALL_RENAME,
	CALL_FLOCK,
	CALL_MMAP,
	CALL_COUNT
};

enum fault {
	FAULT_ONCE,
	FAULT_FOR_GOOD,
	FAULT_EINTR,  /* once, of the calls that may give it */
	FAULT_SHORT,  /* from then on, reads and writes move a few bytes */
	FAULT_VANISH, /* once: a read gives ENODEV, as in sysfs after a module is unloaded */
};

/* The fault comes at the @nth such call, counted from 1. */
void inject_start(enum call call, enum fault fault, unsigned int nth);

/* Returns whether the fault came. */
bool inject_stop(void);

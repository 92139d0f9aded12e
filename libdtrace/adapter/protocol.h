// SPDX-License-Identifier: MIT
/*
 * How the launching side and the adapter talk. The adapter takes these variables out again once it
 * is inside a program that uses libdtrace. Other programs, such as a shell on the way, pass them
 * on.
 */
#pragma once

/* Its file, and its soname. */
#define ADAPTER_NAME "dtrace-cache-adapter.so"
#define INSTALLED_ADAPTER DTCACHE_LIBEXECDIR "/" ADAPTER_NAME

/* ADDED_PREFIX "LD_PRELOAD" holds the text that was put in front of LD_PRELOAD, and so on. */
#define ADDED_PREFIX "DTRACE_CACHE_ADDED_"

/* The value of --cache-dir. */
#define EXEC_DIR_VARIABLE "DTRACE_CACHE_EXEC_DIR"

/*
 * "DESCRIPTOR:INODE" of a pipe, to which the adapter writes a struct report at each step. The inode
 * tells it from whatever a wrapper may have opened under that number.
 */
#define REPORT_VARIABLE "DTRACE_CACHE_REPORT_FD"

/* A directory that can never be made, so that nothing is stored or counted. */
#define NO_STORE "/dev/null/nowhere"

/* The one reason for a bypass that leaves DTrace all that the cache can give on this kernel. */
#define OWN_TYPES_REASON "the kernel has its own vmlinux.ctfa"

enum report_kind {
	REPORT_PRESENT, /* the program has libdtrace */
	REPORT_TAKEN,
	REPORT_STOOD_ASIDE, /* the text is the reason */
};

struct report {
	enum report_kind kind;
	char text[512];
};

// SPDX-License-Identifier: MIT
/*
 * How the launching side and the adapter talk. The adapter takes these variables out again once it
 * is inside a program that uses libdtrace. Other programs, such as a shell on the way, pass them
 * on.
 */
#pragma once

#include <stdbool.h>

/* Its file, and its soname. */
#define ADAPTER_NAME "dtrace-cache-adapter.so"

/* ADDED_PREFIX "LD_PRELOAD" holds the text that was put in front of LD_PRELOAD, and so on. */
#define ADDED_PREFIX "DTRACE_CACHE_ADDED_"

/* The value of --cache-dir. */
#define EXEC_DIR_VARIABLE "DTRACE_CACHE_EXEC_DIR"

/*
 * The number of a SOCK_SEQPACKET socket, to which the adapter sends a struct report at each step.
 */
#define REPORT_VARIABLE "DTRACE_CACHE_REPORT_FD"

/*
 * Set by `check`, for which the adapter then examines a compilation (examine.h). Its value is the
 * release that DTrace is to take for the running one, or is empty.
 */
#define EXAMINE_VARIABLE "DTRACE_CACHE_EXAMINE"

/* As a store. No directory can be made there, so a conversion stays in memory. */
#define NO_STORE "/dev/null/nowhere"

enum report_kind {
	REPORT_PRESENT, /* the program has libdtrace */
	REPORT_TAKEN,
	REPORT_STOOD_ASIDE, /* the text is the reason */

	/* These come only from an examination. */
	REPORT_OUT_OF_REACH, /* the text is the reason; no handle opens then */
	REPORT_PROBE,	     /* a description with all four fields, which matches here */
	REPORT_UNMATCHED_PROBE,
	REPORT_PROCESS_PROBE, /* one of a process, which DTrace has not been let to look for */
	REPORT_MEMBER,	      /* a path such as "struct xfs`xfs_mount.m_sb" */
	REPORT_MISSING_MEMBER,
	REPORT_SYMBOL, /* of the kernel, such as "`jiffies" */
	REPORT_MODULE, /* one that was named, or has given a type */
	REPORT_OPTION, /* the name of one that has been set */
	REPORT_WITHHELD_OPTION,
	REPORT_REFUSED_LIBRARY, /* a file of a D library that has not compiled */
};

/* How a report names a file: by its device and its inode. */
#define FILE_ID_FORMAT "%ju:%ju"

struct report {
	enum report_kind kind;
	bool in_library; /* it comes from a file of a D library, as that is loaded */
	char text[512];
};

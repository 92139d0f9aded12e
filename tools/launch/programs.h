// SPDX-License-Identifier: MIT
/* Where our programs and the real DTrace are. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "cache/base/limits.h"

#define PROGRAM_SIZE_LIMIT (64 * MIB)

#define ADAPTER_NAME "dtrace-cache-adapter.so"
#define LAUNCHER_NAME "dtrace-cache-launcher"

#define PACKAGED_DTRACE "/usr/sbin/dtrace"
#define LOCAL_DIR "/usr/local/sbin"
#define LOCAL_DTRACE LOCAL_DIR "/dtrace"
/* It keeps its name, since scripts leave DTrace's own work out by `execname != "dtrace"`. */
#define DIVERTED_DIR "/usr/libexec/dtrace.distrib"
#define DIVERTED_DTRACE DIVERTED_DIR "/dtrace"

/*
 * One of our private files: beside this program in a build directory, or else where it is
 * installed.
 */
void programs_find_own(const char *name, char path[PATH_MAX]);

/* What a file named dtrace is. */
enum program_kind {
	PROGRAM_OURS, /* the launcher or the command, of any installation */
	PROGRAM_DTRACE,
	PROGRAM_SYSTEMTAP, /* it has the name, but only makes headers and objects */
	PROGRAM_WRAPPER,   /* anything else, such as a script that adds options */
};

enum program_kind programs_classify(const char *path);
bool programs_is_ours(const char *path);
bool programs_is_self(const char *path);

/* Why the adapter cannot be preloaded into the DTrace at @path; or NULL, as for any other file. */
const char *programs_why_out_of_reach(const char *path);

/* True if the program seems to find its other files by its own path, and so cannot be moved. */
bool programs_needs_its_path(const char *path);

/*
 * The DTrace that this program stands for, or a wrapper of it; or NULL. It is never SystemTap's
 * program, nor a wrapper whose path is in @tried with a colon on each side.
 */
char *programs_find_dtrace(const char *tried);

/* What a user starts as `dtrace`, which may be ours: the first on PATH or else in sbin; or NULL. */
char *programs_find_by_name(void);

/* Which ways of starting `dtrace` lead to one of ours. */
struct ways {
	bool by_name;	     /* on this process's PATH */
	bool by_system_path; /* on systemd's PATH */
	bool by_full_path;
};

void programs_find_ways(struct ways *out);

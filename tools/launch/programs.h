// SPDX-License-Identifier: MIT
/* Where our programs and the real DTrace are. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#define ADAPTER_NAME "dtrace-cache-adapter.so"
#define LAUNCHER_NAME "dtrace-cache-launcher"

#define PACKAGED_DTRACE "/usr/sbin/dtrace"
#define LOCAL_DTRACE "/usr/local/sbin/dtrace"
/* It keeps its name, since scripts leave DTrace's own work out by `execname != "dtrace"`. */
#define DIVERTED_DIR "/usr/libexec/dtrace.distrib"
#define DIVERTED_DTRACE DIVERTED_DIR "/dtrace"

/*
 * One of our private files: beside this program in a build directory, or else where it is
 * installed.
 */
void programs_find_own(const char *name, char path[PATH_MAX]);

/* True for the launcher and the command, of any installation. */
bool programs_is_ours(const char *path);

/*
 * The real dtrace that this program stands for, or that PATH leads to. Returns NULL if none does.
 */
char *programs_find_dtrace(void);

/* Which ways of starting `dtrace` lead to one of ours. */
struct ways {
	bool by_name;	     /* on this process's PATH */
	bool by_system_path; /* on the PATH of sudo and systemd */
	bool by_full_path;
};

void programs_find_ways(struct ways *out);

// SPDX-License-Identifier: MIT
/* Has the installed DTrace compile a script once, and gathers what the adapter has seen of that. */
#pragma once

#include "libdtrace/adapter/protocol.h"
#include "tools/check/script.h"

struct compilation {
	VECTOR(struct report) reports; /* each once, in the order in which they first came */
	struct report last_missing_member;

	bool succeeded;
	/* If it has not: */
	char tag[32];	      /* DTrace's name for the error, such as D_TYPE_MEMBER; or empty */
	char file[PATH_MAX];  /* the script, or a file of a library */
	unsigned int line;    /* or 0 */
	struct error message; /* in DTrace's words */
};

/*
 * Gives the path of DTrace on the heap, once it is sure that the adapter gets into it. The programs
 * that this process starts have the adapter from then on.
 */
int compile_prepare(const char *cache_dir, bool cache_is_off, char **dtrace, struct error *err);

/*
 * Compiles as for the kernel @release, whose BTF is in the directory @btf; or, if both are NULL,
 * for the running kernel. It is a failure only if DTrace gives no verdict on the script. Replaces
 * @out.
 */
int compile(const char *dtrace, const struct script *script, const char *release, const char *btf,
	    struct compilation *out, struct error *err);
void compilation_free(struct compilation *compilation);

/* With a NULL @text, any report of that kind will do. */
const struct report *compilation_find(const struct compilation *compilation, enum report_kind kind,
				      const char *text, bool in_library);

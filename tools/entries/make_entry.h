/* SPDX-License-Identifier: MIT */
/*
 * The updates behind build, rebuild and status. Each aims at one file that covers a source, which
 * means that it holds vmlinux and every module that can be converted.
 */
#pragma once

#include "cache/source/source.h"
#include "cache/update/convert.h"

struct build_request {
	enum {
		BUILD_MISSING, /* converts only what no store holds */
		BUILD_AFRESH,  /* converts all of the source */
		BUILD_SURVEY, /* writes nothing, but converts what is missing, to see whether it can
				 be */
	} mode;
	const char *output; /* as for commit_to_path(): then no store is looked at, and no input is
			       overwritten */
	bool add_on;
	bool no_modules;
	bool strict;		  /* a module with BTF that is left out is a failure */
	ctf_compressor *compress; /* may be NULL */
};

/* Zero it first, and free it in any case. The plan tells what became of each module. */
struct build {
	struct entry_set set;
	struct plan plan;
	const struct entry *entry; /* the file that covers the source, or NULL */
	struct error why_not;	   /* if there is none */
};

/*
 * It takes a loaded source. It returns 0 even if no file could be written: ->entry is then NULL,
 * and ->why_not says why. It fails if a module cannot be read just now, since the file would lack
 * that module for a passing reason.
 */
int build_run(struct build *build, const struct context *context, struct source *source,
	      const struct build_request *request, struct error *err);
void build_free(struct build *build);

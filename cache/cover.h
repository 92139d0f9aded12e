/* SPDX-License-Identifier: MIT */
/*
 * Makes sure that one entry covers a source: vmlinux, and every module that can be converted.
 *
 * Only what no entry holds is converted, under the store's lock, so that a crowd converts once.
 * The new entry keeps the sound modules of those before it. Where it cannot be stored, the new
 * dictionaries are kept in memory: that is no failure. Neither is a module that cannot be
 * converted. Bad vmlinux BTF and lack of memory are, and leave @types usable.
 */
#pragma once

#include "cache/types.h"

enum cover_mode {
	COVER_MISSING,
	COVER_AFRESH, /* use no entry, and keep no module that the source lacks */
	COVER_CHECK,  /* write nothing: only find out */
};

struct cover_request {
	enum cover_mode mode;
	const struct stores *stores;
	const char *output; /* if set, the entry goes here and not into a store */
	bool looked; /* the caller has just looked in the stores, and logged what was wrong there */
	bool strict; /* a module that cannot be read just now is a failure */
	unsigned int threads;
	const struct log *log;

	/* Optional. Replaces a module's dictionary by a compressed one; returns 0 or -ENOMEM. */
	int (*compress)(struct blob *dict);
	/* Optional. Called on any thread, one call at a time. */
	void (*progress)(size_t done, size_t total);
};

struct skipped_module {
	char *name;
	char *why;
	int code;	      /* -ENODATA if it has no BTF */
	struct hash btf_hash; /* zero if it could not be read */
};

struct coverage {
	const struct entry *entry; /* the stored entry that covers the source, or NULL */
	struct error why_not;	   /* if there is none */
	bool converted_vmlinux;
	size_t converted_modules;
	struct blob skipped; /* struct skipped_module, by name */
};

int types_cover(struct kernel_types *types, struct source *source,
		const struct cover_request *request, struct coverage *out, struct error *err);
void coverage_free(struct coverage *coverage);

/* Why the module @name was left out, or NULL if it was not. */
const struct skipped_module *coverage_find_skipped(const struct coverage *coverage,
						   const char *name);

/* True for the errors that bad BTF gives, which trying again cannot mend. */
static inline bool is_refusal(int code)
{
	return code == -EINVAL || code == -ENOTSUP || code == -ELOOP || code == -EFBIG;
}

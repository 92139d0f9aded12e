/* SPDX-License-Identifier: MIT */
/*
 * The update that a session runs when it needs types that no store has: plan, convert under the
 * store's lock, commit. If the result cannot be stored it is kept in memory, and the call succeeds.
 * New modules of a large or a shipped entry go into an add-on, so that the entry is not copied.
 */
#pragma once

#include "cache/source/source.h"
#include "cache/update/commit.h"
#include "cache/update/convert.h"

/*
 * The steps before the commit, for a session and for `build` alike. It opens @writer, looks at the
 * stores again, since another writer may have been quicker, and converts what is still missing.
 */
int convert_under_lock(struct plan *plan, struct writer *writer, ctf_compressor *compress,
		       struct error *err);

struct serve_result {
	bool converted;		 /* by this call, and not by a process that it waited for */
	struct error not_stored; /* why the new entry is only in memory; empty if it was stored */
};

/*
 * For a @set in which locate_base() has found no entry. Converts the loaded @vmlinux and @modules,
 * unless another writer is doing so already, and makes the entry the set's base. Zero @out first.
 */
int serve_base(struct entry_set *set, const struct context *context, const struct vmlinux *vmlinux,
	       const module_list *modules, struct serve_result *out, struct error *err);

/*
 * Adds to @set, which has a base, each of @modules that can be converted. @wanted may name one of
 * them: the call then fails if that module cannot be converted. If that is already on record, it
 * fails without converting the others.
 */
int serve_modules(struct entry_set *set, const struct context *context,
		  const struct vmlinux *vmlinux, const module_list *modules, const char *wanted,
		  struct error *err);

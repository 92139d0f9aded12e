/* SPDX-License-Identifier: MIT */
/*
 * The update that serves a reader: plan, then convert under the store's lock, then commit. What
 * cannot be stored is kept in memory, which is no failure. It copies little: beside a large or a
 * shipped entry, new modules go into an add-on.
 */
#pragma once

#include "cache/entry/set.h"
#include "cache/source/source.h"
#include "cache/update/context.h"

struct provenance {
	bool converted; /* by this call, and not by a process that it waited for */
	struct error reason;
};

/*
 * Gives @set a base, after locate_base() has left its reason in @out: converts the loaded
 * @vmlinux and @modules, unless another writer is just doing so.
 */
int serve_base(struct entry_set *set, const struct context *context, const struct vmlinux *vmlinux,
	       const module_list *modules, struct provenance *out, struct error *err);

/*
 * Has @set, which has a base, hold each of @modules that can be converted. If @wanted names one of
 * them, it is a failure that this one cannot; and where that is known beforehand, no more is done.
 */
int serve_modules(struct entry_set *set, const struct context *context,
		  const struct vmlinux *vmlinux, const module_list *modules, const char *wanted,
		  struct error *err);

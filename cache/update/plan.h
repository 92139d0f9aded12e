/* SPDX-License-Identifier: MIT */
/*
 * The first step of an update: finding out what is missing. It only reads.
 *
 * A plan lists each module of a source with its state, which starts as MODULE_MISSING:
 *
 *	plan_compare()       MISSING -> STORED, or LEFT_OUT if it was refused before
 *	convert_missing()    MISSING -> CONVERTED, or LEFT_OUT
 *	commit_to_store()    writes what was converted
 *
 * A module that cannot be used is left out, and the step still succeeds. It fails if memory runs
 * out.
 */
#pragma once

#include "cache/convert/convert.h"
#include "cache/entry/set.h"
#include "cache/source/loader.h"
#include "cache/source/modules.h"
#include "cache/update/context.h"
#include "cache/update/refusals.h"

enum module_state {
	MODULE_MISSING,
	MODULE_STORED,
	MODULE_CONVERTED,
	MODULE_LEFT_OUT,
	MODULE_GONE, /* its file has vanished */
};

struct planned_module {
	const struct module_file *file;
	enum module_state state;
	bool hashed; /* its BTF has been read */
	struct hash btf_hash;
	/* If it is stored or converted. Valid until the set changes. */
	struct dictionary dictionary;
	struct blob converted;
	int error; /* if it is left out */
	char *why;
};

struct plan {
	const struct context *context;
	struct entry_set *set;
	struct loader loader;
	struct refusals refusals;
	VECTOR(struct planned_module) modules; /* in order of name */

	/* If convert_missing() has found the set without a base. */
	struct conversion vmlinux;
	struct dictionary parent;
	struct type_ids type_ids;
};

/* All arguments must outlive the plan, which is to be freed even after a failure. */
int plan_init(struct plan *plan, const struct context *context, const struct vmlinux *vmlinux,
	      const module_list *modules, struct entry_set *set, struct error *err);
void plan_free(struct plan *plan);

/* Compares the plan with the set and the refusals. Call it again whenever the set has changed. */
int plan_compare(struct plan *plan, struct error *err);

size_t plan_count(const struct plan *plan, enum module_state state);
const struct planned_module *plan_find(const struct plan *plan, const char *name);

/* Returns 0 if the one file @entry is sound, and holds all that is stored or converted. */
int plan_check_covered(const struct plan *plan, const struct entry *entry, struct error *why_not);

/*
 * Runs @work for each module, on the context's threads. A module for which it fails is marked as
 * gone or left out. The call itself fails only if memory runs out.
 */
typedef int module_work(struct plan *plan, struct planned_module *module, void *arg,
			struct error *err);
int plan_for_each_module(struct plan *plan, module_work *work, void *arg, struct error *err);

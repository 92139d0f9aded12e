// SPDX-License-Identifier: MIT
/* A view is a kernel with only the parts that one script is compiled with (kernel.h). */
#pragma once

#include "tools/check/kernel.h"

struct view {
	struct kernel *kernel;
	part_list parts;
};

/* Close the zeroed @out in any case. */
int view_open(struct view *out, struct kernel *kernel, const name_list *named, struct error *err);
void view_close(struct view *view);

/*
 * Both look in @module first, and then in vmlinux and the other parts, since code moves between
 * them. view_find() sets @out to the functions or tracepoints of that name in the first part that
 * has any, and returns how many they are, or -ENOMEM.
 */
int view_find(const struct view *view, enum symbol_kind kind, const char *module, const char *name,
	      const struct symbol **out);
bool view_find_type(const struct view *view, enum symbol_kind kind, const char *module,
		    const char *name, struct symbol *out);

/* Returns 1 if it is sure that no part has the symbol, else 0; or -ENOMEM. */
int view_lacks_symbol(const struct view *view, const char *name);

/* A description, or the name of one probe. An empty field matches anything. */
struct description {
	const char *text, *provider, *module, *function, *name;
	char fields[PATH_MAX];
};

void description_split(const char *text, struct description *out);
bool field_is_exact(const char *field);
bool field_matches(const char *field, const char *name);

/* Why the kernel may have probes for @description that DTrace has not seen; or NULL. */
const char *view_gap_for(const struct view *view, const struct description *description);

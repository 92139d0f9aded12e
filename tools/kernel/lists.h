/* SPDX-License-Identifier: MIT */
/*
 * The lists from which DTrace makes the probes of the kernel that a browser has open: its symbols,
 * traceable functions and trace events. Each is read when it is first needed.
 *
 * They come from the kernel's image and its modules' files. The running kernel shows them itself;
 * for a user who may not read tracefs, they come from its package, if that is installed. Bare BTF
 * and entries have none, and give -ENODATA.
 */
#pragma once

#include "tools/kernel/model.h"
#include "tools/kernel/image/inventory.h"
#include "tools/kernel/package/running_list.h"

struct listed_part {
	const char *module; /* or "vmlinux" */
	int status;
	struct error why;
	struct inventory inventory;
};

struct probe_lists {
	struct browser *browser;
	struct context context;
	struct event_layout layout;
	VECTOR(struct listed_part *) parts;

	/* Of the running kernel: */
	bool has_tried_tracefs;
	struct functions_request tracefs;
	struct listed_part running; /* its status is that of opening tracefs */
	struct browser package;
};

/* The open @browser must have kept its image, and gets its symbols from the zeroed @out. */
void probe_lists_open(struct probe_lists *out, struct browser *browser,
		      const struct context *context);
void probe_lists_close(struct probe_lists *lists);

/*
 * Both set @out to a text that has the lines of @module, and perhaps others: those of
 * available_filter_functions, and of available_events. @module must outlive the lists.
 */
int probe_lists_functions(struct probe_lists *lists, const char *module, const char **out,
			  struct error *err);
int probe_lists_events(struct probe_lists *lists, const char *module, const char **out,
		       struct error *err);

/* Adds the format of @module's event @name to @out. Returns 1, 0 if it has none, or a failure. */
int probe_lists_format(struct probe_lists *lists, const char *module, const char *name,
		       struct blob *out, struct error *err);

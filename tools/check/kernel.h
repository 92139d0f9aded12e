// SPDX-License-Identifier: MIT
/*
 * A kernel as `check` knows it: an installed one by its package, or the running one.
 *
 * A part is vmlinux or one module. A script is compiled with the common parts (vmlinux, the modules
 * that are loaded on this machine now, and those that they need), and with the modules that it
 * names and that those need. With ext4 loaded, a script that names xfs gets:
 *
 *	vmlinux, ext4, jbd2, mbcache	the common parts
 *	xfs, libcrc32c			its own
 *
 * A part has a gap if some of its probes are not known, as when its symbols cannot be read.
 */
#pragma once

#include "tools/kernel/model.h"
#include "tools/check/loaded.h"
#include "tools/check/symbol_names.h"
#include "tools/kernel/image/inventory.h"

struct part {
	char *name;
	bool is_absent;		    /* the kernel has no such module */
	struct btf_reader btf;	    /* of a module; its types are NULL if it has none */
	struct inventory inventory; /* empty if the running kernel has the part loaded */
	char *gap;		    /* why its probes are not all known; or NULL */
	symbol_list index;	    /* its functions and tracepoints by name, once one is sought */
	bool is_indexed, is_staged;
	struct symbol_names symbols; /* once one is sought */
};

typedef VECTOR(struct part *) part_list;

struct kernel {
	const name_list *loaded;
	struct browser browser;
	char release[RELEASE_SIZE];
	bool is_running; /* so DTrace can look at the kernel itself */
	struct event_layout layout;
	module_list files;
	bool has_listed_files;
	struct part vmlinux;
	part_list modules; /* that have been asked for */
	part_list common;  /* with vmlinux first; empty until kernel_gather() */
};

/* Where DTrace looks for tracefs. */
#define DTRACE_TRACEFS "/sys/kernel/debug/tracing"

/* True if DTrace can read the running kernel's probes. */
bool running_kernel_has_tracefs(void);

/*
 * Both open the zeroed @out, which is to be closed in any case. The first takes the release and the
 * root from @settings. If the symbols in its image cannot be read, vmlinux has a gap.
 */
int kernel_open_installed(struct kernel *out, const struct browser_settings *settings,
			  const name_list *loaded, struct error *err);
int kernel_open_running(struct kernel *out, const struct browser_settings *settings,
			const name_list *loaded, struct error *err);
void kernel_close(struct kernel *kernel);

bool kernel_is_same(const struct kernel *a, const struct kernel *b);

/* Replaces @out by the common parts, followed by the modules @named and those that they need. */
int kernel_gather(struct kernel *kernel, const name_list *named, part_list *out, struct error *err);

const struct btf_reader *kernel_btf_of(const struct kernel *kernel, const struct part *part);
int part_set_gap(struct part *part, const char *why, struct error *err);

// SPDX-License-Identifier: MIT
/*
 * A stage is a kernel as files, which the examiner shows DTrace in place of the running kernel's:
 *
 *	btf/vmlinux, btf/MODULE		the types, for DTrace's option btfpath
 *	store/				their CTF, which the first compilation leaves for the others
 *	kallsyms			the inventories of the common parts, one after another
 *	available_filter_functions	likewise
 *	available_events		likewise
 *	formats				likewise; see tools/kernel/tracefs/formats.h
 *	modules.builtin.ranges		a copy, if the kernel has one
 *
 * An appendix is a directory with those four inventory files, for the modules that only one script
 * needs. The examiner adds its lines to those of the stage. The running kernel needs no stage, but
 * may have an appendix.
 */
#pragma once

#include "tools/check/kernel.h"
#include "tools/check/workspace.h"

struct stage {
	struct kernel *kernel;
	char *dir; /* NULL for the running kernel */
	const char *cache_dir;
};

/*
 * kernel_gather() must have found the common parts. @cache_dir is the running kernel's store, and
 * may be NULL. Close @out in any case.
 */
int stage_open(struct stage *out, struct kernel *kernel, const struct workspace *workspace,
	       const char *cache_dir, struct error *err);
void stage_close(struct stage *stage);

/* Has the next DTrace that starts see the kernel with @parts. Its appendix goes into @dir. */
int stage_set(const struct stage *stage, const part_list *parts, const char *dir,
	      struct error *err);

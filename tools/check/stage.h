// SPDX-License-Identifier: MIT
/*
 * A stage is a kernel as files, which the examiner shows DTrace in place of the running kernel's:
 *
 *	btf/vmlinux, btf/MODULE		the types, for btfpath or in the place of /sys/kernel/btf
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

#include "tools/enable/workspace.h"
#include "tools/kernel/view.h"

struct stage {
	const char *cache_dir; /* the running kernel's store; or NULL */
	char *dir;	       /* on the heap; NULL for the running kernel */
};

/* Stages the @common parts of a kernel, until @workspace is closed. */
int stage_open(struct stage *stage, const struct view *common, const struct workspace *workspace,
	       struct error *err);

/* Has the next DTrace that starts see the kernel as @view has it. Its appendix goes into @dir. */
int stage_set(const struct stage *stage, const struct view *view, const char *dir,
	      struct error *err);

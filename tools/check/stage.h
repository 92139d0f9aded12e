// SPDX-License-Identifier: MIT
/*
 * A stage is a kernel as files, which the examiner shows DTrace in place of the running kernel's:
 *
 *	btf/vmlinux, btf/MODULE	the types, for DTrace's option btfpath
 *	store/			where the first compilation leaves them converted for the others
 *	kallsyms, ...		the inventories of the usual parts (tools/check/examiner/protocol.h)
 *
 * The modules that only one script meets go into an appendix of its own. The running kernel needs
 * no stage, but may have an appendix.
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
 * kernel_gather() must have found the usual parts. @cache_dir is the running kernel's store, and
 * may be NULL. Close @out in any case.
 */
int stage_open(struct stage *out, struct kernel *kernel, const struct workspace *workspace,
	       const char *cache_dir, struct error *err);
void stage_close(struct stage *stage);

/* Has the next DTrace that starts see the kernel with @parts. Its appendix goes into @dir. */
int stage_set(const struct stage *stage, const part_list *parts, const char *dir,
	      struct error *err);

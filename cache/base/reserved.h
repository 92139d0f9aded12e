/* SPDX-License-Identifier: MIT */
/* Names with a fixed meaning. DTrace uses the first two for dictionaries that are not modules'. */
#pragma once

/* The dictionary that all others have as their parent. */
#define PARENT_NAME "shared_ctf"

/* The kernel proper. */
#define VMLINUX_NAME "vmlinux"

/* The ELF section that only our entries have. */
#define INDEX_SECTION_NAME ".dtrace_cache"

/* SPDX-License-Identifier: MIT */
/* Names with a fixed meaning. DTrace gives the first two to what is no module. */
#pragma once

/* The dictionary that all others have as their parent. */
#define PARENT_NAME "shared_ctf"

/* The kernel proper. */
#define VMLINUX_NAME "vmlinux"

/* The ELF section that only our entries have. */
#define INDEX_SECTION_NAME ".dtrace_cache"

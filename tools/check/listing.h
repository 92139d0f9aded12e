// SPDX-License-Identifier: MIT
/*
 * Which arguments a clause reads, by the code that `dtrace -S` lists for it. That code has
 * passed through macros, inlines and translators, so no use is missed, and no comment counts.
 *
 *	Disassembly of clause fbt::vfs_read:entry, <dt_clause_0>:
 *	0027 00216: 85 0 1 0000 ffffffff    call dt_bvar_args             ! args[1]
 *
 *	NAME             ID   OFFSET KND SCP RANGE       FLAG TYPE
 *	args             0           arr glb [0-92]      r    any (unknown) by ref (size 0)
 *	arg7             10d         scl glb [0-92]      r    D type (integer) (size 8)
 */
#pragma once

#include <stdint.h>

#define ALL_ARGUMENTS UINT32_C(0x3ff) /* arg0 to arg9 */

/*
 * Returns a bit for each that the next clause with this @description reads, and moves @text past
 * that clause. Whatever the text leaves in doubt counts as read.
 */
uint32_t listing_arguments_read(const char **text, const char *description);

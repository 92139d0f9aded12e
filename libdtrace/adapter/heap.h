// SPDX-License-Identifier: MIT
/*
 * Where the symbols go that dtrace_open() reads. No setting of malloc() is changed.
 *
 * Page faults are a tenth of that call, so huge pages are asked for.
 *
 * DTrace copies each symbol's name as it reads it, and frees them all once it has packed them. They
 * lie between its records, so no page comes free, and a sixth of its heap stays as holes. While
 * dtrace_open() runs, its strdup() therefore gets blocks that malloc() has given in a row. They are
 * ordinary blocks, and whole pages of them go back to the system afterwards.
 */
#pragma once

/* Both are for this thread alone. */
void heap_start(void);
void heap_finish(void);

char *heap_strdup(const char *text);

// SPDX-License-Identifier: MIT
#include "tools/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

#include "cache/base/cleanup.h"
#include "cache/base/limits.h"

#define HEAP_STEP (32 * MIB)

/*
 * Page faults are half the cost of a conversion. So large buffers come from the heap, where freed
 * pages serve again, and its first step is of huge pages where the kernel has them.
 */
void heap_tune(void)
{
	uintptr_t page = sysconf(_SC_PAGESIZE);
	char *start = sbrk(0), *end;
	void *volatile grower;

	mallopt(M_MMAP_THRESHOLD, HEAP_STEP);
	mallopt(M_TRIM_THRESHOLD, 2 * HEAP_STEP);
	mallopt(M_TOP_PAD, HEAP_STEP);
	grower = malloc(MIB);
	end = sbrk(0);
	start += -(uintptr_t)start % page;
	if (end > start)
		madvise(start, end - start, MADV_HUGEPAGE);
	free(grower);
}

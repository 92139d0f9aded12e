// SPDX-License-Identifier: MIT
#include "tools/cli/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

#include "cache/base/cleanup.h"
#include "cache/base/limits.h"

/* Address space only, and enough for a whole kernel package. */
#define FIRST_STEP (256 * MIB)
#define LARGEST_THRESHOLD (32 * MIB)

/*
 * Page faults are half the cost of a conversion. So large buffers come from the heap, where freed
 * pages serve again, and its first step is of huge pages where the kernel has them.
 */
void heap_tune(void)
{
	uintptr_t page = sysconf(_SC_PAGESIZE);
	char *start = sbrk(0), *end;
	void *volatile grower;

	mallopt(M_MMAP_THRESHOLD, LARGEST_THRESHOLD);
	mallopt(M_TRIM_THRESHOLD, 2 * FIRST_STEP);
	mallopt(M_TOP_PAD, FIRST_STEP);
	grower = malloc(MIB);
	end = sbrk(0);
	/* Under a cap on memory that step may have failed, and must not be asked for again. */
	mallopt(M_TOP_PAD, MIB);
	start += -(uintptr_t)start % page;
	if (end > start)
		madvise(start, end - start, MADV_HUGEPAGE);
	free(grower);
}

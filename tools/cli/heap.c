// SPDX-License-Identifier: MIT
#include "tools/cli/heap.h"

#include <malloc.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#include "cache/base/cleanup.h"
#include "cache/base/limits.h"

/* Address space only, and enough for a whole kernel package. */
#define FIRST_STEP (256 * MIB)
#define LARGEST_THRESHOLD (32 * MIB)
#define HUGE_PAGE (2 * MIB)

/*
 * Page faults are half the cost of a conversion. So large buffers come from the heap, where freed
 * pages serve again, and its first step is of huge pages where the kernel has them.
 */
void heap_tune(void)
{
	uintptr_t page = sysconf(_SC_PAGESIZE);
	char *start = sbrk(0), *end;
	static void *volatile block;
	size_t small_part;

	mallopt(M_MMAP_THRESHOLD, LARGEST_THRESHOLD);
	mallopt(M_TRIM_THRESHOLD, 2 * FIRST_STEP);
	mallopt(M_TOP_PAD, FIRST_STEP);
	block = malloc(MIB);
	end = sbrk(0);
	/* Under a cap on memory that step may have failed, and must not be asked for again. */
	mallopt(M_TOP_PAD, MIB);
	start += -(uintptr_t)start % page;
	if (end > start)
		madvise(start, end - start, MADV_HUGEPAGE);
	/*
	 * malloc() has already written behind its block, so the pages are small up to the next
	 * boundary. They would cost a fault each, and so they go to a block that is never used.
	 */
	small_part = MIB + page + HUGE_PAGE - ((uintptr_t)block + MIB + page) % HUGE_PAGE;
	free(block);
	block = end - start >= (ptrdiff_t)FIRST_STEP ? malloc(small_part) : NULL;
}

// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/heap.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* glibc's blocks hold 24, 40, 56... bytes. */
#define BIN_OF(size) (((size) + 7) / 16 - ((size) > 8))
#define SIZE_OF(bin) (24 + 16 * (bin))
#define BINS 4
/* A little less than the symbols of a usual kernel take. */
#define SYMBOLS_SIZE (20ul << 20)
#define BATCH_SIZE (128 * 1024ul)

struct block {
	struct block *next;
};

static __thread bool active;
static __thread struct block *spare[BINS];

/*
 * glibc maps a large block by itself. Once it has freed one, it takes the next of that size from
 * the heap, and keeps that room after it is freed in turn.
 */
static void ask_for_huge_pages(void)
{
	const uintptr_t page = sysconf(_SC_PAGESIZE);
	char *volatile room = malloc(SYMBOLS_SIZE + page);

	free(room);
	room = malloc(SYMBOLS_SIZE);
	if (room)
		madvise(room + -(uintptr_t)room % page, SYMBOLS_SIZE - page, MADV_HUGEPAGE);
	free(room);
}

void heap_start(void)
{
	ask_for_huge_pages();
	active = true;
}

static void refill(size_t bin)
{
	struct block *block;

	for (size_t left = BATCH_SIZE / SIZE_OF(bin); left && (block = malloc(SIZE_OF(bin)));
	     left--) {
		block->next = spare[bin];
		spare[bin] = block;
	}
}

char *heap_strdup(const char *text)
{
	const size_t size = strlen(text) + 1, bin = BIN_OF(size);
	struct block *block;

	if (!active || bin >= BINS)
		return strdup(text);
	if (!spare[bin])
		refill(bin);
	block = spare[bin];
	if (!block)
		return NULL;
	spare[bin] = block->next;
	return memcpy(block, text, size);
}

void heap_finish(void)
{
	active = false;
	for (size_t bin = 0; bin < BINS; bin++) {
		while (spare[bin]) {
			struct block *block = spare[bin];

			spare[bin] = block->next;
			free(block);
		}
	}
	malloc_trim(0);
}

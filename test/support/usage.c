// SPDX-License-Identifier: MIT
#include "test/support/usage.h"

#include <malloc.h>

#include "test/support/harness.h"

#ifdef __SANITIZE_ADDRESS__
size_t __sanitizer_get_current_allocated_bytes(void);

static size_t heap_bytes(void)
{
	return __sanitizer_get_current_allocated_bytes();
}
#else
/* glibc counts the chunks in its per-thread cache as in use, and that can be set only at start. */
__attribute__((constructor)) static void restart_without_tcache(int argc, char **argv)
{
	if (getenv("TEST_RESTARTED"))
		return;
	setenv("TEST_RESTARTED", "1", 1);
	setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", 1);
	execvp(argv[0], argv);
	abort();
}

static size_t heap_bytes(void)
{
	struct mallinfo2 info = mallinfo2();

	return info.uordblks + info.hblkhd;
}
#endif

struct usage usage_now(void)
{
	struct usage usage = { .descriptors = count_matches("/proc/self/fd/*") };
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[PATH_MAX + 128];

	must(maps);
	while (fgets(line, sizeof(line), maps))
		usage.entry_mappings += strstr(line, ".ctfa") || strstr(line, "/sys/kernel/btf");
	fclose(maps);
	usage.heap_bytes = heap_bytes();
	return usage;
}

void assert_same_usage(struct usage before)
{
	struct usage after = usage_now();

	assert_int_equal(after.descriptors, before.descriptors);
	assert_int_equal(after.entry_mappings, before.entry_mappings);
	assert_int_equal(after.heap_bytes, before.heap_bytes);
}

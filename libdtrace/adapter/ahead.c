// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/ahead.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/parallel.h"
#include "libdtrace/adapter/steering.h"

/* Set while this thread is in dtrace_open(), if there is a core to spare. */
static __thread struct ahead *current;

static void *open_types(void *arg)
{
	const struct dtcache_opts opts = steering_opts(secure_getenv("DTRACE_OPT_BTFPATH"));
	struct ahead *ahead = arg;

	ahead->types = dtcache_open_stored(&opts);
	return NULL;
}

/* Asking with prctl() would itself be a call that the filter may punish. */
static bool may_be_filtered(void)
{
	auto_blob struct blob status = { 0 };
	struct error unused;
	const char *line;

	if (file_load("/proc/thread-self/status", MIB, &status, &unused) ||
	    blob_append(&status, "", 1))
		return true;
	line = strstr((const char *)status.data, "\nSeccomp:\t");
	return line && line[strlen("\nSeccomp:\t")] != '0';
}

unsigned int ahead_count_cores(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur != RLIM_INFINITY || may_be_filtered())
		return 1;
	return count_cores();
}

void ahead_start(struct ahead *ahead)
{
	*ahead = (struct ahead){ 0 };
	if (ahead_count_cores() == 1)
		return;
	current = ahead;
	ahead->opens_types = thread_start(&ahead->opener, open_types, ahead);
}

FILE *ahead_read(FILE *file)
{
	if (!file || !current || current->symbols)
		return file;
	return read_ahead_start(file, &current->symbols);
}

struct dtcache_session *ahead_finish(struct ahead *ahead)
{
	current = NULL;
	read_ahead_stop(&ahead->symbols);
	if (ahead->opens_types)
		pthread_join(ahead->opener, NULL);
	return ahead->types;
}

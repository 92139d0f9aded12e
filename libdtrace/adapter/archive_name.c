// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/archive_name.h"

#include <malloc.h>
#include <string.h>

#include "cache/base/reserved.h"
#include "libdtrace/adapter/imports.h"
#include "libdtrace/lock.h"

#define EMPTY_NAME_SERIAL 0

enum taken {
	TAKES_UNKNOWN,
	TAKES_NAME,
	TAKES_EMPTY,
	TAKES_NEITHER,
};

static enum taken known; /* under the lock */

static __thread struct probe {
	const char *name;
	bool tried;
} * probe;

static enum taken recall(void)
{
	LOCK_SCOPE();

	return known;
}

static bool tries(struct dtrace_hdl *dtrace, const char *name, bool *spoilt)
{
	struct probe current = { .name = name };
	struct dtrace_objinfo unused;

	if (real.setopt(dtrace, "ctfpath", name))
		return false;
	probe = &current;
	*spoilt = real.object_info(dtrace, VMLINUX_NAME, &unused) == 0;
	probe = NULL;
	return current.tried;
}

static enum taken find_out(struct dtrace_hdl *dtrace, bool *spoilt)
{
	char name[STUB_NAME_SIZE];

	/* The faulty test is in the code that stands in for ctf_arc_open(). */
	if (!real.object_info || imports_include(real.open, "ctf_arc_open") ||
	    tries(dtrace, stub_name(UINT64_MAX, name), spoilt))
		return TAKES_NAME;
	return *spoilt || tries(dtrace, "", spoilt) ? TAKES_EMPTY : TAKES_NEITHER;
}

enum lesson archive_name_learn(struct dtrace_hdl *dtrace, bool *spoilt)
{
	enum taken taken = recall() ?: find_out(dtrace, spoilt);
	LOCK_SCOPE();

	/* A handle without symbols has no vmlinux to load, so the next one is asked again. */
	if (taken == TAKES_NEITHER)
		return LESSON_NO_ARCHIVE;
	known = taken;
	return LESSON_LEARNT;
}

const char *archive_name_of(uint64_t serial, char out[STUB_NAME_SIZE])
{
	*out = '\0';
	return recall() == TAKES_EMPTY ? out : stub_name(serial, out);
}

bool archive_name_is_probing(const char *path)
{
	if (probe && path && strcmp(path, probe->name) == 0)
		probe->tried = true;
	return probe;
}

bool archive_name_parse(const char *path, uint64_t *serial)
{
	LOCK_SCOPE();

	if (*path)
		return stub_parse_name(path, serial);
	*serial = EMPTY_NAME_SERIAL;
	for_each_handle(handle) {
		if (known == TAKES_EMPTY && handle->steered && !handle->parent)
			return true;
	}
	return false;
}

/* The empty name does not tell which handle asks, but @error is a field of that handle. */
struct handle *archive_name_find_asker(uint64_t serial, const int *error)
{
	LOCK_SCOPE();

	for_each_handle(handle) {
		if (!handle->steered)
			continue;
		if (serial == EMPTY_NAME_SERIAL ? (uintptr_t)error - (uintptr_t)handle->dtrace <
							  malloc_usable_size(handle->dtrace) :
						  serial == handle->serial)
			return handle;
	}
	return NULL;
}

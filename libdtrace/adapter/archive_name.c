// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/archive_name.h"

#include <malloc.h>
#include <string.h>

#include "cache/base/reserved.h"
#include "libdtrace/hook/imports.h"
#include "libdtrace/lock.h"

#define EMPTY_NAME_SERIAL 0

enum accepted_name {
	ARCHIVE_UNKNOWN,
	ARCHIVE_BY_NAME,
	ARCHIVE_BY_EMPTY_NAME,
};

static enum accepted_name accepted; /* under the lock */

/* Set while this thread has a handle open only to see what libdtrace does with it. */
static __thread struct probe {
	const char *name; /* NULL until the handle is open */
	bool was_tried;
} * probe;

static enum accepted_name get_accepted(void)
{
	LOCK_SCOPE();

	return accepted;
}

static void set_accepted(enum accepted_name name)
{
	LOCK_SCOPE();

	accepted = name;
}

/*
 * libdtrace may remember that a file was denied, and never ask for it again. So each name is tried
 * on a handle of its own, which is closed afterwards.
 */
static bool libdtrace_tries(int version, int flags, const char *name)
{
	struct probe current = { 0 };
	struct dtrace_objinfo unused;
	struct dtrace_hdl *dtrace;
	int error;

	probe = &current;
	dtrace = real.open(version, flags, &error);
	if (dtrace) {
		current.name = name;
		if (real.setopt(dtrace, "ctfpath", name) == 0)
			real.object_info(dtrace, VMLINUX_NAME, &unused);
		real.close(dtrace);
	}
	probe = NULL;
	return current.was_tried;
}

static enum accepted_name find_out(int version, int flags)
{
	char name[STUB_NAME_SIZE];

	/* The faulty test is in the code that stands in for ctf_arc_open(). */
	if (!real.object_info || imports_include(real.open, "ctf_arc_open") ||
	    libdtrace_tries(version, flags, stub_name(UINT64_MAX, name)))
		return ARCHIVE_BY_NAME;
	return libdtrace_tries(version, flags, "") ? ARCHIVE_BY_EMPTY_NAME : ARCHIVE_UNKNOWN;
}

bool archive_name_detect(int version, int flags)
{
	enum accepted_name found = get_accepted();

	if (found == ARCHIVE_UNKNOWN)
		found = find_out(version, flags);
	/* Without privileges no handle opens, so the next call asks again. */
	if (found == ARCHIVE_UNKNOWN)
		return false;
	set_accepted(found);
	return true;
}

const char *archive_name_of(uint64_t serial, char out[STUB_NAME_SIZE])
{
	*out = '\0';
	return get_accepted() == ARCHIVE_BY_EMPTY_NAME ? out : stub_name(serial, out);
}

bool archive_name_is_probing(void)
{
	return probe;
}

bool archive_name_probe_denies(const char *path)
{
	if (!probe || !probe->name)
		return false;
	if (path && strcmp(path, probe->name) == 0)
		probe->was_tried = true;
	return true;
}

bool archive_name_parse(const char *path, uint64_t *serial)
{
	LOCK_SCOPE();

	if (*path)
		return stub_parse_name(path, serial);
	*serial = EMPTY_NAME_SERIAL;
	for_each_handle(handle) {
		if (accepted == ARCHIVE_BY_EMPTY_NAME && handle->steered && !handle->parent)
			return true;
	}
	return false;
}

static bool is_caller(const struct handle *handle, uint64_t serial, const int *error)
{
	if (serial != EMPTY_NAME_SERIAL)
		return serial == handle->serial;
	/* The empty name does not tell which handle asks, but @error is a field of that handle. */
	return (uintptr_t)error - (uintptr_t)handle->dtrace < malloc_usable_size(handle->dtrace);
}

struct handle *archive_name_find_handle(uint64_t serial, const int *error)
{
	LOCK_SCOPE();

	for_each_handle(handle) {
		if (handle->steered && is_caller(handle, serial, error))
			return handle;
	}
	return NULL;
}

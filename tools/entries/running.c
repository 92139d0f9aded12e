// SPDX-License-Identifier: MIT
#include "tools/entries/running.h"

#include <stdio.h>

#include "cache/source/modules_dep.h"
#include "tools/entries/make_entry.h"
#include "tools/kernel/package/running_list.h"

/* The kernel gives its first namespace of processes this fixed number, PROC_PID_INIT_INO. */
#define FIRST_PID_NAMESPACE 0xeffffffcU

#define MOUNT_SIZE 512

/*
 * Gives the device and the directory of what is mounted at a process's root, from a line such as
 * "28 1 254:0 /subvolume / rw ...". A root that is no mount point has no line, and gives "".
 */
static void find_root_mount(const char *mountinfo, char out[MOUNT_SIZE])
{
	FILE *file = fopen(mountinfo, "re");
	auto_free char *line = NULL;
	size_t size = 0;

	*out = '\0';
	while (file && getline(&line, &size, file) > 0) {
		char device[32], directory[256], point[3];

		if (sscanf(line, "%*s %*s %31s %255s %2s", device, directory, point) == 3 &&
		    strcmp(point, "/") == 0)
			snprintf(out, MOUNT_SIZE, "%s %s", device, directory);
	}
	if (file)
		fclose(file);
}

/* /proc/1/root would be simpler, but root may follow it only with all of init's capabilities. */
bool running_is_our_system(void)
{
	char ours[MOUNT_SIZE], inits[MOUNT_SIZE];
	struct stat st;

	if (stat("/proc/self/ns/pid", &st) == 0 && st.st_ino != FIRST_PID_NAMESPACE)
		return false;
	find_root_mount("/proc/self/mountinfo", ours);
	find_root_mount("/proc/1/mountinfo", inits);
	return *ours && strcmp(ours, inits) == 0;
}

int running_store_types(const struct context *context, struct error *err)
{
	static const struct build_request request;
	cleanup(source_free) struct source source = { 0 };
	cleanup(build_free) struct build build = { 0 };
	char tree[PATH_MAX], archive[PATH_MAX];
	int ret;

	/* DTrace takes a kernel's own archive, and never asks us for its types. */
	if (modules_find_own_ctf(modules_running_tree(tree), archive))
		return 0;
	ret = source_open(&source, NULL, err);
	if (!ret)
		ret = vmlinux_load(&source.vmlinux, err);
	if (!ret)
		ret = build_run(&build, context, &source, &request, err);
	/* An entry that lacks some modules is a hit all the same. */
	if (!ret && !build.entry && !build.set.base)
		return fail(err, EIO, "%s", build.why_not.text);
	return ret;
}

int running_store_functions(const struct context *context, struct error *err)
{
	cleanup(running_list_close) struct functions_request request;
	auto_blob struct blob text = { 0 };
	int ret = running_list_open(&request, context, err);

	if (!ret)
		ret = functions_get(&request, &text, err);
	return ret ?: functions_check_stored(&request, err);
}

// SPDX-License-Identifier: MIT
#include "tools/enable/ldconfig.h"

#include <stdio.h>

#include "cache/base/text.h"
#include "tools/enable/child.h"
#include "tools/kernel/package/root.h"

#define MAX_TRIES 20
#define PAUSE_STEP_MS 2
#define MAX_OPTIONS 3

/*
 * A line of `ldconfig -p`, such as:
 *
 *	libc.so.6 (libc6,x86-64, hwcap: "x86-64-v2") => /lib/glibc-hwcaps/x86-64-v2/libc.so.6
 */
struct line {
	char name[NAME_MAX + 1], kind[NAME_MAX + 1], path[PATH_MAX];
	bool is_for_processor;
};

/* Each pause is longer than the last, so that we fall out of step with another ldconfig. */
static bool tries_again(int ret, int *tries)
{
	if (!ret || ++*tries == MAX_TRIES)
		return false;
	usleep(*tries * PAUSE_STEP_MS * 1000);
	return true;
}

static int run(const char *root, char *const options[MAX_OPTIONS], struct blob *printed,
	       struct error *err)
{
	auto_free char *program = root_resolve(root, "/sbin/ldconfig");
	char *const argv[] = {
		program, "-r", (char *)root, options[0], options[1], options[2], NULL
	};

	if (!program)
		return fail_errno(err, "/sbin/ldconfig below %s", root);
	return child_run(&(struct command){ .program = program, .argv = argv }, printed, err);
}

int ldconfig_run(const char *root, struct error *err)
{
	int ret, tries = 0;

	do {
		auto_blob struct blob printed = { 0 };

		ret = run(root, (char *[MAX_OPTIONS]){ NULL }, &printed, err);
	} while (tries_again(ret, &tries));
	return ret;
}

/* Reads the next line for @name, and moves @text past it. */
static bool next_line(const char **text, const char *name, struct line *out)
{
	while ((*text = strstr(*text, "\n\t"))) {
		char *details;

		*text += strlen("\n\t");
		if (!starts_with(*text, name) ||
		    sscanf(*text, "%255s (%255[^)]) => %4095[^\n]", out->name, out->kind,
			   out->path) != 3 ||
		    strcmp(out->name, name) != 0)
			continue;
		out->is_for_processor = strstr(out->kind, "hwcap");
		details = strstr(out->kind, ", ");
		if (details)
			*details = '\0';
		return true;
	}
	return false;
}

/* Of the lines for other kinds of program, only those for x32 come before the system's own. */
static bool find_libc(const char *text, struct line *out)
{
	while (next_line(&text, "libc.so.6", out)) {
		if (!out->is_for_processor && !strstr(out->kind, "x32") && *out->path == '/')
			return true;
	}
	return false;
}

static int read_cache(const char *root, struct loader_cache *out, struct error *err)
{
	auto_blob struct blob printed = { 0 };
	int ret = run(root, (char *[MAX_OPTIONS]){ "-p" }, &printed, err);
	const char *text = (const char *)printed.data;
	struct line libc, line;

	name_list_free(&out->libdtraces);
	*out->for_processor = '\0';
	if (ret)
		return fail(err, -ret, "%s; run ldconfig", err->text);
	if (!find_libc(text, &libc))
		return fail(err, ENOENT, "the loader's cache has no libc; run ldconfig");
	snprintf(out->system_dir, sizeof(out->system_dir), "%.*s",
		 (int)(strrchr(libc.path, '/') - libc.path), libc.path);
	while (next_line(&text, SONAME, &line)) {
		if (strcmp(line.kind, libc.kind) != 0 || !root_has_file(root, line.path))
			continue;
		if (line.is_for_processor)
			memcpy(out->for_processor, line.path, sizeof(line.path));
		else
			name_list_add(&out->libdtraces, line.path);
	}
	return 0;
}

int ldconfig_read_cache(const char *root, struct loader_cache *out, struct error *err)
{
	int ret, tries = 0;

	do {
		ret = read_cache(root, out, err);
	} while (tries_again(ret, &tries));
	return ret;
}

/*
 * With no configuration, and told to write nothing, it names each of them in a line such as
 * "/usr/lib: (from <builtin>:0)". The word "from" may be translated, and before glibc 2.32 the line
 * ends at the first colon.
 */
int ldconfig_list_own_dirs(const char *root, name_list *out, struct error *err)
{
	auto_blob struct blob printed = { 0 };
	int ret = run(root, (char *[MAX_OPTIONS]){ "-vNX", "-f", "/dev/null" }, &printed, err);

	for (char *rest = (char *)printed.data, *line; !ret && (line = strsep(&rest, "\n"));) {
		char *end = strchr(line, ':');

		if (*line != '/' || !end || strstr(end, "hwcap"))
			continue;
		if (end[1] && !strstr(end, "<builtin>"))
			continue;
		*end = '\0';
		name_list_add(out, line);
	}
	return ret;
}

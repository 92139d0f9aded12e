// SPDX-License-Identifier: MIT
#include "tools/enable/position.h"

#include <ctype.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/text.h"
#include "tools/enable/ldconfig.h"
#include "tools/kernel/package/root.h"

#define BLANKS " \t"

/* One reading of the configuration, in the order of ldconfig's. */
struct reading {
	const char *root, *system_dir;
	struct position *position;
	name_list files_read;
	const char *through; /* the name of the file in CONF_DIR that has led here; or NULL */
	bool has_met_system_dir;
	bool is_past_ours; /* which only a reading that knows our file's name can tell */
};

/* glob() passes nothing on to these, by which it follows links inside the root. */
static const char *root_of_glob;

static void *open_in_root(const char *path)
{
	auto_free char *found = root_resolve(root_of_glob, path);

	return found ? opendir(found) : NULL;
}

static struct dirent *read_in_root(void *dir)
{
	return readdir(dir);
}

static void close_in_root(void *dir)
{
	closedir(dir);
}

static int stat_in_root(const char *path, struct stat *st)
{
	auto_free char *found = root_resolve(root_of_glob, path);

	return found ? stat(found, st) : -1;
}

static void add_dir(const char *root, const char *dir, name_list *dirs)
{
	for_each(known, dirs) {
		if (root_are_one_file(root, dir, *known))
			return;
	}
	name_list_add(dirs, dir);
}

/* An ldconfig before 2.37 lets a type follow the directory, as in "/usr/lib=libc6". */
static void read_dir(struct reading *r, char *dir)
{
	const char *type = strstr(dir, "=libc") ?: strstr(dir, "=glibc");
	size_t length = type ? (size_t)(type - dir) : strlen(dir);

	while (length && (isspace((unsigned char)dir[length - 1]) || dir[length - 1] == '/'))
		length--;
	dir[length] = '\0';
	if (*dir != '/')
		return;
	if (!r->has_met_system_dir && root_are_one_file(r->root, dir, r->system_dir)) {
		r->has_met_system_dir = true;
		if (r->through && strchr(r->through, '.'))
			snprintf(r->position->name, sizeof(r->position->name), "%.*s-" CONF_SUFFIX,
				 (int)(strrchr(r->through, '.') - r->through), r->through);
	}
	if (r->is_past_ours)
		add_dir(r->root, dir, &r->position->later_dirs);
	else
		add_dir(r->root, dir, &r->position->earlier_dirs);
}

static void read_file(struct reading *r, const char *path);

static void read_matches(struct reading *r, const char *pattern)
{
	auto_free char *dir = allocated(strndup(pattern, basename(pattern) - pattern));
	const bool is_ours = !r->through && root_are_one_file(r->root, dir, CONF_DIR);
	cleanup(globfree) glob_t found = { .gl_opendir = open_in_root,
					   .gl_readdir = read_in_root,
					   .gl_closedir = close_in_root,
					   .gl_stat = stat_in_root,
					   .gl_lstat = stat_in_root };

	root_of_glob = r->root;
	if (glob(pattern, GLOB_ALTDIRFUNC, NULL, &found) == GLOB_NOSPACE)
		out_of_memory();
	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (is_ours) {
			r->through = basename(found.gl_pathv[i]);
			r->is_past_ours |= strcmp(r->through, r->position->name) > 0;
		}
		read_file(r, found.gl_pathv[i]);
	}
	if (is_ours) {
		r->through = NULL;
		r->is_past_ours = true;
	}
}

/* A pattern that is no full path starts from the directory of the file that has it. */
static void read_included(struct reading *r, const char *file, char *patterns)
{
	for (const char *word; (word = strsep(&patterns, BLANKS));) {
		const int start = *word == '/' ? 0 : (int)(basename(file) - file);
		char pattern[PATH_MAX];

		snprintf(pattern, sizeof(pattern), "%.*s%s", start, file, word);
		if (*word)
			read_matches(r, pattern);
	}
}

static void read_file(struct reading *r, const char *path)
{
	auto_free char *file = root_resolve(r->root, path);
	auto_blob struct blob text = { 0 };

	/* ldconfig passes over a file that it cannot read. */
	if (!file || fnmatch("*" CONF_SUFFIX, path, 0) == 0 ||
	    name_list_has(&r->files_read, file) || file_load(file, MIB, &text, IGNORED))
		return;
	xappend(&text, "", 1);
	name_list_add(&r->files_read, file);
	for (char *rest = (char *)text.data, *line; (line = strsep(&rest, "\n"));) {
		*strchrnul(line, '#') = '\0';
		while (isspace((unsigned char)*line))
			line++;
		if (starts_with(line, "include") && strspn(line + strlen("include"), BLANKS))
			read_included(r, path, line + strlen("include"));
		else
			read_dir(r, line);
	}
}

void position_free(struct position *position)
{
	name_list_free(&position->earlier_dirs);
	name_list_free(&position->later_dirs);
}

static void read_configuration(const char *root, const char *system_dir, struct position *out)
{
	struct reading reading = { .root = root, .system_dir = system_dir, .position = out };

	position_free(out);
	read_file(&reading, "/etc/ld.so.conf");
	name_list_free(&reading.files_read);
}

int position_find(const char *root, const char *system_dir, struct position *out, struct error *err)
{
	cleanup(name_list_free) name_list own = { 0 };
	int ret = ldconfig_list_own_dirs(root, &own, err);

	if (ret)
		return ret;
	/* The first reading finds the name of our file, and the second what comes after that. */
	snprintf(out->name, sizeof(out->name), CONF_SUFFIX);
	read_configuration(root, system_dir, out);
	read_configuration(root, system_dir, out);
	for_each(dir, &own)
		add_dir(root, *dir, &out->later_dirs);
	return 0;
}

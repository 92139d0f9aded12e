/* SPDX-License-Identifier: MIT */
/*
 * Reads the modules.dep of a tree of modules, which is how modprobe and DTrace find a module's
 * file. Each line has the path of one file, and then what that module needs, which is ignored here:
 *
 *	kernel/fs/xfs/xfs.ko.xz: kernel/lib/libcrc32c.ko.xz
 *
 * modules.order has the paths alone, so the same code reads it.
 */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"
#include "cache/base/vector.h"

#define MODULES_DEP "modules.dep"
#define MODULES_ORDER "modules.order"

struct modules_dep_file {
	char *path;	  /* "kernel/fs/xfs/xfs.ko.xz" */
	const char *name; /* "xfs.ko.xz" */
};

struct modules_dep {
	const char *tree;
	struct blob text;
	VECTOR(struct modules_dep_file) files;
};

/* Reads the file @name of @tree, which must outlive the zeroed @out. Close @out in any case. */
int modules_dep_open(struct modules_dep *out, const char *tree, const char *name,
		     struct error *err);
void modules_dep_close(struct modules_dep *dep);

/* Gives the full path of the file of @module, or returns false if none is listed. */
bool modules_dep_find(const struct modules_dep *dep, const char *module, char path[PATH_MAX]);

/* Gives the running kernel's tree, /lib/modules/RELEASE, and returns @out. */
char *modules_running_tree(char out[PATH_MAX]);

/*
 * Gives the place in @tree for the kernel's own types, and returns true if they are there, as in
 * Oracle's UEK. DTrace then takes those.
 */
bool modules_find_own_ctf(const char *tree, char archive[PATH_MAX]);

/* SPDX-License-Identifier: MIT */
/* A tree of modules as modprobe and DTrace see it: by its modules.dep, and without a walk. */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"
#include "cache/base/vector.h"

struct modules_dep_file {
	const char *path, *name; /* as the line has it; and its last part */
};

struct modules_dep {
	const char *tree;
	struct blob text;
	VECTOR(struct modules_dep_file) files;
};

/* @tree must outlive the zeroed @out, which is to be closed in any case. */
int modules_dep_open(struct modules_dep *out, const char *tree, struct error *err);
void modules_dep_close(struct modules_dep *dep);

bool modules_dep_find(const struct modules_dep *dep, const char *module, char path[PATH_MAX]);

/* Gives the running kernel's tree, /lib/modules/RELEASE, and returns @out. */
char *modules_running_tree(char out[PATH_MAX]);

/*
 * Gives the place in @tree for the kernel's own types, and returns true if they are there, as in
 * Oracle's UEK. DTrace then takes those.
 */
bool modules_find_own_ctf(const char *tree, char archive[PATH_MAX]);

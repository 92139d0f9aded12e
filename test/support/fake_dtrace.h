/* SPDX-License-Identifier: MIT */
/*
 * A stand-in for libdtrace that makes its libctf calls for kernel types, in the ways that its
 * builds do. It lets the adapter be tested with a libctf that no packaged DTrace is linked with.
 */
#pragma once

#include <ctf-api.h>

enum build {
	BUILD_ARC_OPEN,
	BUILD_BUFOPEN,
	BUILD_DEBIAN
};

struct dtrace_hdl {
	char *ctfpath;
	void *section;
	ctf_archive_t *archive;
	ctf_dict_t *parent, *dicts[16];
	size_t dict_count;
	int error;
};

#pragma GCC visibility push(default)
void fake_choose_build(enum build build);

/* NULL means that DTrace would go on to convert the BTF itself. */
ctf_dict_t *fake_load_module(struct dtrace_hdl *dtrace, const char *name);

struct dtrace_hdl *dtrace_open(int version, int flags, int *error);
struct dtrace_hdl *dtrace_vopen(int version, int flags, int *error, const void *vector, void *arg);
int dtrace_setopt(struct dtrace_hdl *dtrace, const char *option, const char *value);
void dtrace_setoptenv(struct dtrace_hdl *dtrace, const char *prefix);
void dtrace_close(struct dtrace_hdl *dtrace);
#pragma GCC visibility pop

/* SPDX-License-Identifier: MIT */
/*
 * Reads and parses the BTF of one kernel's modules. vmlinux is parsed once, when something first
 * needs it. Threads may share a loader.
 */
#pragma once

#include <pthread.h>

#include "cache/btf/parse.h"
#include "cache/source/vmlinux.h"

struct loader {
	const struct vmlinux *vmlinux; /* loaded, and lasts as long as the loader */
	pthread_mutex_t mutex;
	struct parsed_btf parsed;
};

/* A module's BTF, as sysfs shows it or would show it. */
struct module_btf {
	const struct object_visitor *visitor; /* the caller may set it, in place of vmlinux's */
	struct blob bytes;
	struct hash hash;
	char release[RELEASE_SIZE]; /* that its file was built for; empty if it does not say */
};

void loader_init(struct loader *loader, const struct vmlinux *vmlinux);
void loader_free(struct loader *loader);

/* Afterwards ->parsed is set, and does not change. */
int loader_parse_vmlinux(struct loader *loader, struct error *err);

/* A module that is not there, or goes while it is read, is -ENOENT. */
int loader_read_module(struct loader *loader, const char *path, struct module_btf *out,
		       struct error *err);
int loader_parse_module(struct loader *loader, const struct module_btf *btf, const char *path,
			struct parsed_btf *out, struct error *err);
void module_btf_free(struct module_btf *btf);

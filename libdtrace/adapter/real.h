// SPDX-License-Identifier: MIT
/* libdtrace's own functions, with their public types as in <dtrace.h>, which we build without. */
#pragma once

#include <ctf-api.h>
#include <stdbool.h>

struct dtrace_hdl;
struct dtrace_vector;

struct dtrace_typeinfo {
	const char *object;
	ctf_dict_t *dict;
	ctf_id_t id;
};

struct dtrace_objinfo {
	const char *name;
	char rest[256]; /* far more than there is */
};

/* NOLINTBEGIN(performance-no-int-to-ptr) */
#define DTRACE_OBJ_DDEFS ((const char *)2L)
#define DTRACE_OBJ_EVERY ((const char *)-1L)
/* NOLINTEND(performance-no-int-to-ptr) */

typedef int dtrace_obj_f(struct dtrace_hdl *dtrace, const struct dtrace_objinfo *info, void *arg);

/* One that this libdtrace lacks is NULL. */
extern struct real {
	struct dtrace_hdl *(*open)(int version, int flags, int *error);
	struct dtrace_hdl *(*vopen)(int version, int flags, int *error,
				    const struct dtrace_vector *vector, void *arg);
	int (*setopt)(struct dtrace_hdl *dtrace, const char *option, const char *value);
	void (*setoptenv)(struct dtrace_hdl *dtrace, const char *prefix);
	void (*close)(struct dtrace_hdl *dtrace);
	int (*object_info)(struct dtrace_hdl *dtrace, const char *object,
			   struct dtrace_objinfo *info);
	int (*object_iter)(struct dtrace_hdl *dtrace, dtrace_obj_f *visit, void *arg);
	int (*lookup_by_type)(struct dtrace_hdl *dtrace, const char *object, const char *name,
			      struct dtrace_typeinfo *out);
	ctf_archive_t *(*ctf_arc_open)(const char *path, int *error); /* libctf-nobfd has none */
} real;

/* Fills the above, and keeps that libdtrace loaded. Returns false if none is. */
bool real_find(void);

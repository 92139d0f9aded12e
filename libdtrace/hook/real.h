// SPDX-License-Identifier: MIT
/* libdtrace's own functions, with their public types as in <dtrace.h>, which we build without. */
#pragma once

#include <ctf-api.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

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

struct dtrace_probedesc {
	uint32_t id;
	char *provider, *module, *function, *name;
};

/* Only the start of it. The ECB starts with its description too. */
struct dtrace_stmtdesc {
	struct dtrace_probedesc *probe;
};

/* NOLINTBEGIN(performance-no-int-to-ptr) */
#define DTRACE_OBJ_DDEFS ((const char *)2L)
#define DTRACE_OBJ_UMODS ((const char *)-3L)
#define DTRACE_OBJ_EVERY ((const char *)-1L)
/* NOLINTEND(performance-no-int-to-ptr) */

/* Any other object is a small number that stands for a group of modules. */
static inline bool object_is_named(const char *object)
{
	return object > DTRACE_OBJ_DDEFS && object < DTRACE_OBJ_UMODS;
}

typedef int dtrace_obj_f(struct dtrace_hdl *dtrace, const struct dtrace_objinfo *info, void *arg);
typedef int dtrace_probe_f(struct dtrace_hdl *dtrace, const struct dtrace_probedesc *probe,
			   void *arg);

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
	int (*lookup_by_name)(struct dtrace_hdl *dtrace, const char *object, const char *name,
			      void *symbol, void *info);
	int (*xstr2desc)(struct dtrace_hdl *dtrace, int last_field, const char *text, int argc,
			 char *const *argv, struct dtrace_probedesc *out);
	int (*stmt_add)(struct dtrace_hdl *dtrace, void *program,
			struct dtrace_stmtdesc *statement);
	int (*probe_iter)(struct dtrace_hdl *dtrace, const struct dtrace_probedesc *probe,
			  dtrace_probe_f *visit, void *arg);
	void *(*program_strcompile)(struct dtrace_hdl *dtrace, const char *text, int last_field,
				    unsigned int flags, int argc, char *const *argv);
	void *(*program_fcompile)(struct dtrace_hdl *dtrace, FILE *file, unsigned int flags,
				  int argc, char *const *argv);
	ctf_archive_t *(*ctf_arc_open)(const char *path, int *error); /* libctf-nobfd has none */
} real;

/* Fills the above, and keeps that libdtrace loaded. Returns false if none is. */
bool real_find(void);

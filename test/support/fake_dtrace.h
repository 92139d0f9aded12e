/* SPDX-License-Identifier: MIT */
/*
 * A stand-in for libdtrace that makes its calls for kernel types. It lets the adapter be tested
 * with a libctf that no packaged DTrace is linked with, and with what upstream has yet to release:
 * it sets its pointer on shared_ctf too, and never tries a BTF file again that was once missing.
 *
 * It is built three times. FAKE_arcopen calls ctf_arc_open(). FAKE_bufopen copies the .ctf section
 * and calls ctf_arc_bufopen(). FAKE_debian does that only for the empty name.
 */
#pragma once

#include <ctf-api.h>
#include <stdbool.h>

#include "libdtrace/hook/real.h"

/* vmlinux, a module, or DTrace's own "C" or "D". One without a dictionary is loaded on demand. */
struct fake_object {
	const char *name;
	ctf_dict_t *dict;
};

struct dtrace_hdl {
	char *ctfpath;
	unsigned int option_count; /* that have been set */
	void *section;
	ctf_archive_t *archive;
	ctf_dict_t *c_types, *parent, *dicts[16];
	size_t dict_count;
	int error;
	bool btf_is_missing;
	struct fake_object *objects; /* the test's own array, which ends with a NULL name */

	/* What it has read of the kernel's symbols, if FAKE_SYMBOLS names a number of bytes. */
	size_t symbol_bytes, symbol_sum;
	bool read_symbol_file_itself;
};

#pragma GCC visibility push(default)
/* Calls of libctf, made from inside libdtrace. */
ctf_id_t fake_lookup_by_name(ctf_dict_t *dict, const char *name);
ctf_id_t fake_lookup_variable(ctf_dict_t *dict, const char *name);
ctf_id_t fake_add_type(ctf_dict_t *to, ctf_dict_t *from, ctf_id_t id);
ctf_id_t fake_type_reference(ctf_dict_t *dict, ctf_id_t id);
int fake_type_compat(ctf_dict_t *left, ctf_id_t left_id, ctf_dict_t *right, ctf_id_t right_id);
int fake_type_cmp(ctf_dict_t *left, ctf_id_t left_id, ctf_dict_t *right, ctf_id_t right_id);
int fake_enum_value(ctf_dict_t *dict, ctf_id_t id, const char *name, int *value);
ssize_t fake_type_align(ctf_dict_t *dict, ctf_id_t id);
int fake_add_member(ctf_dict_t *dict, ctf_id_t holder, const char *name, ctf_id_t type);
void fake_close(ctf_dict_t *dict);

/* The search for a type, as the compiler calls it from inside libdtrace. */
int fake_find_type(struct dtrace_hdl *dtrace, const char *object, const char *name,
		   struct dtrace_typeinfo *out);

/*
 * Copies the file @path to stdout, as libdtrace reads it; with FAKE_REWINDS, after a false start.
 * Returns false if it cannot be opened.
 */
bool fake_print_file(const char *path);

/* NULL means that DTrace would go on to convert the BTF itself. */
ctf_dict_t *fake_load_module(struct dtrace_hdl *dtrace, const char *name);

struct dtrace_hdl *dtrace_open(int version, int flags, int *error);
struct dtrace_hdl *dtrace_vopen(int version, int flags, int *error, const void *vector, void *arg);
int dtrace_setopt(struct dtrace_hdl *dtrace, const char *option, const char *value);
void dtrace_setoptenv(struct dtrace_hdl *dtrace, const char *prefix);
int dtrace_object_info(struct dtrace_hdl *dtrace, const char *object, void *info);
int dtrace_object_iter(struct dtrace_hdl *dtrace, dtrace_obj_f *visit, void *arg);
int dtrace_lookup_by_type(struct dtrace_hdl *dtrace, const char *choice, const char *name,
			  struct dtrace_typeinfo *out);
void dtrace_close(struct dtrace_hdl *dtrace);
#pragma GCC visibility pop

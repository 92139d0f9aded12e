/* SPDX-License-Identifier: MIT */
/*
 * The running kernel's list of traceable functions, without the wait for the kernel to print it.
 *
 *	stored pieces ──┬─► joined in the order of loading ─► as many lines as ftrace counts?
 *	missing pieces ─┘                                                 │ no
 *	  │ cannot be made                                                ▼
 *	  └────────────────────────────────────► the kernel's own list, which is split and stored
 *
 * The caller must have opened the kernel's own file, so that permissions and lockdown still decide.
 * The position of that file does not move, and after a failure the caller can read it itself.
 */
#pragma once

#include "cache/entry/pieces.h"
#include "cache/functions/list.h"
#include "cache/functions/symbols.h"
#include "cache/update/context.h"

struct functions_request {
	const struct context *context;
	struct kernel_list list;
	struct module_symbols *symbols;	    /* from an earlier read; may be NULL */
	object_reader *(*get_reader)(void); /* gives what unpacks modules' files, or NULL */
	bool is_counted;		    /* as a hit or a miss, for `status` */
};

/* Gives the list, and stores the pieces that were missing. Free the zeroed @out in any case. */
int functions_get(const struct functions_request *request, struct blob *out, struct error *err);

/* Returns 0 if stored pieces alone make the list. Writes nothing. */
int functions_check_stored(const struct functions_request *request, struct error *err);

/* Reads the kernel's whole list, and gives its pieces. Free the zeroed @out in any case. */
int functions_read_pieces(const struct functions_request *request, struct pieces *out,
			  struct error *err);

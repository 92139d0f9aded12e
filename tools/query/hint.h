/* SPDX-License-Identifier: MIT */
/* What somebody may have meant by a name that finds nothing. No hint is better than a far one. */
#pragma once

#include "tools/cli/strbuf.h"
#include "tools/kernel/btf/walk.h"

#define HINT_COUNT 3

/* Keeps the candidates that are nearest to ->wanted. Set the first two, and zero the rest. */
struct hints {
	const char *wanted;
	unsigned int kinds; /* of the symbol that is wanted, if it is one */
	unsigned int rank;  /* of those kept; lower is nearer */
	size_t count;	    /* which may be more than are kept */
	char names[HINT_COUNT][256];
};

/* True if @name could be a hint for the string @wanted. */
bool hint_is_near(const char *name, const void *wanted);

/* A symbol_visitor. One of another kind counts only if it has the very name. */
int hints_consider_symbol(const struct symbol *symbol, void *hints);

void hints_consider_syscall(struct hints *hints, const char *name);

/* Considers the members of @type, a struct or a union, and those of the structs within it. */
void hints_consider_members(struct hints *hints, const struct btf_reader *btf, uint32_t type);

/* Adds such as "; did you mean 'a' or 'b'?" to the message in @err, or nothing. */
void hints_append(const struct hints *hints, struct error *err);

/* Adds to @out what that has added to the message in @miss. */
void hints_copy(const struct error *miss, struct strbuf *out);

/*
 * True for a provider whose probes DTrace makes itself, such as io or sched. The model knows
 * nothing of those. @text may go on with a colon.
 */
bool is_own_provider(const char *text);

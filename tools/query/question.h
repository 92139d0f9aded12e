/* SPDX-License-Identifier: MIT */
/*
 * What a name may mean. BTF may call a thing anything, and people paste names from C, from D, from
 * probe descriptions and from stacks. So one text can have several readings, and the first that
 * finds something counts. Nothing is looked up here.
 *
 *	text			some of its readings
 *	bio.bi_iter		a symbol with that very name; the member bi_iter of bio
 *	vfs_read+0x1a/0x80	the function vfs_read
 *	trace_kfree_skb		a symbol with that name; as a fallback, the tracepoint kfree_skb
 */
#pragma once

#include "cache/lookup/type_name.h"
#include "tools/kernel/probe.h"

#define COMPILER_SUFFIX_SIZE 64

struct reading {
	struct type_name name;
	unsigned int kinds;
	char suffix[COMPILER_SUFFIX_SIZE]; /* of a function, such as ".isra.0"; or empty */
	bool is_fallback; /* it is tried after all others have missed, in the modules too */
};

/* A probe whose arguments are the fields of a trace event. BTF has no symbol for it. */
struct event_name {
	enum probe_kind kind;		  /* PROBE_SDT or PROBE_SYSCALL, if the name is not empty */
	char name[LIMIT_NAME_LENGTH + 1]; /* such as "kfree_skb" or "openat" */
	char group[NAME_MAX + 1];	  /* the second field of an sdt probe; or empty */
};

struct question {
	VECTOR(struct reading) readings; /* it comes first, for auto_vector */
	const char *text;
	unsigned int kinds;
	struct event_name event; /* if the text may be that */
	bool is_probe;		 /* the text is certainly a probe, or the line of a stack */
	size_t likeliest;	 /* the reading that the message of a miss is about */
	int status;		 /* of reading the text as C */
	struct error why;	 /* if that has failed */
	bool follows_each; /* the caller follows the path from each definition, so none is merged */
};

/* Fills the zeroed @out, which points into @text. Only @kinds are wanted. */
void question_parse(const char *text, unsigned int kinds, struct question *out);

/* A bare name such as sys_exit_group is an event only if no symbol has it. */
static inline bool question_is_only_event(const struct question *question)
{
	return *question->event.name && question->is_probe;
}

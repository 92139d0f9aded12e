// SPDX-License-Identifier: MIT
/*
 * What arg0, arg1 and so on hold in one probe of one kernel. Each of those is a slot, and together
 * they are the probe's signature. A parameter that takes two registers has two slots:
 *
 *	int f(struct page *page, __int128 n)	entry:	arg0 page, arg1 n, arg2 n
 *						return:	arg0 (void), arg1 int
 */
#pragma once

#include "tools/check/shape.h"
#include "tools/check/view.h"

#define MOST_SLOTS 32
#define MOST_NAMESAKES 8

enum probe_kind {
	PROBE_ENTRY,  /* of fbt or rawfbt: the function's parameters */
	PROBE_RETURN, /* arg1 is its result */
	PROBE_RAWTP,  /* the tracepoint's parameters */
	PROBE_SDT,    /* the fields of its event */
};

struct probe {
	enum probe_kind kind;
	char *module, *name; /* of the function or the tracepoint, whose module is its subsystem */
};

struct slot {
	char *name; /* empty if it has none */
	struct shape shape;
	const struct btf_reader *btf; /* NULL for a field of an event */
	uint32_t type;		      /* in that BTF */
	char *declaration;	      /* of a field, as its format file has it; otherwise NULL */
};

struct signature {
	struct slot slots[MOST_SLOTS];
	size_t count;
};

/* Static functions of one name may have several. */
struct signatures {
	struct signature list[MOST_NAMESAKES];
	size_t count;
	bool is_absent; /* for sure; otherwise a count of 0 means unknown */
};

/* Overwrites @out, which is zeroed or from an earlier call. Returns 0 or -ENOMEM. */
int signatures_find(const struct view *view, const struct probe *probe, struct signatures *out);
void signatures_free(struct signatures *signatures);

/* Such as "struct page *page", on the heap; or NULL. */
char *slot_spell(const struct slot *slot);

// SPDX-License-Identifier: MIT
/* What arg0, arg1 and so on hold in one probe of one kernel. Each of those is a slot. */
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
	char name[64]; /* empty if it has none */
	struct shape shape;
	const struct btf_reader *btf; /* with the id of its type; or NULL, and then... */
	uint32_t type;
	char declaration[256]; /* ...as the format file has it */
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

/* Returns 0 or -ENOMEM. */
int signatures_find(const struct view *view, const struct probe *probe, struct signatures *out);

/* Such as "struct page *page", on the heap; or NULL. */
char *slot_spell(const struct slot *slot);

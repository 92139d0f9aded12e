/* SPDX-License-Identifier: MIT */
/* An sdt or a syscall probe, whose arguments are the fields of one of the kernel's trace events. */
#pragma once

#include "tools/query/arguments.h"
#include "tools/query/question.h"
#include "tools/kernel/image/fields.h"
#include "tools/kernel/lists.h"

struct event {
	const struct event_name *name;
	struct symbol owner; /* only its module, and the BTF that has the fields' types */
	field_list fields;   /* that are arguments */
	bool has_namesake;   /* in another module, and the name does not choose */
	bool has_record;     /* see EVENT_RECORD_PREFIX */
	bool is_listed;	     /* otherwise the fields are the BTF's, and the probe may not exist */
};

/*
 * Fills the zeroed @out, which is to be freed in any case. Returns 1; or 0 if the kernel has no
 * such probe; or a failure if that or its fields cannot be told. @err has a message unless it is 1.
 */
int event_find(struct probe_lists *lists, const struct event_name *name, struct event *out,
	       struct error *err);
void event_free(struct event *event);

/* "sdt" or "syscall". */
const char *event_provider_name(enum event_provider provider);

/* As arguments_of(). */
int event_arguments(const struct event *event, struct arguments *out);

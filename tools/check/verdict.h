// SPDX-License-Identifier: MIT
/* What `check` has found out about one script on one kernel. */
#pragma once

#include "cache/base/error.h"
#include "cache/base/vector.h"

enum severity {
	FINDING_ERROR,
	FINDING_WARNING,
	FINDING_NOT_JUDGED,
	SEVERITY_COUNT
};

struct finding {
	enum severity severity;
	const char *kind; /* one of those in the manual */
	char *message;
	const char *file;  /* or NULL */
	unsigned int line; /* or 0 */
};

struct verdict {
	VECTOR(struct finding) findings;
	size_t counts[SEVERITY_COUNT];
	bool is_unfinished; /* DTrace has stopped at something that cannot be judged */
	bool lacks_memory;
};

/* A message that the verdict has already is not added again. Returns the finding, or NULL. */
struct finding *verdict_add(struct verdict *verdict, enum severity severity, const char *kind,
			    const char *format, ...) __attribute__((format(printf, 4, 5)));
void verdict_free(struct verdict *verdict);

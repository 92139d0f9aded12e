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
	char *file;	   /* or NULL */
	unsigned int line; /* or 0 */
};

struct verdict {
	VECTOR(struct finding) findings;
	size_t counts[SEVERITY_COUNT];
	char *trouble; /* why there is no verdict; or NULL */
	bool lacks_memory;
};

/* A message that the verdict has already is not added again. Returns the finding, or NULL. */
struct finding *verdict_add(struct verdict *verdict, enum severity severity, const char *kind,
			    const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Says where @finding is, which may be NULL. */
void verdict_place(struct verdict *verdict, struct finding *finding, const char *file,
		   unsigned int line);

void verdict_set_trouble(struct verdict *verdict, const char *why);

/* Returns NULL if there is a verdict. */
const char *verdict_trouble(const struct verdict *verdict);
void verdict_free(struct verdict *verdict);

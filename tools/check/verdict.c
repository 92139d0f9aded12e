// SPDX-License-Identifier: MIT
#include "tools/check/verdict.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct finding *verdict_add(struct verdict *verdict, enum severity severity, const char *kind,
			    const char *format, ...)
{
	struct finding finding = { .severity = severity, .kind = kind };
	va_list args;
	int length;

	va_start(args, format);
	length = vasprintf(&finding.message, format, args);
	va_end(args);
	if (length < 0) {
		verdict->lacks_memory = true;
		return NULL;
	}
	for_each(earlier, &verdict->findings) {
		if (strcmp(earlier->message, finding.message) == 0) {
			free(finding.message);
			return earlier;
		}
	}
	if (vector_push(&verdict->findings, finding)) {
		free(finding.message);
		verdict->lacks_memory = true;
		return NULL;
	}
	verdict->counts[severity]++;
	return vector_last(&verdict->findings);
}

void verdict_place(struct verdict *verdict, struct finding *finding, const char *file,
		   unsigned int line)
{
	if (!finding || finding->file)
		return;
	finding->file = strdup(file);
	finding->line = line;
	verdict->lacks_memory |= !finding->file;
}

void verdict_set_trouble(struct verdict *verdict, const char *why)
{
	free(verdict->trouble);
	verdict->trouble = strdup(why);
	verdict->lacks_memory |= !verdict->trouble;
}

const char *verdict_trouble(const struct verdict *verdict)
{
	return verdict->lacks_memory ? "out of memory" : verdict->trouble;
}

void verdict_free(struct verdict *verdict)
{
	for_each(finding, &verdict->findings) {
		free(finding->message);
		free(finding->file);
	}
	vector_free(&verdict->findings);
	free(verdict->trouble);
}

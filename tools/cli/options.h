/* SPDX-License-Identifier: MIT */
/* The options of all verbs, and the help that is made from them. */
#pragma once

#include "cache/source/key.h"
#include "tools/cli/allocate.h"

enum option_id {
	OPTION_RUNNING,
	OPTION_BTF,
	OPTION_KERNEL,
	OPTION_OF_KERNEL,
	OPTION_KERNELS,
	OPTION_BASELINE,
	OPTION_ROOT,
	OPTION_ROOTS,
	OPTION_SYSTEM_ROOT,
	OPTION_IMAGE,
	OPTION_MODULES,
	OPTION_ENTRY,
	OPTION_BUILD_ID,
	OPTION_ALL_INSTALLED,
	OPTION_OUTPUT,
	OPTION_COMPRESS,
	OPTION_NO_MODULES,
	OPTION_ADD_ON,
	OPTION_STRICT,
	OPTION_STRICT_START,
	OPTION_STRICT_WARNINGS,
	OPTION_MEASURE,
	OPTION_HOOK,
	OPTION_EXPAND,
	OPTION_CLAUSES,
	OPTION_ALL_DEFINITIONS,
	OPTION_KIND,
	OPTION_MEMBER,
	OPTION_USES,
	OPTION_JOBS,
	OPTION_KEEP,
	OPTION_OLDER_THAN,
	OPTION_MAX_SIZE,
	OPTION_ALL,
	OPTION_RENEW,
	OPTION_DRY_RUN,
	OPTION_CACHE_DIR,
	OPTION_JSON,
	OPTION_HELP,
	OPTION_COUNT
};

#define OPTION(name) (UINT64_C(1) << OPTION_##name)
#define SOURCE_CHOICES \
	(OPTION(RUNNING) | OPTION(BTF) | OPTION(KERNEL) | OPTION(IMAGE) | OPTION(ENTRY))
#define SOURCE_OPTIONS \
	((SOURCE_CHOICES & ~OPTION(ENTRY)) | OPTION(ROOT) | OPTION(MODULES) | OPTION(BUILD_ID))

enum {
	EXIT_USAGE = 2
};

struct options {
	uint64_t given; /* OPTION() bits */
	const char *btf, *kernel, *root, *image, *modules, *entry, *output, *cache_dir;
	const char *member, *uses, *baseline;
	VECTOR(const char *) kernels, roots;
	unsigned int kinds;
	struct build_id build_id;
	uint64_t jobs, keep, older_than, max_size;
	char **operands;	 /* ends with NULL */
	size_t script_count;	 /* of SCRIPT_OPERANDS: those that are not DTrace's arguments */
	char **dtrace_arguments; /* the others, which end with NULL */
};

struct verb {
	const char *name;
	int (*run)(const struct options *options);
	uint64_t options;
	enum {
		NO_OPERANDS,
		ANY_OPERANDS,
		OPTIONAL_OPERAND,
		SOME_OPERANDS,
		TWO_OPERANDS_OR_MORE,
		SCRIPT_OPERANDS, /* one or more, and any number after "--" */
		COMMAND_OPERANDS
	} operands;
	const char *operand_usage, *summary, *details;
};

/* argv[0] is the verb. These return an exit status; @verb is NULL before one is known. */
int options_parse(const struct verb *verb, int argc, char **argv, struct options *out);
int options_print_help(const struct verb *verb);
int usage_error(const struct verb *verb, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

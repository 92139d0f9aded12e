// SPDX-License-Identifier: MIT
#include <bpf/libbpf.h>
#include <string.h>

#include "cache/base/log.h"
#include "tools/heap.h"
#include "tools/output.h"
#include "tools/verbs.h"

#define BUILDING                                                                  \
	(SOURCE_OPTIONS | OPTION(CACHE_DIR) | OPTION(OUTPUT) | OPTION(COMPRESS) | \
	 OPTION(ALL_INSTALLED) | OPTION(JOBS))
#define REPORTING (OPTION(CACHE_DIR) | OPTION(JSON))
#define PRUNING                                                                                    \
	(OPTION(OF_KERNEL) | OPTION(ROOT) | OPTION(KEEP) | OPTION(OLDER_THAN) | OPTION(MAX_SIZE) | \
	 OPTION(ALL) | OPTION(DRY_RUN))

static const struct verb verbs[] = {
	{ "build", verb_build, BUILDING, NO_OPERANDS, "",
	  "make sure that an entry covers the kernel, and print its path",
	  "Only what no entry holds is converted. A module that cannot be converted is\n"
	  "named and left out." },
	{ "rebuild", verb_rebuild, BUILDING, NO_OPERANDS, "",
	  "convert the kernel's types afresh, and print the entry's path",
	  "The new entry takes the old one's place; running sessions are not disturbed." },
	{ "path", verb_path, SOURCE_OPTIONS | OPTION(CACHE_DIR) | OPTION(JOBS), NO_OPERANDS, "",
	  "print the path of the entry that covers the kernel",
	  "Writes nothing. Exits 1 if there is no trusted, whole entry." },
	{ "type", verb_type, SOURCE_OPTIONS | OPTION(CACHE_DIR) | OPTION(JOBS), SOME_OPERANDS,
	  " NAME...", "print a type as C, with offsets and sizes",
	  "NAME is such as 'struct inode' or pid_t. 'struct xfs`xfs_mount' names a module." },
	{ "exec", verb_exec, OPTION(CACHE_DIR), COMMAND_OPERANDS, " -- COMMAND...",
	  "run DTrace, or a program that uses libdtrace, on the cache",
	  "The arguments, streams, signals and exit status are the command's own." },
	{ "status", verb_status, SOURCE_OPTIONS | REPORTING, NO_OPERANDS, "",
	  "say whether the next start will be a hit, and if not, why not",
	  "Also tries the DTrace on PATH, without tracing. Writes nothing. Exits 1 on a miss." },
	{ "list", verb_list, REPORTING, NO_OPERANDS, "", "show the entries of every store",
	  "The newest of each store comes first." },
	{ "verify", verb_verify, SOURCE_OPTIONS | REPORTING, ANY_OPERANDS, " [ENTRY...]",
	  "check entries",
	  "Checks the checksums of each ENTRY, or of all, and that libctf opens each member.\n"
	  "Given a source, compares every type of its entry with its BTF; for the running\n"
	  "kernel, say --running." },
	{ "prune", verb_prune, REPORTING | PRUNING, NO_OPERANDS, "",
	  "remove entries that are of no more use",
	  "Removes what crashed writers left, damaged entries, and entries of kernels that\n"
	  "are neither running nor installed. An option that chooses entries replaces that\n"
	  "last rule." },
};

static int print_help(void)
{
	puts("Usage: dtrace-cache VERB [OPTION]... [ARG]...\n"
	     "Convert the kernel's BTF to CTF once, and share it with every DTrace session.\n");
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		printf("  %-8s %s\n", verbs[i].name, verbs[i].summary);
	puts("\n'dtrace-cache VERB --help' lists the options of a verb; --version, the version.\n"
	     "Exit status: 0; 1 for a failure or a miss; 2 for wrong usage.\n"
	     "DTRACE_CACHE=off turns the cache off, and DTRACE_CACHE_DEBUG=1 logs each decision.");
	return EXIT_SUCCESS;
}

static const struct verb *find_verb(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		if (strcmp(name, verbs[i].name) == 0)
			return &verbs[i];
	}
	return NULL;
}

static int run(int argc, char **argv)
{
	const struct verb *verb;
	struct options options;

	if (argc < 2)
		return usage_error(NULL, "a verb is needed");
	if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0)
		return puts("dtrace-cache " DTCACHE_VERSION) < 0;
	if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
	    strcmp(argv[1], "help") == 0) {
		verb = argc > 2 ? find_verb(argv[2]) : NULL;
		return verb ? options_print_help(verb) : print_help();
	}
	verb = find_verb(argv[1]);
	if (!verb)
		return usage_error(NULL, "unknown verb '%s'", argv[1]);
	if (options_parse(verb, argc - 1, argv + 1, &options))
		return EXIT_USAGE;
	return options.given & OPTION(HELP) ? options_print_help(verb) : verb->run(&options);
}

int main(int argc, char **argv)
{
	int status;

	if (argc && strcmp(basename(argv[0]), "dtrace") == 0)
		return run_as_dtrace(argv);
	heap_tune();
	/* Our own messages name the file and the cause. */
	if (!log_debug_enabled())
		libbpf_set_print(NULL);
	status = run(argc, argv);
	if (fflush(stdout) || ferror(stdout))
		return complain("cannot write the output: %m");
	return status;
}

// SPDX-License-Identifier: MIT
#include <bpf/libbpf.h>

#include "tools/cli/heap.h"
#include "tools/cli/output.h"
#include "tools/verbs/verbs.h"

#define BUILDING                                                                      \
	(SOURCE_OPTIONS | OPTION(CACHE_DIR) | OPTION(OUTPUT) | OPTION(COMPRESS) |     \
	 OPTION(ALL_INSTALLED) | OPTION(JOBS) | OPTION(NO_MODULES) | OPTION(ADD_ON) | \
	 OPTION(STRICT))
#define ASKING (REPORTING | OPTION(JOBS) | OPTION(NO_MODULES) | OPTION(KIND))
#define SWITCHING (OPTION(SYSTEM_ROOT) | OPTION(DRY_RUN))
#define REPORTING (OPTION(CACHE_DIR) | OPTION(JSON))
#define PRUNING                                                                                    \
	(OPTION(OF_KERNEL) | OPTION(ROOT) | OPTION(KEEP) | OPTION(OLDER_THAN) | OPTION(MAX_SIZE) | \
	 OPTION(ALL) | OPTION(DRY_RUN))

static const struct verb verbs[] = {
	{ "enable", verb_enable, SWITCHING | OPTION(RENEW), NO_OPERANDS, "",
	  "have every program that uses libdtrace on this machine use the cache",
	  "Has the loader find a library of ours before libdtrace, and undoes that if DTrace\n"
	  "then fails. Stores the running kernel's types, so that the next start is a hit.\n"
	  "It can be repeated, and can be run before DTrace is installed." },
	{ "disable", verb_disable, SWITCHING, NO_OPERANDS, "", "undo enable",
	  "The loader's configuration is left as it was. The entries stay." },
	{ "build", verb_build, BUILDING | OPTION(HOOK), NO_OPERANDS, "",
	  "make sure that an entry covers the kernel, and print its path",
	  "Only what no entry holds is converted. A module that cannot be converted is\n"
	  "named and left out. Each module also gets its piece of the list of traceable\n"
	  "functions; for the running kernel, so does vmlinux." },
	{ "rebuild", verb_rebuild, BUILDING, NO_OPERANDS, "",
	  "convert the kernel's types afresh, and print the entry's path",
	  "The new entry takes the old one's place, and keeps those of its modules that the\n"
	  "source lacks. Running sessions are not disturbed." },
	{ "path", verb_path, SOURCE_OPTIONS | OPTION(CACHE_DIR) | OPTION(JOBS), NO_OPERANDS, "",
	  "print the path of the entry that covers the kernel",
	  "Writes nothing. Exits 1 if there is no trusted, whole entry." },
	{ "type", verb_type,
	  SOURCE_OPTIONS | OPTION(ENTRY) | ASKING | OPTION(EXPAND) | OPTION(CLAUSES) |
		  OPTION(ALL_DEFINITIONS),
	  SOME_OPERANDS, " NAME...",
	  "print a type, member, function, tracepoint, variable or enumerator",
	  "NAME is such as 'struct inode', pid_t, vfs_read or bio.bi_iter.bi_sector.\n"
	  "'struct xfs`xfs_mount' names a module. A function, a tracepoint, sdt:::kfree_skb\n"
	  "or syscall::openat:entry comes with D clauses, and an enum with D for its names." },
	{ "find", verb_find,
	  SOURCE_OPTIONS | OPTION(ENTRY) | ASKING | OPTION(MEMBER) | OPTION(USES), OPTIONAL_OPERAND,
	  " [PATTERN]", "list types, functions, tracepoints, variables and enumerators",
	  "PATTERN is a shell glob, such as 'tcp_*' or 'xfs`*inode*'. Exits 1 if nothing\n"
	  "matches." },
	{ "diff", verb_diff, OPTION(ROOT) | ASKING | OPTION(ALL_DEFINITIONS), TWO_OPERANDS_OR_MORE,
	  " OLD NEW [NAME...]", "show how the types of two kernels differ",
	  "Each side is a release, 'running', a BTF file or directory, an image or an entry.\n"
	  "Without a NAME it lists all that differs. Exits 0 if nothing does, 1 if\n"
	  "something does, and 2 if it cannot compare." },
	{ "check", verb_check,
	  OPTION(KERNELS) | OPTION(BASELINE) | OPTION(ROOTS) | OPTION(STRICT_WARNINGS) |
		  OPTION(JOBS) | REPORTING,
	  SCRIPT_OPERANDS, " SCRIPT... [-- DTRACE-ARG...]",
	  "say whether D scripts fit each installed kernel",
	  "The installed DTrace compiles them, which needs root; nothing is traced. Exits 0 if\n"
	  "all fit, and 1 if one does not. Exits 2 if it cannot work, and 3 if something\n"
	  "could not be judged." },
	{ "exec", verb_exec, OPTION(CACHE_DIR), COMMAND_OPERANDS, " -- COMMAND...",
	  "run DTrace, or a program that uses libdtrace, on the cache",
	  "The arguments, streams, signals and exit status are the command's own." },
	{ "status", verb_status,
	  SOURCE_OPTIONS | REPORTING | OPTION(STRICT_START) | OPTION(MEASURE), NO_OPERANDS, "",
	  "say what the next start of dtrace will do, and why",
	  "Has the DTrace on PATH compile one line. Nothing is traced or written. Exits 1 if\n"
	  "that fails, or if the next start is a miss. For monitoring, use --strict." },
	{ "list", verb_list, REPORTING, NO_OPERANDS, "",
	  "show the entries and pieces of every store",
	  "In each store the last used comes first. An add-on's modules have a plus sign." },
	{ "verify", verb_verify,
	  SOURCE_OPTIONS | REPORTING | OPTION(ALL_INSTALLED) | OPTION(JOBS) | OPTION(NO_MODULES),
	  ANY_OPERANDS, " [FILE...]", "check entries and pieces",
	  "Checks the checksums of each FILE, or of all, and that libctf opens its types.\n"
	  "Given a source, compares every type with its BTF, and every piece with its\n"
	  "modules or its list of functions; for the running kernel, say --running." },
	{ "prune", verb_prune, REPORTING | PRUNING, NO_OPERANDS, "",
	  "remove entries that are of no more use",
	  "Removes what crashed writers left, what is damaged or needless, and entries of\n"
	  "kernels that are neither running nor installed. An option that chooses entries\n"
	  "replaces that last rule." },
};

static int print_help(void)
{
	puts("Usage: dtrace-cache VERB [OPTION]... [ARG]...\n"
	     "Make DTrace start sooner, with the kernel's true types.\n");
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
	static struct options options;
	const struct verb *verb;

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
	if (verb->run == verb_diff || verb->run == verb_check)
		status_of_trouble = EXIT_TROUBLE;
	if (options_parse(verb, argc - 1, argv + 1, &options))
		return EXIT_USAGE;
	return options.given & OPTION(HELP) ? options_print_help(verb) : verb->run(&options);
}

int main(int argc, char **argv)
{
	int status;

	heap_tune();
	/* Our own messages name the file and the cause. */
	if (!log_debug_enabled())
		libbpf_set_print(NULL);
	status = run(argc, argv);
	if (fflush(stdout) == 0 && !ferror(stdout))
		return status;
	/* Where SIGPIPE is ignored, a reader that has gone is still no news. */
	if (!output_is_closed())
		complain("cannot write the output: %m");
	return status_of_trouble;
}

// SPDX-License-Identifier: MIT
#include "tools/cli/options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdarg.h>

#include "cache/base/parallel.h"
#include "cache/base/quantity.h"
#include "tools/cli/kinds.h"
#include "tools/cli/output.h"

#define FIRST_LONG 256

/* Each value of the first three counts. For a number, the last one does, as is usual. */
#define REPEATABLE                                                                      \
	(OPTION(KERNELS) | OPTION(ROOTS) | OPTION(KIND) | OPTION(JOBS) | OPTION(KEEP) | \
	 OPTION(OLDER_THAN) | OPTION(MAX_SIZE))

static const struct {
	const char *name, *value, *help;
	char letter;
} table[OPTION_COUNT] = {
	[OPTION_RUNNING] = { "running", NULL,
			     .help = "the running kernel, whatever DTRACE_OPT_BTFPATH says" },
	[OPTION_BTF] = { "btf", "PATH",
			 .help = "a BTF or ELF file, or a directory like /sys/kernel/btf" },
	[OPTION_KERNEL] = { "kernel", "RELEASE",
			    .help = "an installed kernel, with all its modules" },
	[OPTION_OF_KERNEL] = { "kernel", "RELEASE",
			       .help = "choose among the entries of this release only" },
	[OPTION_KERNELS] = { "kernel", "RELEASE",
			     .help = "only this kernel, or 'running'; it may be repeated" },
	[OPTION_BASELINE] = { "baseline", "RELEASE",
			      .help = "the kernel that scripts are written for (default: "
				      "running)" },
	[OPTION_ROOT] = { "root", "DIR", .help = "look for installed kernels below DIR" },
	[OPTION_ROOTS] = { "root", "DIR",
			   .help = "look for installed kernels below DIR; it may be repeated" },
	[OPTION_SYSTEM_ROOT] = { "root", "DIR", .help = "act on the system below DIR" },
	[OPTION_IMAGE] = { "image", "FILE", .help = "a kernel image" },
	[OPTION_MODULES] = { "modules", "DIR",
			     .help = "the tree of modules that goes with --image or --kernel" },
	[OPTION_ENTRY] = { "entry", "FILE", .help = "an entry, and the add-ons beside it" },
	[OPTION_BUILD_ID] = { "build-id", "HEX",
			      .help = "the kernel's build-id, which bare BTF lacks" },
	[OPTION_ALL_INSTALLED] = { "all-installed", NULL, .help = "each installed kernel in turn" },
	[OPTION_OUTPUT] = { "output", "PATH",
			    .help = "write to this directory or file, not to a store",
			    .letter = 'o' },
	[OPTION_COMPRESS] = { "compress", NULL, .help = "compress the modules' dictionaries" },
	[OPTION_NO_MODULES] = { "no-modules", NULL, .help = "vmlinux alone" },
	[OPTION_ADD_ON] = { "add-on", NULL,
			    .help = "the modules alone, in a file beside the entry" },
	[OPTION_STRICT] = { "strict", NULL, .help = "fail if a module with BTF is left out" },
	[OPTION_STRICT_START] = { "strict", NULL,
				  .help = "exit 0 only if dtrace compiles, and gains from the "
					  "cache" },
	[OPTION_STRICT_WARNINGS] = { "strict", NULL, .help = "exit 1 for a warning too" },
	[OPTION_MEASURE] = { "measure", NULL, .help = "time dtrace with the cache and without" },
	[OPTION_HOOK] = { "hook", NULL, .help = "do what the settings ask of a kernel hook" },
	[OPTION_EXPAND] = { "expand", NULL, .help = "show the members of nested structs too",
			    .letter = 'e' },
	[OPTION_CLAUSES] = { "clauses", NULL, .help = "print only the D, as a script" },
	[OPTION_ALL_DEFINITIONS] = { "all", NULL,
				     .help = "every definition of the name, in every module",
				     .letter = 'a' },
	[OPTION_KIND] = { "kind", "KIND", .help = "only this kind, or several between commas" },
	[OPTION_MEMBER] = { "member", "NAME", .help = "types with such a member; NAME is a glob" },
	[OPTION_USES] = { "uses", "TYPE",
			  .help = "what contains, points to, takes or returns TYPE" },
	[OPTION_JOBS] = { "jobs", "N", .help = "read modules on N threads (default: all cores)",
			  .letter = 'j' },
	[OPTION_KEEP] = { "keep", "N",
			  .help = "keep N entries: the running kernel's, then the last used" },
	[OPTION_OLDER_THAN] = { "older-than", "AGE",
				.help = "entries last used longer ago, such as 30d" },
	[OPTION_MAX_SIZE] = { "max-size", "SIZE",
			      .help = "keep as --keep does, up to a size such as 500M" },
	[OPTION_ALL] = { "all", NULL, .help = "every entry" },
	[OPTION_RENEW] = { "renew", NULL,
			   .help = "act only if the cache is enabled, and print only errors" },
	[OPTION_DRY_RUN] = { "dry-run", NULL, .help = "only say what would be done",
			     .letter = 'n' },
	[OPTION_CACHE_DIR] = { "cache-dir", "DIR",
			       .help = "the writable store (default: /var/cache/dtrace)" },
	[OPTION_JSON] = { "json", NULL, .help = "print JSON" },
	[OPTION_HELP] = { "help", NULL, .help = "print this help", .letter = 'h' },
};

static bool takes(const struct verb *verb, int id)
{
	return (verb->options | OPTION(HELP)) >> id & 1;
}

int usage_error(const struct verb *verb, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	complain("%s; see 'dtrace-cache %s%s--help'", text, verb ? verb->name : "",
		 verb ? " " : "");
	return EXIT_USAGE;
}

int options_print_help(const struct verb *verb)
{
	printf("Usage: dtrace-cache %s [OPTION]...%s\n%c%s.\n%s\n\n", verb->name,
	       verb->operand_usage, toupper(verb->summary[0]), verb->summary + 1, verb->details);
	for (int id = 0; id < OPTION_COUNT; id++) {
		char letter[] = { '-', table[id].letter, ',', '\0' };

		if (takes(verb, id))
			printf("  %3s --%s %-*s %s\n", table[id].letter ? letter : "",
			       table[id].name, 15 - (int)strlen(table[id].name),
			       table[id].value ?: "", table[id].help);
	}
	return EXIT_SUCCESS;
}

static bool parse_count(const char *text, uint64_t *out)
{
	size_t digits = strspn(text, "0123456789");

	*out = strtoull(text, NULL, 10);
	return digits && digits <= 9 && !text[digits];
}

/* Returns what was expected, if @value is not that. */
static const char *set(struct options *out, int id, const char *value)
{
	const char **const texts[OPTION_COUNT] = {
		[OPTION_BTF] = &out->btf,	    [OPTION_KERNEL] = &out->kernel,
		[OPTION_OF_KERNEL] = &out->kernel,  [OPTION_ROOT] = &out->root,
		[OPTION_IMAGE] = &out->image,	    [OPTION_MODULES] = &out->modules,
		[OPTION_OUTPUT] = &out->output,	    [OPTION_CACHE_DIR] = &out->cache_dir,
		[OPTION_ENTRY] = &out->entry,	    [OPTION_MEMBER] = &out->member,
		[OPTION_USES] = &out->uses,	    [OPTION_SYSTEM_ROOT] = &out->root,
		[OPTION_BASELINE] = &out->baseline,
	};

	switch (id) {
	case OPTION_BUILD_ID:
		if (!build_id_parse(value, strlen(value), &out->build_id))
			return "2 to 128 hex digits, in pairs";
		return NULL;
	case OPTION_KIND:
		if (!symbol_kinds_parse(value))
			return "type, struct, union, enum, typedef, base, function, variable, "
			       "enumerator or tracepoint";
		out->kinds |= symbol_kinds_parse(value);
		return NULL;
	case OPTION_KERNELS:
		xpush(&out->kernels, value);
		return *value ? NULL : "a name";
	case OPTION_ROOTS:
		xpush(&out->roots, value);
		return *value ? NULL : "a name";
	case OPTION_JOBS:
		return parse_count(value, &out->jobs) && out->jobs ? NULL : "a number from 1 up";
	case OPTION_KEEP:
		return parse_count(value, &out->keep) ? NULL : "a number";
	case OPTION_OLDER_THAN:
		if (!quantity_parse_age(value, &out->older_than))
			return "an age such as 12h, 30d or 6mo";
		return NULL;
	case OPTION_MAX_SIZE:
		if (!quantity_parse_size(value, &out->max_size))
			return "a size such as 500M or 1.5GiB";
		return NULL;
	default:
		*texts[id] = value;
		return *value ? NULL : "a name";
	}
}

static const char *find_conflict(uint64_t given)
{
	if (__builtin_popcountll(given & (SOURCE_CHOICES | OPTION(ALL_INSTALLED))) > 1)
		return "name only one source";
	if (given & OPTION(MODULES) && !(given & (OPTION(IMAGE) | OPTION(KERNEL))))
		return "--modules goes with --image or --kernel";
	if (given & OPTION(ADD_ON) && given & (OPTION(NO_MODULES) | OPTION(HOOK)))
		return "--add-on holds modules alone, so it goes with neither --no-modules nor "
		       "--hook";
	if (given & OPTION(BUILD_ID) && !(given & (OPTION(BTF) | OPTION(IMAGE))))
		return "--build-id goes with --btf or --image";
	if (given & OPTION(MEASURE) && given & ~(OPTION(MEASURE) | OPTION(JSON) | OPTION(RUNNING)))
		return "--measure times the running kernel with a temporary store, and goes only "
		       "with --json";
	if (given & OPTION(CLAUSES) && given & OPTION(JSON))
		return "--clauses and --json are two forms of output: choose one";
	if (given & OPTION(ALL) && given & (OPTION(KEEP) | OPTION(OLDER_THAN) | OPTION(MAX_SIZE)))
		return "--all leaves nothing for --keep, --older-than or --max-size to choose";
	return NULL;
}

static int count_after_dashes(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "--") == 0)
			return argc - i - 1;
	}
	return 0;
}

/* As usual, "--" may also stand before the scripts. A second one then ends them. */
static void split_scripts(struct options *options, int before_dashes)
{
	char **rest = options->operands + before_dashes;

	while (!before_dashes && *rest && strcmp(*rest, "--") != 0)
		rest++;
	options->script_count = rest - options->operands;
	options->dtrace_arguments = !before_dashes && *rest ? rest + 1 : rest;
}

static int check(const struct verb *verb, const struct options *options)
{
	const char *conflict = find_conflict(options->given);

	if (conflict)
		return usage_error(verb, "%s", conflict);
	if (options->given & OPTION(ROOT) && takes(verb, OPTION_KERNEL) &&
	    !(options->given & (OPTION(KERNEL) | OPTION(ALL_INSTALLED))))
		return usage_error(verb, "--root goes with --kernel%s",
				   takes(verb, OPTION_ALL_INSTALLED) ? " or --all-installed" : "");
	if (verb->operands == NO_OPERANDS && *options->operands)
		return usage_error(verb, "unexpected argument '%s'", *options->operands);
	if (verb->operands == OPTIONAL_OPERAND && *options->operands && options->operands[1])
		return usage_error(verb,
				   "unexpected argument '%s': put a pattern in quotes, or the "
				   "shell expands it",
				   options->operands[1]);
	if (verb->operands >= SOME_OPERANDS &&
	    (!*options->operands ||
	     (verb->operands == TWO_OPERANDS_OR_MORE && !options->operands[1])))
		return usage_error(verb, "%s needs%s", verb->name, verb->operand_usage);
	return 0;
}

int options_parse(const struct verb *verb, int argc, char **argv, struct options *out)
{
	struct option longs[OPTION_COUNT + 1] = { 0 }, *next = longs;
	char letters[2 * OPTION_COUNT],
		*end = stpcpy(letters, verb->operands == COMMAND_OPERANDS ? "+:" : ":");
	const int after_dashes = count_after_dashes(argc, argv);
	const char *values[OPTION_COUNT] = { 0 };
	int found;

	for (int id = 0; id < OPTION_COUNT; id++) {
		if (!takes(verb, id))
			continue;
		*next++ = (struct option){ table[id].name,
					   table[id].value ? required_argument : no_argument, NULL,
					   FIRST_LONG + id };
		if (table[id].letter)
			end += sprintf(end, "%c%s", table[id].letter, table[id].value ? ":" : "");
	}

	*out = (struct options){ .root = "/", .jobs = count_cores() };
	while ((found = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		int id = found >= FIRST_LONG ? found - FIRST_LONG : 0;
		const char *expected;

		if (found == '?' && optopt && optopt < FIRST_LONG)
			return usage_error(verb, "unknown option '-%c'", optopt);
		if (found == '?')
			return usage_error(verb, "unknown option '%s'", argv[optind - 1]);
		if (found == ':')
			return usage_error(verb, "'%s' needs a value", argv[optind - 1]);
		while (found < FIRST_LONG && table[id].letter != found)
			id++;
		if (values[id] && strcmp(values[id], optarg) != 0 && !(REPEATABLE >> id & 1))
			return usage_error(verb, "%s takes one --%s, not both '%s' and '%s'",
					   verb->name, table[id].name, values[id], optarg);
		values[id] = table[id].value ? optarg : NULL;
		out->given |= UINT64_C(1) << id;
		expected = table[id].value ? set(out, id, optarg) : NULL;
		if (expected)
			return usage_error(verb, "--%s: '%s' is not %s", table[id].name, optarg,
					   expected);
	}
	out->operands = argv + optind;
	split_scripts(out, argc - optind > after_dashes ? argc - optind - after_dashes : 0);
	return out->given & OPTION(HELP) ? 0 : check(verb, out);
}

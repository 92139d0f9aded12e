// SPDX-License-Identifier: MIT
/* enable and disable. */
#include "tools/cli/output.h"
#include "tools/cli/stores.h"
#include "tools/launch/divert.h"
#include "tools/launch/programs.h"
#include "tools/verbs/verbs.h"

static void announce(bool dry_run, const char *step)
{
	print_line("%s %s", dry_run ? "would" : "done:", step);
}

static struct diversion diversion_of(const struct options *options)
{
	return (struct diversion){ .root = options->root,
				   .dry_run = options->given & OPTION(DRY_RUN),
				   .announce = announce };
}

/* A start that stands aside is counted only in a store that is there. */
static void make_store(const struct options *options)
{
	cleanup(stores_free) struct stores stores = { 0 };
	const struct store *store;
	auto_close int dir = -1;
	struct error err;

	if (open_stores(options, &stores) == EXIT_SUCCESS)
		dir = stores_open_writable(&stores, &store, &err);
	if (dir < 0 && stores.count)
		complain("each start will convert in memory: %s", err.text);
}

int verb_enable(const struct options *options)
{
	struct diversion diversion = diversion_of(options);
	struct error err;

	/* The launcher would start DTrace without the cache, and nobody would know. */
	if (!(options->given & OPTION(SYSTEM_ROOT)) &&
	    access(DTCACHE_LIBEXECDIR "/" ADAPTER_NAME, F_OK))
		return complain(DTCACHE_LIBEXECDIR "/" ADAPTER_NAME
						   ": %m: run 'make install' first");
	if (divert_enable(&diversion, &err))
		return complain("%s", err.text);
	if (!diversion.dry_run && !(options->given & OPTION(SYSTEM_ROOT)))
		make_store(options);
	if (*diversion.only_by_name.text)
		print_line("Only 'dtrace' by name is covered, since %s. Left out: its full path, "
			   "#! lines, and any PATH without /usr/local/sbin, such as cron's.",
			   diversion.only_by_name.text);
	else if (!diversion.dry_run || !diversion.steps)
		print_line("Every start of dtrace %suses the cache.",
			   diversion.steps ? "now " : "already ");
	return EXIT_SUCCESS;
}

int verb_disable(const struct options *options)
{
	struct diversion diversion = diversion_of(options);
	struct error err;

	if (divert_disable(&diversion, &err))
		return complain("%s", err.text);
	if (!diversion.dry_run || !diversion.steps)
		print_line("%s",
			   diversion.steps ? "DTrace is as it was." : "The cache is not enabled.");
	return EXIT_SUCCESS;
}

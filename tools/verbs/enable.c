// SPDX-License-Identifier: MIT
/* enable and disable. */
#include <string.h>

#include "cache/base/settings.h"
#include "tools/cli/output.h"
#include "tools/cli/stores.h"
#include "tools/launch/divert.h"
#include "tools/launch/programs.h"
#include "tools/launch/sudo.h"
#include "tools/verbs/verbs.h"

static void announce(bool dry_run, const char *step)
{
	print_line("%s %s", dry_run ? "would" : "done:", step);
}

/* Like dpkg's own tools, both verbs act on the system that dpkg is installing into. */
static struct diversion diversion_of(const struct options *options)
{
	const char *dpkg_root = secure_getenv("DPKG_ROOT");
	const bool follows_dpkg =
		!(options->given & OPTION(SYSTEM_ROOT)) && dpkg_root && *dpkg_root;

	return (struct diversion){ .root = follows_dpkg ? dpkg_root : options->root,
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

/* Only the administrator may decide what sudo runs. */
static void print_sudo_advice(void)
{
	auto_free char *line = NULL;
	struct sudo_answer sudo;

	sudo_ask(&sudo);
	if (sudo.verdict == SUDO_UNKNOWN)
		print_line("Whether 'sudo dtrace' is covered is unknown: %s", sudo.detail.text);
	if (sudo.verdict != SUDO_LEFT_OUT)
		return;
	print_line("Left out: 'sudo dtrace', since %s.", sudo.detail.text);
	line = sudo_line_for_launcher();
	if (line) {
		print_line("To cover it, run visudo and add this line at the very end:");
		print_line("    %s", line);
	} else {
		print_line("To cover it, put " LOCAL_DIR " first in sudo's secure_path or, if none "
			   "applies to you, first on your own PATH.");
	}
	print_line("Any rule of sudoers that names " PACKAGED_DTRACE " must then name " LOCAL_DTRACE
		   " too, or sudo will refuse 'sudo dtrace' to its users.");
}

static void print_what_is_left_out(const struct diversion *diversion)
{
	print_line("Only 'dtrace' by name is covered, since %s. Left out: its full path, "
		   "#! lines, and any PATH without " LOCAL_DIR ", such as cron's.",
		   diversion->only_by_name.text);
	print_line("To cover a #! script, replace only the path in its first line, as in:");
	print_line("    #!" LOCAL_DTRACE " -s");
}

/* @off_by is as in the settings. */
static void print_outcome(const struct diversion *diversion, bool is_this_system,
			  const char *off_by)
{
	auto_free char *dtrace = is_this_system ? programs_find_dtrace("") : NULL;
	const char *obstacle = dtrace ? programs_why_out_of_reach(dtrace) : NULL;

	if (*diversion->only_by_name.text)
		print_what_is_left_out(diversion);
	if (diversion->dry_run && diversion->steps)
		return;
	if (*diversion->only_by_name.text && is_this_system)
		print_sudo_advice();
	if (diversion->shadowed_by)
		print_line("Left out: 'dtrace' by name, which usually finds another program "
			   "first, at %s.",
			   diversion->shadowed_by);
	if (diversion->dtrace_is_absent)
		print_line("DTrace is not installed. Once it is, it will be covered.");
	if (off_by)
		print_line("No start uses the cache while %s turns it off.", off_by);
	if (obstacle)
		print_line("The adapter cannot reach %s: %s.", dtrace, obstacle);
	if (!*diversion->only_by_name.text && !diversion->shadowed_by &&
	    !diversion->dtrace_is_absent && !off_by && !obstacle)
		print_line("Every start of dtrace %suses the cache.",
			   diversion->steps ? "now " : "already ");
}

int verb_enable(const struct options *options)
{
	struct diversion diversion = diversion_of(options);
	const bool is_this_system = strcmp(diversion.root, "/") == 0;
	struct settings settings = { 0 };
	struct error err;

	/* The launcher would start DTrace without the cache, and nobody would know. */
	if (is_this_system && access(DTCACHE_LIBEXECDIR "/" ADAPTER_NAME, F_OK))
		return complain(DTCACHE_LIBEXECDIR "/" ADAPTER_NAME
						   ": %m: run 'make install' first");
	if (divert_enable(&diversion, &err))
		return complain("%s", err.text);
	if (is_this_system)
		settings_load(&settings, &silent_log);
	if (is_this_system && !diversion.dry_run)
		make_store(options);
	print_outcome(&diversion, is_this_system, settings.off_by);
	return EXIT_SUCCESS;
}

int verb_disable(const struct options *options)
{
	struct diversion diversion = diversion_of(options);
	struct error err;

	if (divert_disable(&diversion, &err))
		return complain("%s", err.text);
	if (diversion.had_local_launcher)
		print_line("A script that starts with #!" LOCAL_DTRACE
			   " needs DTrace's own path again.");
	if (diversion.launcher_is_left)
		print_line(PACKAGED_DTRACE " still leads to the cache. It was not put there by "
					   "'enable', and is left alone.");
	else if (!diversion.dry_run || !diversion.steps)
		print_line("%s",
			   diversion.steps ? "DTrace is as it was." : "The cache is not enabled.");
	return EXIT_SUCCESS;
}

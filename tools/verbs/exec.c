// SPDX-License-Identifier: MIT
/* exec, and the `dtrace` link. This process becomes the program, so nothing stands between. */
#include "cache/base/settings.h"
#include "tools/cli/output.h"
#include "tools/launch/launch.h"
#include "tools/verbs/verbs.h"

static bool is_on(void)
{
	struct settings settings;

	settings_load(&settings, &command_log);
	if (settings.off_by)
		log_debug(&default_log, "running without the cache: %s turns it off",
			  settings.off_by);
	return !settings.off_by;
}

int verb_exec(const struct options *options)
{
	return launch(options->operands[0], options->operands, is_on(), options->cache_dir);
}

int run_as_dtrace(char **argv)
{
	return launch_dtrace(argv, is_on());
}

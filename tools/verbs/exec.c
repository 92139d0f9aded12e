// SPDX-License-Identifier: MIT
/* exec. This process becomes the program, so nothing stands between. */
#include "cache/store/settings.h"
#include "tools/cli/output.h"
#include "tools/enable/launch.h"
#include "tools/verbs/verbs.h"

int verb_exec(const struct options *options)
{
	struct settings settings;

	settings_load(&settings, &command_log);
	if (settings.off_by)
		log_debug(&default_log, "running without the cache: %s turns it off",
			  settings.off_by);
	return launch(options->operands[0], options->operands, !settings.off_by,
		      options->cache_dir);
}

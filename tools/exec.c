// SPDX-License-Identifier: MIT
/* exec, and the `dtrace` link. This process becomes the program, so nothing stands between. */
#include "tools/launch.h"
#include "tools/output.h"
#include "tools/verbs.h"

/* As in the shell. */
enum {
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127
};

static int become(const char *program, char **argv, const char *cache_dir)
{
	struct error err;
	int status;

	if (launch_prepare(cache_dir, &err))
		log_debug(&default_log, "running without the cache: %s", err.text);
	execvp(program, argv);
	status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	complain("%s: %m", program);
	return status;
}

int verb_exec(const struct options *options)
{
	return become(options->operands[0], options->operands, options->cache_dir);
}

int run_as_dtrace(char **argv)
{
	bool linked;
	auto_free char *dtrace = launch_find_dtrace(&linked);

	if (dtrace)
		return become(dtrace, argv, NULL);
	complain("dtrace: this is only a link to the cache, and no real dtrace is on PATH or in "
		 "/usr/sbin: install DTrace");
	return EXIT_NOT_FOUND;
}

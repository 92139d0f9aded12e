// SPDX-License-Identifier: MIT
#include "tools/check/examiner/watchdog.h"

#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cache/base/limits.h"
#include "tools/check/examiner/notes.h"

/* Such as `#include "/dev/zero"` would take all that the machine has. */
#define PREPROCESSOR_MEMORY (2048 * (rlim_t)MIB)
#define PREPROCESSOR_OUTPUT (256 * (rlim_t)MIB)

/* DTrace is in waitpid(), and never runs again. */
/* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c) */
static void end_group(int signal)
{
	if (signal == SIGALRM)
		note(NOTE_OUT_OF_TIME, "%s", "");
	kill(0, SIGKILL);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c) */

/* While it compiles, DTrace forks only to preprocess. */
static void start_clock(void)
{
	alarm(PREPROCESSOR_SECONDS);
}

static void lower_limit(int resource, rlim_t most)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit) == 0 && limit.rlim_cur > most)
		setrlimit(resource, &(struct rlimit){ most, most });
}

static void limit_child(void)
{
	lower_limit(RLIMIT_AS, PREPROCESSOR_MEMORY);
	lower_limit(RLIMIT_FSIZE, PREPROCESSOR_OUTPUT);
	lower_limit(RLIMIT_CORE, 0);
}

void watchdog_start(void)
{
	signal(SIGALRM, end_group);
	signal(SIGHUP, end_group);
	prctl(PR_SET_PDEATHSIG, SIGHUP);
	pthread_atfork(NULL, start_clock, limit_child);
}

void watchdog_relax(void)
{
	alarm(0);
}

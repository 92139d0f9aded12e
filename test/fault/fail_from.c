// SPDX-License-Identifier: MIT
/*
 * Makes a command in which allocation number $FAIL_FROM fails. So do all after it, unless
 * $FAIL_ONCE is set.
 */
#include <stdlib.h>

#include "test/fault/inject.h"

__attribute__((constructor)) static void start_failing(void)
{
	const char *nth = getenv("FAIL_FROM");

	if (nth)
		inject_start(CALL_ALLOCATE, getenv("FAIL_ONCE") ? FAULT_ONCE : FAULT_FOR_GOOD,
			     strtoul(nth, NULL, 10));
}

/* The runtime of a coverage build allocates after this, and would crash. */
__attribute__((destructor)) static void stop_failing(void)
{
	inject_stop();
}

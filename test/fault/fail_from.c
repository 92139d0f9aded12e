// SPDX-License-Identifier: MIT
/* Makes a command in which allocation number $FAIL_FROM fails, and all after it. */
#include <stdlib.h>

#include "test/fault/inject.h"

__attribute__((constructor)) static void start_failing(void)
{
	const char *nth = getenv("FAIL_FROM");

	if (nth)
		inject_start(CALL_ALLOCATE, FAULT_FOR_GOOD, strtoul(nth, NULL, 10));
}

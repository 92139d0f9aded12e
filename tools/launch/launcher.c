// SPDX-License-Identifier: MIT
/*
 * The program that `enable` puts in DTrace's place. It needs only libc, so DTrace still starts
 * whatever becomes of our other files. It leaves the configuration file to the adapter.
 */
#include <stdlib.h>

#include "cache/base/quantity.h"
#include "tools/launch/launch.h"

int main(int argc, char **argv)
{
	const char *setting = secure_getenv("DTRACE_CACHE");
	bool on;

	return launch_dtrace(argv, !setting || !quantity_parse_switch(setting, &on) || on);
}

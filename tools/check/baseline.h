// SPDX-License-Identifier: MIT
/* The running kernel, with which `check` compares each of the others. */
#pragma once

#include <sys/utsname.h>

#include "cache/browse/browser.h"

struct baseline {
	struct utsname system;
	struct browser loaded; /* with the modules that are loaded */
	struct browser
		installed; /* with the files of all its modules, once one of them is needed */
	bool has_tracefs;  /* without which DTrace has hardly any probes */
};

/* Close the zeroed @out in any case. */
int baseline_open(struct baseline *out, const struct browser_settings *settings, struct error *err);
void baseline_close(struct baseline *baseline);

/* True for vmlinux too. */
bool baseline_has_loaded(const char *module);

/* Gives the browser that has @module, if the running kernel has it at all. */
int baseline_browser(struct baseline *baseline, const char *module, struct browser **out,
		     struct error *err);

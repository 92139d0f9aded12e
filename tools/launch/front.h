// SPDX-License-Identifier: MIT
/*
 * Puts the front, libdtrace/front/front.c, where the loader finds it before libdtrace.
 *
 * It stands only for a libdtrace in the directory of libc, where the loader looks by itself if a
 * file in its cache is gone. So the front can be removed at any moment, and no start fails. On an
 * RPM system the loader searches /usr/lib64 last, so a libdtrace that leaves it is still found.
 */
#pragma once

#include "cache/base/blob.h"
#include "tools/launch/position.h"

#define FRONT_DIR "/usr/lib/dtrace-cache-front"

struct front {
	const char *root;
	char *conf_dir, *front_dir;   /* as paths on this system */
	char conf_name[NAME_MAX + 1]; /* empty unless the cache is enabled */
	bool is_ours;		      /* this installation has enabled it, and no other */

	/* What front_survey() finds: */
	char real[PATH_MAX]; /* inside the root; empty if the front can stand for none */
	struct blob library; /* the front for that one */
	struct position position;
	enum {
		FRONT_DISABLED,
		FRONT_WAITING, /* for libdtrace to be installed */
		FRONT_IN_PLACE,
		FRONT_PASSED_OVER, /* for a libdtrace that it cannot stand for */
		FRONT_UNFIT,
	} state;
	struct error why; /* for the last two, and for a failure */
};

/*
 * front_survey() runs the ldconfig of the system below @root; front_open() runs nothing. Free
 * @front in any case.
 */
int front_open(struct front *front, const char *root, struct error *err);
int front_survey(struct front *front);
void front_free(struct front *front);

/*
 * Both replace whatever files there are, and run ldconfig. With @stays_enabled, the file in
 * CONF_DIR is left as the sign of that. Each can be repeated after a crash.
 */
int front_write(const struct front *front, struct error *err);
int front_remove(const struct front *front, bool stays_enabled, struct error *err);

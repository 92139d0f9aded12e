// SPDX-License-Identifier: MIT
/*
 * The front, libdtrace/front/front.c, on one system: whether the loader takes it for libdtrace, and
 * what it then leads to. These calls change nothing; placing.h has those that do.
 */
#pragma once

#include "tools/enable/ldconfig.h"
#include "tools/enable/links.h"
#include "tools/enable/position.h"

#define FRONT_DIR DTCACHE_FRONT_DIR
#define FRONT_FILE FRONT_DIR "/" SONAME
#define INSTALLED_FRONT DTCACHE_LIBEXECDIR "/dtrace-cache-front.so"

/* How our file in CONF_DIR starts. The packages' scripts look for the directory in it. */
#define CONF_START "# Made by 'dtrace-cache enable' for " DTCACHE_LIBEXECDIR "/\n"
#define CONF_HARM "# The front is taken out, since DTrace failed with it.\n"

enum front_state {
	FRONT_DISABLED,
	FRONT_WAITING, /* it is in place, but no libdtrace is installed */
	FRONT_IN_PLACE,
	FRONT_PASSED_OVER, /* programs get a libdtrace without it */
	FRONT_UNFIT,	   /* it is taken out, or programs would be better off without it */
};

struct front {
	const char *root;
	char *conf_dir, *front_dir;   /* as paths on this system */
	char conf_name[NAME_MAX + 1]; /* empty unless the cache is enabled */
	bool is_ours;		      /* this installation has enabled it, and no other */
	bool has_harmed;	      /* our file in CONF_DIR has the line CONF_HARM */
	struct blob installed;	      /* the bytes of INSTALLED_FRONT; empty if it is missing */

	/* What front_survey() finds: */
	struct loader_cache cache;
	struct links links;
	bool is_in_cache;
	const char *real; /* the libdtrace that programs get without us, inside the root; or NULL */
	bool is_unsuitable; /* the front cannot stand for that one */
	bool real_is_copy;  /* that one is unsuitable since it is a front, and needs our links */
	enum front_state state;
	struct error why; /* for the last two states, and for a failure */
};

/*
 * front_survey() runs the ldconfig of the system below @root; front_open() runs nothing. Free
 * @front in any case.
 */
int front_open(struct front *front, const char *root, struct error *err);
int front_survey(struct front *front);
void front_free(struct front *front);

/* Fails if the loader would follow @links to a file that its cache lacks, such as an empty one. */
int front_check_links(const struct front *front, const struct links *links, struct error *err);

/* Fails if there is a real libdtrace, and the loader would not follow @links to it. */
int front_check_leads_to_real(const struct front *front, const struct links *links,
			      struct error *err);

/* True if the root is ours, so that its DTrace can be given a real trial. */
bool front_is_here(const struct front *front);

// SPDX-License-Identifier: MIT
/*
 * Puts the front in place, and takes it out. DTrace can start at every step of either, and each can
 * be repeated after a crash. Both survey the front again.
 *
 *   in:   the links, the front, our line in the configuration, ldconfig
 *   out:  our line, ldconfig, a pause for starts that are under way, the front, the links
 */
#pragma once

#include "tools/enable/front.h"

/* Where the front belongs on one system. */
struct placement {
	struct position position;
	struct links links;
};

/*
 * Takes a surveyed front. Fails if it has no safe place, or if installation_check() does. Free the
 * zeroed @out in any case.
 */
int placement_find(const struct front *front, struct placement *out, struct error *err);
void placement_free(struct placement *place);

/* True if front_put_in() would find nothing to change, not even installation_hash(). */
bool front_is_at(const struct front *front, const struct placement *place);

/* True if it was taken out for harm, and installation_hash() is what it was then. */
bool front_has_harmed_as_it_is(const struct front *front);

int front_put_in(struct front *front, const struct placement *place, struct error *err);

/* Unless the cache is disabled, our file in CONF_DIR stays as a sign, and names no directory. */
enum absence {
	OUT_DISABLED,
	OUT_FOR_NOW,
	OUT_FOR_HARM, /* a renewal leaves it out until DTrace or a library has changed */
};

int front_take_out(struct front *front, enum absence absence, struct error *err);

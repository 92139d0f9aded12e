/* SPDX-License-Identifier: MIT */
/*
 * The modules that a session has been asked for. A module is known by its name and by the hash of
 * its BTF, so one that comes back changed gets new types while the old ones stay valid. Call these
 * under the lock, on a session that has types.
 */
#pragma once

#include "libdtrace/session.h"

/* Gives the dictionary and the module's own spelling of its name. */
int module_dict(struct dtcache_session *session, const char *name, struct dtcache_type *out,
		struct error *err);
int module_empty_dict(struct dtcache_session *session, const char *name, struct dtcache_type *out,
		      struct error *err);
int module_btf(struct dtcache_session *session, const char *name, const struct parsed_btf **out,
	       struct error *err);
void module_free_all(struct dtcache_session *session);

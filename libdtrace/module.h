/* SPDX-License-Identifier: MIT */
/*
 * The modules that a session has been asked for. A module is known by its name and by the hash of
 * its BTF, so one that comes back changed gets new types while the old ones stay valid.
 *
 * Call these under the lock, on a session that has types. Where a module must be converted they let
 * go of the lock meanwhile, so the session's list of modules may be another one afterwards.
 */
#pragma once

#include "libdtrace/state.h"

/* Both set ->dict, and set ->module to the name with underscores for dashes. */
int module_dict(struct dtcache_session *session, const char *name, struct dtcache_type *out,
		struct error *err);
int module_empty_dict(struct dtcache_session *session, const char *name, struct dtcache_type *out,
		      struct error *err);

/* As module_dict(), with the module's BTF taken from the file @path. */
int module_dict_of_file(struct dtcache_session *session, const char *name, const char *path,
			struct dtcache_type *out, struct error *err);

/* Gives the module's CTF without having libctf open it. @out lasts as long as the session. */
int module_dictionary(struct dtcache_session *session, const char *name,
		      const struct dictionary **out, struct error *err);

int module_btf(struct dtcache_session *session, const char *name, const struct parsed_btf **out,
	       struct error *err);
void module_free_all(struct dtcache_session *session);

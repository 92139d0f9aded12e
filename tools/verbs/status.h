// SPDX-License-Identifier: MIT
/* What `status` has found out, and the files that print it. */
#pragma once

#include "cache/upkeep/catalog.h"
#include "cache/upkeep/counts.h"
#include "tools/cli/options.h"
#include "tools/enable/start.h"
#include "tools/entries/make_entry.h"

struct status {
	struct context context;
	struct stores stores;		    /* the context's, but also while the cache is off */
	struct setting_origin store_origin; /* of a store that is named */
	struct catalog catalog;

	struct source source;
	struct build survey;
	const struct entry *entry; /* that covers the source; or else that a start maps */
	struct error miss;
	bool hit, running;
	bool is_named;	  /* the options name a source, which need not be that of the next start */
	time_t last_used; /* of the source's types */

	bool opened_list;
	int functions_status; /* 0 if stored pieces make the list of traceable functions */
	struct error no_functions;

	const struct store *writable; /* NULL if nothing can be stored */
	struct error not_writable;

	struct counts counts;
	bool is_counting;
	struct error not_counting;

	struct front front;
	struct trial trial;
	struct cause cause;
};

void status_print_text(const struct status *s);
void status_print_json(const struct status *s);

/* The whole of `status --measure`. Returns an exit status. */
int status_measure(const struct options *options);

/* False if root's trace may find a list of traceable functions where this user has not. */
bool status_knows_functions(const struct status *s);

/* True if DTrace takes its types from us, but no store has them and none can get them. */
bool status_always_converts(const struct status *s);

/* The bytes that count against the cap. */
uint64_t status_size_of(const struct status *s, const struct store *store);

const char *status_place_of(const struct status *s, const struct entry *entry);
bool status_is_other_entry(const struct status *s, const struct item *item);
bool status_has_sources_pieces(const struct status *s, const struct item *item);
bool status_is_bad_file(const struct item *item);

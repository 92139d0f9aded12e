/* SPDX-License-Identifier: MIT */
/* The state of one types_cover(), shared by its three stages: cover.c, gather.c and replace.c. */
#pragma once

#include <pthread.h>

#include "cache/cover.h"
#include "cache/store/claim.h"

/* One module of the source. */
struct module_slot {
	struct member member; /* with data if the module was found or converted */
	struct blob converted;
	bool hashed; /* member.btf_hash is set */
	int status;  /* -ENOENT if it vanished */
	char *why;
};

struct job {
	struct kernel_types *types;
	const struct source *source;
	const struct cover_request *request;
	struct coverage *out;

	struct conversion vmlinux; /* if it was converted */
	struct member parent;
	struct type_ids type_ids;
	struct module_slot *slots; /* in the order of the source's list */

	pthread_mutex_t mutex; /* over types and all below, while modules are gathered */
	size_t done;
	int status;
	struct error *err;
	bool tried_lock;
	const struct store *store;
	int dir; /* of the writable store; if negative, out->why_not says why */
	struct claim lock;
};

/* Takes the store's lock, once, and then looks at the stores again. */
void job_lock(struct job *job);

/* Finds or converts every module of the source. */
int job_gather_modules(struct job *job);

/* Makes the entry that takes the place of the old ones. */
int job_replace_entry(struct job *job);

struct member member_of_conversion(const char *name, const struct conversion *conversion,
				   const struct hash *btf_hash);

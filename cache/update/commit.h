/* SPDX-License-Identifier: MIT */
/*
 * The last step of an update: making an entry or an add-on of what a plan has converted.
 *
 * Each commit adds the new file to the plan's set, and gives it in @out. After a success the plan's
 * dictionaries must not be used again. After a failure the plan is as it was, and can be committed
 * in another way.
 */
#pragma once

#include "cache/store/claim.h"
#include "cache/update/plan.h"

/*
 * The writable store, with this kernel's lock in it. The lock only saves a crowd from converting
 * twice.
 */
struct writer {
	const struct store *store;
	int dir; /* if negative, no store can be written */
	struct error why_not;
	struct claim lock;
};

#define WRITER_NONE                           \
	{                                     \
		.dir = -1, .lock = CLAIM_NONE \
	}

/* Waits for the lock, for LOCK_WAIT_SECONDS at most. Others may have stored something by then. */
void writer_open(struct writer *writer, const struct context *context, const struct key *key);
void writer_close(struct writer *writer);

enum commit_kind {
	COMMIT_ENTRY,	     /* vmlinux and every module */
	COMMIT_ADD_ON,	     /* every module */
	COMMIT_ADD_ON_OF_NEW /* the modules that were converted */
};

/* If this replaces an entry, its undamaged modules that the plan lacks are carried over. */
int commit_to_store(struct plan *plan, const struct writer *writer, enum commit_kind kind,
		    const struct entry **out, struct error *err);

/* To the file @path; or, if that is a directory or ends in a slash, into it. */
int commit_to_path(struct plan *plan, const char *path, enum commit_kind kind,
		   const struct entry **out, struct error *err);

/* Keeps what was converted for this process alone. */
int commit_to_memory(struct plan *plan, struct error *err);

/* Records the modules that the converter has refused. */
void commit_refusals(struct plan *plan, const struct writer *writer);

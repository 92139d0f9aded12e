/* SPDX-License-Identifier: MIT */
/*
 * When a kernel's types were last used. A start may not write to a store, so it leaves two traces:
 *
 *	the note BUILDID-HASH                  its mtime is exact, but lasts only for this boot
 *	the store's file .usage/BUILDID-HASH   which it reads, so that the kernel sets its atime
 *
 * The kernel does that as it does for a library, and skips it on a frozen file system. With
 * relatime it does it only once a day, and with noatime never. So whoever writes to the store
 * anyway copies the note's time to both times of that file. The entry's own atime would not do,
 * since `list` and `verify` read entries too.
 *
 * Failures are ignored.
 */
#pragma once

#include <time.h>

#include "cache/source/key.h"
#include "cache/store/store.h"

struct last_use {
	time_t time;	      /* 0 for never */
	time_t at_the_latest; /* a day more, if only an access time tells */
};

void last_use_note(const struct stores *stores, const struct key *key);

/* Looks in every store. */
struct last_use last_use_find(const struct stores *stores, const struct key *key);

/* Gives each kernel that has types in @store, which is open as @dir, its file and its time. */
void last_use_save(const struct stores *stores, const struct store *store, int dir);

/* Removes the file of @key from the open store @dir; or, for NULL, all of them. */
void last_use_forget(const struct store *store, int dir, const struct key *key);

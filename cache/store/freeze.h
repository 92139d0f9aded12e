/* SPDX-License-Identifier: MIT */
/*
 * Tells whether a store's file system is frozen, as it is for a snapshot. Any write then sleeps
 * until the thaw, and not even SIGKILL ends that.
 *
 * Linux has no call that asks. But it skips the update of an access time on a frozen file system,
 * and does not wait. So a store has an empty file, .freeze-test, whose access time every read
 * should move. Its modification time lies in the future, since relatime would otherwise move it
 * only once a day. @dir is the open store.
 */
#pragma once

#include <stdbool.h>

/* For a writer: makes that file. A failure is ignored. */
void freeze_prepare(int dir);

/* Never waits. False if it cannot be told: without that file, or without access times. */
bool freeze_is_on(int dir);

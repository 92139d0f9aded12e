// SPDX-License-Identifier: MIT
/*
 * A stream that gives the bytes of another, which a thread reads a little ahead:
 *
 *	file --thread--> | chunk | chunk | ... | --> the stream's reader
 *
 * The bytes pass through memory, so nothing on the way can fail. A read of the file that fails
 * reaches the reader at its place among the bytes, and with its errno.
 */
#pragma once

#include <stdio.h>

struct read_ahead;

/*
 * Takes over @file, and returns the stream; or returns @file itself, if that cannot be had.
 * @running is set for as long as the thread runs, and must last until read_ahead_stop().
 */
FILE *read_ahead_start(FILE *file, struct read_ahead **running);

/* Ends the thread, if it still runs. A stream that is still open reads on by itself. */
void read_ahead_stop(struct read_ahead **running);

// SPDX-License-Identifier: MIT
/*
 * Finds out what `sudo dtrace` starts. If sudo has started this very program, our PATH is the one
 * that it searches for that user. Otherwise sudo is asked for root.
 *
 * It cannot be asked for anybody else: `sudo -l -U USER dtrace` searches root's path, and for a
 * user who asks without a password sudo logs a failed attempt.
 */
#pragma once

#include "cache/base/error.h"

struct sudo_answer {
	enum {
		SUDO_ABSENT,
		SUDO_UNKNOWN,
		SUDO_COVERED,
		SUDO_LEFT_OUT,
	} verdict;
	struct error detail; /* what sudo starts and for whom, or why that is unknown */
};

void sudo_ask(struct sudo_answer *out);

/*
 * A line for the end of sudoers, with which sudo finds the launcher first. It gives nobody a
 * directory of another user's. NULL if there is no such line, as when no secure_path applies.
 */
char *sudo_line_for_launcher(void);

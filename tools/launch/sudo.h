// SPDX-License-Identifier: MIT
/*
 * Asks sudo what `sudo dtrace` starts, for the user who has called us through sudo, or else for
 * root. sudo only lists, and runs nothing. No other user asks, since sudo would log that as an
 * attempt without a password.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "cache/base/error.h"

struct sudo_answer {
	enum {
		SUDO_UNKNOWN,
		SUDO_COVERED,
		SUDO_LEFT_OUT,
	} verdict;
	struct error detail; /* why it is unknown, or what sudo finds in our place */
};

void sudo_ask(struct sudo_answer *out);

/* Returns false if sudo has no secure_path, and so searches its caller's PATH. */
bool sudo_secure_path(char out[PATH_MAX]);

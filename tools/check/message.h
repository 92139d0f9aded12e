// SPDX-License-Identifier: MIT
/* The error with which DTrace has refused a script, taken from what it has printed. */
#pragma once

#include <limits.h>
#include <stdbool.h>

struct message {
	char tag[32];	     /* DTrace's name for the error, such as D_TYPE_MEMBER; or empty */
	char file[PATH_MAX]; /* the script, or a file of a library */
	unsigned int line;   /* or 0 */
	char *words;	     /* on the heap, on one line, with what cannot be seen as \xNN */
};

/*
 * Fills the zeroed @out from a line such as
 *
 *	dtrace: failed to compile script a.d: [D_SYNTAX] "io.d", line 3: syntax error
 *	                                       tag        file        line words
 *
 * Returns true if DTrace has refused the script at @path or one of its options. Otherwise ->words
 * are DTrace's last words, whatever those are about.
 */
bool message_read(const char *printed, const char *path, struct message *out);

bool message_has_tag(const struct message *message, const char *tag);

/* The module that a depends_on has asked for in vain, or NULL. No hook sees DTrace seek it. */
const char *message_required_module(const struct message *message);

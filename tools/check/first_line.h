// SPDX-License-Identifier: MIT
/*
 * What a script's "#!" line passes to DTrace. Linux hands all that follows the interpreter over as
 * one argument, carriage return and all. `env -S` splits that, and heeds quotes.
 *
 *	#!/usr/bin/env -S dtrace -q -s	words: dtrace, -q, -s
 *	#!/usr/sbin/dtrace -q -s	the same, but cannot_start: DTrace would get "-q -s"
 */
#pragma once

#include "tools/cli/allocate.h"

typedef VECTOR(char *) word_list;

struct first_line {
	char *text;	    /* that holds the words */
	word_list words;    /* DTrace's name and its arguments, as they were meant; or none */
	char *cannot_start; /* why running the file would not start DTrace with those; or NULL */
	bool sets_options_by_env;
	bool is_of_another_language;
};

/* Fills the zeroed @out. */
void first_line_read(const char *script, struct first_line *out);
void first_line_free(struct first_line *line);

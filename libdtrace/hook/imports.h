// SPDX-License-Identifier: MIT
/*
 * Redirects the calls that one shared library makes to others, by rewriting its table of imports.
 * No other caller in the process is affected, so a replacement may call the function that it
 * replaces by its plain name.
 *
 *	const struct redirection table[] = { REDIRECT(fopen, my_fopen), { NULL, NULL } };
 *
 *	imports_redirect(dtrace_open, table);	now libdtrace's fopen() is my_fopen()
 */
#pragma once

#include <stdbool.h>

/* A table of these ends with a NULL name. */
struct redirection {
	const char *name;
	void (*replacement)(void);
};

#define REDIRECT(name, replacement)                  \
	{                                            \
#name, (void (*)(void))(replacement) \
	}

/*
 * @inside is any address in the library. Names that it does not import are passed over, but it is a
 * failure if nothing is rewritten.
 */
bool imports_redirect(const void *inside, const struct redirection *table);

/*
 * Redirects one name, and sets @replaced to the old target. With lazy binding that is the loader's
 * stub, and must not be called.
 */
bool imports_replace(const void *inside, struct redirection one, void (**replaced)(void));

/* True if the library calls @name, and does not define it itself. */
bool imports_include(const void *inside, const char *name);

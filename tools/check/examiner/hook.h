// SPDX-License-Identifier: MIT
/*
 * Hooks in libdtrace's table of imports. One that does not attach ends the program: a libdtrace
 * that calls its own functions directly would show us no probes, and would let a pragma write
 * files.
 */
#pragma once

#include <dlfcn.h>

#include "libdtrace/hook/imports.h"
#include "libdtrace/hook/real.h"

/* Returns where the calls went before: to the function itself, or to the adapter. */
void (*hook_attach(struct redirection hook))(void);

#define HOOK(name, replacement) \
	((__typeof__(replacement) *)hook_attach((struct redirection)REDIRECT(name, replacement)))

/* For a function that the examiner exports: the adapter's, or else the library's own. */
#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

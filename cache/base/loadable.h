/* SPDX-License-Identifier: MIT */
/*
 * The guard for every library of ours that a start of DTrace loads. The loader maps a library
 * without looking, so one that is cut short or has a bad block kills the program with SIGBUS. One
 * that a power cut has left with zeros for its end does so with SIGSEGV.
 */
#pragma once

#include "cache/base/error.h"

/* Returns 0 if the file is none of those. */
int loadable_check(const char *path, struct error *err);

/* SPDX-License-Identifier: MIT */
/* The second step of an update: converting, in memory, what a plan has found missing. */
#pragma once

#include "cache/update/plan.h"

/* Replaces a module's CTF by a compressed one. Returns 0 or -ENOMEM. */
typedef int ctf_compressor(struct blob *ctf);

/*
 * Converts vmlinux if the set has no base, and every missing module; with @compress, also those
 * that are stored uncompressed. Bad BTF for vmlinux is a failure. The log names what was converted
 * and what is left out.
 */
int convert_missing(struct plan *plan, ctf_compressor *compress, struct error *err);

/* Only names in the log what is left out, for a caller that has found nothing to convert. */
void convert_log_left_out(const struct plan *plan);

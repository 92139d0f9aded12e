/* SPDX-License-Identifier: MIT */
/* Lets questions be asked of an entry, by turning its CTF back into BTF. */
#pragma once

#include "tools/kernel/model.h"

/*
 * Opens @browser, which has its settings, on the entry @path and the add-ons that lie beside it.
 * If @path is an add-on, its entry must lie there.
 */
int readback_open(struct browser *browser, const char *path, struct error *err);

// SPDX-License-Identifier: MIT
/* Lets questions be asked of an entry, by turning its CTF back into BTF. */
#pragma once

#include "cache/base/log.h"
#include "cache/entry/set.h"
#include "cache/source/modules.h"
#include "tools/kernel/btf/reader.h"

/*
 * Fills the zeroed @set with the entry @path and the add-ons that lie beside it, and opens
 * @vmlinux. If @path is an add-on, its entry must lie there.
 */
int readback_open(struct entry_set *set, const char *path, const struct log *log,
		  struct btf_reader *vmlinux, struct error *err);
int readback_list_modules(const struct entry_set *set, module_list *out, struct error *err);
int readback_module(const struct entry_set *set, const struct btf_reader *vmlinux, const char *name,
		    struct blob *out, struct error *err);

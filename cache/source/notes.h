/* SPDX-License-Identifier: MIT */
/* The GNU build-id among a run of ELF notes. */
#pragma once

#include "cache/base/error.h"
#include "cache/source/key.h"

/* Leaves @out alone and returns false if there is none. Notes that are cut short end the search. */
bool notes_find_build_id(const uint8_t *notes, size_t size, bool big_endian, struct build_id *out);

/* A kernel that has no build-id gives an empty one. */
int notes_running_build_id(struct build_id *out, struct error *err);

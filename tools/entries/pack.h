/* SPDX-License-Identifier: MIT */
/* Compresses CTF in the way that libctf reads. Only the command links this. */
#pragma once

#include "cache/base/blob.h"

/* Returns 0 or -ENOMEM. */
int pack_dictionary(struct blob *dict);

// SPDX-License-Identifier: MIT
/* The calls of libdtrace that come to us. Each table is in the file of its name. */
#pragma once

#include "libdtrace/hook/imports.h"

extern const struct redirection libc_redirections[], libctf_redirections[], search_redirections[];

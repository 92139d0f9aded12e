/* SPDX-License-Identifier: MIT */
/* The running kernel's list of traceable functions, for a program that links the decompressors. */
#pragma once

#include "cache/functions/functions.h"

/* Opens the list wherever tracefs is mounted. Close @out in any case. */
int running_list_open(struct functions_request *out, const struct context *context,
		      struct error *err);
void running_list_close(struct functions_request *request);

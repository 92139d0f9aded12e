/* SPDX-License-Identifier: MIT */
/* Compares the arguments of an sdt or a syscall probe in two kernels. */
#pragma once

#include "tools/cli/json.h"
#include "tools/query/event.h"

/*
 * One of the two is NULL if its kernel lacks the probe. Prints what differs, or adds it to @results
 * if that is not NULL. Returns whether anything does.
 */
bool event_changes_show(const struct event *old, const struct event *new, json_object *results);

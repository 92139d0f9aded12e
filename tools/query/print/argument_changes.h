// SPDX-License-Identifier: MIT
/* Prints the changes of a probe's arguments. */
#pragma once

#include "tools/cli/json.h"
#include "tools/query/arguments.h"

/* A line for each that the types of the two probes do not show already. */
void argument_changes_print(const argument_changes *changes, enum probe_kind kind);
void argument_changes_to_json(const argument_changes *changes, json_object *to);

/* Says on standard error which arguments of two probes that do not differ are doubtful. */
void argument_changes_note_doubts(const char *name, const argument_changes *changes);

/*
 * Compares two sdt or syscall probes, of which one is zeroed if its kernel lacks it. Prints what
 * differs, or adds it to @results if that is not NULL. Returns whether anything does.
 */
bool event_changes_show(const struct probe *old, const struct probe *new, json_object *results);

// SPDX-License-Identifier: MIT
/* The examiner's side of protocol.h. */
#pragma once

#include <stdbool.h>

#include "tools/check/examiner/protocol.h"

#define EXPORTED __attribute__((visibility("default")))

/* Returns false unless `check` has started this program, and it has libdtrace. */
bool notes_open(void);
bool notes_are_open(void);

void notes_set_in_library(bool is_in_library);

/* For what the examiner itself has DTrace compile. */
void notes_mute(bool mutes);

/* It ends the program if it cannot write, since a lost note could turn a verdict. */
void note(enum note_kind kind, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Tells `check` why it can have no verdict, and ends the program. */
__attribute__((noreturn, format(printf, 1, 2))) void give_up(const char *format, ...);

// SPDX-License-Identifier: MIT
/* Names of types among the operands, where they may have been typed without quotes. */
#pragma once

/*
 * Takes the next name off @operands, which must have one: `struct inode` and `unsigned long` are
 * one name each. Returns it on the heap.
 */
char *names_take(char ***operands);

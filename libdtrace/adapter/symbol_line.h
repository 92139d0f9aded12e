// SPDX-License-Identifier: MIT
/*
 * DTrace 2.0.7 takes each of the kernel's 200,000 symbols apart with sscanf(), which is over a
 * third of all its work before a trace. This does the same for a plain line in a fraction of the
 * time.
 */
#pragma once

/* As sscanf(), to which it leaves every other format, and every line that is at all unusual. */
int symbol_line_scan(const char *line, const char *format, ...);

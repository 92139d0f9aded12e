// SPDX-License-Identifier: MIT
/* Answers from the stage whatever DTrace asks about the kernel: its files, its release, and BPF. */
#pragma once

/* Call it before DTrace opens its handle. */
void kernel_attach(void);

/* Gives up unless DTrace has read the stage, as it must have before it compiles. */
void kernel_check_was_read(void);

/* SPDX-License-Identifier: MIT */
/* What a libFuzzer target defines. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

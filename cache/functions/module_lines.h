/* SPDX-License-Identifier: MIT */
/*
 * The lines that the kernel would list for a module, worked out from the module's file.
 *
 * The file has a table of the sites that ftrace can patch. The kernel sorts them by address, drops
 * those in the sections that it frees after loading, and names each by the nearest symbol before
 * it. Of several symbols at one address it takes the first in the symbol table.
 *
 * Only x86-64 and arm64 are understood. A file is refused wherever the answer would depend on
 * something that it does not show, such as a kernel's configuration.
 */
#pragma once

#include "cache/entry/pieces.h"

#define ENDBR64_SIZE 4
#define ARM64_INSTRUCTION_SIZE UINT64_C(4)

/* @object has been read from @elf. Free the zeroed @lines in any case. */
int module_lines_make(struct Elf *elf, const struct btf_object *object, const char *path,
		      struct piece_id *id, struct blob *lines, struct error *err);

/*
 * Some kernels cut long names short. Some that clang has built cut off its suffixes, such as
 * ".llvm.123" or "$abc", but none cuts off those of gcc.
 */
bool function_name_is_portable(const char *name);

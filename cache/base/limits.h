/* SPDX-License-Identifier: MIT */
/* The largest input that is accepted. docs/reliability.md sets these beside real kernels. */
#pragma once

#define MIB (1024u * 1024u)

#define LIMIT_BTF_SIZE (256 * MIB)
#define LIMIT_DICT_SIZE (512 * MIB)
#define LIMIT_UNPACKED_SIZE (512 * MIB)
#define LIMIT_UNPACKED_IN_TRACE (96 * MIB) /* of a module that no script has named */
#define LIMIT_FUNCTIONS_SIZE (256 * MIB)
#define LIMIT_TYPES 4000000u
#define LIMIT_MODULES 100000u
#define LIMIT_NAME_LENGTH 4096u
#define LIMIT_SYMBOLS 4000000u
#define LIMIT_SEGMENTS 64u

/* Of a symbol's name: no kernel is built with a longer one. */
#define LIMIT_KALLSYMS_NAME 511u

/* Of a function's name: kernels before 6.1 print no more. */
#define LIMIT_SYMBOL_LENGTH 127

/* Structs and arrays inside one another: libctf recurses on these. */
#define LIMIT_NESTING 1000u

/* Typedefs and qualifiers between a bit-field and its integer. */
#define LIMIT_BITFIELD_ALIASES 256u

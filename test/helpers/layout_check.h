/* SPDX-License-Identifier: MIT */
/* What a program of random_program.c calls, with what its compiler says. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

void check_all(void);
void check_size(const char *type, const char *variable, size_t size);
void check_member(const char *type, const char *member, size_t offset, size_t size);
void check_bits(const char *type, const char *member, const void *ones, size_t size,
		bool is_signed);
void check_enumerator(const char *type, const char *name, int value);

#define CHECK_SIZE(type, variable) check_size(#type, #variable, sizeof(type))
#define CHECK_MEMBER(type, member) \
	check_member(#type, #member, offsetof(type, member), sizeof(((type *)0)->member))
#define CHECK_ENUMERATOR(type, name) check_enumerator(#type, #name, name)

/* A bit-field has no offsetof, so it is filled with ones and looked for. */
#define CHECK_BITS(type, member)                                                  \
	do {                                                                      \
		static type ones;                                                 \
		ones.member = -1;                                                 \
		check_bits(#type, #member, &ones, sizeof(ones), ones.member < 0); \
	} while (0)

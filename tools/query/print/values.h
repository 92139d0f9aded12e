// SPDX-License-Identifier: MIT
/* The parts that the output of type, find and diff has in common. */
#pragma once

#include "tools/cli/json.h"
#include "tools/cli/strbuf.h"
#include "tools/kernel/btf/symbol.h"

/*
 * Adds @indent, a comment of C or D, and a newline. Whatever the text holds, it is safe for a
 * terminal and stays within the comment.
 */
void write_comment(struct strbuf *to, const char *indent, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* True for an enum of an entry that is wide enough to have had values which CTF cannot hold. */
bool enum_may_lack_values(const struct btf_reader *btf, const struct btf_type *t);

/* name, kind and module. */
void symbol_to_json(json_object *to, const struct symbol *symbol);

/* offset; and for a bit-field, bit and bits. @offset is in bits. */
void position_to_json(json_object *to, uint64_t offset, uint32_t bits);

/* size, which is null if it is negative. */
void size_to_json(json_object *to, int64_t size);

/* value; and since many readers of JSON round a large number, value_text. */
void value_to_json(json_object *to, const struct enumerator *enumerator);

/* name, and the list of @changes (arguments.h). */
void member_changes_to_json(json_object *to, const char *name, unsigned int changes);

// SPDX-License-Identifier: MIT
#include "cache/lookup/query/rows.h"

bool rows_next(struct rows *rows, struct row *out)
{
	uint64_t end;

	if (rows->next == btf_vlen(rows->type))
		return false;
	out->member = reader_member(rows->btf, rows->type, rows->next++);
	out->size = reader_size(rows->btf, out->member.type);
	out->hole = out->member.offset > rows->end ? out->member.offset - rows->end : 0;
	end = out->member.offset +
	      (out->member.bits ?: 8 * (uint64_t)(out->size > 0 ? out->size : 0));
	if (end > rows->end)
		rows->end = end;
	return true;
}

uint64_t rows_padding(const struct rows *rows)
{
	uint64_t size = 8ull * rows->type->size;

	return btf_is_struct(rows->type) && size > rows->end ? size - rows->end : 0;
}

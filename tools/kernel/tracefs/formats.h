// SPDX-License-Identifier: MIT
/*
 * The files events/SYSTEM/NAME/format of tracefs, all in one text. Each follows an empty line and a
 * line with its system:
 *
 *	system: skb
 *	name: kfree_skb
 *	ID: 1
 *	format:
 *		field:unsigned short common_type;	offset:0;	size:2;	signed:0;
 *		...
 */
#pragma once

#include "cache/base/blob.h"

#define FORMAT_HEADING "\nsystem: %s\nname: %s\n"

/* Returns the file of that event, and sets @size; or NULL. */
const char *formats_find(const struct blob *formats, const char *system, const char *name,
			 size_t *size);

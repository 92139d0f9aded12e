/* SPDX-License-Identifier: MIT */
/*
 * The lines of a clause that put arguments into variables.
 *
 * D gives a variable the type of its first use in the whole script, and cuts later values to that.
 * So a variable's name is made of the argument's name and its type, and of nothing else: any two
 * clauses then agree, whichever kernel or call they come from.
 *
 *	struct file *file	this->file
 *	struct sk_buff *skb	this->skb__sk_buff_p
 *	const char *name	this->name__const_char_ptr
 *	size_t count		this->count__size_t
 */
#pragma once

#include "tools/query/arguments.h"
#include "tools/cli/json.h"
#include "tools/cli/strbuf.h"

/* Gives each argument that has a cast its variable. Returns 0 or -ENOMEM. */
int assignments_name(struct arguments *arguments);

void assignments_write(struct strbuf *to, const struct arguments *arguments);
void assignments_write_result(struct strbuf *to, const struct arguments *arguments);

/* parameters, variadic and result. */
void assignments_to_json(json_object *to, const struct arguments *arguments);

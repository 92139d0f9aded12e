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

#include "tools/cli/json.h"
#include "tools/cli/strbuf.h"
#include "tools/kernel/probe.h"

struct assignment {
	const struct argument *argument;
	char *type;
	char *in_d;	/* such as "(struct bio *)arg0"; NULL if nothing reaches it */
	char *variable; /* likewise */
};

/* One for each argument, and then one for the result, if there is one. */
typedef VECTOR(struct assignment) assignment_list;

/* Fills the zeroed @out, which is to be freed in any case. Returns 0 or -ERR_LIMIT. */
int assignments_make(const struct probe *probe, assignment_list *out);
void assignments_free(assignment_list *assignments);

/* Writes that of the result, or else those of the arguments. */
void assignments_write(struct strbuf *to, const assignment_list *assignments, bool of_result);

/* parameters, variadic and result. */
void assignments_to_json(json_object *to, const assignment_list *assignments, bool is_variadic);

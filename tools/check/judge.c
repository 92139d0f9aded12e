// SPDX-License-Identifier: MIT
#include "tools/check/judge.h"

#include "cache/browse/declarator.h"

bool judge_is_of_script(const struct judge *judge, const struct report *report, const char *word)
{
	return !report->in_library &&
	       (script_mentions(judge->script, word) || judge->script->has_own_libraries ||
		!compilation_find(judge->there, report->kind, report->text, true));
}

void judge_drop_qualifiers(char *type)
{
	static const char *const words[] = { "const ", "volatile ", "const", "volatile" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		const size_t length = strlen(words[i]);

		for (char *at = type; (at = strstr(at, words[i]));) {
			if ((at == type || strchr(" *(", at[-1])) &&
			    (at[length - 1] == ' ' || strchr(",)", at[length])))
				memmove(at, at + length, strlen(at + length) + 1);
			else
				at++;
		}
	}
}

/* Compilers differ in how they record arrays, and a script cannot tell. */
static int describe(struct value *value, struct field *out)
{
	auto_free char *type = NULL;
	const struct btf_type *t;
	int ret = outline_value(value->btf, value->member, OVERLOOK_DIMENSIONS, out);

	ret = ret ?: spell_declaration(value->btf, out->member.type, "", 0, &type);
	if (ret)
		return ret;
	t = reader_type(value->btf, out->member.type);
	judge_drop_qualifiers(type);
	if (strcmp(type, "char") == 0)
		error_set(&value->type, "%s char",
			  btf_int_encoding(t) & BTF_INT_SIGNED ? "signed" : "unsigned");
	else
		error_set(&value->type, "%s", type);
	if (out->member.bits)
		error_set(&value->type, "%s:%u", value->type.text, out->member.bits);
	return 0;
}

int judge_compare_values(struct value *old, struct value *new)
{
	struct field before, after;
	int ret = describe(old, &before) ?: describe(new, &after);

	return ret ?: before.shape != after.shape && strcmp(old->type.text, new->type.text) != 0;
}

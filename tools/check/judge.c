// SPDX-License-Identifier: MIT
#include "tools/check/judge.h"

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

// SPDX-License-Identifier: MIT
#include "tools/check/examiner/hook.h"

#include "tools/check/examiner/notes.h"

void (*hook_attach(struct redirection hook))(void)
{
	void (*replaced)(void);

	if (!imports_replace(real.open, hook, &replaced))
		give_up("its libdtrace does not import %s, as when it is linked with -Bsymbolic",
			hook.name);
	return replaced;
}

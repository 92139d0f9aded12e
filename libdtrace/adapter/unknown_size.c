// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/unknown_size.h"

#include "libdtrace/adapter/handle.h"

#define DTRACE_PROBESPEC_NAME 3

static __thread char needed[128]; /* the name of the type */

ssize_t unknown_size_of(ctf_dict_t *dict, ctf_id_t id)
{
	const ssize_t size = ctf_type_size(dict, id);

	if (size >= 0 || ctf_errno(dict) != ECTF_INCOMPLETE || !handle_serves(dict))
		return size;
	ctf_type_name(dict, id, needed, sizeof(needed));
	return 0;
}

void unknown_size_reset(void)
{
	*needed = '\0';
}

void *unknown_size_check(struct dtrace_hdl *dtrace, void *program)
{
	const struct handle *handle = handle_find(dtrace);
	char text[sizeof(needed) + 160];

	if (!program || !*needed || !handle || !handle->parent)
		return program;
	/*
	 * The only way to set a handle's error is to compile a program that fails. "#line 0" keeps
	 * a line number out of the message.
	 */
	snprintf(text, sizeof(text),
		 "#line 0\n#error \"the size of %s is needed, but it is only declared, or is "
		 "defined after a pointer to it\"\n",
		 needed);
	unknown_size_reset();
	real.program_strcompile(dtrace, text, DTRACE_PROBESPEC_NAME, 0, 0, NULL);
	return NULL;
}

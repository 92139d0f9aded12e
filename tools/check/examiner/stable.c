// SPDX-License-Identifier: MIT
#include "tools/check/examiner/stable.h"

#include <limits.h>
#include <string.h>

#include "cache/base/vector.h"
#include "tools/check/examiner/hook.h"
#include "tools/check/examiner/notes.h"

#define DTRACE_PROBESPEC_NAME 3

int dtrace_program_exec(struct dtrace_hdl *dtrace, void *program, void *info);

/* Both belong to the handle. The program has only that probe, and is NULL until it is compiled. */
struct trial {
	const struct dtrace_probedesc *probe;
	void *program;
};

static VECTOR(struct trial) trials;
static bool is_compiling;

/* Of the probe that is being enabled. */
static struct search {
	bool is_on, has_found;
	char first[NAME_MAX];
} search;

void stable_remember(const struct dtrace_probedesc *probe)
{
	if (!is_compiling && vector_push(&trials, (struct trial){ .probe = probe }))
		give_up("out of memory");
}

static int take_found(struct dtrace_hdl *dtrace, const struct dtrace_probedesc *probe, void *unused)
{
	search.has_found = true;
	return 1;
}

void stable_watch(struct dtrace_hdl *dtrace, const struct dtrace_probedesc *description)
{
	if (!search.is_on)
		return;
	real.probe_iter(dtrace, description, take_found, NULL);
	if (!*search.first)
		snprintf(search.first, sizeof(search.first), "%s:%s:%s:%s", description->provider,
			 description->module, description->function, description->name);
}

void stable_compile(struct dtrace_hdl *dtrace)
{
	is_compiling = true;
	notes_mute(true);
	for_each(trial, &trials) {
		const struct dtrace_probedesc *probe = trial->probe;
		char text[NAME_MAX];

		snprintf(text, sizeof(text), "%s:%s:%s:%s", probe->provider, probe->module,
			 probe->function, probe->name);
		if (!trial->program)
			trial->program = real.program_strcompile(dtrace, text,
								 DTRACE_PROBESPEC_NAME, 0, 0, NULL);
	}
	notes_mute(false);
	is_compiling = false;
}

void stable_note_silent(struct dtrace_hdl *dtrace)
{
	for_each(trial, &trials) {
		search = (struct search){ .is_on = true };
		if (trial->program)
			NEXT(dtrace_program_exec)(dtrace, trial->program, NULL);
		if (*search.first && !search.has_found) {
			note(NOTE_SILENT, "%s:::%s", trial->probe->provider, trial->probe->name);
			note(NOTE_SOUGHT, "%s", search.first);
		}
	}
	search.is_on = false;
}

// SPDX-License-Identifier: MIT
#include "tools/enable/harm.h"

#include <stdio.h>
#include <string.h>

#include "tools/enable/runner.h"
#include "tools/kernel/package/root.h"

#define VERSION_SECONDS 30

enum question {
	PACKAGED_STARTS,
	STARTS, /* the one that a user gets by its name, which may be another */
	COMPILES,
	QUESTION_COUNT
};

static int ask_version(const struct front *front, char *dtrace, const struct variable *variables,
		       struct error *why)
{
	char *const in_root[] = { "chroot", (char *)front->root, dtrace, "-V", NULL };
	char *const *argv = front_is_here(front) ? in_root + 2 : in_root;
	const struct command command = { argv[0], argv, variables, .seconds = VERSION_SECONDS };
	auto_blob struct blob printed = { 0 };

	return child_run(&command, &printed, why);
}

/* LD_LIBRARY_PATH may be how this user gets past a front that stops everybody else. */
static int ask_packaged(const struct front *front, struct error *why)
{
	const struct variable no_path[] = { { "LD_LIBRARY_PATH", NULL }, { 0 } };

	return ask_version(front, PACKAGED_DTRACE, no_path, why);
}

/* Returns true for a yes, and otherwise says why not. */
static bool ask(const struct front *front, enum question question, char *dtrace,
		struct trial *trial, struct error *why)
{
	if (question == PACKAGED_STARTS)
		return ask_packaged(front, why) == 0;
	if (question == STARTS)
		return ask_version(front, dtrace, NULL, why) == 0;
	trial_run_plain(trial);
	*why = trial->failure;
	return trial->compiled;
}

/* The loader searches LD_LIBRARY_PATH before its cache. */
static int ask_past_front(const struct front *front, struct error *why)
{
	char dir[PATH_MAX];
	const struct variable past[] = { { "LD_LIBRARY_PATH", dir }, { 0 } };

	snprintf(dir, sizeof(dir), "%.*s", (int)(basename(front->real) - front->real), front->real);
	return ask_version(front, PACKAGED_DTRACE, past, why);
}

bool harm_is_suspected(const struct front *front)
{
	return front->real && root_has_file(front->root, PACKAGED_DTRACE) &&
	       ask_packaged(front, IGNORED) && ask_past_front(front, IGNORED) == 0;
}

bool harm_can_be_checked(const struct front *front)
{
	auto_free char *dtrace = front_is_here(front) ? runner_find_dtrace() : NULL;

	return front->real && (dtrace || root_has_file(front->root, PACKAGED_DTRACE));
}

int harm_check(struct front *front, const struct placement *place, struct showing *out,
	       struct error *err)
{
	auto_free char *dtrace = front_is_here(front) ? runner_find_dtrace() : NULL;
	const bool is_asked[QUESTION_COUNT] = {
		[PACKAGED_STARTS] = root_has_file(front->root, PACKAGED_DTRACE),
		[STARTS] = dtrace,
		[COMPILES] = dtrace,
	};
	bool has_failed[QUESTION_COUNT] = { false };
	struct error why[QUESTION_COUNT];
	int ret;

	for (enum question q = 0; q < QUESTION_COUNT; q++) {
		has_failed[q] = is_asked[q] && !ask(front, q, dtrace, &out->trial, &why[q]);
		out->was_tried |= is_asked[q];
		out->has_failed |= has_failed[q];
		if (has_failed[q])
			out->failure = why[q];
	}
	/* A DTrace that has no libdtrace to find is no worse off for the front. */
	if (!out->has_failed || !front->real)
		return 0;
	ret = front_take_out(front, OUT_FOR_NOW, err);
	for (enum question q = 0; !ret && q < QUESTION_COUNT; q++) {
		struct trial without = { 0 };

		out->is_harmed = has_failed[q] && ask(front, q, dtrace, &without, err);
		if (out->is_harmed)
			ret = fail(err, EIO, "DTrace fails with the front, and not without: %s",
				   why[q].text);
		free(without.dtrace);
	}
	return ret ?: front_put_in(front, place, err);
}

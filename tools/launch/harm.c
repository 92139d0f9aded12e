// SPDX-License-Identifier: MIT
#include "tools/launch/harm.h"

#include "tools/kernel/root.h"
#include "tools/launch/runner.h"

enum question {
	PACKAGED_STARTS,
	STARTS, /* the one that a user gets by its name, which may be another */
	COMPILES,
	QUESTION_COUNT
};

static int ask_version(const struct front *front, char *dtrace, struct error *why)
{
	char *const argv[] = { "chroot", (char *)front->root, dtrace, "-V", NULL };
	auto_blob struct blob printed = { 0 };

	return child_run(front_is_here(front) ? argv + 2 : argv, &printed, why);
}

/* Returns true for a yes, and otherwise says why not. */
static bool ask(const struct front *front, enum question question, char *dtrace,
		struct trial *trial, struct error *why)
{
	if (question != COMPILES)
		return ask_version(front, question == STARTS ? dtrace : PACKAGED_DTRACE, why) == 0;
	trial_run_plain(trial);
	*why = trial->failure;
	return trial->compiled;
}

int harm_check(struct front *front, const struct placement *place, bool thoroughly,
	       struct showing *out, struct error *err)
{
	auto_free char *dtrace = front_is_here(front) ? runner_find_dtrace() : NULL;
	const bool is_asked[QUESTION_COUNT] = {
		[PACKAGED_STARTS] = root_has_file(front->root, PACKAGED_DTRACE),
		[STARTS] = dtrace,
		[COMPILES] = dtrace && thoroughly,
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
	ret = front_take_out(front, true, err);
	for (enum question q = 0; !ret && q < QUESTION_COUNT; q++) {
		struct trial without = { 0 };

		if (has_failed[q] && ask(front, q, dtrace, &without, err))
			ret = fail(err, EIO, "DTrace fails with the front, and not without: %s",
				   why[q].text);
		free(without.dtrace);
	}
	return ret ?: front_put_in(front, place, err);
}

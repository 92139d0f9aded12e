// SPDX-License-Identifier: MIT
/* Has the installed DTrace compile a script once, and reads the examiner's notes of that. */
#pragma once

#include "tools/check/examiner/protocol.h"
#include "tools/check/message.h"
#include "tools/check/script.h"
#include "tools/check/stage.h"

struct compiler {
	char *dtrace;
	struct workspace workspace;
};

/*
 * Finds DTrace, and makes sure that the examiner gets into it. The programs that this process
 * starts have the examiner from then on. @out is zeroed.
 */
int compiler_open(struct compiler *out, struct error *err);

enum origin {
	OF_SCRIPT = 1,
	OF_LIBRARY = 2,
	OF_EITHER = 3
};

struct note {
	enum note_kind kind;
	enum origin origin;
	const char *text;
};

struct compilation {
	struct child dtrace;
	char *dir;

	/* Once it has ended: */
	struct blob noted;
	VECTOR(struct note) notes; /* in the order in which they came */
	bool succeeded;
	struct message error; /* if it has not */
};

/* Several may run at once. Free the zeroed @out in any case, but not while DTrace runs. */
int compilation_start(struct compilation *out, struct compiler *compiler,
		      const struct script *script, const struct stage *stage,
		      const struct view *view, struct error *err);

/* Call it once ->dtrace is due. It fails only if DTrace has given no verdict on the script. */
int compilation_finish(struct compilation *compilation, const struct compiler *compiler,
		       const struct script *script, struct error *err);

/* Leaves it zeroed. */
void compilation_free(struct compilation *compilation);

/* With a NULL @text, any note of that kind will do. */
const struct note *compilation_find(const struct compilation *compilation, enum note_kind kind,
				    const char *text, enum origin origin);

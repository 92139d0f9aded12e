// SPDX-License-Identifier: MIT
/* The calls of the program `dtrace` at which the examiner attaches, and looks on. */
#include <sys/stat.h>

#include "libdtrace/adapter/exports.h"
#include "tools/check/examiner/descriptions.h"
#include "tools/check/examiner/hook.h"
#include "tools/check/examiner/notes.h"
#include "tools/check/examiner/stable.h"
#include "tools/check/examiner/staged.h"
#include "tools/check/examiner/types.h"
#include "tools/check/examiner/watchdog.h"
#include "tools/check/examiner/withhold.h"

/* How many compilations are under way. The first loads the D libraries, so theirs nest in it. */
static unsigned int depth;
static bool is_opening, is_attached;

__attribute__((constructor)) static void announce(void)
{
	if (notes_open())
		note(NOTE_PRESENT, "%s", "");
}

struct dtrace_hdl *dtrace_open(int version, int flags, int *error)
{
	struct dtrace_hdl *dtrace;

	if (!notes_are_open() || is_attached)
		return NEXT(dtrace_open)(version, flags, error);
	watchdog_start();
	if (!imports_include(real.open, "ctf_lookup_by_name"))
		give_up("its libdtrace has libctf linked statically");
	kernel_attach();
	is_opening = true;
	dtrace = NEXT(dtrace_open)(version, flags, error);
	is_opening = false;
	if (!dtrace)
		return NULL;
	options_attach(dtrace);
	probes_attach();
	types_attach();
	HOOK(dtrace_program_fcompile, dtrace_program_fcompile);
	is_attached = true;
	return dtrace;
}

/* As it opens, libdtrace compiles some definitions of its own. */
static void set_depth(unsigned int new_depth)
{
	if (!notes_are_open() || is_opening)
		return;
	if (!is_attached)
		give_up("it has not opened its handle with dtrace_open");
	kernel_check_was_read();
	depth = new_depth;
	options_set_compiling(depth > 0);
	notes_set_in_library(depth > 1);
	if (!depth)
		watchdog_relax();
}

void *dtrace_program_fcompile(struct dtrace_hdl *dtrace, FILE *file, unsigned int flags, int argc,
			      char *const *argv)
{
	void *program;
	struct stat st;

	set_depth(depth + 1);
	program = NEXT(dtrace_program_fcompile)(dtrace, file, flags, argc, argv);
	if (!program && depth > 1 && fstat(fileno(file), &st) == 0)
		note(NOTE_REFUSED_LIBRARY, FILE_ID_FORMAT, (uintmax_t)st.st_dev,
		     (uintmax_t)st.st_ino);
	if (program && depth == 1) {
		note(NOTE_COMPILED, "%s", "");
		stable_compile(dtrace);
	}
	set_depth(depth - 1);
	return program;
}

void *dtrace_program_strcompile(struct dtrace_hdl *dtrace, const char *text, int last_field,
				unsigned int flags, int argc, char *const *argv)
{
	void *program;

	set_depth(depth + 1);
	program = NEXT(dtrace_program_strcompile)(dtrace, text, last_field, flags, argc, argv);
	set_depth(depth - 1);
	return program;
}

/* By now `dtrace` has printed its error, which asking about probes would have replaced. */
void dtrace_close(struct dtrace_hdl *dtrace)
{
	probes_note_rest(dtrace);
	stable_note_silent(dtrace);
	NEXT(dtrace_close)(dtrace);
}

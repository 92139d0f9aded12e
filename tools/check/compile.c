// SPDX-License-Identifier: MIT
#include "tools/check/compile.h"

#include <sys/wait.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "tools/check/examiner/withheld.h"
#include "tools/enable/launch.h"

#define CANNOT_SEE "%s: check cannot see into this DTrace: %s"
#define NOTES_FILE "notes"

/* No compilation takes nearly so long, even in an emulator. */
#define TIME_LIMIT_SECONDS 600

const struct note *compilation_find(const struct compilation *compilation, enum note_kind kind,
				    const char *text, enum origin origin)
{
	for_each(note, &compilation->notes) {
		if (note->kind == kind && note->origin & origin &&
		    (!text || strcmp(note->text, text) == 0))
			return note;
	}
	return NULL;
}

void compilation_free(struct compilation *compilation)
{
	child_free(&compilation->dtrace);
	free(compilation->dir);
	blob_free(&compilation->noted);
	vector_free(&compilation->notes);
	free(compilation->error.words);
	*compilation = (struct compilation){ 0 };
}

/* @arguments start with the program's name. */
static int start(struct compilation *out, struct compiler *compiler, char *const *arguments,
		 struct error *err)
{
	auto_free char *notes = xasprintf("%s/" NOTES_FILE, out->dir);
	const struct command command = { compiler->dtrace, arguments, .seconds = TIME_LIMIT_SECONDS,
					 .in_new_session = true };
	const int ret = workspace_append(out->dir, NOTES_FILE, &(struct blob){ 0 }, err);

	runner_set_variable(NOTES_VARIABLE, notes);
	return ret ? ret : workspace_start(&compiler->workspace, &command, &out->dtrace, err);
}

int compilation_start(struct compilation *out, struct compiler *compiler,
		      const struct script *script, const struct stage *stage,
		      const struct view *view, struct error *err)
{
	int ret = workspace_add_directory(&compiler->workspace, &out->dir, err);

	if (!ret)
		ret = stage_set(stage, view, out->dir, err);
	return ret ? ret : start(out, compiler, script->arguments.items, err);
}

static int read_results(struct compilation *compilation, struct error *err)
{
	auto_free char *path = xasprintf("%s/" NOTES_FILE, compilation->dir);
	struct blob *noted = &compilation->noted;
	int ret = child_finish(&compilation->dtrace, err);

	if (!ret)
		ret = file_load(path, LIMIT_UNPACKED_SIZE, noted, err);
	workspace_remove_directory(compilation->dir);
	xprintf(noted, "%s", "");
	for (size_t at = 0, length; !ret && at < noted->size; at += length + 1) {
		const char *text = (const char *)noted->data + at;

		length = strlen(text);
		if (length >= 2)
			xpush(&compilation->notes,
			      (struct note){ (enum note_kind)text[0],
					     text[1] == 'L' ? OF_LIBRARY : OF_SCRIPT, text + 2 });
	}
	return ret;
}

int compilation_finish(struct compilation *compilation, const struct compiler *compiler,
		       const struct script *script, struct error *err)
{
	const char *dtrace = compiler->dtrace, *words;
	const struct child *child = &compilation->dtrace;
	const struct note *obstacle;
	const int ret = read_results(compilation, err);

	if (ret)
		return ret;
	obstacle = compilation_find(compilation, NOTE_GAVE_UP, NULL, OF_EITHER);
	if (obstacle)
		return fail(err, ENOTSUP, CANNOT_SEE, dtrace, obstacle->text);
	if (compilation_find(compilation, NOTE_OUT_OF_TIME, NULL, OF_EITHER))
		return fail(err, ETIME, "%s: the preprocessor has not ended in %d seconds",
			    script->path, PREPROCESSOR_SECONDS);
	if (child->timed_out)
		return fail(err, ETIME, "%s: %s has not ended in %d seconds", script->path, dtrace,
			    TIME_LIMIT_SECONDS);
	/* A wrapper may hide the exit status. */
	if (message_read((const char *)child->printed.data, script->path, &compilation->error))
		return 0;
	words = compilation->error.words;
	if (WIFSIGNALED(child->status))
		return fail(err, EIO, "%s: %s has crashed on it (%s)%s%s", script->path, dtrace,
			    strsignal(WTERMSIG(child->status)), *words ? ": " : "", words);
	if (child->status)
		return fail(err, EIO, "%s: %s%s", dtrace, words,
			    geteuid() ? " (check needs root, as DTrace does to compile)" : "");
	compilation->succeeded = compilation_find(compilation, NOTE_COMPILED, NULL, OF_EITHER);
	if (!compilation->succeeded)
		return fail(err, EIO, "%s: %s has ended without compiling it%s%s", script->path,
			    dtrace, *words ? ": " : "", words);
	return 0;
}

int compiler_open(struct compiler *out, struct error *err)
{
	cleanup(compilation_free) struct compilation version = { 0 };
	char *const arguments[] = { "dtrace", "-V", NULL };
	const char *why;
	int ret;

	out->dtrace = runner_find_dtrace();
	if (!out->dtrace)
		return fail(err, ENOENT, "check needs DTrace, which is not installed");
	for (size_t i = 0; i < ARRAY_SIZE(withheld_options); i++) {
		if (withheld_options[i].variable)
			unsetenv(withheld_options[i].variable);
	}
	/*
	 * A hook calls whatever its import pointed to before. With lazy binding that is only a
	 * stub.
	 */
	runner_set_variable("LD_BIND_NOW", "1");
	ret = launch_prepare(NULL, DTCACHE_LIBEXECDIR "/" EXAMINER_NAME, err);
	if (!ret)
		ret = workspace_open(&out->workspace, err);
	if (!ret)
		ret = workspace_add_directory(&out->workspace, &version.dir, err);
	if (!ret)
		ret = start(&version, out, arguments, err);
	if (!ret) {
		workspace_wait(&out->workspace);
		ret = read_results(&version, err);
	}
	workspace_close(&out->workspace);
	if (ret || compilation_find(&version, NOTE_PRESENT, NULL, OF_EITHER))
		return ret;
	why = runner_why_out_of_reach(out->dtrace);
	if (!why && version.dtrace.status) {
		why = runner_last_line((const char *)version.dtrace.printed.data);
		return fail(err, EIO, "'%s -V' has failed%s%.*s", out->dtrace, *why ? ": " : "",
			    (int)strcspn(why, "\n"), why);
	}
	return fail(err, ENOTSUP, CANNOT_SEE, out->dtrace,
		    why ? why : "it may be a wrapper that clears its environment");
}

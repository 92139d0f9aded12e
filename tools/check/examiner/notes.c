// SPDX-License-Identifier: MIT
#include "tools/check/examiner/notes.h"

#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

#include "cache/base/file.h"
#include "libdtrace/hook/real.h"

static const char *path;
static int fd = -1;
static bool in_library, is_muted;

bool notes_open(void)
{
	path = secure_getenv(NOTES_VARIABLE);
	if (!path || !real_find())
		return false;
	fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (fd < 0) {
		perror(path);
		_exit(EXIT_FAILURE);
	}
	return true;
}

bool notes_are_open(void)
{
	return fd >= 0;
}

void notes_set_in_library(bool is_in_library)
{
	in_library = is_in_library;
}

void notes_mute(bool mutes)
{
	is_muted = mutes;
}

__attribute__((format(printf, 2, 0))) static void write_note(enum note_kind kind,
							     const char *format, va_list args)
{
	char text[PATH_MAX] = { (char)kind, in_library ? 'L' : 'S' };

	vsnprintf(text + 2, sizeof(text) - 2, format, args);
	if (file_write(fd, &(struct iovec){ text, strlen(text) + 1 }, 1)) {
		fprintf(stderr, "dtrace: %s: check cannot write this file: %m\n", path);
		_exit(EXIT_FAILURE);
	}
}

void note(enum note_kind kind, const char *format, ...)
{
	va_list args;

	if (is_muted)
		return;
	va_start(args, format);
	write_note(kind, format, args);
	va_end(args);
}

void give_up(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	write_note(NOTE_GAVE_UP, format, args);
	va_end(args);
	_exit(EXIT_FAILURE);
}

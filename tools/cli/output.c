// SPDX-License-Identifier: MIT
#include "tools/cli/output.h"

#include <poll.h>

#include "tools/cli/strbuf.h"

#define BAR_WIDTH 40

static void log_to_stderr(void *arg, enum log_level level, const char *message)
{
	if (level == LOG_LEVEL_WARN || log_debug_enabled())
		fprintf(stderr, "dtrace-cache: %s\n", message);
}

const struct log command_log = { .callback = log_to_stderr };

/* It allocates nothing, since it must be able to say that memory has run out. */
int complain(const char *format, ...)
{
	static char raw[64 * 1024], text[TEXT_ESCAPED_SIZE(sizeof(raw))];
	int saved = errno;
	va_list args;

	/* In one file, a message then follows the results that it is about. */
	fflush(stdout);
	errno = saved;
	va_start(args, format);
	vsnprintf(raw, sizeof(raw), format, args);
	va_end(args);
	fprintf(stderr, "dtrace-cache: %s\n", text_escape(text, sizeof(text), raw, TEXT_TERMINAL));
	return EXIT_FAILURE;
}

void print_line(const char *format, ...)
{
	static struct strbuf raw, text;
	va_list args;

	strbuf_clear(&raw);
	strbuf_clear(&text);
	va_start(args, format);
	strbuf_vprintf(&raw, format, args);
	va_end(args);
	strbuf_add_escaped(&text, strbuf_text(&raw), TEXT_TERMINAL);
	puts(strbuf_text(&text));
}

bool output_is_closed(void)
{
	struct pollfd output = { .fd = STDOUT_FILENO };
	int saved = errno;
	bool closed = poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP);

	errno = saved;
	return closed;
}

void print_path(const char *path)
{
	if (isatty(STDOUT_FILENO))
		print_line("%s", path);
	else
		puts(path);
}

void print_progress(size_t done, size_t total)
{
	static const char full[BAR_WIDTH + 1] = "########################################";

	if (done == total)
		fputs("\r\033[K", stderr);
	else if (done == 1 || done * 200 / total != (done - 1) * 200 / total)
		fprintf(stderr, "\r[%-*.*s] %zu/%zu modules", BAR_WIDTH,
			(int)(done * BAR_WIDTH / total), full, done, total);
}

// SPDX-License-Identifier: MIT
#include "tools/launch/sudo.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "cache/base/cleanup.h"
#include "tools/launch/programs.h"

/* sudo may wait for a directory server that does not answer. */
#define LIST \
	"LC_ALL=C COLUMNS=65535 timeout 10 sudo -n -l -U \"${SUDO_USER:-root}\" 2>&1 </dev/null"
#define SETTING "secure_path="

enum {
	EXIT_TIMED_OUT = 124,
	EXIT_NOT_FOUND = 127
};

/* Returns the command's exit status, or -1. Gives all that it has printed, or NULL. */
static int run(const char *command, char **printed)
{
	size_t size = 0;
	FILE *output;
	int status;

	/* An ignored SIGCHLD would have the exit status thrown away. */
	signal(SIGCHLD, SIG_DFL);
	output = popen(command, "re"); /* NOLINT(cert-env33-c): a fixed command */
	if (!output)
		return -1;
	if (getdelim(printed, &size, '\0', output) <= 0)
		free(take_ptr(*printed));
	status = pclose(output);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* Warnings, such as of a host name that does not resolve, come before sudo's answer. */
static const char *last_line(char *text)
{
	const char *last = "";

	for (const char *line; (line = strsep(&text, "\n"));) {
		if (*line)
			last = line;
	}
	return last;
}

void sudo_ask(struct sudo_answer *out)
{
	auto_free char *printed = NULL;
	const int status = geteuid() ? -1 : run(LIST " dtrace", &printed);
	const char *answer = last_line(printed);

	*out = (struct sudo_answer){ .verdict = SUDO_UNKNOWN };
	if (geteuid()) {
		error_set(&out->detail, "only root can ask it");
	} else if (status == 0 && *answer) {
		out->verdict = programs_is_ours(answer) ? SUDO_COVERED : SUDO_LEFT_OUT;
		error_set(&out->detail, "it starts %s", answer);
	} else if (status == EXIT_NOT_FOUND) {
		error_set(&out->detail, "it is not installed");
	} else if (strstr(answer, "command not found")) {
		out->verdict = SUDO_LEFT_OUT;
		error_set(&out->detail, "it finds no dtrace");
	} else if (status == EXIT_TIMED_OUT) {
		error_set(&out->detail, "it does not answer");
	} else {
		error_set(&out->detail, "%s",
			  *answer ? answer : "it does not let this user run dtrace");
	}
}

/* The value is in quotes if it has blanks. Otherwise a backslash guards each colon and comma. */
static void read_value(const char *text, char out[PATH_MAX])
{
	const char *ends = *text == '"' ? "\"\n" : ",\n";
	size_t length = 0;

	for (text += *text == '"'; *text && !strchr(ends, *text) && length < PATH_MAX - 1; text++) {
		if (*text == '\\' && text[1])
			text++;
		out[length++] = *text;
	}
	out[length] = '\0';
}

bool sudo_secure_path(char out[PATH_MAX])
{
	auto_free char *printed = NULL;
	char *end;

	*out = '\0';
	if (run(LIST, &printed) != 0 || !printed)
		return false;
	/* The first paragraph has the settings that apply to every command. The last one wins. */
	end = strstr(printed, "\n\n");
	if (end)
		*end = '\0';
	for (const char *at = printed; (at = strstr(at, "secure_path")); at++) {
		if (strncmp(at, SETTING, strlen(SETTING)) == 0)
			read_value(at + strlen(SETTING), out);
		else
			*out = '\0';
	}
	return *out;
}

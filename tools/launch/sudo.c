// SPDX-License-Identifier: MIT
#include "tools/launch/sudo.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "cache/base/cleanup.h"
#include "tools/launch/programs.h"

#define SUDO_PATH "/usr/bin/sudo"
/* sudo may wait for a directory server that does not answer. */
#define SUDO "LC_ALL=C COLUMNS=65535 </dev/null /usr/bin/timeout 10 " SUDO_PATH " -n "
#define LIST_SCOPED_SETTINGS                                                               \
	"/usr/bin/cvtsudoers -f sudoers -d host,user,runas,command -s aliases,privileges " \
	"/etc/sudoers 2>/dev/null"

/* sudoers takes these as they stand: the first in a user's name, and all in a quoted value. */
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789._-"
#define VALUE_CHARACTERS NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ/:+@~ "

enum {
	EXIT_TIMED_OUT = 124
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

/* The user for whom sudo has started us, or NULL. A shell in between may have changed PATH. */
static const char *direct_caller(void)
{
	const char *command = secure_getenv("SUDO_COMMAND") ?: "";
	auto_free char *program = strndup(command, strcspn(command, " "));

	if (program && programs_is_self(program))
		return secure_getenv("SUDO_USER");
	return NULL;
}

/* @dtrace is NULL if sudo finds none. */
static void set_answer(struct sudo_answer *out, const char *user, const char *dtrace)
{
	out->verdict = dtrace && programs_is_ours(dtrace) ? SUDO_COVERED : SUDO_LEFT_OUT;
	if (dtrace)
		error_set(&out->detail, "for %s it starts %s", user, dtrace);
	else
		error_set(&out->detail, "for %s it finds no dtrace", user);
}

static void ask_for_root(struct sudo_answer *out)
{
	auto_free char *printed = NULL;
	const int status = run(SUDO "-l dtrace 2>&1", &printed);
	const char *answer = last_line(printed);

	if (status == 0 && *answer)
		set_answer(out, "root", answer);
	else if (strstr(answer, "command not found"))
		set_answer(out, "root", NULL);
	else if (status == EXIT_TIMED_OUT)
		error_set(&out->detail, "it does not answer");
	else
		error_set(&out->detail, "%s", *answer ? answer : "it does not let root run dtrace");
}

void sudo_ask(struct sudo_answer *out)
{
	const char *caller = direct_caller();

	*out = (struct sudo_answer){ .verdict = SUDO_UNKNOWN };
	if (caller && !geteuid()) {
		auto_free char *dtrace = programs_find_by_name();

		set_answer(out, caller, dtrace);
	} else if (access(SUDO_PATH, F_OK)) {
		out->verdict = SUDO_ABSENT;
		error_set(&out->detail, "there is no " SUDO_PATH);
	} else if (geteuid()) {
		error_set(&out->detail, "only root can ask it");
	} else {
		ask_for_root(out);
	}
}

/* True if @path is a secure_path in what the @command lists, and so not the caller's own PATH. */
static bool is_listed_as_secure(const char *command, const char *path)
{
	auto_free char *listing = NULL;
	const size_t length = strlen(path);
	char *end;

	if (run(command, &listing) != 0 || !listing)
		return false;
	/* sudo puts a value in quotes, or else a backslash before each of its colons. */
	end = listing;
	for (const char *at = listing; *at; at++) {
		if (*at != '"' && *at != '\\')
			*end++ = *at;
	}
	*end = '\0';
	for (const char *at = listing; (at = strstr(at, "secure_path="));) {
		at += strlen("secure_path=");
		if (strncmp(at, path, length) == 0 && strchr(", \n", at[length]))
			return true;
	}
	return false;
}

static bool has_one_path_for_all(void)
{
	auto_free char *scoped = NULL;

	return run(LIST_SCOPED_SETTINGS, &scoped) == 0 && !strstr(scoped ?: "", "secure_path");
}

char *sudo_line_for_launcher(void)
{
	const char *caller = direct_caller(), *user = caller ?: "root";
	const char *list = caller ? SUDO "-l -U \"$SUDO_USER\" 2>/dev/null" : SUDO "-l 2>/dev/null";
	const char *path = secure_getenv("PATH");
	auto_free char *printed = NULL;
	char *line;
	int length;

	if (!caller) {
		run(SUDO "/usr/bin/printenv PATH 2>/dev/null", &printed);
		path = last_line(printed);
	}
	if (!path || !*path || path[strspn(path, VALUE_CHARACTERS)] ||
	    !is_listed_as_secure(list, path))
		return NULL;
	if (has_one_path_for_all())
		length = asprintf(&line, "Defaults secure_path=\"" LOCAL_DIR ":%s\"", path);
	else if (!user[strspn(user, NAME_CHARACTERS)])
		length =
			asprintf(&line, "Defaults:%s secure_path=\"" LOCAL_DIR ":%s\"", user, path);
	else
		return NULL;
	return length < 0 ? NULL : line;
}

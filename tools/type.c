// SPDX-License-Identifier: MIT
/* type. */
#include "libdtrace/session.h"
#include "tools/definition.h"
#include "tools/output.h"
#include "tools/target.h"
#include "tools/verbs.h"

static const char *const keywords[] = { "", "struct", "union", "enum" };

static void log_from_session(void *arg, enum dtcache_log_level level, const char *message)
{
	command_log.callback(arg, level == DTCACHE_LOG_WARN ? LOG_LEVEL_WARN : LOG_LEVEL_DEBUG,
			     message);
}

static bool is_keyword(const char *word)
{
	for (size_t i = 1; i < ARRAY_SIZE(keywords); i++) {
		if (strcmp(word, keywords[i]) == 0)
			return true;
	}
	return false;
}

/* Cuts "xfs`" out of "struct xfs`xfs_mount". Returns false if @name has no module. */
static bool cut_module(char *name, char module[NAME_MAX + 1])
{
	char *tick = strchr(name, '`'), *start = tick;

	if (!tick)
		return false;
	while (start > name && start[-1] != ' ')
		start--;
	snprintf(module, NAME_MAX + 1, "%.*s", (int)(tick - start), start);
	memmove(start, tick + 1, strlen(tick + 1) + 1);
	if (!*module)
		snprintf(module, NAME_MAX + 1, VMLINUX_NAME);
	return true;
}

/* A bare word may be a tag too. */
static int find(struct dtcache_session *session, const char *module, const char *name,
		struct dtcache_type *out, struct error *err)
{
	int ret = dtcache_find_type(session, module, name, out);

	error_set(err, "%s", dtcache_errmsg());
	for (size_t i = 1; ret == -ENOENT && !strchr(name, ' ') && i < ARRAY_SIZE(keywords); i++) {
		char tagged[PATH_MAX];

		snprintf(tagged, sizeof(tagged), "%s %s", keywords[i], name);
		ret = dtcache_find_type(session, module, tagged, out);
		if (ret != -ENOENT)
			error_set(err, "%s", dtcache_errmsg());
	}
	return ret;
}

static int print_type(struct dtcache_session *session, const char *keyword, const char *operand)
{
	auto_free char *name = NULL;
	char module[NAME_MAX + 1];
	struct dtcache_type type;
	struct error err;
	int ret;

	if (asprintf(&name, "%s%s%s", keyword, *keyword ? " " : "", operand) < 0) {
		name = NULL;
		return complain("out of memory");
	}
	if (find(session, cut_module(name, module) ? module : NULL, name, &type, &err))
		return complain("%s", err.text);
	if (strcmp(type.module, VMLINUX_NAME) != 0)
		print_line("/* module %s */", type.module);
	ret = definition_print(type.dict, type.id);
	return ret ? complain("%s: %s", name,
			      ret == -ENOMEM ? "out of memory" : "too large to print") :
		     EXIT_SUCCESS;
}

int verb_type(const struct options *options)
{
	const struct dtcache_opts opts = { .sz = sizeof(opts),
					   .cache_dir = options->cache_dir,
					   .log = log_from_session };
	cleanup(source_free) struct source source = { 0 };
	struct dtcache_session *session;
	int status = EXIT_SUCCESS;
	struct error err;

	if (target_open_source(options, &source, &err))
		return complain("%s", err.text);
	session = session_open_source(&source, &opts, options->jobs);
	if (!session)
		return complain("%s", dtcache_errmsg());

	for (char **operand = options->operands; *operand; operand++) {
		/* `type struct inode`, without quotes. */
		const char *keyword = is_keyword(*operand) && operand[1] ? *operand++ : "";

		status |= print_type(session, keyword, *operand);
	}
	dtcache_close(session);
	return status;
}

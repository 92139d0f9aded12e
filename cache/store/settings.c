// SPDX-License-Identifier: MIT
#include "cache/store/settings.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/quantity.h"

#define DEFAULT_MAX_SIZE (1024ull * MIB)
#define MAX_LINE 190 /* inih cuts longer ones */

/* Where a value comes from, and where it goes. */
struct reading {
	struct settings *settings;
	const struct log *log;
	struct setting_origin origin;
	char line[16]; /* for messages: such as ":3", or empty */
};

/* Each returns what was expected, if @value is not that. */
typedef const char *setter(const struct reading *reading, const char *value);

static const char *set_cache(const struct reading *reading, const char *value)
{
	bool on;

	if (!quantity_parse_switch(value, &on))
		return "on or off";
	reading->settings->off_by = on ? NULL : reading->origin.name;
	return NULL;
}

static const char *set_max_size(const struct reading *reading, const char *value)
{
	return quantity_parse_size(value, &reading->settings->max_size) ? NULL :
									  "a size such as 500M";
}

static const char *set_hook_modules(const struct reading *reading, const char *value)
{
	return quantity_parse_switch(value, &reading->settings->hook_modules) ? NULL : "yes or no";
}

static const struct setting {
	const char *key, *variable;
	setter *set;
} table[SETTING_COUNT] = {
	[SETTING_CACHE] = { "cache", "DTRACE_CACHE", set_cache },
	[SETTING_MAX_SIZE] = { "max_size", "DTRACE_CACHE_MAX_SIZE", set_max_size },
	[SETTING_HOOK_MODULES] = { "hook_modules", "DTRACE_CACHE_HOOK_MODULES", set_hook_modules },
};

static void apply(const struct reading *reading, const struct setting *setting, const char *value)
{
	const char *expected = setting->set(reading, value);

	if (expected)
		log_warn(reading->log, "%s%s: '%s' is not %s, and is ignored", reading->origin.name,
			 reading->line, value, expected);
	else
		reading->settings->origins[setting - table] = reading->origin;
}

/* Letter case and what stands between the words make no difference. */
static bool is_named(const char *typed, const char *name)
{
	for (;; typed++, name++) {
		typed += strspn(typed, "_- \t");
		name += strspn(name, "_");
		if (!*name || tolower((unsigned char)*typed) != tolower((unsigned char)*name))
			return !*name && !*typed;
	}
}

static int take_pair(void *arg, const char *section, const char *key, const char *value)
{
	const struct reading *reading = arg;
	size_t length = value ? strcspn(value, "#") : 0;
	char bare[MAX_LINE + 1];

	/* People bring comments and quotes along from shell syntax. */
	while (length && strchr(" \t\"'", value[length - 1]))
		length--;
	snprintf(bare, sizeof(bare), "%.*s", (int)length, value ?: "");

	for (const struct setting *s = table; s < table + ARRAY_SIZE(table); s++) {
		if (is_named(key, s->key) || is_named(key, s->variable)) {
			apply(reading, s, bare + strspn(bare, "\"'"));
			return true;
		}
	}
	log_warn(reading->log,
		 "%s%s: '%s' is none of the settings cache, max_size and hook_modules, and is "
		 "ignored",
		 reading->origin.name, reading->line, key);
	return true;
}

/* As strsep(). A line may end in LF, CRLF or CR. */
static char *take_line(char **text)
{
	char *line = *text, *end = strpbrk(line, "\r\n");

	*text = end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
	if (end)
		*end = '\0';
	return line;
}

/* inih gets one line at a time: it reports only its first error, and joins indented lines. */
static void read_lines(struct reading *reading, char *text)
{
	for (unsigned int number = 1; text; number++) {
		char *line = take_line(&text);

		line += strspn(line, " \t");
		reading->origin.line = number;
		snprintf(reading->line, sizeof(reading->line), ":%u", number);
		if (*line == '#' || *line == ';')
			continue;
		if (strlen(line) > MAX_LINE || ini_parse_string(line, take_pair, reading))
			log_warn(reading->log,
				 "%s%s: not of the form 'name = value', and is ignored",
				 reading->origin.name, reading->line);
	}
}

static int read_file(struct reading *reading, struct error *err)
{
	const char *path = reading->origin.name;
	auto_close int fd = file_open(path, err);
	auto_blob struct blob text = { 0 };
	struct stat st;
	int ret;

	if (fd < 0)
		return fd == -ENOENT ? 0 : fd;
	if (fstat(fd, &st))
		return fail_errno(err, "%s", path);
	ret = file_check_trust(&st, path, err);
	if (ret)
		return ret;
	ret = file_read(fd, path, MIB, &text, err);
	if (ret)
		return ret;
	if (memchr(text.data, '\0', text.size))
		return fail(err, ERR_MALFORMED,
			    "%s: has NUL bytes, as UTF-16 does: save it as UTF-8", path);
	if (blob_append(&text, "", 1))
		return fail_memory(err, path);
	read_lines(reading, (char *)text.data);
	return 0;
}

static const char *settings_file(void)
{
	const char *named = secure_getenv("DTRACE_CACHE_CONFIG");

	return named && *named ? named : "/etc/dtrace-cache.conf";
}

void settings_load(struct settings *out, const struct log *log)
{
	struct reading reading = { .settings = out, .log = log, .origin.name = settings_file() };
	struct error err;

	*out = (struct settings){ .max_size = DEFAULT_MAX_SIZE };
	if (strcmp(reading.origin.name, "/dev/null") != 0 && read_file(&reading, &err))
		log_warn(log, "%s; the file is ignored", err.text);

	for (const struct setting *s = table; s < table + ARRAY_SIZE(table); s++) {
		const char *value = secure_getenv(s->variable);

		reading =
			(struct reading){ .settings = out, .log = log, .origin.name = s->variable };
		if (value && *value)
			apply(&reading, s, value);
	}
}

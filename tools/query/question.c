// SPDX-License-Identifier: MIT
#include "tools/query/question.h"

#include <fnmatch.h>
#include <stdio.h>

#include "cache/base/reserved.h"
#include "cache/base/text.h"

#define SPACES " \t\r\n"
#define PROBE_FIELDS 4

/* Patterns for fnmatch() with FNM_EXTMATCH. The providers are DTrace's, bpftrace's and libbpf's. */
#define FUNCTION_PROVIDER "@(fbt|rawfbt|kprobe|kretprobe|kfunc|kretfunc|fentry|fexit)"
#define TRACEPOINT_PROVIDER \
	"@(rawtp|sdt|tracepoint|t|tp|rawtracepoint|rt|raw_tracepoint|raw_tp|tp_btf|syscalls)"
#define POINT "?(entry|return|\\*)"
#define COMPILER_SUFFIX "+(.@(isra|constprop|part|llvm|lto_priv|cold|__uniq).+([0-9])|.cold)"

static bool matches(const char *pattern, const char *text)
{
	return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static bool is_same(const struct reading *a, const struct reading *b)
{
	return strcmp(a->name.name, b->name.name) == 0 && a->name.tag == b->name.tag &&
	       strcmp(a->name.module, b->name.module) == 0 && !*a->name.path && !*b->name.path &&
	       !(a->kinds & ~b->kinds);
}

static void add(struct question *q, struct reading *reading)
{
	reading->kinds &= q->kinds;
	if (*reading->name.name)
		xpush(&q->readings, *reading);
}

static void set_module(struct type_name *name, const char *module, size_t length)
{
	name->has_module = true;
	snprintf(name->module, sizeof(name->module), "%.*s", (int)length, module);
	if (!length)
		snprintf(name->module, sizeof(name->module), VMLINUX_NAME);
}

/* Takes "module`" off the front of @text, if it is there. */
static const char *take_module(struct type_name *name, const char *text)
{
	const char *quote = strchr(text, '`');

	if (!quote)
		return text;
	set_module(name, text, quote - text);
	return quote + 1;
}

static unsigned int kinds_of(const struct type_name *name)
{
	if (name->tag)
		return 1u << (SYMBOL_STRUCT + (name->tag - TAG_STRUCT));
	if (name->integer || name->pointers || name->has_declarator || name->qualifiers[0])
		return TYPE_KINDS;
	return *name->path ? TYPE_KINDS | KINDS(VARIABLE) : ALL_KINDS;
}

/* The name is all of @text; with @has_prefix, all that follows a tag and a module. */
static void add_literal(struct question *q, const char *text, bool has_prefix,
			const struct reading *as_c)
{
	struct reading reading = { .name.path = "" };
	const char *name = text;

	for (enum tag tag = TAG_STRUCT; has_prefix && name == text && tag <= TAG_ENUM; tag++) {
		if (strncmp(text, tag_keyword(tag), strlen(tag_keyword(tag))) == 0) {
			reading.name.tag = tag;
			name += strlen(tag_keyword(tag));
		}
	}
	if (has_prefix)
		name = take_module(&reading.name, name);
	if ((has_prefix && name == text) || strlen(name) > LIMIT_NAME_LENGTH)
		return;
	snprintf(reading.name.name, sizeof(reading.name.name), "%s", name);
	reading.kinds = kinds_of(&reading.name);
	if (!is_same(&reading, as_c))
		add(q, &reading);
}

static void set_event(struct event_name *out, enum probe_kind kind, const char *name)
{
	out->kind = kind;
	snprintf(out->name, sizeof(out->name), "%s", name);
}

/* tracefs has two events for each system call. */
static void take_syscall_event(const char *name, struct event_name *out)
{
	if (matches("sys_@(enter|exit)_?*", name))
		set_event(out, PROBE_SYSCALL, strchr(name + strlen("sys_"), '_') + 1);
}

/*
 * Reads "provider:module:function:name", or its end, into @out. Returns the name of the function,
 * the tracepoint or the system call; or NULL.
 */
static char *take_probe(char *text, struct reading *out, struct event_name *event)
{
	char *fields[PROBE_FIELDS];
	size_t first = 0, count = 0;

	while (text && count < PROBE_FIELDS)
		fields[count++] = strsep(&text, ":/");
	if (text || count < 2)
		return NULL;
	if (count == PROBE_FIELDS && !matches(POINT, fields[count - 1]) &&
	    !matches(TRACEPOINT_PROVIDER, fields[0]))
		return NULL;
	if (strcmp(fields[0], "syscall") == 0) {
		count -= count > 2 && matches(POINT, fields[count - 1]);
		out->kinds = 0;
		set_event(event, PROBE_SYSCALL, fields[count - 1]);
		return fields[count - 1];
	}
	if (matches(TRACEPOINT_PROVIDER, fields[0])) {
		out->kinds = KINDS(TRACEPOINT);
		if (strcmp(fields[0], "sdt") == 0)
			set_event(event, PROBE_SDT, fields[count - 1]);
		if (count > 2)
			snprintf(event->group, sizeof(event->group), "%s", fields[1]);
		take_syscall_event(fields[count - 1], event);
		return fields[count - 1];
	}
	if (matches(FUNCTION_PROVIDER, fields[0]))
		first = 1;
	else if (!matches("@(entry|return)", fields[count - 1]) ||
		 (count == PROBE_FIELDS && *fields[0]))
		return NULL;
	if (count > first + 1 && matches(POINT, fields[count - 1]))
		count--;
	if (count > first + 1 && *fields[count - 2] && !strpbrk(fields[count - 2], "*?["))
		set_module(&out->name, fields[count - 2], strlen(fields[count - 2]));
	return fields[count - 1];
}

/* Cuts "+0x1a/0x80 [module]" off the line of a stack. */
static bool cut_offset(char *text, struct type_name *out)
{
	char *offset = strstr(text, "+0x"), *module = strrchr(text, '[');

	if (!offset)
		offset = strstr(text, " [");
	if (!offset || (*offset == ' ' && !matches("\\[[a-zA-Z0-9]*[a-z]*]", offset + 1)))
		return false;
	if (module > offset)
		set_module(out, module + 1, strcspn(module + 1, " ]"));
	*offset = '\0';
	return true;
}

/* Passes over what the kernel prints before "function+0x1a", such as a time or "RIP: 0010:". */
static char *skip_to_frame(char *text)
{
	char *at = strstr(text, "+0x");

	while (at && at > text && !strchr(SPACES ":]", at[-1]))
		at--;
	return at ?: text;
}

/* Reads a function or a tracepoint as probes and stacks name it. Returns whether @text is that. */
static bool add_as_traced(struct question *q, char *text)
{
	struct reading reading = { .name.path = "", .kinds = KINDS(FUNCTION) };
	const bool has_colon = strchr(text, ':') || (strchr(text, '/') && !strstr(text, "+0x"));
	bool is_certain = cut_offset(text, &reading.name) || has_colon;
	char *suffix;

	text += strspn(text, SPACES "?");
	text[strcspn(text, SPACES)] = '\0';
	if (has_colon)
		text = take_probe(text, &reading, &q->event);
	if (!text)
		return false;
	suffix = strchr(text, '.');
	if (suffix && matches(COMPILER_SUFFIX, suffix)) {
		snprintf(reading.suffix, sizeof(reading.suffix), "%s", suffix);
		*suffix = '\0';
		is_certain |= strpbrk(reading.suffix, "0123456789") != NULL;
	} else if (!is_certain) {
		return false;
	}
	snprintf(reading.name.name, sizeof(reading.name.name), "%s",
		 take_module(&reading.name, text));
	add(q, &reading);
	/* DTrace may give a built-in driver's name as the module. */
	if (reading.name.has_module) {
		set_module(&reading.name, "", 0);
		add(q, &reading);
	}
	return is_certain && *reading.name.name;
}

/* perf writes a tracepoint as "skb:kfree_skb", tracefs as "skb/kfree_skb", and C as a call. */
static void add_as_tracepoint(struct question *q, const char *text)
{
	struct reading reading = { .name.path = "",
				   .kinds = KINDS(TRACEPOINT),
				   .is_fallback = true };
	const char *name = text + strcspn(text, ":/");

	if (*name)
		name++;
	else if (starts_with(text, "trace_"))
		name = text + strlen("trace_");
	snprintf(reading.name.name, sizeof(reading.name.name), "%s", name);
	if (name != text)
		add(q, &reading);
	take_syscall_event(text, &q->event);
}

/* In `table[1].size` the brackets are an index. In `table[1]` they are, if that is a variable. */
static void add_as_c(struct question *q, const char *text, struct reading *as_c)
{
	struct type_name *name = &as_c->name;

	if (!name->dimensions || name->pointers) {
		add(q, as_c);
		return;
	}
	if (!*name->path)
		add(q, as_c);
	name->has_declarator = false;
	name->dimensions = 0;
	as_c->kinds = *name->path ? kinds_of(name) : kinds_of(name) & KINDS(VARIABLE);
	name->path = strchr(text, '[');
	as_c->kinds &= kinds_of(name);
	add(q, as_c);
}

void question_parse(const char *text, unsigned int kinds, struct question *out)
{
	auto_free char *copy = xstrdup(text), *unescaped = xstrdup(text);
	struct reading as_c = { 0 };

	out->text = text;
	out->kinds = kinds;
	out->status = type_name_parse(text, &as_c.name, &out->why);
	as_c.kinds = out->status ? 0 : kinds_of(&as_c.name);

	text_unescape(unescaped);
	for (int has_prefix = 0; has_prefix <= 1; has_prefix++) {
		add_literal(out, text, has_prefix, &as_c);
		if (strcmp(text, unescaped) != 0)
			add_literal(out, unescaped, has_prefix, &as_c);
	}
	out->likeliest = out->readings.count;
	out->is_probe = add_as_traced(out, skip_to_frame(copy));
	if (out->is_probe) {
		out->status = 0;
	} else if (!out->status) {
		out->likeliest = out->readings.count;
		add_as_c(out, text, &as_c);
	}
	if (!out->is_probe)
		add_as_tracepoint(out, text);
	if (!(kinds & KINDS(TRACEPOINT))) {
		if (question_is_only_event(out))
			out->status = fail(&out->why, EINVAL,
					   "%s is a trace event, which --kind leaves out", text);
		*out->event.name = '\0';
	}
}

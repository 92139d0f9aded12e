// SPDX-License-Identifier: MIT
#include "tools/query/event.h"

#include <stdio.h>

#include "cache/base/reserved.h"
#include "cache/base/text.h"
#include "tools/query/hint.h"
#include "tools/query/resolve.h"

#define SYSCALL_LINE "syscalls:sys_enter_"

/* With a prefix. */
#define NAME_SIZE (LIMIT_NAME_LENGTH + 32)

const char *event_provider_name(enum event_provider provider)
{
	return provider == EVENT_SDT ? "sdt" : "syscall";
}

/* Returns as probe_lists_format() does. */
static int read_fields(struct probe_lists *lists, const char *name, struct event *out,
		       struct error *err)
{
	auto_blob struct blob format = { 0 };
	const int ret = probe_lists_format(lists, out->owner.module, name, &format, err);

	out->is_listed = ret == 1;
	if (format.size && fields_of_format((const char *)format.data, format.size, &out->fields))
		return fail_memory(err, name);
	return ret;
}

static void hint_at_syscalls(struct probe_lists *lists, const char *wanted, struct error *err)
{
	struct hints hints = { .wanted = wanted };
	char name[NAME_SIZE];
	struct error unused;
	const char *at;

	if (probe_lists_events(lists, VMLINUX_NAME, &at, &unused))
		return;
	while ((at = strstr(at, SYSCALL_LINE))) {
		at += strlen(SYSCALL_LINE);
		snprintf(name, sizeof(name), "%.*s", (int)strcspn(at, "\n"), at);
		hints_consider_syscall(&hints, name);
	}
	hints_append(&hints, err);
}

static int find_syscall(struct probe_lists *lists, struct event *out, struct error *err)
{
	const char *wanted = out->name->name;
	char name[NAME_SIZE];
	size_t kept = 0;
	int ret;

	snprintf(name, sizeof(name), "sys_enter_%s", wanted);
	ret = read_fields(lists, name, out, err);
	if (ret < 0)
		return fail(err, -ret, "the system call '%s' cannot be looked up: %s", wanted,
			    err->text);
	if (!ret) {
		error_set(err, "no system call '%s' that DTrace can trace", wanted);
		hint_at_syscalls(lists, wanted, err);
	}
	/* Its number comes first, and later kernels add copies of some strings. */
	for (size_t i = 1; i < out->fields.count; i++) {
		if (!out->fields.items[i].is_location)
			out->fields.items[kept++] = out->fields.items[i];
	}
	out->fields.count = kept;
	return ret;
}

/* A tracepoint that the BTF lacks, as in a module without BTF, is found by __tracepoint_NAME. */
static int find_owner(struct browser *browser, struct event *out, struct error *err)
{
	struct reading readings[] = { { .name.path = "", .kinds = KINDS(TRACEPOINT) },
				      { .name.path = "", .kinds = KINDS(VARIABLE) } };
	const struct question question = { .readings = { readings, ARRAY_SIZE(readings) } };
	cleanup(resolution_free) struct resolution found = { 0 };
	const char *name = out->name->name;
	int ret;

	snprintf(readings[0].name.name, sizeof(readings[0].name.name), "%s", name);
	snprintf(readings[1].name.name, sizeof(readings[1].name.name), "__tracepoint_%.*s",
		 NAME_MAX, name);
	ret = resolve(browser, &question, false, &found, err);
	if (ret)
		return ret == -ENOENT ? 0 : ret;
	out->owner = found.symbols.items[0];
	/* DTrace has an event's group in the place of the module, and most groups are named so. */
	for_each(symbol, &found.symbols) {
		if (strcmp(symbol->module, out->name->group) == 0)
			out->owner = *symbol;
	}
	out->has_namesake =
		found.symbols.count > 1 && strcmp(out->owner.module, out->name->group) != 0;
	return 1;
}

static int find_sdt(struct probe_lists *lists, struct event *out, struct error *err)
{
	const char *wanted = out->name->name;
	const struct btf_reader *btf;
	char name[NAME_SIZE];
	uint32_t record;
	int ret = find_owner(lists->browser, out, err);

	if (ret != 1)
		return ret;
	btf = out->owner.btf;
	snprintf(name, sizeof(name), EVENT_RECORD_PREFIX "%s", wanted);
	record = symbols_find_first(btf, SYMBOL_STRUCT, name);
	if (!record && btf->base)
		record = symbols_find_first(btf->base, SYMBOL_STRUCT, name);
	out->has_record = record;
	ret = read_fields(lists, wanted, out, err);
	if (!ret)
		error_set(err,
			  "the tracepoint '%s' has no trace event, so DTrace has no probe for it",
			  wanted);
	if (ret >= 0 || ret == -ENOMEM)
		return ret;
	if (!record)
		return fail(err, -ret, "the fields of the event '%s' are not in the BTF, and %s",
			    wanted, err->text);
	return fields_of_record(btf, record, &out->fields) ? fail_memory(err, wanted) : 1;
}

int event_find(struct probe_lists *lists, const struct event_name *name, struct event *out,
	       struct error *err)
{
	out->name = name;
	out->owner = (struct symbol){ .module = VMLINUX_NAME, .btf = &lists->browser->vmlinux.btf };
	return name->provider == EVENT_SDT ? find_sdt(lists, out, err) :
					     find_syscall(lists, out, err);
}

void event_free(struct event *event)
{
	vector_free(&event->fields);
}

// SPDX-License-Identifier: MIT
#include "tools/query/event.h"

#include <string.h>

#include "cache/base/reserved.h"
#include "tools/query/hint.h"
#include "tools/query/resolve.h"

static bool consider_syscall(const struct traced *event, void *hints)
{
	if (strcmp(event->place, SYSCALL_GROUP) == 0 && starts_with(event->name, SYSCALL_PREFIX))
		hints_consider_syscall(hints, event->name + strlen(SYSCALL_PREFIX));
	return false;
}

void hint_at_syscalls(struct kernel *kernel, const char *wanted, struct error *err)
{
	struct hints hints = { .wanted = wanted };

	kernel_visit_traced(kernel, SYMBOL_TRACEPOINT, NULL, NULL, consider_syscall, &hints);
	hints_append(&hints, err);
}

/* A tracepoint that the BTF lacks, as in a module without BTF, is found by __tracepoint_NAME. */
static int find_owners(struct kernel *kernel, const char *name, symbol_list *out, struct error *err)
{
	auto_free char *variable = xasprintf("__tracepoint_%s", name);
	const int ret = resolve_name(kernel, name, KINDS(TRACEPOINT), out, err);

	if (ret != -ENOENT)
		return ret;
	vector_free(out);
	return resolve_name(kernel, variable, KINDS(VARIABLE), out, NULL) ? ret : 0;
}

int event_find(struct kernel *kernel, const struct event_name *name, struct probe *out,
	       bool *has_namesake, struct error *err)
{
	struct symbol owner = { .module = VMLINUX_NAME, .btf = &kernel->vmlinux.btf };
	auto_vector symbol_list owners = { 0 };
	int ret = name->kind == PROBE_SDT ? find_owners(kernel, name->name, &owners, err) : 0;

	if (ret)
		return ret == -ENOENT ? 0 : ret;
	/* DTrace has an event's group in the place of the module, and most groups are named so. */
	for_each(symbol, &owners) {
		if (symbol == owners.items || strcmp(symbol->module, name->group) == 0)
			owner = *symbol;
	}
	if (has_namesake)
		*has_namesake = owners.count > 1 && strcmp(owner.module, name->group) != 0;
	owner.name = name->name;
	ret = probe_of_event(kernel, name->kind, &owner, out, err);
	if (!ret && name->kind == PROBE_SDT) {
		error_set(err,
			  "the tracepoint '%s' has no trace event, so DTrace has no probe for it",
			  name->name);
	} else if (!ret) {
		error_set(err, "no system call '%s' that DTrace can trace", name->name);
		hint_at_syscalls(kernel, name->name, err);
	}
	return ret;
}

// SPDX-License-Identifier: MIT
#include "tools/kernel/lists.h"

#include <stdio.h>
#include <sys/utsname.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/reserved.h"
#include "cache/functions/symbols.h"
#include "tools/kernel/package/installed.h"
#include "tools/kernel/tracefs/formats.h"

static bool is_running(const struct probe_lists *lists)
{
	return lists->browser->source.vmlinux.running;
}

static int as_text(struct blob *blob, const char **out, struct error *err)
{
	if (blob_reserve(blob, 1))
		return fail_memory(err, "the kernel's probes");
	blob->data[blob->size] = '\0';
	*out = (const char *)blob->data;
	return 0;
}

/* Leaves the package without an image unless it is the running kernel's very own. */
static void open_package(struct probe_lists *lists)
{
	cleanup(source_free) struct source source = { .vmlinux.keeps_image = true };
	cleanup(installed_free) struct installed installed = { 0 };
	struct browser *package = &lists->package;
	struct utsname system;
	struct error unused;

	browser_init(package, &lists->browser->settings);
	if (uname(&system) || installed_scan(&installed, "/", &unused) ||
	    installed_load(&installed, system.release, &source.vmlinux, &unused) ||
	    !key_equal(&source.vmlinux.key, &lists->browser->source.vmlinux.key) ||
	    installed_list_modules(&installed, system.release, &source.modules, &unused))
		return;
	if (browser_open(package, &source, &unused))
		blob_free(&package->source.vmlinux.image);
}

static bool has_tracefs(struct probe_lists *lists)
{
	struct listed_part *running = &lists->running;

	if (is_running(lists) && !lists->has_tried_tracefs) {
		lists->has_tried_tracefs = true;
		running->status =
			running_list_open(&lists->tracefs, &lists->context, &running->why);
		if (running->status == -ENOENT)
			error_set(&running->why, "tracefs has no list of functions here");
		if (running->status)
			open_package(lists);
	}
	return is_running(lists) && !running->status;
}

static int read_image(struct probe_lists *lists, struct browser *browser, struct listed_part *part)
{
	struct vmlinux *vmlinux = &browser->source.vmlinux;
	auto_blob struct blob image = blob_take(&vmlinux->image);

	if (!image.size && is_running(lists)) {
		part->why = lists->running.why;
		return lists->running.status;
	}
	if (!image.size)
		return fail(&part->why, ENODATA,
			    "%s holds only types: name the kernel itself, with --kernel or --image",
			    vmlinux->path);
	event_layout_learn(&browser->vmlinux.btf, &lists->layout);
	return inventory_of_image(&image, &lists->layout, vmlinux->path, &part->inventory,
				  &part->why);
}

struct module_request {
	const struct event_layout *layout;
	struct listed_part *part;
};

static void take_inventory(void *arg, struct Elf *elf, const struct btf_object *object,
			   const char *path)
{
	const struct module_request *request = arg;
	struct listed_part *part = request->part;

	part->status = inventory_of_module(elf, object, request->layout, path, &part->inventory,
					   &part->why);
}

/* A module has its probes even without BTF, so only the visitor's status counts. */
static int read_module(struct probe_lists *lists, struct browser *browser, struct listed_part *part)
{
	const struct module_file *file = module_list_find(&browser->source.modules, part->module);
	struct module_request request = { &lists->layout, part };
	const struct object_visitor visitor = { take_inventory, &request };
	cleanup(object_free) struct btf_object object = { .visitor = &visitor };

	part->status = fail(&part->why, ENOENT, "the file of the module %s is not installed",
			    part->module);
	if (file)
		object_load(file->path, browser->source.vmlinux.reader, &object, &part->why);
	return part->status;
}

static int find_inventory(struct probe_lists *lists, const char *module, struct inventory **out,
			  struct error *err)
{
	struct browser *browser = is_running(lists) ? &lists->package : lists->browser;
	const bool is_vmlinux = strcmp(module, VMLINUX_NAME) == 0;
	struct listed_part *part = NULL;
	const int ret = is_vmlinux ? 0 : find_inventory(lists, VMLINUX_NAME, out, err);

	if (ret)
		return ret;
	for_each(known, &lists->parts) {
		if (strcmp((*known)->module, module) == 0)
			part = *known;
	}
	if (!part) {
		part = calloc(1, sizeof(*part));
		if (!part || vector_push(&lists->parts, part)) {
			free(part);
			return fail_memory(err, module);
		}
		part->module = module;
		part->status = is_vmlinux ? read_image(lists, browser, part) :
					    read_module(lists, browser, part);
	}
	*out = &part->inventory;
	*err = part->why;
	return part->status;
}

static const char *get_symbols(void *state)
{
	struct probe_lists *lists = state;
	struct inventory *inventory = &lists->running.inventory;
	const char *text = NULL;
	struct error unused;
	int ret;

	if (is_running(lists))
		ret = file_load(KALLSYMS_PATH, LIMIT_UNPACKED_SIZE, &inventory->symbols, &unused);
	else
		ret = find_inventory(lists, VMLINUX_NAME, &inventory, &unused);
	if (!ret)
		as_text(&inventory->symbols, &text, &unused);
	return text;
}

void probe_lists_open(struct probe_lists *out, struct browser *browser,
		      const struct context *context)
{
	out->browser = browser;
	out->context = *context;
	out->context.log = silent_log;
	browser->symbol_lines.get = get_symbols;
	browser->symbol_lines.state = out;
}

void probe_lists_close(struct probe_lists *lists)
{
	for_each(part, &lists->parts) {
		inventory_free(&(*part)->inventory);
		free(*part);
	}
	vector_free(&lists->parts);
	inventory_free(&lists->running.inventory);
	if (lists->has_tried_tracefs && !lists->running.status)
		running_list_close(&lists->tracefs);
	browser_close(&lists->package);
}

static int read_running_functions(struct probe_lists *lists, struct blob *out, struct error *err)
{
	if (functions_get(&lists->tracefs, out, err) == 0)
		return 0;
	blob_free(out);
	return kernel_list_read_rest(&lists->tracefs.list, out, err);
}

int probe_lists_functions(struct probe_lists *lists, const char *module, const char **out,
			  struct error *err)
{
	struct inventory *inventory = &lists->running.inventory;
	int ret = 0;

	if (!has_tracefs(lists))
		ret = find_inventory(lists, module, &inventory, err);
	else if (!inventory->functions.size)
		ret = read_running_functions(lists, &inventory->functions, err);
	if (ret)
		blob_free(&lists->running.inventory.functions);
	if (ret)
		return ret;
	return as_text(&inventory->functions, out, err);
}

static int read_from_tracefs(const struct probe_lists *lists, const char *name, struct blob *out,
			     struct error *err)
{
	char path[PATH_MAX];
	int ret;

	kernel_list_sibling(&lists->tracefs.list, name, path);
	ret = file_load(path, LIMIT_FUNCTIONS_SIZE, out, err);
	if (ret)
		blob_free(out);
	return ret;
}

int probe_lists_events(struct probe_lists *lists, const char *module, const char **out,
		       struct error *err)
{
	struct inventory *inventory = &lists->running.inventory;
	int ret = 0;

	if (!has_tracefs(lists))
		ret = find_inventory(lists, module, &inventory, err);
	else if (!inventory->events.list.size)
		ret = read_from_tracefs(lists, "available_events", &inventory->events.list, err);
	if (ret)
		return ret;
	return as_text(&inventory->events.list, out, err);
}

/* A line of @events is "system:name". */
static int read_running_format(const struct probe_lists *lists, const char *events,
			       const char *name, struct blob *out, struct error *err)
{
	const char *system, *colon;
	char text[PATH_MAX];
	int ret;

	snprintf(text, sizeof(text), ":%s\n", name);
	system = colon = strstr(events, text);
	if (!colon)
		return 0;
	while (system > events && system[-1] != '\n')
		system--;
	snprintf(text, sizeof(text), "events/%.*s/%s/format", (int)(colon - system), system, name);
	ret = read_from_tracefs(lists, text, out, err);
	return ret ? ret : 1;
}

int probe_lists_format(struct probe_lists *lists, const char *module, const char *name,
		       struct blob *out, struct error *err)
{
	struct inventory *inventory;
	const char *text;
	size_t size;
	int ret;

	if (has_tracefs(lists)) {
		ret = probe_lists_events(lists, module, &text, err);
		if (ret)
			return ret;
		return read_running_format(lists, text, name, out, err);
	}
	ret = find_inventory(lists, module, &inventory, err);
	if (ret)
		return ret;
	text = formats_find(&inventory->events.formats, NULL, name, &size);
	if (!text)
		return 0;
	return blob_append(out, text, size) ? fail_memory(err, name) : 1;
}

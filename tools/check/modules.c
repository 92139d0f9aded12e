// SPDX-License-Identifier: MIT
/* The part of kernel.h that reads modules. */
#include <stdio.h>

#include "cache/base/parallel.h"
#include "cache/base/reserved.h"
#include "tools/check/kernel.h"
#include "tools/kernel/package/installed.h"

/* One module, which a thread reads. */
struct reading {
	const struct kernel *kernel;
	struct part *part;
	bool has_inventory;
	int status;
	struct error err;
};

static void take_inventory(void *arg, struct Elf *elf, const struct btf_object *object,
			   const char *path)
{
	struct reading *r = arg;

	r->has_inventory = true;
	r->status = inventory_of_module(elf, object, &r->kernel->layout, path, &r->part->inventory,
					&r->err);
	if (error_is_refusal(r->status))
		r->status = part_set_gap(r->part, r->err.text, &r->err);
}

static int read_file(struct reading *r, const char *path, struct error *err)
{
	const struct btf_reader *base = &r->kernel->browser.vmlinux.btf;
	const struct object_visitor visitor = { take_inventory, r };
	cleanup(loader_free) struct loader loader;
	struct btf_reader *btf = &r->part->btf;
	struct module_btf read = { .visitor = &visitor };
	int ret;

	loader_init(&loader, &r->kernel->browser.source.vmlinux);
	ret = loader_read_module(&loader, path, &read, err);
	btf->owned[0] = read.bytes;
	if (!ret)
		ret = reader_open(btf, &btf->owned[0], base, base->pointer_size, path, err);
	if (ret)
		reader_close(btf);
	return ret;
}

static void read_module(void *readings, size_t i)
{
	struct reading *r = (struct reading *)readings + i;
	const struct module_file *file = module_list_find(&r->kernel->files, r->part->name);
	const bool is_loaded =
		r->kernel->is_running && name_list_has(r->kernel->loaded, r->part->name);
	char in_sysfs[PATH_MAX];
	struct error err;
	int ret;

	/* Some distributions have the modules in a package of their own. */
	if (!r->kernel->is_running && !r->kernel->files.count &&
	    strcmp(r->part->name, VMLINUX_NAME) != 0) {
		r->status = part_set_gap(r->part, "none of this kernel's modules are installed",
					 &r->err);
		return;
	}
	r->part->is_absent = !is_loaded && !file;
	if (r->part->is_absent)
		return;
	snprintf(in_sysfs, sizeof(in_sysfs), "/sys/kernel/btf/%s", r->part->name);
	ret = read_file(r, is_loaded ? in_sysfs : file->path, &err);
	/* A module has its probes even without BTF that could be used. */
	if (ret == -ENOMEM || (ret && !is_loaded && !r->has_inventory)) {
		r->status = ret;
		r->err = err;
	}
}

/* Adds to @out the part of that name, and to @unread too if it is new. */
static int add_part(struct kernel *kernel, const char *name, part_list *out, part_list *unread)
{
	auto_free char *normal = strdup(name);
	struct part *part = NULL;

	if (!normal || vector_reserve(&kernel->modules, 1))
		return -ENOMEM;
	module_name_normalize(normal);
	for_each(known, out) {
		if (strcmp((*known)->name, normal) == 0)
			return 0;
	}
	for_each(known, &kernel->modules) {
		if (strcmp((*known)->name, normal) == 0)
			return (*known)->is_absent ? 0 : vector_push(out, *known);
	}
	part = calloc(1, sizeof(*part));
	if (!part)
		return -ENOMEM;
	part->name = take_ptr(normal);
	kernel->modules.items[kernel->modules.count++] = part;
	return vector_push(out, part) || vector_push(unread, part) ? -ENOMEM : 0;
}

/* After a failure the parts are forgotten, so that the next script meets that failure too. */
static int read_modules(struct kernel *kernel, const part_list *unread, struct error *err)
{
	auto_free struct reading *readings = calloc(unread->count + 1, sizeof(*readings));
	int ret = readings ? 0 : fail_memory(err, kernel->release);

	for (size_t i = 0; !ret && i < unread->count; i++)
		readings[i] = (struct reading){ kernel, .part = unread->items[i] };
	if (!ret)
		parallel_for(unread->count, kernel->browser.settings.threads, read_module,
			     readings);
	for (size_t i = 0; !ret && i < unread->count; i++) {
		ret = readings[i].status;
		*err = readings[i].err;
	}
	for (size_t i = 0; ret && i < unread->count; i++)
		*unread->items[i]->name = '\0';
	return ret;
}

static void drop_absent(part_list *parts)
{
	size_t kept = 0;

	for_each(part, parts) {
		if (!(*part)->is_absent)
			parts->items[kept++] = *part;
	}
	parts->count = kept;
}

static int add_needed(const struct part *part, name_list *out)
{
	auto_free char *list = strdup(part->inventory.depends ? part->inventory.depends : "");
	char *rest;

	if (!list)
		return -ENOMEM;
	for (char *name = strtok_r(list, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
		if (name_list_add(out, name))
			return -ENOMEM;
	}
	return 0;
}

/* Adds to @out those of @names that the kernel has, and all that they need. */
static int add_modules(struct kernel *kernel, const name_list *names, part_list *out,
		       struct error *err)
{
	cleanup(name_list_free) name_list needed = { 0 };
	auto_vector part_list unread = { 0 };
	const size_t first = out->count;
	int ret;

	for_each(name, names) {
		if (module_name_is_valid(*name) && add_part(kernel, *name, out, &unread))
			return fail_memory(err, *name);
	}
	ret = read_modules(kernel, &unread, err);
	if (ret)
		return ret;
	drop_absent(out);
	for (size_t i = first; i < out->count; i++) {
		if (add_needed(out->items[i], &needed))
			return fail_memory(err, out->items[i]->name);
	}
	return needed.count ? add_modules(kernel, &needed, out, err) : 0;
}

static int find_common(struct kernel *kernel, struct error *err)
{
	const struct installed installed = { .root = kernel->browser.settings.root };
	auto_vector part_list common = { 0 };
	int ret = 0;

	if (!kernel->has_listed_files)
		ret = installed_list_modules(&installed, kernel->release, &kernel->files, err);
	kernel->has_listed_files = !ret;
	if (!ret && vector_push(&common, &kernel->vmlinux))
		ret = fail_memory(err, kernel->release);
	if (!ret)
		ret = add_modules(kernel, kernel->loaded, &common, err);
	if (!ret) {
		kernel->common = common;
		common.items = NULL;
	}
	return ret;
}

int kernel_gather(struct kernel *kernel, const name_list *named, part_list *out, struct error *err)
{
	const int ret = kernel->common.count ? 0 : find_common(kernel, err);

	if (ret)
		return ret;
	out->count = 0;
	for_each(part, &kernel->common) {
		if (vector_push(out, *part))
			return fail_memory(err, kernel->release);
	}
	return add_modules(kernel, named, out, err);
}

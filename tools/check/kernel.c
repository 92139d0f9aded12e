// SPDX-License-Identifier: MIT
#include "tools/check/kernel.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "cache/base/reserved.h"
#include "tools/kernel/package/unwrap.h"
#include "tools/kernel/package/installed.h"

bool running_kernel_has_tracefs(void)
{
	auto_close int fd = open(DTRACE_TRACEFS "/available_events", O_RDONLY | O_CLOEXEC);

	return fd >= 0;
}

static void init(struct kernel *out, const struct browser_settings *settings,
		 const name_list *loaded)
{
	out->loaded = loaded;
	out->vmlinux.name = VMLINUX_NAME;
	browser_init(&out->browser, settings);
}

int part_set_gap(struct part *part, const char *why, struct error *err)
{
	part->gap = strdup(why);
	return part->gap ? 0 : fail_memory(err, part->name);
}

int kernel_open_installed(struct kernel *out, const struct browser_settings *settings,
			  const name_list *loaded, struct error *err)
{
	cleanup(source_free) struct source source = { .vmlinux.keeps_image = true };
	cleanup(installed_free) struct installed installed = { 0 };
	auto_blob struct blob image = { 0 };
	int ret = installed_scan(&installed, settings->root, err);

	init(out, settings, loaded);
	snprintf(out->release, sizeof(out->release), "%s", settings->release);
	out->browser.settings.release = out->release;
	if (!ret)
		ret = installed_load(&installed, settings->release, &source.vmlinux, err);
	image = blob_take(&source.vmlinux.image);
	if (!ret)
		ret = browser_open(&out->browser, &source, err);
	if (ret)
		return ret;
	event_layout_learn(&out->browser.vmlinux.btf, &out->layout);
	ret = inventory_of_image(&image, &out->layout, out->browser.source.vmlinux.path,
				 &out->vmlinux.inventory, err);
	return error_is_refusal(ret) ? part_set_gap(&out->vmlinux, err->text, err) : ret;
}

int kernel_open_running(struct kernel *out, const struct browser_settings *settings,
			const name_list *loaded, struct error *err)
{
	cleanup(source_free) struct source source = { 0 };
	int ret = source_open(&source, NULL, err);
	struct utsname system;

	init(out, settings, loaded);
	uname(&system);
	snprintf(out->release, sizeof(out->release), "%s", system.release);
	out->browser.settings.root = "/";
	out->browser.settings.release = NULL;
	out->is_running = true;
	out->vmlinux.inventory.has_fentry = true;
	source.vmlinux.reader = image_read_compressed;
	if (!ret)
		ret = vmlinux_load(&source.vmlinux, err);
	if (!ret)
		ret = browser_open(&out->browser, &source, err);
	if (ret)
		return ret;
	event_layout_learn(&out->browser.vmlinux.btf, &out->layout);
	if (running_kernel_has_tracefs())
		return 0;
	return part_set_gap(&out->vmlinux,
			    "the running kernel has neither tracefs at " DTRACE_TRACEFS
			    " nor an installed image whose symbols can be read",
			    err);
}

static void part_free(struct part *part)
{
	reader_close(&part->btf);
	inventory_free(&part->inventory);
	vector_free(&part->index);
	symbol_names_free(&part->symbols);
	free(part->gap);
}

void kernel_close(struct kernel *kernel)
{
	for_each(module, &kernel->modules) {
		part_free(*module);
		free((*module)->name);
		free(*module);
	}
	vector_free(&kernel->modules);
	vector_free(&kernel->common);
	part_free(&kernel->vmlinux);
	module_list_free(&kernel->files);
	browser_close(&kernel->browser);
	*kernel = (struct kernel){ 0 };
}

bool kernel_is_same(const struct kernel *a, const struct kernel *b)
{
	return key_equal(&a->browser.source.vmlinux.key, &b->browser.source.vmlinux.key);
}

const struct btf_reader *kernel_btf_of(const struct kernel *kernel, const struct part *part)
{
	return part == &kernel->vmlinux ? &kernel->browser.vmlinux.btf : &part->btf;
}

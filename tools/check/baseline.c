// SPDX-License-Identifier: MIT
#include "tools/check/baseline.h"

#include <stdio.h>

#include "cache/base/reserved.h"
#include "cache/functions/list.h"
#include "cache/kernel/image.h"

static int open_running(struct browser *out, struct browser_settings settings, const char *release,
			struct error *err)
{
	cleanup(source_free) struct source source = { 0 };
	int ret = source_open(&source, NULL, err);

	settings.root = "/";
	settings.release = release;
	browser_init(out, &settings);
	source.vmlinux.reader = image_read_compressed;
	return ret ?: vmlinux_load(&source.vmlinux, err) ?: browser_open(out, &source, err);
}

int baseline_open(struct baseline *out, const struct browser_settings *settings, struct error *err)
{
	struct kernel_list list;

	uname(&out->system);
	out->has_tracefs = kernel_list_open(&list, err) == 0;
	close_descriptor(&list.fd);
	return open_running(&out->loaded, *settings, NULL, err);
}

void baseline_close(struct baseline *baseline)
{
	browser_close(&baseline->loaded);
	browser_close(&baseline->installed);
}

bool baseline_has_loaded(const char *module)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/kernel/btf/%s", module);
	return access(path, F_OK) == 0;
}

int baseline_browser(struct baseline *baseline, const char *module, struct browser **out,
		     struct error *err)
{
	*out = baseline_has_loaded(module) ? &baseline->loaded : &baseline->installed;
	if ((*out)->vmlinux.name)
		return 0;
	return open_running(*out, baseline->loaded.settings, baseline->system.release, err);
}

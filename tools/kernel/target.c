// SPDX-License-Identifier: MIT
#include "tools/kernel/target.h"

#include "tools/cli/output.h"
#include "tools/kernel/package/unwrap.h"
#include "tools/kernel/package/tree.h"
#include "tools/kernel/readback.h"

int target_open_context(const struct options *options, struct context *context, struct error *err)
{
	int ret = context_init(context, options->cache_dir, &command_log, err);

	context->threads = options->jobs;
	context->progress = isatty(STDERR_FILENO) ? print_progress : NULL;
	return ret;
}

static int open_btf(const struct options *options, struct source *source, struct error *err)
{
	const char *path = options->given & SOURCE_CHOICES ? options->btf :
							     secure_getenv("DTRACE_OPT_BTFPATH");
	int ret;

	if (path && strcmp(path, "none") == 0)
		return fail(err, ENOENT, "%s is none, so there are no kernel types",
			    options->btf ? "--btf" : "DTRACE_OPT_BTFPATH");
	ret = source_open(source, path && *path ? path : NULL, err);
	source->vmlinux.reader = image_read_compressed;
	if (options->given & OPTION(NO_MODULES))
		free(take_ptr(source->module_dir));
	if (ret)
		return ret;
	return vmlinux_load(&source->vmlinux, err);
}

int target_list_modules(const struct options *options, module_list *out, struct error *err)
{
	if (options->modules)
		return tree_list_modules(out, "/", options->modules, err);
	if (options->kernel)
		return installed_list_modules(&(struct installed){ .root = options->root },
					      options->kernel, out, err);
	return 0;
}

static int open_image(const struct options *options, struct source *source, struct error *err)
{
	cleanup(installed_free) struct installed installed = { 0 };
	int ret;

	if (options->kernel) {
		ret = installed_scan(&installed, options->root, err);
		if (!ret)
			ret = installed_load(&installed, options->kernel, &source->vmlinux, err);
	} else {
		ret = image_load(&source->vmlinux, options->image, err);
	}
	if (ret || options->given & OPTION(NO_MODULES))
		return ret;
	return target_list_modules(options, &source->modules, err);
}

int target_open_source(const struct options *options, struct source *source, struct error *err)
{
	struct build_id *own = &source->vmlinux.key.build_id;
	char hex[HEX_SIZE(BUILD_ID_MAX)];
	int ret;

	if (options->kernel || options->image)
		ret = open_image(options, source, err);
	else
		ret = open_btf(options, source, err);
	if (ret || !options->build_id.size)
		return ret;
	if (own->size && !build_id_equal(own, &options->build_id))
		return fail(err, EINVAL, "%s: has the build-id %s of its own: leave out --build-id",
			    source->vmlinux.path, hex_format(hex, own->bytes, own->size));
	*own = options->build_id;
	return 0;
}

struct browser_settings target_browser_settings(const struct options *options,
						const struct context *context)
{
	return (struct browser_settings){
		.stores = &context->stores,
		.max_store_size = context->settings.max_size,
		.log = &context->log,
		.threads = context->threads,
		.progress = context->progress,
		.skips_modules = options->given & OPTION(NO_MODULES),
		.tree = options->modules,
		.root = options->root,
		.release = options->kernel,
	};
}

int target_open_browser(const struct options *options, const struct context *context,
			struct browser *browser, struct error *err)
{
	const struct browser_settings settings = target_browser_settings(options, context);
	cleanup(source_free) struct source source = { .vmlinux.keeps_image = true };
	struct options vmlinux_alone = *options;
	int ret;

	browser_init(browser, &settings);
	if (options->modules && access(options->modules, R_OK))
		return fail_errno(err, "%s: cannot list", options->modules);
	/* The browser lists a tree of modules only if a question needs them. */
	if (options->kernel || options->image)
		vmlinux_alone.given |= OPTION(NO_MODULES);
	ret = options->entry ? -ERR_IS_ENTRY : target_open_source(&vmlinux_alone, &source, err);
	if (ret == -ERR_IS_ENTRY) {
		browser->settings.tree = browser->settings.release = NULL;
		return readback_open(browser, options->entry ?: source.vmlinux.path, err);
	}
	if (ret)
		return ret;
	return browser_open(browser, &source, err);
}

int target_for_each_installed(const struct options *options,
			      int (*run)(const struct options *options, void *arg), void *arg)
{
	cleanup(installed_free) struct installed installed = { 0 };
	auto_vector release_list releases = { 0 };
	struct options one = *options;
	int status = EXIT_SUCCESS;
	struct error err;

	if (installed_scan(&installed, options->root, &err) ||
	    installed_releases(&installed, &releases, &err))
		return complain("%s", err.text);
	/* Our package runs the hook for whatever is there, and an image may have no kernel. */
	if (!releases.count && !(options->given & OPTION(HOOK)))
		return complain("%s: no kernel is installed here; name another root with --root",
				options->root);
	for_each(release, &releases) {
		one.kernel = *release;
		status |= run(&one, arg);
	}
	return status;
}

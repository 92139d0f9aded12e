// SPDX-License-Identifier: MIT
#include "tools/kernel/target.h"

#include "cache/source/modules_dep.h"
#include "tools/cli/output.h"
#include "tools/kernel/package/installed.h"
#include "tools/kernel/package/tree.h"
#include "tools/kernel/package/unwrap.h"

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
		return installed_list_modules(options->root, options->kernel, out, err);
	return 0;
}

bool target_has_own_types(const struct options *options)
{
	char running[PATH_MAX], archive[PATH_MAX];
	auto_free char *found = NULL;
	const char *tree = options->modules;

	if (!tree && options->kernel)
		tree = found = installed_find_in_tree(options->root, options->kernel, "");
	else if (options->given & OPTION(RUNNING))
		tree = modules_running_tree(running);
	return tree && modules_find_own_ctf(tree, archive);
}

static int open_image(const struct options *options, struct source *source, struct error *err)
{
	int ret;

	if (options->kernel)
		ret = installed_load(options->root, options->kernel, &source->vmlinux, err);
	else
		ret = image_load(&source->vmlinux, options->image, err);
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

int target_list_installed(const char *root, struct installed_kernels *out, struct error *err)
{
	cleanup(installed_free) struct installed installed = { 0 };
	const int ret = installed_scan(&installed, root, err);

	if (ret)
		return ret;
	installed_releases(&installed, &out->releases);
	for_each(image, &installed.images) {
		if (!*image->release)
			name_list_add(&out->nameless, image->path);
	}
	installed_without_image(root, &out->releases, &out->imageless);
	return 0;
}

void installed_kernels_free(struct installed_kernels *kernels)
{
	name_list_free(&kernels->releases);
	name_list_free(&kernels->imageless);
	name_list_free(&kernels->nameless);
}

int target_for_each_installed(const struct options *options,
			      int (*run)(const struct options *options, void *arg), void *arg)
{
	cleanup(installed_kernels_free) struct installed_kernels found = { 0 };
	struct options one = *options;
	int status = EXIT_SUCCESS;
	struct error err;

	if (target_list_installed(options->root, &found, &err))
		return complain("%s", err.text);
	for_each(release, &found.imageless) {
		if (!(options->given & OPTION(HOOK)))
			status = complain(
				"%s: is left out, since it has modules but no image was found",
				*release);
	}
	/* Our package runs the hook for whatever is there, and an image may have no kernel. */
	if (!found.releases.count && !(options->given & OPTION(HOOK)))
		return complain("%s: no kernel is installed here; name another root with --root",
				options->root);
	for_each(release, &found.releases) {
		one.kernel = *release;
		status |= run(&one, arg);
	}
	return status;
}

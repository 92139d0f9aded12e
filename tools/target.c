// SPDX-License-Identifier: MIT
#include "tools/target.h"

#include "cache/kernel/compression.h"
#include "cache/kernel/image.h"
#include "cache/kernel/installed.h"
#include "cache/store/switch.h"
#include "tools/output.h"

static int open_btf(const struct options *options, struct source *source, struct error *err)
{
	const char *path = options->given & SOURCE_CHOICES ? options->btf :
							     secure_getenv("DTRACE_OPT_BTFPATH");
	int ret;

	if (path && strcmp(path, "none") == 0)
		return fail(err, ENOENT, "%s is none, so there are no kernel types",
			    options->btf ? "--btf" : "DTRACE_OPT_BTFPATH");
	ret = source_open(source, path && *path ? path : NULL, err);
	source->reader = image_read_compressed;
	return ret ?: source_load(source, err);
}

int target_open_source(const struct options *options, struct source *source, struct error *err)
{
	struct build_id *own = &source->key.build_id;
	char hex[HEX_SIZE(BUILD_ID_MAX)];
	int ret;

	if (options->kernel)
		return installed_open(source, options->root, options->kernel, err);
	ret = options->image ? installed_open_image(source, options->image, options->modules, err) :
			       open_btf(options, source, err);
	if (ret || !options->build_id.size)
		return ret;
	if (own->size && !build_id_equal(own, &options->build_id))
		return fail(err, EINVAL, "%s: has the build-id %s of its own: leave out --build-id",
			    source->vmlinux_path, hex_format(hex, own->bytes, own->size));
	*own = options->build_id;
	return 0;
}

int target_cover(const struct options *options, enum cover_mode mode, const struct log *log,
		 struct target *target, struct error *err)
{
	struct cover_request request = {
		.mode = mode,
		.stores = &target->stores,
		.output = options->output,
		.strict = true,
		.threads = options->jobs,
		.log = log,
		.compress = options->given & OPTION(COMPRESS) ? compression_pack_dict : NULL,
		.progress = isatty(STDERR_FILENO) ? print_progress : NULL,
	};
	int ret = cache_is_off() || options->output ?
			  0 :
			  stores_init(&target->stores, options->cache_dir, err);

	ret = ret ?: target_open_source(options, &target->source, err);
	ret = ret ?: types_init(&target->types, &target->source, err);
	if (ret)
		return ret;
	return types_cover(&target->types, &target->source, &request, &target->coverage, err);
}

void target_free(struct target *target)
{
	coverage_free(&target->coverage);
	types_free(&target->types);
	stores_free(&target->stores);
	source_free(&target->source);
}

// SPDX-License-Identifier: MIT
#include "tools/kernel/image/inventory.h"

#include "cache/functions/module_lines.h"
#include "tools/kernel/image/module.h"
#include "tools/kernel/image/sites.h"

struct image {
	struct memory memory;
	struct kallsyms symbols;
};

static void image_free(struct image *image)
{
	kallsyms_free(&image->symbols);
	vector_free(&image->memory.regions);
}

static int read_functions(struct blob *bytes, const char *path, struct image *image,
			  struct blob *lines, struct error *err)
{
	int ret = memory_of_image(bytes, path, &image->memory, err);

	if (!ret)
		ret = kallsyms_read(&image->memory, path, &image->symbols, err);
	if (!ret)
		ret = sites_list(&image->memory, &image->symbols, path, lines, err);
	return ret;
}

int inventory_of_image(struct blob *image, const struct event_layout *layout, const char *path,
		       struct inventory *out, struct error *err)
{
	cleanup(image_free) struct image read = { 0 };
	int ret = read_functions(image, path, &read, &out->functions, err);

	if (ret)
		return ret;
	kallsyms_print(&read.symbols, &out->symbols);
	out->has_fentry = kallsyms_address(&read.symbols, "register_ftrace_direct");
	return events_of_vmlinux(&read.memory, &read.symbols, layout, path, &out->events, err);
}

static int make_piece(struct blob *image, const char *path, struct blob *lines, struct error *err)
{
	cleanup(image_free) struct image read = { 0 };
	int ret = read_functions(image, path, &read, lines, err);

	if (ret)
		return ret;
	if (!lines->size)
		return fail(err, ENOENT, "%s: it has no sites for ftrace", path);
	for (uint8_t *line = lines->data, *end; line < lines->data + lines->size; line = end + 1) {
		end = rawmemchr(line, '\n');
		*end = '\0';
		if (!function_name_is_portable((const char *)line))
			return fail(err, ERR_UNSUPPORTED,
				    "%s: not every kernel prints the name %s alike", path, line);
		*end = '\n';
	}
	return 0;
}

void inventory_add_vmlinux_piece(struct vmlinux *vmlinux, const struct log *log, struct pieces *out)
{
	auto_blob struct blob image = blob_take(&vmlinux->image), lines = { 0 };
	struct error err;

	if (!image.size)
		return;
	if (make_piece(&image, vmlinux->path, &lines, &err))
		log_debug(log, "traceable functions: no piece is made of %s", err.text);
	else if (pieces_add(out, &vmlinux_piece_id, &lines))
		out_of_memory();
}

/* The kernel ends each line of a module with the module's name. */
static int add_functions(struct Elf *elf, const struct btf_object *object, const char *path,
			 struct blob *out, struct error *err)
{
	auto_blob struct blob lines = { 0 };
	struct piece_id id;
	int ret = module_lines_make(elf, object, path, &id, &lines, err);

	for (size_t at = 0, length; !ret && at < lines.size; at += length + 1) {
		length = (uint8_t *)rawmemchr(lines.data + at, '\n') - (lines.data + at);
		xprintf(out, "%.*s [%s]\n", (int)length, lines.data + at, id.name);
	}
	return ret;
}

int inventory_of_module(struct Elf *elf, const struct btf_object *object,
			const struct event_layout *layout, const char *path, struct inventory *out,
			struct error *err)
{
	cleanup(module_image_free) struct module_image module = { 0 };
	int ret = module_image_open(elf, path, &module, err);

	if (ret)
		return ret;
	out->depends = xstrdup(module_image_depends(&module));
	module_image_read_symbols(&module, object->module_name, NULL, &out->symbols);
	ret = module_image_load_data(&module, path, err);
	if (!ret)
		ret = events_of_module(&module.memory, &module.events, layout, path, &out->events,
				       err);
	if (!ret)
		ret = add_functions(elf, object, path, &out->functions, err);
	return ret;
}

void inventory_free(struct inventory *inventory)
{
	blob_free(&inventory->symbols);
	blob_free(&inventory->functions);
	blob_free(&inventory->events.list);
	blob_free(&inventory->events.formats);
	free(take_ptr(inventory->depends));
}

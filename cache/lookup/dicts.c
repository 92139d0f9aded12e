// SPDX-License-Identifier: MIT
#include "cache/lookup/dicts.h"

#include "cache/base/reserved.h"
#include "cache/lookup/view.h"

static const struct {
	ctf_header_t header;
	char strings[sizeof(PARENT_NAME) + 1];
} empty_child = {
	.header = {
		.cth_preamble = { CTF_MAGIC, CTF_VERSION_3, CTF_F_NEWFUNCINFO },
		.cth_parname = 1,
		.cth_strlen = sizeof(PARENT_NAME) + 1,
	},
	.strings = "\0" PARENT_NAME,
};

static int refused(int code, const char *file, const char *name, struct error *err)
{
	ctf_next_t *next = NULL;
	char *message;

	/* libctf keeps its reasons on a global list until they are taken. */
	while ((message = ctf_errwarning_next(NULL, &next, NULL, NULL)))
		free(message);
	return fail(err, code == ENOMEM ? ENOMEM : ERR_DAMAGED, "%s: libctf cannot open %s: %s",
		    file, name, ctf_errmsg(code));
}

static int open_dict(const struct dictionary *dictionary, const ctf_sect_t *strings, int model,
		     ctf_dict_t *parent, const char *file, ctf_dict_t **out, struct error *err)
{
	ctf_sect_t section = { ".ctf", dictionary->data, dictionary->size, 1 };
	int code = 0;
	cleanup(dicts_close) ctf_dict_t *dict = ctf_bufopen(&section, NULL, strings, &code);

	if (!dict)
		return refused(code, file, dictionary->name, err);
	if (ctf_setmodel(dict, model) || (parent && ctf_import(dict, parent)))
		return refused(ctf_errno(dict), file, dictionary->name, err);
	*out = take_ptr(dict);
	return 0;
}

int dicts_open_through_view(const struct dictionary *dictionary, uint32_t pointer_size,
			    const char *file, struct parent_view *view, ctf_dict_t **out,
			    struct error *err)
{
	int model = pointer_size == 4 ? CTF_MODEL_ILP32 : CTF_MODEL_LP64;
	struct dictionary viewed = *dictionary;

	if (!view->types.size && view_is_faster())
		view_make(dictionary->data, dictionary->size, &view->types, &view->strings);
	if (!view->types.size)
		return open_dict(dictionary, NULL, model, NULL, file, out, err);
	viewed.data = view->types.data;
	viewed.size = view->types.size;
	return open_dict(&viewed, &view->strings, model, NULL, file, out, err);
}

int dicts_open_parent(const struct dictionary *dictionary, uint32_t pointer_size, const char *file,
		      struct parent_dict *out, struct error *err)
{
	return dicts_open_through_view(dictionary, pointer_size, file, &out->view, &out->dict, err);
}

void dicts_close_parent(struct parent_dict *parent)
{
	dicts_close(&parent->dict);
	blob_free(&parent->view.types);
}

int dicts_open_child(const struct dictionary *dictionary, ctf_dict_t *parent, const char *file,
		     ctf_dict_t **out, struct error *err)
{
	const struct dictionary empty = { .name = "an empty dictionary",
					  .data = (const uint8_t *)&empty_child,
					  .size = sizeof(empty_child) };

	return open_dict(dictionary ?: &empty, NULL,
			 parent ? ctf_getmodel(parent) : CTF_MODEL_NATIVE, parent, file, out, err);
}

void dicts_close(ctf_dict_t **dict)
{
	if (*dict)
		ctf_dict_close(take_ptr(*dict));
}

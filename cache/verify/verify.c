// SPDX-License-Identifier: MIT
#include "cache/verify/verify.h"

#include "cache/convert/parse.h"
#include "cache/cover.h"
#include "cache/lookup/dicts.h"

static int open_parent(const struct entry *entry, struct parent_dict *out, struct error *err)
{
	struct member member;

	return entry_member(entry, entry_find(entry, PARENT_NAME), &member, err) ?:
		       dicts_open_parent(&member, entry->pointer_size, entry_label(entry), out,
					 err);
}

static int open_module(const struct entry *entry, uint32_t index, ctf_dict_t *parent,
		       ctf_dict_t **out, struct error *err)
{
	struct member member;

	return entry_member(entry, index, &member, err) ?:
		       dicts_open_child(&member, parent, entry_label(entry), out, err);
}

int verify_entry(const struct entry *entry, struct error *err)
{
	cleanup(dicts_close_parent) struct parent_dict parent = { 0 };
	int ret = entry_check_all(entry, err) ?: open_parent(entry, &parent, err);

	for (uint32_t i = 0; !ret && i < entry->member_count; i++) {
		cleanup(dicts_close) ctf_dict_t *dict = NULL;
		struct member member;

		entry_describe(entry, i, &member);
		if (member_is_module(&member))
			ret = open_module(entry, i, parent.dict, &dict, err);
	}
	return ret;
}

struct subject {
	const struct entry *entry;
	const struct source *source;
	struct comparison *comparison;
	struct parsed_btf vmlinux;
	struct parent_types parent_types;
	struct parent_dict parent;
};

/* Only the converter can say whether it was right to leave a module out. */
static int check_left_out(struct subject *s, const struct module_file *file,
			  const struct parsed_btf *parsed, struct error *err)
{
	cleanup(conversion_free) struct conversion conversion = { 0 };
	struct type_ids ids;
	int ret = entry_type_ids(s->entry, &ids, err);

	if (ret)
		return ret;
	if (ids.count != s->vmlinux.end_id)
		return fail(err, EBADMSG, "%s: has ids for other types", entry_label(s->entry));
	if (!s->parent_types.names.slots && names_build(&s->parent_types.names, &s->vmlinux))
		return fail_memory(err, file->path);
	s->parent_types.type_ids = ids.ids;
	ret = convert_module(parsed, &s->parent_types, file->name, file->path, &conversion, err);
	if (!ret) {
		s->comparison->differences++;
		if (s->comparison->report)
			s->comparison->report(
				s->comparison->arg, file->name,
				"the entry lacks this module, or holds it from other BTF");
	}
	return is_refusal(ret) ? 0 : ret;
}

static int check_module(struct subject *s, const struct module_file *file, struct error *err)
{
	cleanup(object_free) struct btf_object object = { 0 };
	cleanup(parsed_btf_free) struct parsed_btf parsed = { 0 };
	cleanup(dicts_close) ctf_dict_t *dict = NULL;
	int ret = source_load_module_file(s->source, file->path, &object, err) ?:
			  btf_parse_module(&object.btf, &object.distilled_base, &s->vmlinux,
					   file->path, &parsed, err);
	int index = entry_find(s->entry, file->name);
	struct member member;
	struct hash hash;

	if (ret)
		return ret == -ENOENT || ret == -ENODATA || is_refusal(ret) ? 0 : ret;
	hash = object_hash(&object);
	if (index >= 0)
		entry_describe(s->entry, index, &member);
	if (index < 0 || !hash_equal(&hash, &member.btf_hash))
		return check_left_out(s, file, &parsed, err);

	ret = open_module(s->entry, index, s->parent.dict, &dict, err);
	if (!ret && compare_types(s->comparison, parsed.btf, dict, file->name))
		return fail_memory(err, file->path);
	return ret;
}

static void subject_free(struct subject *s)
{
	dicts_close_parent(&s->parent);
	names_free(&s->parent_types.names);
	parsed_btf_free(&s->vmlinux);
}

int verify_against(const struct entry *entry, struct source *source, struct comparison *comparison,
		   struct error *err)
{
	cleanup(subject_free) struct subject s = { .entry = entry,
						   .source = source,
						   .comparison = comparison };
	int ret;

	if (!key_equal(&entry->key, &source->key))
		return fail(err, ESTALE, "%s: is the entry of another kernel than %s",
			    entry_label(entry), source->vmlinux_path);
	ret = btf_parse_vmlinux(&source->btf, source->vmlinux_path, &s.vmlinux, err);
	ret = ret ?: source_list_modules(source, err);
	ret = ret ?: open_parent(entry, &s.parent, err);
	if (!ret && compare_types(comparison, s.vmlinux.btf, s.parent.dict, VMLINUX_NAME))
		ret = fail_memory(err, source->vmlinux_path);
	for (size_t i = 0; !ret && i < module_list_count(&source->modules); i++)
		ret = check_module(&s, module_list_at(&source->modules, i), err);
	return ret;
}

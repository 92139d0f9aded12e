// SPDX-License-Identifier: MIT
/*
 * The converter. The input is vmlinux's BTF and then, if more follows, a module's. Whatever is
 * accepted, libctf must open and walk, and every named type must agree with the BTF.
 */
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <stdio.h>

#include "cache/base/reserved.h"
#include "cache/btf/parse.h"
#include "cache/convert/convert.h"
#include "cache/lookup/dicts.h"
#include "test/fuzz/target.h"
#include "tools/entries/compare.h"

static void die(void *arg, const char *module, const char *message)
{
	fprintf(stderr, "%s: %s\n", module, message);
	abort();
}

static int visit_member(const char *name, ctf_id_t type, unsigned long offset, void *dict)
{
	ctf_type_size(dict, type);
	return 0;
}

static int visit_type(ctf_id_t id, int root, void *dict)
{
	ctf_encoding_t encoding;

	if (ctf_type_kind(dict, id) < 0 || ctf_type_resolve(dict, id) == CTF_ERR)
		die(NULL, "libctf", ctf_errmsg(ctf_errno(dict)));
	ctf_type_size(dict, id);
	ctf_type_encoding(dict, id, &encoding);
	ctf_member_iter(dict, id, visit_member, dict);
	return 0;
}

static void walk(struct comparison *comparison, const struct parsed_btf *parsed, ctf_dict_t *dict,
		 const char *name)
{
	ctf_type_iter_all(dict, visit_type, dict);
	compare_types(comparison, parsed->btf, dict, name);
}

static void try_module(const struct blob *raw, const struct parsed_btf *base,
		       const struct conversion *vmlinux, ctf_dict_t *parent,
		       struct comparison *comparison)
{
	struct parent_types types = { .type_ids = (const uint32_t *)vmlinux->type_ids.data };
	cleanup(conversion_free) struct conversion conversion = { 0 };
	cleanup(parsed_btf_free) struct parsed_btf parsed = { 0 };
	cleanup(dicts_close) ctf_dict_t *dict = NULL;
	struct error err;

	if (!btf_parse_module(raw, base, "m", &parsed, &err) && !names_build(&types.names, base) &&
	    !convert_module(&parsed, &types, "m", "m", &conversion, &err)) {
		struct dictionary dictionary =
			dictionary_of("m", &conversion.dict, 0, &(struct hash){ { 0 } });

		if (dicts_open_child(&dictionary, parent, "m", &dict, &err))
			die(NULL, "libctf", err.text);
		walk(comparison, &parsed, dict, "m");
	}
	names_free(&types.names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup(comparison_free) struct comparison comparison = { .report = die };
	cleanup(conversion_free) struct conversion conversion = { 0 };
	cleanup(parsed_btf_free) struct parsed_btf parsed = { 0 };
	cleanup(dicts_close_parent) struct parent_dict parent = { 0 };
	struct blob raw = { .data = (uint8_t *)data, .size = size };
	struct dictionary dictionary;
	struct error err;

	libbpf_set_print(NULL);
	if (btf_parse_vmlinux(&raw, "vmlinux", &parsed, &err) ||
	    convert_vmlinux(&parsed, "vmlinux", &conversion, &err))
		return 0;
	dictionary = dictionary_of(PARENT_NAME, &conversion.dict, 0, &(struct hash){ { 0 } });
	if (dicts_open_parent(&dictionary, btf__pointer_size(parsed.btf), "vmlinux", &parent, &err))
		die(NULL, "libctf", err.text);
	walk(&comparison, &parsed, parent.dict, VMLINUX_NAME);

	raw.data += parsed.extent.size;
	raw.size -= parsed.extent.size;
	try_module(&raw, &parsed, &conversion, parent.dict, &comparison);
	return 0;
}

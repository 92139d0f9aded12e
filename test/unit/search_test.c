// SPDX-License-Identifier: MIT
/*
 * DTrace's search of every object for a type, which the adapter shortens. Each answer must be the
 * type that the stand-in's own search finds.
 */
#include "test/support/fake_dtrace.h"
#include "test/support/harness.h"

#define NOWHERE "(nowhere)"

/* DTrace's order is not that of the names. The module "builtin" has no BTF. */
static const char *const names[] = { "vmlinux", "C", "D", "beta", "builtin", "alpha", "gamma" };

/* Places in that list. */
enum {
	VMLINUX,
	C_TYPES,
	D_TYPES,
	FIRST_MODULE,
	BUILTIN
};

struct search {
	struct dtrace_hdl *dtrace;
	struct fake_object objects[ARRAY_SIZE(names) + 1];
	ctf_dict_t *c_types, *d_types;
};

static void write_and_free(const char *path, struct btf *btf)
{
	write_btf(path, btf);
	btf__free(btf);
}

static void write_kernel(void)
{
	struct btf *vmlinux = sample_vmlinux(16), *gamma;

	btf__add_fwd(vmlinux, "declared_in_vmlinux", BTF_FWD_STRUCT);
	write_btf("btf/vmlinux", vmlinux);
	write_and_free("btf/alpha", sample_module(vmlinux, "alpha", 8));
	write_and_free("btf/beta", sample_module(vmlinux, "beta", 8));
	gamma = sample_module(vmlinux, "gamma", 8);
	btf__add_fwd(gamma, "declared_in_gamma", BTF_FWD_STRUCT);
	write_and_free("btf/gamma", gamma);
	btf__free(vmlinux);
}

static ctf_dict_t *dict_with_struct(const char *name)
{
	int error;
	ctf_dict_t *dict = ctf_create(&error);

	must(dict && ctf_add_struct_sized(dict, CTF_ADD_ROOT, name, 4) != CTF_ERR);
	return dict;
}

/* DTrace has loaded vmlinux, and no module, before it compiles anything. */
static void search_open(struct search *search)
{
	*search = (struct search){ .dtrace = dtrace_open(3, 0, NULL),
				   .c_types = dict_with_struct("in_c"),
				   .d_types = dict_with_struct("in_script") };
	must(ctf_add_forward(search->d_types, CTF_ADD_ROOT, "declared_in_script", CTF_K_STRUCT) !=
	     CTF_ERR);
	dtrace_setopt(search->dtrace, "modpath", "modules");
	dtrace_setopt(search->dtrace, "btfpath", "btf");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		search->objects[i].name = names[i];
	search->objects[VMLINUX].dict = fake_load_module(search->dtrace, "vmlinux");
	search->objects[C_TYPES].dict = search->c_types;
	search->objects[D_TYPES].dict = search->d_types;
	assert_non_null(search->objects[VMLINUX].dict);
	search->dtrace->objects = search->objects;
}

static void search_close(struct search *search)
{
	dtrace_close(search->dtrace);
	ctf_dict_close(search->c_types);
	ctf_dict_close(search->d_types);
}

/* @loaded lists the modules with BTF that the search loads, each with a space after it. */
static void expect(const char *name, const char *object, const char *loaded)
{
	struct dtrace_typeinfo found = { .object = NOWHERE }, unaided = found;
	struct search search;
	char list[64] = "";
	size_t used = 0;
	int ret;

	search_open(&search);
	ret = fake_find_type(search.dtrace, DTRACE_OBJ_EVERY, name, &found);
	assert_string_equal(found.object, object);
	for (size_t i = FIRST_MODULE; i < ARRAY_SIZE(names); i++) {
		if (i != BUILTIN && search.objects[i].dict)
			used += snprintf(list + used, sizeof(list) - used, "%s ", names[i]);
	}
	assert_string_equal(list, loaded);

	/* The host's own call does not go through the adapter. */
	assert_int_equal(ret,
			 dtrace_lookup_by_type(search.dtrace, DTRACE_OBJ_EVERY, name, &unaided));
	assert_int_equal(found.id, unaided.id);
	search_close(&search);
}

static void an_unknown_word_loads_no_module(void **state)
{
	write_kernel();
	expect("HINT_SHORT", NOWHERE, "");
	expect("struct tsak", NOWHERE, "");
}

static void a_type_of_vmlinux_or_of_dtrace_itself_loads_no_module(void **state)
{
	write_kernel();
	expect("struct adapter", "vmlinux", "");
	expect("struct in_c", "C", "");
	expect("struct in_script", "D", "");
}

static void a_modules_type_is_found_in_dtraces_order(void **state)
{
	write_kernel();
	expect("struct beta_state", "beta", "beta ");
	expect("struct alpha_state", "alpha", "beta alpha ");
	/* vmlinux only declares this one, and every module defines it. */
	expect("struct opaque", "beta", "beta ");
}

static void a_name_that_is_only_declared_is_still_found(void **state)
{
	write_kernel();
	expect("struct declared_in_vmlinux", "vmlinux", "");
	expect("struct declared_in_script", "D", "");
	expect("struct declared_in_gamma", "gamma", "beta alpha gamma ");
}

static void a_module_without_btf_is_searched_too(void **state)
{
	ctf_dict_t *own = dict_with_struct("own");
	struct dtrace_typeinfo found;
	struct search search;

	write_kernel();
	search_open(&search);
	search.objects[BUILTIN].dict = own;
	assert_int_equal(fake_find_type(search.dtrace, DTRACE_OBJ_EVERY, "struct own", &found), 0);
	assert_string_equal(found.object, "builtin");
	search_close(&search);
	ctf_dict_close(own);
}

static void a_search_of_one_module_looks_nowhere_else(void **state)
{
	struct dtrace_typeinfo found;
	struct search search;

	write_kernel();
	search_open(&search);
	assert_int_equal(fake_find_type(search.dtrace, "alpha", "struct adapter", &found), 0);
	assert_int_equal(ctf_type_size(found.dict, found.id), 8);
	assert_int_equal(
		fake_find_type(search.dtrace, "alpha", "struct declared_in_script", &found), -1);
	search_close(&search);
}

RUN_TESTS(TEST(an_unknown_word_loads_no_module),
	  TEST(a_type_of_vmlinux_or_of_dtrace_itself_loads_no_module),
	  TEST(a_modules_type_is_found_in_dtraces_order),
	  TEST(a_name_that_is_only_declared_is_still_found),
	  TEST(a_module_without_btf_is_searched_too),
	  TEST(a_search_of_one_module_looks_nowhere_else))

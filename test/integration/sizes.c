// SPDX-License-Identifier: MIT
/*
 * Asks the real libdtrace for each type that vmlinux names, as a script would. For each it prints
 * "right" or "wrong" about the size and the layout, the module that DTrace found it in, and the
 * name. With an argument, each type is first given a typedef, so that DTrace copies it, and an
 * enum is compared with its first enumerator.
 */
#include <bpf/btf.h>
#include <dtrace.h>
#include <stdarg.h>
#include <unistd.h>

static const char *keyword_of(const struct btf_type *t)
{
	if (btf_is_composite(t))
		return btf_is_struct(t) ? "struct " : "union ";
	if (btf_is_any_enum(t))
		return "enum ";
	return btf_is_typedef(t) ? "" : NULL;
}

static bool is_right(const struct btf *btf, uint32_t id, ctf_dict_t *dict, ctf_id_t type)
{
	const struct btf_type *t = btf__type_by_id(btf, btf__resolve_type(btf, id));

	if (ctf_type_size(dict, type) != btf__resolve_size(btf, id))
		return false;
	for (uint32_t i = 0; btf_is_composite(t) && i < btf_vlen(t); i++) {
		const char *name = btf__name_by_offset(btf, btf_members(t)[i].name_off);
		const uint32_t bits = btf_member_bitfield_size(t, i);
		ctf_encoding_t encoding = { 0 };
		ctf_membinfo_t member;

		if (!*name)
			continue;
		if (ctf_member_info(dict, type, name, &member) ||
		    member.ctm_offset != btf_member_bit_offset(t, i))
			return false;
		ctf_type_encoding(dict, member.ctm_type, &encoding);
		if (bits ? encoding.cte_bits != bits :
			   !is_right(btf, btf_members(t)[i].type, dict, member.ctm_type))
			return false;
	}
	return true;
}

/* DTrace holds an enumerator in an int. */
static bool has_int_first(const struct btf_type *t)
{
	if (!btf_is_any_enum(t) || !btf_vlen(t))
		return false;
	if (btf_is_enum64(t))
		return (int64_t)btf_enum64_value(btf_enum64(t)) == (int32_t)btf_enum64(t)->val_lo32;
	return t->size != sizeof(int32_t) || btf_enum(t)->val >= 0;
}

__attribute__((format(printf, 2, 3))) static bool compiles(dtrace_hdl_t *dtrace, const char *format,
							   ...)
{
	char program[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(program, sizeof(program), format, args);
	va_end(args);
	return dtrace_program_strcompile(dtrace, program, DTRACE_PROBESPEC_NAME, DTRACE_C_EMPTY, 0,
					 NULL);
}

static void ask(dtrace_hdl_t *dtrace, const struct btf *btf, uint32_t id, bool declare)
{
	const struct btf_type *t = btf__type_by_id(btf, id);
	const char *tag = btf__name_by_offset(btf, t->name_off), *keyword = keyword_of(t);
	int64_t size = keyword && *tag ? btf__resolve_size(btf, id) : 0;
	dtrace_typeinfo_t found;
	char name[1024], alias[32];

	/* Of two types with one name, the name finds the first. */
	if (size <= 0 || (uint32_t)btf__find_by_name_kind(btf, tag, btf_kind(t)) != id)
		return;
	snprintf(name, sizeof(name), "%s%s", keyword, tag);
	snprintf(alias, sizeof(alias), "alias_%u", id);
	if (declare && has_int_first(t) &&
	    !compiles(dtrace, "inline int is_%u = (%s)arg0 == %s;", id, name,
		      btf__name_by_offset(btf, btf_enum(t)->name_off)))
		printf("uncompared %s: %s\n", name, dtrace_errmsg(dtrace, dtrace_errno(dtrace)));
	if (declare && !compiles(dtrace, "typedef %svmlinux`%s %s;", keyword, tag, alias))
		printf("undeclared %s: %s\n", name, dtrace_errmsg(dtrace, dtrace_errno(dtrace)));
	else if (dtrace_lookup_by_type(dtrace, DTRACE_OBJ_EVERY, declare ? alias : name, &found))
		printf("wrong nowhere %s\n", name);
	else
		printf("%s %s %s\n",
		       is_right(btf, id, found.dtt_ctfp, found.dtt_type) ? "right" : "wrong",
		       found.dtt_object, name);
}

int main(int argc, char **argv)
{
	const struct btf *btf = btf__parse_raw("/sys/kernel/btf/vmlinux");
	int error;
	dtrace_hdl_t *dtrace = dtrace_open(DTRACE_VERSION, 0, &error);

	if (!btf || !dtrace)
		return 1;
	dtrace_setoptenv(dtrace, NULL);
	/* The first program makes DTrace read its library of scripts. */
	if (dtrace_init(dtrace) ||
	    !dtrace_program_strcompile(dtrace, "BEGIN {}", DTRACE_PROBESPEC_NAME, 0, 0, NULL))
		return 1;
	for (uint32_t id = 1; id < btf__type_cnt(btf); id++)
		ask(dtrace, btf, id, argc > 1 && *argv[1]);
	fflush(stdout);
	_exit(0);
}

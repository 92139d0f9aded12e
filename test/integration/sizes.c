// SPDX-License-Identifier: MIT
/*
 * Asks the real libdtrace for each type that vmlinux names, as a script would. For each it prints
 * "right" or "wrong" about the size, the module that DTrace found it in, and the name.
 */
#include <bpf/btf.h>
#include <dtrace.h>
#include <unistd.h>

static const char *keyword_of(const struct btf_type *t)
{
	if (btf_is_composite(t))
		return btf_is_struct(t) ? "struct " : "union ";
	if (btf_is_any_enum(t))
		return "enum ";
	return btf_is_typedef(t) ? "" : NULL;
}

static void ask(dtrace_hdl_t *dtrace, const struct btf *btf, uint32_t id)
{
	const struct btf_type *t = btf__type_by_id(btf, id);
	const char *tag = btf__name_by_offset(btf, t->name_off), *keyword = keyword_of(t);
	int64_t size = keyword && *tag ? btf__resolve_size(btf, id) : 0;
	dtrace_typeinfo_t found;
	char name[1024];

	/* Of two types with one name, the name finds the first. */
	if (size <= 0 || (uint32_t)btf__find_by_name_kind(btf, tag, btf_kind(t)) != id)
		return;
	snprintf(name, sizeof(name), "%s%s", keyword, tag);
	if (dtrace_lookup_by_type(dtrace, DTRACE_OBJ_EVERY, name, &found))
		printf("wrong nowhere %s\n", name);
	else
		printf("%s %s %s\n",
		       ctf_type_size(found.dtt_ctfp, found.dtt_type) == size ? "right" : "wrong",
		       found.dtt_object, name);
}

int main(void)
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
		ask(dtrace, btf, id);
	fflush(stdout);
	_exit(0);
}

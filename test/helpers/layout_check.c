// SPDX-License-Identifier: MIT
/* Takes the BTF of a random program, and prints how many checks held. Exits 1 at a difference. */
#include "test/helpers/layout_check.h"

#include <stdio.h>
#include <stdlib.h>

#include "libdtrace/dtrace-cache.h"

static struct dtcache_session *session;
static ctf_dict_t *dict;
static unsigned int held;

static void expect(const char *type, const char *what, long compiler, long ours)
{
	if (compiler != ours) {
		printf("%s, %s: the compiler says %ld, the session %ld\n", type, what, compiler,
		       ours);
		exit(1);
	}
	held++;
}

static ctf_id_t find(const char *name)
{
	struct dtcache_type type = { 0 };

	expect(name, "the search", 0, dtcache_find_type(session, NULL, name, &type));
	return type.id;
}

/* Returns the bit offset. libctf 2.40's ctf_member_info() drops that of an unnamed member. */
static long find_member(ctf_id_t outer, const char *wanted, ctf_id_t *out)
{
	ctf_next_t *next = NULL;
	const char *name;
	ssize_t offset;

	while ((offset = ctf_member_next(dict, outer, &next, &name, out, 0)) >= 0) {
		long inner =
			*name ? strcmp(name, wanted) == 0 ? 0 : -1 : find_member(*out, wanted, out);

		if (inner >= 0) {
			ctf_next_destroy(next);
			return offset + inner;
		}
	}
	return -1;
}

void check_size(const char *type, const char *variable, size_t size)
{
	expect(type, "its size", (long)size, ctf_type_size(dict, find(type)));
	expect(type, variable, (long)size,
	       ctf_type_size(dict, ctf_lookup_variable(dict, variable)));
}

void check_member(const char *type, const char *member, size_t offset, size_t size)
{
	ctf_id_t id = CTF_ERR;

	expect(type, member, 8 * (long)offset, find_member(find(type), member, &id));
	expect(type, member, (long)size, ctf_type_size(dict, id));
}

void check_bits(const char *type, const char *member, const void *ones, size_t size, bool is_signed)
{
	ctf_encoding_t encoding = { 0 };
	long first = 0, width = 0;
	ctf_id_t id = CTF_ERR;

	for (long bit = 0; bit < 8 * (long)size; bit++) {
		int shift =
			__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 7 - (int)bit % 8 : (int)bit % 8;

		if (((const unsigned char *)ones)[bit / 8] >> shift & 1 && !width++)
			first = bit;
	}
	expect(type, member, first, find_member(find(type), member, &id));
	ctf_type_encoding(dict, id, &encoding);
	expect(type, member, width, encoding.cte_bits);
	expect(type, member, is_signed, encoding.cte_format & CTF_INT_SIGNED);
}

void check_enumerator(const char *type, const char *name, int value)
{
	int ours = ~value;

	ctf_enum_value(dict, find(type), name, &ours);
	expect(type, name, value, ours);
}

int main(int argc, char **argv)
{
	session = dtcache_open(&(struct dtcache_opts){ .sz = sizeof(struct dtcache_opts),
						       .btfpath = argv[argc - 1] });
	dict = dtcache_dict(session, "vmlinux");
	if (!dict)
		return 1;
	check_all();
	printf("%u\n", held);
	dtcache_close(session);
	return 0;
}

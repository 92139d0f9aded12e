// SPDX-License-Identifier: MIT
#include "tools/query/hint.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

#include "cache/base/text.h"

#define MAX_LENGTH 128
#define SHORTEST_WITH_TYPOS 3
#define SHORTEST_AS_A_PART 5

/* Of structs within structs. tcp_sock reaches its skc_daddr through four. */
#define MOST_LEVELS 6
#define MOST_LEVELS_IF_MOVED 2

/*
 * The kernel renames a member so that its users break, or moves it into a struct of its own. There
 * it may get that struct's prefix, and a macro keeps the old name alive.
 */
enum rank {
	RANK_SAME = 1,	  /* a symbol of another kind */
	RANK_UNDERSCORES, /* state and __state */
	RANK_MOVED,	  /* bi_sector and bi_iter.bi_sector; each further level adds one */
	RANK_LIKE_PREFIX =
		RANK_MOVED + MOST_LEVELS_IF_MOVED,    /* sk_daddr and __sk_common.skc_daddr */
	RANK_PART = RANK_LIKE_PREFIX + MOST_LEVELS,   /* i_mtime and i_mtime_sec */
	RANK_OTHER_PREFIX,			      /* inet_daddr and sk.__sk_common.skc_daddr */
	RANK_TYPOS = RANK_OTHER_PREFIX + MOST_LEVELS, /* and one more for each typo */
	RANK_FAR = UINT8_MAX
};

static unsigned int least(unsigned int a, unsigned int b)
{
	return a < b ? a : b;
}

/* Letters put in, left out, changed or swapped; case is free. Gives up once it is past @limit. */
static unsigned int distance(const char *a, const char *b, unsigned int limit)
{
	size_t a_length = strnlen(a, MAX_LENGTH), b_length = strnlen(b, MAX_LENGTH);
	unsigned int rows[3][MAX_LENGTH];

	if (a_length == MAX_LENGTH || b_length == MAX_LENGTH || a_length > b_length + limit ||
	    b_length > a_length + limit)
		return limit + 1;
	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		const unsigned int *above = rows[(i + 2) % 3], *before = rows[(i + 1) % 3];
		unsigned int *row = rows[i % 3], lowest = row[0] = i;

		for (size_t j = 1; j <= b_length; j++) {
			bool differs = tolower((unsigned char)a[i - 1]) !=
				       tolower((unsigned char)b[j - 1]);

			row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + differs);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = least(row[j], before[j - 2] + 1);
			lowest = least(lowest, row[j]);
		}
		if (lowest > limit)
			return limit + 1;
	}
	return rows[a_length % 3][b_length];
}

static bool differs_in_underscores(const char *a, const char *b)
{
	size_t length = 0;

	a += strspn(a, "_");
	b += strspn(b, "_");
	while (a[length] && a[length] == b[length])
		length++;
	return length && !a[length + strspn(a + length, "_")] &&
	       !b[length + strspn(b + length, "_")];
}

/* True if @name is @part with words before or after it. */
static bool has_part(const char *name, const char *part)
{
	const size_t length = strlen(name), part_length = strlen(part);

	if (part_length < SHORTEST_AS_A_PART || length <= part_length)
		return false;
	return (strncmp(name, part, part_length) == 0 && name[part_length] == '_') ||
	       (strcmp(name + length - part_length, part) == 0 &&
		name[length - part_length - 1] == '_');
}

/* A longer name may have more typos: one, and one more for each ten letters, up to three. */
static unsigned int rank_of(const char *name, const char *wanted)
{
	const size_t length = strlen(wanted);
	const unsigned int limit = length < SHORTEST_WITH_TYPOS ? 0 : least(3, 1 + length / 10);
	unsigned int typos;

	if (differs_in_underscores(name, wanted))
		return strcmp(name, wanted) == 0 ? RANK_SAME : RANK_UNDERSCORES;
	typos = distance(wanted, name, limit);
	return typos > limit ? RANK_FAR : RANK_TYPOS + typos;
}

bool hint_is_near(const char *name, const void *wanted)
{
	return rank_of(name, wanted) != RANK_FAR;
}

static void consider(struct hints *hints, unsigned int rank, const char *before, const char *name)
{
	char text[sizeof(hints->names[0])];

	if (rank == RANK_FAR || (hints->count && rank > hints->rank) ||
	    snprintf(text, sizeof(text), "%s%s", before, name) >= (int)sizeof(text))
		return;
	if (rank != hints->rank)
		hints->count = 0;
	hints->rank = rank;
	for (size_t i = 0; i < hints->count && i < HINT_COUNT; i++) {
		if (strcmp(hints->names[i], text) == 0)
			return;
	}
	if (hints->count < HINT_COUNT)
		memcpy(hints->names[hints->count], text, sizeof(text));
	hints->count++;
}

int hints_consider_symbol(const struct symbol *symbol, void *arg)
{
	struct hints *hints = arg;
	/* People mix up struct, union and typedef, but no type with a function or an enumerator. */
	const unsigned int kinds =
		hints->kinds & TYPE_KINDS ? hints->kinds | TYPE_KINDS : hints->kinds;
	const unsigned int rank = rank_of(symbol->name, hints->wanted);
	char kind[32];

	if (rank == RANK_SAME) {
		snprintf(kind, sizeof(kind), "%s ", symbol_kind_name(symbol->kind));
		consider(hints, rank, kind, symbol->name);
	} else if (kinds >> symbol->kind & 1) {
		consider(hints, rank, symbol_keyword(symbol->kind), symbol->name);
	}
	return 0;
}

/* The kernel has its own names for some calls, such as newstat and sendfile64. */
void hints_consider_syscall(struct hints *hints, const char *name)
{
	const char *bare = starts_with(name, "new") ? name + strlen("new") : name;
	const char *rest = starts_with(bare, hints->wanted) ? bare + strlen(hints->wanted) : "?";

	if (!*rest || strcmp(rest, "64") == 0)
		consider(hints, RANK_UNDERSCORES, "", name);
	else
		consider(hints, rank_of(name, hints->wanted), "", name);
}

/* @name is a member of a struct that lies @levels within the one that was asked about. */
static unsigned int rank_inside(const char *name, const char *wanted, unsigned int levels)
{
	const size_t prefix = strcspn(name, "_"), wanted_prefix = strcspn(wanted, "_");
	const char *rest = wanted + wanted_prefix;

	if (levels <= MOST_LEVELS_IF_MOVED && differs_in_underscores(name, wanted))
		return RANK_MOVED + levels - 1;
	if (!wanted_prefix || !*rest)
		return RANK_FAR;
	if (name[prefix] && strcmp(name + prefix + 1, wanted) == 0)
		return RANK_LIKE_PREFIX + levels - 1;
	if (strcmp(name + prefix, rest) != 0)
		return differs_in_underscores(name, rest) ? RANK_OTHER_PREFIX + levels - 1 :
							    RANK_FAR;
	if (prefix && strncmp(name, wanted, least(prefix, wanted_prefix)) == 0)
		return RANK_LIKE_PREFIX + levels - 1;
	return RANK_OTHER_PREFIX + levels - 1;
}

/* @levels counts the members with names that lead into @outer. */
static void consider_rows(struct hints *hints, const struct row *outer, unsigned int levels)
{
	char path[WALK_PATH_SIZE];

	for_each_row(row, outer) {
		const char *name = row.member.name;
		const unsigned int inner_levels = levels + (*name != '\0');
		unsigned int rank = RANK_FAR;

		if (*name && levels)
			rank = rank_inside(name, hints->wanted, levels);
		else if (*name)
			rank = rank_of(name, hints->wanted);
		if (!levels && rank > RANK_PART && has_part(name, hints->wanted))
			rank = RANK_PART;
		if (rank != RANK_FAR)
			consider(hints, rank, "", row_path(&row, path));
		if (inner_levels <= MOST_LEVELS)
			consider_rows(hints, &row, inner_levels);
	}
}

void hints_consider_members(struct hints *hints, const struct btf_reader *btf, uint32_t type)
{
	struct walk walk = { .btf = btf, .expands = true };
	const struct row row = walk_start(&walk, (struct member){ .name = "", .type = type });

	consider_rows(hints, &row, 0);
}

void hints_append(const struct hints *hints, struct error *err)
{
	const size_t count = least(hints->count, HINT_COUNT);

	/* A name such as "lock" is in many a struct, and says nothing of where one has gone. */
	if (hints->count > HINT_COUNT && hints->rank >= RANK_MOVED && hints->rank < RANK_TYPOS)
		return;
	for (size_t i = 0; i < count; i++) {
		const bool is_last = i + 1 == count;
		const char *lead = is_last ? " or" : ",";

		if (hints->rank == RANK_SAME)
			error_set(err, "%s%s the %s", err->text, i ? " and" : "; there is",
				  hints->names[i]);
		else
			error_set(err, "%s%s '%s'%s", err->text, i ? lead : "; did you mean",
				  hints->names[i], is_last ? "?" : "");
	}
}

void hints_copy(const struct error *miss, struct strbuf *out)
{
	const char *start =
		strstr(miss->text, "; did you mean") ?: strstr(miss->text, "; there is the");
	const char *end = start ? strstr(start + 1, "; ") ?: strstr(start, " (") : NULL;

	if (start)
		strbuf_printf(out, "%.*s", (int)(end ? (size_t)(end - start) : strlen(start)),
			      start);
}

bool is_own_provider(const char *text)
{
	return fnmatch("@(cpc|dtrace|io|ip|lockstat|proc|profile|sched|tcp|udp)?(:*)", text,
		       FNM_EXTMATCH) == 0;
}

// SPDX-License-Identifier: MIT
#include "tools/query/search.h"

#include <fnmatch.h>
#include <stdio.h>

#include "cache/base/reserved.h"
#include "tools/kernel/btf/walk.h"
#include "tools/query/resolve.h"

#define WILDCARDS "*?[\\"

/* How the names of the kernel's generated helpers start, after any underscores. */
static const char *const helper_prefixes[] = {
	"traceiter_",
	"probestub_",
	"bpf_trace_",
	"btf_trace_",
	"perf_trace_",
	"do_perf_trace_",
	"trace_event_raw_",
	"do_trace_event_raw_",
	"trace_raw_output_",
	"trace_event_data_offsets_",
	"trace_event_get_offsets_",
};

/* These start in the same way, but people wrote them. */
#define NOT_HELPERS                                                                            \
	"@(bpf_trace_*|__bpf_trace_run|trace_event_raw_init|trace_raw_output_prep|perf_trace_" \
	"@(add|del|init|destroy|buf_alloc|buf_update|run_bpf_submit|event_init|event_unreg))"

struct search {
	const struct conditions *conditions;
	const char *pattern;
	struct reading probe;	   /* if the pattern is a probe description */
	char module[NAME_MAX + 1]; /* a glob, or empty */
	unsigned int kinds;
	struct type_name used;
	enum symbol_kind used_kind;
	struct use_search uses;
	struct matches *out;
	struct error *err;
};

/* fnmatch() is slow, and most names differ from a pattern before its first wildcard. */
static bool matches(const char *name, const void *glob)
{
	const char *pattern = glob;

	for (; *pattern && *pattern == *name && !strchr(WILDCARDS, *pattern); pattern++)
		name++;
	if (!*pattern)
		return !*name;
	return strchr(WILDCARDS, *pattern) && fnmatch(pattern, name, 0) == 0;
}

static bool is_unasked_helper(const char *name, const char *pattern)
{
	const char *bare = name + strspn(name, "_");

	for (size_t i = 0; i < ARRAY_SIZE(helper_prefixes); i++) {
		const char *prefix = helper_prefixes[i];
		const size_t length = strlen(prefix);

		if (*bare == *prefix && strncmp(bare, prefix, length) == 0)
			return !(pattern && memmem(pattern, strlen(pattern), prefix, length - 1)) &&
			       fnmatch(NOT_HELPERS, name, FNM_EXTMATCH) != 0;
	}
	return false;
}

/* With stars, the type counts only by pointer. */
static bool is_used_type(const struct btf_reader *btf, uint32_t id, unsigned int pointers,
			 void *arg)
{
	const struct search *search = arg;

	if (pointers < search->used.pointers ||
	    (id && symbol_kind_of(reader_type(btf, id)) != search->used_kind))
		return false;
	return is_spelling(id ? reader_name(btf, id) : "void", &search->used);
}

static void find_members(struct search *search, const struct symbol *symbol,
			 const struct row *outer, const char *behind)
{
	const struct conditions *conditions = search->conditions;

	if (outer->body_is_pointed_to)
		behind = outer->member.name;
	for_each_row(row, outer) {
		const struct member *member = &row.member;

		if ((!conditions->member ||
		     (*member->name && matches(member->name, conditions->member))) &&
		    (!conditions->uses || walk_uses(row.walk, member->declared_type)))
			xpush(&search->out->list,
			      (struct match){ *symbol, *member, behind, search->out->list.count });
		if (row.body)
			find_members(search, symbol, &row, behind);
	}
}

static bool tracepoint_uses(struct walk *walk, const struct symbol *symbol)
{
	const struct btf_type *prototype = reader_type(symbol->btf, symbol_type(symbol));

	/* The first parameter is the probe's own data. */
	for (uint32_t i = 1; btf_is_func_proto(prototype) && i < btf_vlen(prototype); i++) {
		if (walk_uses(walk, btf_params(prototype)[i].type))
			return true;
	}
	return false;
}

/* Adds the matches of its members. Returns true if it has none, but is a match by itself. */
static bool meets_conditions(struct search *search, struct walk *walk, const struct symbol *symbol)
{
	const size_t earlier = search->out->list.count;
	struct row row;

	if (!search->conditions->member && !search->conditions->uses)
		return true;
	if (symbol->kind == SYMBOL_FUNCTION)
		return walk_uses(walk, symbol_type(symbol));
	if (symbol->kind == SYMBOL_TRACEPOINT)
		return tracepoint_uses(walk, symbol);
	row = walk_start_symbol(walk, symbol);
	find_members(search, symbol, &row, NULL);
	return search->out->list.count == earlier && !search->conditions->member &&
	       row.member.type != symbol->id && walk_uses(walk, row.member.type);
}

/* A search by member alone keeps the helpers, since their members are the fields of events. */
static bool is_left_out(const struct search *search, const struct symbol *symbol)
{
	if (symbol->kind == SYMBOL_TRACEPOINT || (search->conditions->member && !search->pattern))
		return false;
	return is_unasked_helper(symbol->name, search->pattern);
}

static int consider(const struct symbol *symbol, void *arg)
{
	struct search *search = arg;
	struct walk walk = { .btf = symbol->btf, .uses = &search->uses };
	const size_t earlier = search->out->list.count;

	if ((search->pattern && !matches(symbol->name, search->pattern)) ||
	    !symbol_is_defined(symbol))
		return 0;
	if (meets_conditions(search, &walk, symbol))
		xpush(&search->out->list, (struct match){ .symbol = *symbol });
	if (walk.status)
		return fail(search->err, ERR_LIMIT, "%s: too large to search, or contains itself",
			    symbol->name);
	if (search->out->list.count > earlier && is_left_out(search, symbol)) {
		search->out->helpers_left_out++;
		search->out->list.count = earlier;
	}
	return 0;
}

static void parse_pattern(struct search *search, const char *pattern)
{
	const char *quote;

	pattern += strspn(pattern, " ");
	for (enum symbol_kind kind = SYMBOL_STRUCT; kind <= SYMBOL_ENUM; kind++) {
		if (strncmp(pattern, symbol_keyword(kind), strlen(symbol_keyword(kind))) == 0) {
			search->kinds &= 1u << kind;
			pattern += strlen(symbol_keyword(kind));
			pattern += strspn(pattern, " ");
		}
	}
	quote = strchr(pattern, '`');
	if (quote == pattern)
		snprintf(search->module, sizeof(search->module), VMLINUX_NAME);
	else if (quote)
		snprintf(search->module, sizeof(search->module), "%.*s", (int)(quote - pattern),
			 pattern);
	if (!strchr(search->module, '['))
		module_name_normalize(search->module);
	search->pattern = quote ? quote + 1 : pattern;
}

/* Such as "fbt::tcp_*:entry" or "sdt:::sched_*". */
static int parse_probe(struct search *search, struct error *err)
{
	auto_vector struct question question = { 0 };

	question_parse(search->pattern, ALL_KINDS, &question);
	if (!question.is_probe || !strchr(search->pattern, ':'))
		return 0;
	if (question.event.kind == PROBE_SYSCALL)
		return fail(err, EINVAL,
			    "%s: BTF has no system calls; ask 'type' for one by its name",
			    search->pattern);
	search->probe = question.readings.items[question.likeliest];
	search->pattern = search->probe.name.name;
	search->kinds &= search->probe.kinds;
	if (search->probe.name.has_module)
		memcpy(search->module, search->probe.name.module, sizeof(search->module));
	return 0;
}

static int parse_used(struct search *search, struct kernel *kernel, struct error *err)
{
	auto_vector struct question question = { 0 };
	auto_vector struct resolution found = { 0 };
	int ret;

	question_parse(search->conditions->uses, TYPE_KINDS, &question);
	ret = resolve(kernel, &question, false, &found, err);
	if (ret)
		return ret;
	search->used = found.reading->name;
	search->used_kind = found.symbols.items[0].kind;
	return 0;
}

static bool is_any_name(const char *name, const void *unused)
{
	return true;
}

static int match_modules(const struct search *search, struct kernel *kernel, struct error *err)
{
	const struct conditions *conditions = search->conditions;
	const struct module_match match = {
		{ { search->kinds, search->pattern ? matches : is_any_name, search->pattern },
		  { conditions->member ? 1u << LIST_MEMBERS : 0, matches, conditions->member },
		  { conditions->uses ? 1u << LIST_USED_TYPES : 0, is_spelling, &search->used } },
		.module_pattern = *search->module ? search->module : NULL,
	};

	return kernel_match_modules(kernel, &match, err);
}

static int search_parts(struct search *search, struct kernel *kernel, struct error *err)
{
	const struct part *part = &kernel->vmlinux;
	const bool names_one = *search->module && !strpbrk(search->module, WILDCARDS);
	int ret = names_one ? kernel_find_part(kernel, search->module, &part, err) : 0;

	if (!ret && (names_one || !*search->module || matches(VMLINUX_NAME, search->module)))
		ret = part_visit(part, search->kinds, consider, search);
	if (ret || names_one)
		return ret;
	ret = match_modules(search, kernel, err);
	if (ret)
		return ret;
	return kernel_visit_matched(kernel, search->kinds, consider, search);
}

static int compare_matches(const void *left, const void *right)
{
	const struct match *a = left, *b = right;
	const int order = symbol_compare(&a->symbol, &b->symbol);

	return order ? order : (a->serial > b->serial) - (a->serial < b->serial);
}

int search_symbols(struct kernel *kernel, const struct conditions *conditions, struct matches *out,
		   struct error *err)
{
	const uint32_t vmlinux_ids = kernel->vmlinux.btf.end_id;
	auto_free uint8_t *known = xcalloc(vmlinux_ids, 1);
	struct search search = { .conditions = conditions,
				 .kinds = conditions->kinds ?: ALL_KINDS,
				 .uses = { is_used_type, &search, known, vmlinux_ids,
					   .skips_rows = conditions->uses },
				 .out = out,
				 .err = err };
	int ret = conditions->uses ? parse_used(&search, kernel, err) : 0;

	if (conditions->pattern)
		parse_pattern(&search, conditions->pattern);
	if (!ret && conditions->pattern)
		ret = parse_probe(&search, err);
	if (conditions->member)
		search.kinds &= KINDS(STRUCT) | KINDS(UNION) | KINDS(TYPEDEF) | KINDS(VARIABLE);
	if (conditions->uses)
		search.kinds &= ~(KINDS(BASE) | KINDS(ENUM) | KINDS(ENUMERATOR));
	if (!ret && search.kinds)
		ret = search_parts(&search, kernel, err);
	vector_sort(&out->list, compare_matches);
	return ret;
}

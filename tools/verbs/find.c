// SPDX-License-Identifier: MIT
/* find. */
#include <inttypes.h>

#include "tools/kernel/btf/declarator.h"
#include "tools/kernel/btf/outline.h"
#include "tools/query/search.h"
#include "tools/cli/output.h"
#include "tools/kernel/target.h"
#include "tools/query/print/values.h"
#include "tools/verbs/verbs.h"

static int print_match(const struct match *match)
{
	const struct symbol *symbol = &match->symbol;
	const struct member *member = &match->member;
	auto_free char *text = NULL;
	int ret = 0;

	if (member->name)
		ret = spell_declaration(symbol->btf, member->type, member->name, 0, &text);
	if (text)
		print_line("%-10s %-16s %-32s %s; /* offset %" PRIu64 "%s%s */",
			   symbol_kind_name(symbol->kind), symbol->module, symbol->name, text,
			   member->offset / 8, match->behind ? ", behind " : "",
			   match->behind ?: "");
	else
		print_line("%-10s %-16s %s", symbol_kind_name(symbol->kind), symbol->module,
			   symbol->name);
	return ret;
}

static int match_to_json(const struct match *match, json_object *to)
{
	const struct member *member = &match->member;
	auto_free char *type = NULL;
	int ret = 0;

	if (member->name)
		ret = spell_declaration(match->symbol.btf, member->type, "", 0, &type);
	symbol_to_json(to, &match->symbol);
	if (type) {
		to = json_add_object(to, "member");
		json_add_text(to, "name", member->name);
		json_add_text(to, "type", type);
		position_to_json(to, member->offset, member->bits);
		if (match->behind)
			json_add_text(to, "behind", match->behind);
	}
	return ret;
}

int verb_find(const struct options *options)
{
	const struct conditions conditions = { *options->operands, options->kinds, options->member,
					       options->uses };
	const bool json = options->given & OPTION(JSON);
	cleanup(context_free) struct context context = { 0 };
	cleanup(browser_close) struct browser browser = { 0 };
	auto_vector struct matches matches = { 0 };
	json_object *document, *results;
	int status = EXIT_SUCCESS;
	const char *helpers = "";
	struct error err;

	if (target_open_context(options, &context, &err) ||
	    target_open_browser(options, &context, &browser, &err) ||
	    search_symbols(&browser, &conditions, &matches, &err))
		return complain("%s", err.text);
	document = json_start();
	results = json_add_array(document, "results");
	for_each(match, &matches.list) {
		int ret = json ? match_to_json(match, json_add_object(results, NULL)) :
				 print_match(match);

		if (ret && outline_explain(ret, match->symbol.name, &err))
			status = complain("%s", err.text);
		if (ferror(stdout))
			break;
	}
	json_finish(document, json);
	if (matches.list.count)
		return status;
	if (matches.helpers_left_out)
		helpers = " but helpers that the kernel generates for tracepoints; a pattern such "
			  "as '__traceiter_*' or 'trace_event_raw_*' lists them";
	return complain("nothing matches%s%s", helpers,
			browser_what_was_skipped(&browser, conditions.kinds ?: ALL_KINDS));
}

// SPDX-License-Identifier: MIT
#include "tools/query/print/clause.h"

#include "tools/query/print/assignments.h"
#include "tools/query/print/values.h"
#include "tools/kernel/traceable.h"

#define NO_DESCRIPTION "No probe description can hold its name."

struct writer {
	struct strbuf text;
	const struct symbol *symbol;
	struct clauses *out;
	bool names_module;
};

static void open_clause(struct writer *w, const char *provider, const char *suffix,
			const char *point)
{
	const struct symbol *symbol = w->symbol;
	struct strbuf buffer = { 0 };
	auto_free char *probe = NULL;

	if (symbol->kind == SYMBOL_TRACEPOINT)
		strbuf_printf(&buffer, "%s:::%s", provider, symbol->name);
	else
		strbuf_printf(&buffer, "%s:%s:%s%s:%s", provider,
			      w->names_module ? symbol->module : "", symbol->name, suffix, point);
	if (strbuf_take(&buffer, &probe)) {
		w->text.failed = true;
		return;
	}
	strbuf_printf(&w->text, "%s\n{\n", probe);
	if (!w->out->probe)
		w->out->probe = take_ptr(probe);
}

/* These suffixes only keep a function apart from its namesakes. */
static bool keeps_prototype(const char *suffix)
{
	return !strstr(suffix, ".isra") && !strstr(suffix, ".constprop") &&
	       !strstr(suffix, ".part") && !strstr(suffix, ".cold");
}

static void write_function(struct writer *w, const char *suffix)
{
	const struct arguments *arguments = &w->out->arguments;
	const char *provider = *suffix || arguments->why_no_fbt ? "rawfbt" : "fbt";

	open_clause(w, provider, suffix, "entry");
	if (!keeps_prototype(suffix))
		write_comment(&w->text, "    ",
			      "The compiler made this copy, and may have changed its arguments.");
	else if (!w->out->prototype)
		write_comment(&w->text, "    ",
			      "arg0, arg1 and so on are its registers. The compiler may have "
			      "dropped or moved arguments.");
	else
		assignments_write(&w->text, &w->out->arguments);
	strbuf_add(&w->text, "}\n");
	if (arguments->result.type && keeps_prototype(suffix)) {
		open_clause(w, provider, suffix, "return");
		assignments_write_result(&w->text, arguments);
		strbuf_add(&w->text, "}\n");
	}
}

static bool has_suffix(const struct traced_names *names, const char *suffix)
{
	for_each(known, &names->suffixes) {
		if (strcmp(*known, suffix) == 0)
			return true;
	}
	return false;
}

/* @suffix is the one that was asked for. Without @names, nothing is known of the probes. */
static void write_clauses(struct writer *w, const char *suffix, const struct traced_names *names)
{
	const char *why_no_fbt = w->out->arguments.why_no_fbt;

	if (why_no_fbt)
		write_comment(&w->text, "", "Only rawfbt can trace it, because %s.", why_no_fbt);
	if (w->symbol->kind == SYMBOL_TRACEPOINT) {
		open_clause(w, "rawtp", "", "");
		assignments_write(&w->text, &w->out->arguments);
		strbuf_add(&w->text, "}\n");
	} else if (!names || has_suffix(names, suffix)) {
		write_function(w, suffix);
	} else if (names->has_own) {
		for_each(known, &names->suffixes)
			write_comment(&w->text, "",
				      "Some calls may go straight to the compiler's copy, "
				      "rawfbt::%s%s:entry.",
				      w->symbol->name, *known);
		write_function(w, "");
	} else {
		write_comment(&w->text, "", "This kernel can trace it only under another name.");
		for_each(known, &names->suffixes)
			write_function(w, *known);
	}
}

/* Nothing in the BTF tells such a function from one that takes and returns nothing. */
static bool may_be_assembly(const struct symbol *symbol, const struct arguments *arguments)
{
	return symbol->kind == SYMBOL_FUNCTION && !symbol_is_untyped(symbol) &&
	       !arguments->list.count && !arguments->result.type;
}

static void write_all(struct writer *w, const char *suffix, struct probe_lists *lists)
{
	cleanup(traced_names_free) struct traced_names names = { 0 };
	const struct symbol *symbol = w->symbol;
	struct error why;
	const int ret = traceable_look_up(lists, symbol, &names, &why);

	if (ret == -ENOMEM) {
		w->text.failed = true;
		return;
	}
	if (symbol_is_untyped(symbol))
		write_comment(&w->text, "", "%s is a function, but its prototype is unknown.",
			      symbol->name);
	if (!is_plain_name(symbol->name) || !is_plain_name(symbol->module)) {
		write_comment(&w->text, "", NO_DESCRIPTION);
	} else if (ret) {
		if (ret != -ENODATA)
			write_comment(&w->text, "", "Whether it can be traced is not known: %s.",
				      why.text);
		write_clauses(w, suffix, NULL);
	} else if (names.has_own || names.suffixes.count) {
		w->out->traceable = TRACEABLE_YES;
		w->names_module |= names.has_namesake;
		write_clauses(w, suffix, &names);
	} else {
		w->out->traceable = TRACEABLE_NO;
		write_comment(&w->text, "",
			      "It cannot be traced: DTrace has no probe for it on this kernel.");
		if (may_be_assembly(symbol, &w->out->arguments))
			write_comment(&w->text, "",
				      "BTF gives this prototype to any function in assembly, so it "
				      "may be false.");
	}
}

/* The prototype that a tracepoint's source would have, which lacks the probe's own data. */
static int spell_tracepoint(const struct symbol *symbol, struct clauses *out)
{
	const struct btf_param *parameter =
		btf_params(reader_type(symbol->btf, symbol_type(symbol))) + 1;
	struct strbuf prototype = { 0 };
	int ret = 0;

	strbuf_printf(&prototype, "void trace_%s(%s", symbol->name,
		      out->arguments.list.count ? "" : "void");
	for_each(argument, &out->arguments.list) {
		auto_free char *text = NULL;

		if (!ret)
			ret = spell_declaration(symbol->btf, parameter++->type, argument->name,
						SPELL_FOR_COMPILER, &text);
		strbuf_printf(&prototype, "%s%s", argument == out->arguments.list.items ? "" : ", ",
			      text ?: "");
	}
	strbuf_add_char(&prototype, ')');
	if (strbuf_take(&prototype, &out->prototype))
		return -ENOMEM;
	return ret;
}

int clauses_of_symbol(const struct symbol *symbol, const char *suffix, struct probe_lists *lists,
		      struct clauses *out)
{
	/* A built-in driver may lend its functions its own name as their module. */
	struct writer w = { .symbol = symbol, .out = out, .names_module = symbol->btf->base };
	int ret = arguments_of(symbol, &out->arguments);

	if (!ret)
		ret = assignments_name(&out->arguments);
	if (!ret && symbol->kind == SYMBOL_TRACEPOINT)
		ret = spell_tracepoint(symbol, out);
	else if (!ret && !symbol_is_untyped(symbol))
		ret = spell_declaration(symbol->btf, symbol_type(symbol), symbol->name,
					SPELL_PARAMETER_NAMES, &out->prototype);
	if (ret)
		return ret;
	write_all(&w, suffix, lists);
	return strbuf_take(&w.text, &out->text);
}

static void write_event(struct writer *w, const struct event *event)
{
	const struct arguments *arguments = &w->out->arguments;
	const bool is_syscall = event->name->provider == EVENT_SYSCALL;
	bool has_pointer = false;

	for_each(argument, &arguments->list)
		has_pointer |= strchr(argument->type, '*') != NULL;
	if (is_syscall && has_pointer)
		write_comment(&w->text, "",
			      "Its pointers are the process's: read them with copyin() or "
			      "copyinstr(), cast to uintptr_t.");
	open_clause(w, event_provider_name(event->name->provider), "", "entry");
	assignments_write(&w->text, arguments);
	strbuf_add(&w->text, "}\n");
	if (is_syscall) {
		open_clause(w, "syscall", "", "return");
		assignments_write_result(&w->text, arguments);
		strbuf_add(&w->text, "}\n");
	}
}

int clauses_of_event(const struct event *event, struct clauses *out)
{
	/* sdt's probes are named like tracepoints, and syscall's like functions. */
	const struct symbol symbol = { event->name->name,
				       .kind = event->name->provider == EVENT_SDT ?
						       SYMBOL_TRACEPOINT :
						       SYMBOL_FUNCTION };
	struct writer w = { .symbol = &symbol, .out = out };
	int ret = event_arguments(event, &out->arguments);

	if (!ret)
		ret = assignments_name(&out->arguments);
	if (ret)
		return ret;
	out->traceable = event->is_listed ? TRACEABLE_YES : TRACEABLE_UNKNOWN;
	if (is_plain_name(symbol.name))
		write_event(&w, event);
	else
		write_comment(&w.text, "", NO_DESCRIPTION);
	return strbuf_take(&w.text, &out->text);
}

void clauses_to_json(const struct clauses *clauses, json_object *to)
{
	json_add_text(to, "prototype", clauses->prototype);
	assignments_to_json(to, &clauses->arguments);
	json_add_text(to, "probe", clauses->probe);
	json_add_text(to, "clause", clauses->probe ? clauses->text : NULL);
	if (clauses->traceable == TRACEABLE_UNKNOWN)
		json_add_text(to, "traceable", NULL);
	else
		json_add_flag(to, "traceable", clauses->traceable == TRACEABLE_YES);
}

void clauses_free(struct clauses *clauses)
{
	arguments_free(&clauses->arguments);
	free(clauses->prototype);
	free(clauses->text);
	free(clauses->probe);
}

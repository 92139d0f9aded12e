// SPDX-License-Identifier: MIT
#include "tools/print/clause.h"

#include <stdarg.h>
#include <stdio.h>

#include "cache/browse/declarator.h"
#include "tools/print/values.h"

#define NAME_SIZE 32
#define MODULE_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

struct writer {
	FILE *stream;
	const struct symbol *symbol;
	struct clauses *out;
	bool names_module;
	int status;
};

__attribute__((format(printf, 3, 4))) static void comment(struct writer *w, const char *indent,
							  const char *format, ...)
{
	char text[COMMENT_SIZE], safe[SAFE_COMMENT_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fprintf(w->stream, "%s/* %s */\n", indent, comment_escape(safe, text));
}

static bool is_name_taken(const struct arguments *arguments, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++) {
		if (strcmp(arguments->list.items[i].name, name) == 0)
			return true;
	}
	return false;
}

static void write_argument(struct writer *w, const char *variable, const struct argument *argument)
{
	if (!argument->in_d) {
		comment(w, "    ", "%s: %s", variable, argument->remark);
		return;
	}
	fprintf(w->stream, "    this->%s = %s;", variable, argument->in_d);
	if (argument->remark)
		comment(w, " ", "%s: %s", argument->type, argument->remark);
	else if (argument->member)
		comment(w, " ", "the member %s of %s", argument->member, argument->type);
	else
		fputc('\n', w->stream);
}

static void write_arguments(struct writer *w)
{
	const struct arguments *arguments = &w->out->arguments;

	for (size_t i = 0; i < arguments->list.count; i++) {
		const char *name = arguments->list.items[i].name;
		char numbered[NAME_SIZE];

		snprintf(numbered, sizeof(numbered), "arg%zu", i);
		if (!is_identifier(name) ||
		    (arguments->list.items[i].in_d && is_name_taken(arguments, i, name)))
			name = numbered;
		write_argument(w, name, &arguments->list.items[i]);
	}
}

/* A variable has one type in all clauses, so the result may not take a parameter's name. */
static void write_result(struct writer *w)
{
	const struct arguments *arguments = &w->out->arguments;
	const bool is_taken = is_name_taken(arguments, arguments->list.count, "result");

	write_argument(w, is_taken ? "return_value" : "result", &arguments->result);
}

static void open_clause(struct writer *w, const char *provider, const char *suffix,
			const char *point)
{
	const struct symbol *symbol = w->symbol;
	auto_free char *probe = NULL;
	int length;

	if (symbol->kind == SYMBOL_TRACEPOINT)
		length = asprintf(&probe, "%s:::%s", provider, symbol->name);
	else
		length = asprintf(&probe, "%s:%s:%s%s:%s", provider,
				  w->names_module ? symbol->module : "", symbol->name, suffix,
				  point);
	if (length < 0) {
		probe = NULL;
		w->status = -ENOMEM;
		return;
	}
	fprintf(w->stream, "%s\n{\n", probe);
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
	if (keeps_prototype(suffix))
		write_arguments(w);
	else
		comment(w, "    ",
			"The compiler made this copy, and may have changed its arguments.");
	fputs("}\n", w->stream);
	if (arguments->result.type && keeps_prototype(suffix)) {
		open_clause(w, provider, suffix, "return");
		write_result(w);
		fputs("}\n", w->stream);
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
		comment(w, "", "Only rawfbt can trace it, because %s.", why_no_fbt);
	if (w->symbol->kind == SYMBOL_TRACEPOINT) {
		open_clause(w, "rawtp", "", "");
		write_arguments(w);
		fputs("}\n", w->stream);
	} else if (!names || has_suffix(names, suffix)) {
		write_function(w, suffix);
	} else if (names->has_own) {
		write_function(w, "");
	} else {
		comment(w, "", "The running kernel can trace it only under another name.");
		for_each(known, &names->suffixes)
			write_function(w, *known);
	}
}

static void write_all(struct writer *w, const struct answer *answer)
{
	cleanup(traced_names_free) struct traced_names names = { 0 };
	const struct symbol *symbol = w->symbol;
	struct error why;

	if (!is_identifier(symbol->name) ||
	    symbol->module[strspn(symbol->module, MODULE_NAME_CHARACTERS)]) {
		comment(w, "", "No probe description can hold its name.");
	} else if (!answer->traceable) {
		write_clauses(w, answer->reading->suffix, NULL);
	} else if (traceable_look_up(answer->traceable, symbol, &names, &why)) {
		comment(w, "", "Whether it can be traced is not known: %s.", why.text);
		write_clauses(w, answer->reading->suffix, NULL);
	} else if (names.has_own || names.suffixes.count) {
		w->out->traceable = TRACEABLE_YES;
		w->names_module |= names.has_namesake;
		write_clauses(w, answer->reading->suffix, &names);
	} else {
		w->out->traceable = TRACEABLE_NO;
		comment(w, "",
			"It cannot be traced: DTrace has no probe for it on the running kernel.");
	}
}

/* The prototype that a tracepoint's source would have, which lacks the probe's own data. */
static int spell_tracepoint(const struct symbol *symbol, struct clauses *out)
{
	const struct btf_param *parameter =
		btf_params(reader_type(symbol->btf, symbol_type(symbol))) + 1;
	size_t size;
	FILE *stream = open_memstream(&out->prototype, &size);
	int ret = 0;

	if (!stream)
		return -ENOMEM;
	fprintf(stream, "void trace_%s(%s", symbol->name, out->arguments.list.count ? "" : "void");
	for_each(argument, &out->arguments.list) {
		auto_free char *text = NULL;

		ret = ret   ?:
			      spell_declaration(symbol->btf, parameter++->type, argument->name,
						SPELL_FOR_COMPILER, &text);
		fprintf(stream, "%s%s", argument == out->arguments.list.items ? "" : ", ",
			text ?: "");
	}
	fputc(')', stream);
	return fclose(stream) ? -ENOMEM : ret;
}

int clauses_make(const struct answer *answer, struct clauses *out)
{
	const struct symbol *symbol = &answer->meaning->symbol;
	/* A built-in driver may lend its functions its own name as their module. */
	struct writer w = { .symbol = symbol, .out = out, .names_module = symbol->btf->base };
	size_t size;
	int ret = arguments_of(symbol, &out->arguments);

	if (!ret && symbol->kind == SYMBOL_TRACEPOINT)
		ret = spell_tracepoint(symbol, out);
	else if (!ret)
		ret = spell_declaration(symbol->btf, symbol_type(symbol), symbol->name,
					SPELL_PARAMETER_NAMES, &out->prototype);
	if (ret)
		return ret;
	w.stream = open_memstream(&out->text, &size);
	if (!w.stream)
		return -ENOMEM;
	write_all(&w, answer);
	return fclose(w.stream) ? -ENOMEM : w.status;
}

void clauses_free(struct clauses *clauses)
{
	arguments_free(&clauses->arguments);
	free(clauses->prototype);
	free(clauses->text);
	free(clauses->probe);
}

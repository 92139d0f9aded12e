// SPDX-License-Identifier: MIT
/* The hints of `check`. Each comes from the model, or is not given. */
#include "tools/check/evidence.h"
#include "tools/kernel/untyped.h"
#include "tools/query/event.h"
#include "tools/query/hint.h"
#include "tools/query/resolve.h"
#include "tools/query/search.h"

/* The best that a kernel, with all its modules, has for a description. */
struct sighting {
	enum {
		NOTHING,
		NO_PROBE,
		OTHER_PROBE,
		THAT_PROBE
	} what;
	struct symbol symbol;
	char probe[PATH_MAX]; /* a description that would match */
};

/* With a wildcard in its name, only what is in the right module says something. */
static void list_symbols(struct kernel *kernel, const struct description *d, enum symbol_kind kind,
			 symbol_list *out)
{
	const char *field = kind == SYMBOL_FUNCTION ? d->function : d->name;
	const char *module =
		kind == SYMBOL_FUNCTION && !field_is_exact(field) && *d->module ? d->module : "*";
	/* A compiler's copy goes by its function's name. */
	auto_free char *name =
		xasprintf("%.*s", (int)strcspn(field, ".") ?: 1, *field ? field : "*");
	auto_free char *pattern = xasprintf("%s`%s", module, name);
	auto_vector struct matches matches = { 0 };

	search_symbols(kernel, &(struct conditions){ pattern, .kinds = 1u << kind }, &matches,
		       IGNORED);
	for_each(match, &matches.list)
		xpush(out, match->symbol);
	if (kind == SYMBOL_FUNCTION)
		untyped_add_matching(kernel, module, name, out, IGNORED);
}

/* @suffix is that of the copy which has the probe. @place is what DTrace has for its module. */
static void consider(const struct description *d, const struct symbol *symbol, const char *suffix,
		     const char *place, struct sighting *best)
{
	const bool is_function = symbol->kind == SYMBOL_FUNCTION;
	auto_free char *name = xasprintf("%s%s", symbol->name, suffix);
	const char *field = is_function ? d->function : d->name;
	const bool matches = field_matches(d->module, place) && field_matches(field, name) &&
			     (!*suffix || field_matches(d->provider, "rawfbt"));

	if (best->what >= (matches ? THAT_PROBE : OTHER_PROBE) ||
	    (!matches && !field_is_exact(field)))
		return;
	best->what = matches ? THAT_PROBE : OTHER_PROBE;
	best->symbol = *symbol;
	/* A built-in driver may lend its functions its own name as their module. */
	if (is_function)
		snprintf(best->probe, sizeof(best->probe), "%s:%s:%s:%s",
			 *suffix ? "rawfbt" : d->provider, symbol->btf->base ? place : "", name,
			 d->name);
	else
		snprintf(best->probe, sizeof(best->probe), "%s:%s::%s", d->provider, place, name);
}

static void look_among(struct kernel *kernel, const struct description *d, enum symbol_kind kind,
		       struct sighting *best)
{
	auto_vector symbol_list symbols = { 0 };

	list_symbols(kernel, d, kind, &symbols);
	for_each(symbol, &symbols) {
		struct traced_names names = { 0 };

		if (best->what == THAT_PROBE || kernel_find_traced(kernel, symbol, &names, IGNORED))
			continue;
		if (names.has_own)
			consider(d, symbol, "",
				 kind == SYMBOL_FUNCTION ? symbol->module : names.group, best);
		for_each(suffix, &names.suffixes)
			consider(d, symbol, *suffix, symbol->module, best);
		if (best->what == NOTHING &&
		    field_is_exact(kind == SYMBOL_FUNCTION ? d->function : d->name))
			*best = (struct sighting){ NO_PROBE, .symbol = *symbol };
		name_list_free(&names.suffixes);
	}
}

static void look_for(struct kernel *kernel, const struct description *d, struct sighting *out)
{
	cleanup(probe_free) struct probe probe = { 0 };
	struct event_name call = { .kind = PROBE_SYSCALL };

	*out = (struct sighting){ .what = NOTHING };
	if (d->has_functions)
		look_among(kernel, d, SYMBOL_FUNCTION, out);
	if (d->has_tracepoints)
		look_among(kernel, d, SYMBOL_TRACEPOINT, out);
	snprintf(call.name, sizeof(call.name), "%s", d->function);
	if (strcmp(d->provider, "syscall") == 0 && field_matches(d->module, "vmlinux") &&
	    (field_matches(d->name, "entry") || field_matches(d->name, "return")) &&
	    event_find(kernel, &call, &probe, NULL, IGNORED) == 1)
		*out = (struct sighting){ THAT_PROBE, .symbol = probe.symbol };
}

static bool is_in_view(const struct view *view, const char *module)
{
	for_each(part, &view->parts) {
		if (strcmp((*part)->name, module) == 0)
			return true;
	}
	return false;
}

void advise_on_probe(const struct evidence *evidence, const struct description *description,
		     struct strbuf *out)
{
	struct kernel *baseline = evidence->baseline.kernel;
	struct sighting here, before;
	const char *module;

	if (is_own_provider(description->provider)) {
		strbuf_printf(
			out, "; DTrace makes such probes itself, and 'dtrace -lv -P %s' lists them",
			description->provider);
		return;
	}
	look_for(evidence->target.kernel, description, &here);
	module = here.symbol.module;
	if (here.what == NO_PROBE)
		strbuf_printf(out, "; the %s is in %s, but cannot be traced",
			      symbol_kind_name(here.symbol.kind), module);
	/*
	 * If DTrace has not found in vmlinux what the model has, a built-in driver has lent it its
	 * name.
	 */
	if (here.what == OTHER_PROBE ||
	    (here.what == THAT_PROBE && here.symbol.kind == SYMBOL_FUNCTION &&
	     !here.symbol.btf->base && *description->module))
		strbuf_printf(out, "; did you mean %s?", here.probe);
	/* A description that has the module's name in it makes that module part of the view. */
	if (here.what >= OTHER_PROBE && !is_in_view(&evidence->target, module) &&
	    (here.what == THAT_PROBE || here.symbol.kind == SYMBOL_TRACEPOINT))
		strbuf_printf(out,
			      "%s is in the module %s, which is not loaded now: name that module "
			      "with #pragma D depends_on module %s",
			      here.what == THAT_PROBE ? "; it" : " It", module, module);
	if (!baseline || here.what >= OTHER_PROBE)
		return;
	look_for(baseline, description, &before);
	if (before.what == THAT_PROBE)
		strbuf_printf(out, "; the baseline, %s, has that probe", kernel_release(baseline));
}

static void add_likely_names(struct strbuf *out, const struct error *miss)
{
	strbuf_add(out, strstr(miss->text, "; did you mean") ?: "");
}

static const char *last_note(const struct evidence *evidence, enum note_kind kind)
{
	const char *text = "";

	for_each(note, &evidence->compilation.notes) {
		if (note->kind == kind)
			text = note->text;
	}
	return text;
}

static void advise_on_member(const struct evidence *evidence, struct strbuf *out)
{
	const char *path = last_note(evidence, NOTE_MISSING_MEMBER), *member = strrchr(path, '.');
	struct error why = { "" };
	struct destination place;

	if (member && strstr(evidence->compilation.error.words, member + 1) &&
	    follow_member(&evidence->target, path, &place, &why) == -ENOENT)
		add_likely_names(out, &why);
}

/* Returns 0 if @kernel has @text, which is a type with a tag or an enumerator. */
static int look_up(struct kernel *kernel, const char *text, struct symbol *out, struct error *err)
{
	auto_vector struct question question = { 0 };
	auto_vector struct resolution found = { 0 };
	int ret;

	question_parse(text, strchr(text, ' ') ? TYPE_KINDS : KINDS(ENUMERATOR), &question);
	ret = resolve(kernel, &question, false, &found, err);
	if (!ret)
		*out = found.symbols.items[0];
	return ret;
}

static void advise_on_type(const struct evidence *evidence, const char *type, struct strbuf *out)
{
	struct kernel *baseline = evidence->baseline.kernel;
	struct error miss;
	struct symbol found;
	const int ret = look_up(evidence->target.kernel, type, &found, &miss);

	if (!ret && !symbol_is_defined(&found))
		strbuf_printf(out, "; this kernel only declares '%s'", type);
	else if (!ret && !is_in_view(&evidence->target, found.module))
		strbuf_printf(out, "; the module %s has it, and is not loaded now: write %s%s`%s",
			      found.module, symbol_keyword(found.kind), found.module, found.name);
	if (ret != -ENOENT)
		return;
	strbuf_printf(out, "; this kernel has no '%s'", type);
	if (baseline && look_up(baseline, type, &found, IGNORED) == 0)
		strbuf_printf(out, ", but the baseline, %s, has", kernel_release(baseline));
	else
		add_likely_names(out, &miss);
}

/* To DTrace, an enumerator that the kernel lacks is a variable that was never set. */
static void advise_on_enumerator(const struct evidence *evidence, const char *name,
				 struct strbuf *out)
{
	struct kernel *baseline = evidence->baseline.kernel, *target = evidence->target.kernel;
	auto_free char *type = NULL;
	struct symbol found;

	if (!baseline || look_up(baseline, name, &found, IGNORED))
		return;
	type = xasprintf("enum %s", reader_name(found.btf, found.id));
	if (look_up(target, name, &found, IGNORED) != -ENOENT)
		return;
	strbuf_printf(out, "; the baseline, %s, has that enumerator", kernel_release(baseline));
	if (type[strlen("enum ")] && look_up(target, type, &found, IGNORED) == -ENOENT)
		strbuf_printf(out, " in %s, which this kernel lacks", type);
}

/* What stands between @start and @end in DTrace's words, on the heap; or NULL. */
static char *find_between(const struct message *error, const char *start, const char *end)
{
	const char *from = strstr(error->words, start);
	const char *to = from ? strstr(from += strlen(start), end) : NULL;

	return to ? allocated(strndup(from, to - from)) : NULL;
}

void advise_on_error(const struct evidence *evidence, struct strbuf *out)
{
	const struct message *error = &evidence->compilation.error;
	const char *unsized = last_note(evidence, NOTE_UNSIZED);
	auto_free char *variable = find_between(error, "failed to resolve ", ": Unknown variable");
	auto_free char *declared = find_between(error, "declaration: no ", " definition");
	auto_free char *cast = find_between(error, "\" to \"", "\"");

	if (strstr(error->words, "\\x0d")) {
		strbuf_add(out, "; \\x0d is a carriage return: save the file with LF, not CRLF");
	} else if (message_has_tag(error, "D_MACRO_UNDEF")) {
		strbuf_add(out, "; give the script's arguments after --");
	} else if (*unsized && (message_has_tag(error, "D_SIZEOF_TYPE") ||
				strstr(error->words, "the size of "))) {
		strbuf_add(out,
			   " (the cache refuses this, where DTrace alone would take the size -1)");
		advise_on_type(evidence, unsized, out);
	} else if (declared || (cast && starts_with(cast, "enum ") && !strchr(cast, '*'))) {
		advise_on_type(evidence, declared ? declared : cast, out);
	} else if (variable) {
		advise_on_enumerator(evidence, variable, out);
	} else if (message_has_tag(error, "D_TYPE_MEMBER") || strstr(error->tag, "OFFSETOF") ||
		   !*error->tag || message_has_tag(error, "D_UNKNOWN")) {
		advise_on_member(evidence, out);
	}
}

// SPDX-License-Identifier: MIT
/*
 * Judges the probes that a script names. DTrace knows only those of the running kernel. For
 * another, its BTF says which functions and tracepoints it has, and nothing says what other
 * providers have.
 */
#include <fnmatch.h>
#include <stdio.h>

#include "cache/base/reserved.h"
#include "cache/browse/arguments.h"
#include "cache/browse/outline.h"
#include "cache/browse/search.h"
#include "tools/check/judge.h"
#include "tools/check/prototypes.h"

#define WILDCARDS "*?[\\"

struct probe {
	const char *text;
	bool is_matched; /* on the running kernel */
	const char *provider, *module, *function, *name;
	char fields[sizeof(((struct report *)NULL)->text)];
};

static bool fits_glob(const char *text, const char *pattern)
{
	return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

/* In a description, an empty field matches anything. */
static bool matches(const char *field, const char *name)
{
	return !*field || fnmatch(field, name, 0) == 0;
}

static bool is_exact(const char *field)
{
	return *field && !strpbrk(field, WILDCARDS);
}

static bool split(const struct report *report, struct probe *out)
{
	char *rest = memcpy(out->fields, report->text, sizeof(out->fields));

	out->text = report->text;
	out->is_matched = report->kind == REPORT_PROBE;
	out->provider = strsep(&rest, ":");
	out->module = strsep(&rest, ":");
	out->function = strsep(&rest, ":");
	out->name = rest;
	return rest;
}

/* With -Z, DTrace runs a script without the probes that it lacks. */
static void add_missing(const struct judge *judge, const struct probe *probe, const char *why)
{
	const bool is_allowed = judge->script->allows_missing_probes ||
				compilation_find(judge->there, REPORT_OPTION, "zdefs", false);

	verdict_add(judge->verdict, is_allowed ? FINDING_WARNING : FINDING_ERROR, "probe",
		    "the probe %s matches nothing: %s", probe->text, why);
}

static bool is_known_to_be_missing(const struct judge *judge, const struct probe *probe)
{
	return !probe->is_matched && judge->is_running && judge->baseline->has_tracefs;
}

/* What a probe asks for, as a search of a kernel's BTF. */
struct target {
	unsigned int kinds;
	const char *module; /* a glob, or NULL for any */
	char name[sizeof(((struct report *)NULL)->text)];
	bool is_copy; /* that a compiler has made of the function */
};

static struct target target_of(const struct probe *probe)
{
	const bool is_tracepoint = fits_glob(probe->provider, "rawtp");
	const char *name = is_tracepoint ? probe->name : probe->function;
	const size_t length = strcspn(name, ".");
	struct target target = { .kinds = is_tracepoint ? KINDS(TRACEPOINT) : KINDS(FUNCTION),
				 .is_copy = name[length] };

	/* A tracepoint's module is the name of its subsystem, which BTF does not record. */
	if (!is_tracepoint && !fits_glob(probe->module, "?(\\*)"))
		target.module = probe->module;
	snprintf(target.name, sizeof(target.name), "%.*s", (int)(length ?: 1), length ? name : "*");
	return target;
}

/* Adds to @out. With a NULL @module it searches all. A module that is not there has nothing. */
static int find_in(struct browser *browser, const char *module, const struct target *target,
		   symbol_list *out, struct error *err)
{
	auto_vector struct matches found = { 0 };
	char pattern[2 * sizeof(target->name)];
	int ret;

	snprintf(pattern, sizeof(pattern), "%s%s%s", module ?: "", module ? "`" : "", target->name);
	ret = search_symbols(browser,
			     &(struct conditions){ .pattern = pattern, .kinds = target->kinds },
			     &found, err);
	for_each(match, &found.list) {
		if (!ret && vector_push(out, match->symbol))
			ret = fail_memory(err, pattern);
	}
	return ret == -ENOENT || ret == -ERR_NO_BTF ? 0 : ret;
}

/* The modules are unpacked only if vmlinux has nothing. */
static int find(struct browser *browser, const struct target *target, symbol_list *out,
		struct error *err)
{
	int ret = find_in(browser, target->module ?: VMLINUX_NAME, target, out, err);

	return ret || out->count || target->module ? ret : find_in(browser, NULL, target, out, err);
}

/* Looks where the running kernel could have what the other has as @found. */
static int find_in_baseline(const struct judge *judge, const struct target *target,
			    const symbol_list *found, symbol_list *out)
{
	const char *module = found->count ? found->items[0].module : VMLINUX_NAME;
	struct browser *browser;
	int ret = find(&judge->baseline->loaded, target, out, judge->err);

	if (ret || out->count || baseline_has_loaded(module))
		return ret;
	ret = baseline_browser(judge->baseline, module, &browser, judge->err);
	ret = ret ?: find_in(browser, module, target, out, judge->err);
	return error_is_refusal(ret) ? 0 : ret;
}

static int judge_absent(const struct judge *judge, const struct probe *probe,
			const struct target *target, const symbol_list *in_baseline)
{
	const char *what = target->kinds == KINDS(FUNCTION) ? "function" : "tracepoint";
	auto_vector symbol_list elsewhere = { 0 };
	struct target anywhere = *target;
	struct error why;
	int ret = 0;

	/* Such as a function in assembly, or one that DTrace gives to a built-in driver. */
	if (probe->is_matched && !in_baseline->count) {
		if (!judge->is_running)
			verdict_add(
				judge->verdict, FINDING_NOT_JUDGED, "probe",
				"the probe %s, whose %s is not in the running kernel's BTF either",
				probe->text, what);
		return 0;
	}
	anywhere.module = NULL;
	if (target->module && is_exact(target->name))
		ret = find(judge->kernel, &anywhere, &elsewhere, judge->err);
	if (elsewhere.count)
		error_set(&why, "that function is in %s", elsewhere.items[0].module);
	else
		error_set(&why, "the kernel has no such %s", what);
	add_missing(judge, probe, why.text);
	return ret;
}

/* fbt lists these functions, but cannot attach to them. */
static int judge_attaching(const struct judge *judge, const struct probe *probe,
			   const struct symbol *function)
{
	cleanup(arguments_free) struct arguments arguments = { 0 };
	int ret = arguments_of(function, &arguments);

	if (!ret && arguments.why_no_fbt)
		verdict_add(judge->verdict, FINDING_ERROR, "probe",
			    "the probe %s needs the provider rawfbt, because %s", probe->text,
			    arguments.why_no_fbt);
	return outline_explain(ret, function->name, judge->err);
}

/* A function that is in the BTF may still have no probe. Only the running kernel can show that. */
static void judge_presence(const struct judge *judge, const struct probe *probe,
			   const struct target *target, const symbol_list *found)
{
	bool is_loaded = false;

	for_each(symbol, found)
		is_loaded |= baseline_has_loaded(symbol->module);
	if (!is_loaded)
		verdict_add(judge->verdict, FINDING_NOT_JUDGED, "probe",
			    "whether the module %s will be loaded, for %s", found->items[0].module,
			    probe->text);
	else if (is_known_to_be_missing(judge, probe))
		add_missing(judge, probe, "DTrace cannot trace it");
	else if (!probe->is_matched || (target->is_copy && !judge->is_running))
		verdict_add(judge->verdict, FINDING_NOT_JUDGED, "probe", "whether %s can be traced",
			    probe->text);
}

static int judge_found(const struct judge *judge, const struct probe *probe,
		       const struct target *target, symbol_list *found, symbol_list *in_baseline)
{
	const bool is_function = target->kinds == KINDS(FUNCTION);
	const unsigned int parts =
		(!is_function || matches(probe->name, "entry") ? PARAMETERS : 0) |
		(is_function && matches(probe->name, "return") ? RESULT : 0);
	int ret = 0;

	if (!parts) {
		add_missing(judge, probe, "a function has only entry and return");
		return 0;
	}
	judge_presence(judge, probe, target, found);
	if (fits_glob(probe->provider, "fbt") && is_exact(target->name) && found->count == 1)
		ret = judge_attaching(judge, probe, found->items);
	if (ret || judge->is_running)
		return ret;
	if (in_baseline->count)
		return prototypes_compare(judge, probe->text, parts, in_baseline, found);
	verdict_add(judge->verdict, FINDING_NOT_JUDGED, "arguments",
		    "the arguments of %s, which the running kernel lacks", probe->text);
	return 0;
}

static int by_module(const void *a, const void *b)
{
	return strcmp(((const struct symbol *)a)->module, ((const struct symbol *)b)->module);
}

/* A wildcard that matches in vmlinux also matches in the modules that will be loaded. */
static int add_loaded_matches(const struct judge *judge, const struct target *target,
			      symbol_list *found, symbol_list *in_baseline)
{
	const char *searched = VMLINUX_NAME;
	int ret;

	if (judge->is_running || target->module || is_exact(target->name) || !found->count ||
	    strcmp(found->items[0].module, VMLINUX_NAME) != 0)
		return 0;
	in_baseline->count = 0;
	ret = find_in(&judge->baseline->loaded, NULL, target, in_baseline, judge->err);
	if (in_baseline->count)
		qsort(in_baseline->items, in_baseline->count, sizeof(struct symbol), by_module);
	for_each(symbol, in_baseline) {
		if (!ret && strcmp(symbol->module, searched) != 0 &&
		    strcmp(symbol->module, VMLINUX_NAME) != 0)
			ret = find_in(judge->kernel, symbol->module, target, found, judge->err);
		searched = symbol->module;
	}
	return ret;
}

static int judge_traced(const struct judge *judge, const struct probe *probe)
{
	const struct target target = target_of(probe);
	auto_vector symbol_list found = { 0 }, in_baseline = { 0 };
	int ret = find(judge->kernel, &target, &found, judge->err);

	ret = ret ?: find_in_baseline(judge, &target, &found, &in_baseline);
	ret = ret ?: add_loaded_matches(judge, &target, &found, &in_baseline);
	if (ret)
		return ret;
	if (!found.count)
		return judge_absent(judge, probe, &target, &in_baseline);
	return judge_found(judge, probe, &target, &found, &in_baseline);
}

/* `vfs_read:entry` is a probe of fbt, and `read:entry` one of syscall. */
static int is_of_a_function(const struct judge *judge, const struct probe *probe, bool *out)
{
	const struct target target = target_of(probe);
	auto_vector symbol_list found = { 0 };
	int ret = find(&judge->baseline->loaded, &target, &found, judge->err);

	if (!ret && !found.count)
		ret = find_in(judge->kernel, VMLINUX_NAME, &target, &found, judge->err);
	*out = found.count;
	return ret;
}

static bool is_on_every_kernel(const struct probe *probe)
{
	return fits_glob(probe->provider, "@(dtrace|profile)") ||
	       (!*probe->provider && fits_glob(probe->name, "@(BEGIN|END|ERROR|tick-*|profile-*)"));
}

static int judge_probe(const struct judge *judge, const struct probe *probe)
{
	bool is_traced = fits_glob(probe->provider, "@(fbt|rawfbt|rawtp)");
	int ret = 0;

	if (!is_traced && matches(probe->provider, "fbt") && is_exact(probe->function) &&
	    fits_glob(probe->name, "?(entry|return)"))
		ret = is_of_a_function(judge, probe, &is_traced);
	if (ret || is_traced)
		return ret ?: judge_traced(judge, probe);
	if (probe->is_matched && (judge->is_running || is_on_every_kernel(probe)))
		return 0;
	if (is_known_to_be_missing(judge, probe) || is_on_every_kernel(probe))
		add_missing(judge, probe, "DTrace has no such probe");
	else if (*probe->provider && (probe->is_matched || !judge->baseline->has_tracefs))
		verdict_add(judge->verdict, FINDING_NOT_JUDGED, "provider", "the probes of %s",
			    probe->provider);
	else
		verdict_add(judge->verdict, FINDING_NOT_JUDGED, "provider", "the probe %s%s",
			    probe->text,
			    probe->is_matched ? "" : ", which DTrace does not have here");
	return 0;
}

static int judge_each(const struct judge *judge, const struct compilation *compilation)
{
	struct probe probe;
	int ret = 0;

	for_each(report, &compilation->reports) {
		if (report->kind == REPORT_PROCESS_PROBE)
			verdict_add(judge->verdict, FINDING_NOT_JUDGED, "provider",
				    "the probes of processes");
		if (!ret &&
		    (report->kind == REPORT_PROBE || report->kind == REPORT_UNMATCHED_PROBE) &&
		    split(report, &probe))
			ret = judge_probe(judge, &probe);
	}
	return ret;
}

int judge_probes(const struct judge *judge)
{
	int ret = judge_each(judge, judge->there);

	/* DTrace may have stopped before some probes, which it has seen for the running kernel. */
	if (!ret && !judge->there->succeeded && !judge->is_running)
		ret = judge_each(judge, judge->here);
	return ret;
}

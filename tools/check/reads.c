// SPDX-License-Identifier: MIT
/*
 * Compares the arguments that a clause reads with the baseline's. A script casts arg0 to what it
 * takes it for, so a change compiles, and gives wrong values.
 */
#include <stdio.h>

#include "tools/check/evidence.h"
#include "tools/check/listing.h"
#include "tools/check/signature.h"
#include "tools/kernel/tracefs/formats.h"

/* A description with wildcards may match thousands. */
#define MOST_FINDINGS 5

enum change {
	UNCHANGED,
	DOUBTFUL, /* a new name, or an enum for a number: the values may be the same, or others */
	CHANGED,
};

struct comparer {
	const struct evidence *evidence;
	const struct clause *clause;
	struct signatures old, new;
	size_t counts[SEVERITY_COUNT];
};

typedef VECTOR(struct probe) probe_list;

static const struct slot *slot_at(const struct signature *signature, size_t index)
{
	return index < signature->count ? &signature->slots[index] : NULL;
}

static bool has_name(const struct signature *signature, const char *name)
{
	for (size_t i = 0; i < signature->count; i++) {
		if (strcmp(signature->slots[i].name, name) == 0)
			return true;
	}
	return false;
}

static enum change compare_slots(const struct signature *old, const struct signature *new,
				 size_t index)
{
	const struct slot *was = slot_at(old, index), *is = slot_at(new, index);
	bool are_named, is_renamed;

	if (!was || !is)
		return was == is ? UNCHANGED : CHANGED;
	are_named = *was->name && *is->name;
	is_renamed = are_named && strcmp(was->name, is->name) != 0;
	if (shapes_differ(&was->shape, &is->shape, are_named && !is_renamed))
		return CHANGED;
	if (is_renamed && (has_name(new, was->name) || has_name(old, is->name)))
		return CHANGED;
	if (shape_is_tagged_enum(&was->shape) != shape_is_tagged_enum(&is->shape))
		return DOUBTFUL;
	if (!is_renamed || shape_is_struct_pointer(&is->shape) ||
	    strcmp(was->name + strspn(was->name, "_"), is->name + strspn(is->name, "_")) == 0)
		return UNCHANGED;
	return DOUBTFUL;
}

static const char *prefix_of(const struct probe *probe)
{
	static const char *const prefixes[] = { [PROBE_ENTRY] = "",
						[PROBE_RETURN] = "",
						[PROBE_RAWTP] = "rawtp:::",
						[PROBE_SDT] = "sdt:::" };

	return prefixes[probe->kind];
}

static const char *suffix_of(const struct probe *probe)
{
	return probe->kind == PROBE_RETURN ? ":return" : "";
}

static bool may_add(struct comparer *c, enum severity severity)
{
	return ++c->counts[severity] <= MOST_FINDINGS;
}

/* Either slot may be NULL. If a typedef makes the two read alike, the type behind it is added. */
static void spell(const struct slot *slot, const struct slot *other, struct strbuf *out)
{
	auto_free char *text = slot ? slot_spell(slot) : NULL;
	auto_free char *others = other ? slot_spell(other) : NULL;

	if (!slot) {
		strbuf_add(out, "absent");
		return;
	}
	if (!text || (other && !others)) {
		out->failed = true;
		return;
	}
	strbuf_printf(out, "'%s'", text);
	if (!others || strcmp(text, others) != 0)
		return;
	strbuf_add(out, " (");
	if (slot->btf)
		shape_spell_bare(slot->btf, slot->type, out);
	else
		strbuf_printf(out, "%s, size %s",
			      slot->shape.sign == SIGN_SIGNED ? "signed" : "unsigned",
			      shape_size_text(&slot->shape));
	strbuf_add(out, ")");
}

/* If the baseline has several functions of that name, the one that differs least counts. */
static int compare_argument(struct comparer *c, const struct probe *probe,
			    const struct signature *new, size_t index)
{
	const struct signature *old = c->old.list;
	enum change change = compare_slots(old, new, index);
	enum severity severity;
	auto_strbuf struct strbuf was = { 0 }, is = { 0 };

	for (size_t i = 1; i < c->old.count; i++) {
		if (compare_slots(&c->old.list[i], new, index) < change) {
			old = &c->old.list[i];
			change = compare_slots(old, new, index);
		}
	}
	severity = change == CHANGED ? FINDING_ERROR : FINDING_WARNING;
	if (change == UNCHANGED || !may_add(c, severity))
		return 0;
	spell(slot_at(old, index), slot_at(new, index), &was);
	spell(slot_at(new, index), slot_at(old, index), &is);
	if (was.failed || is.failed)
		return -ENOMEM;
	verdict_add(c->evidence->verdict, severity, "arguments",
		    "arg%zu of %s%s%s is %s, but %s on %s", index, prefix_of(probe), probe->name,
		    suffix_of(probe), strbuf_text(&is), strbuf_text(&was),
		    c->evidence->baseline.kernel->release);
	return 0;
}

static void add_unknown(struct comparer *c, const struct probe *probe, const char *why,
			const struct kernel *kernel)
{
	if (may_add(c, FINDING_NOT_JUDGED))
		verdict_add(c->evidence->verdict, FINDING_NOT_JUDGED, "arguments",
			    "the arguments of %s%s%s, since %s %s", prefix_of(probe), probe->name,
			    suffix_of(probe), why, kernel->release);
}

/* With the very same BTF, an event has the same fields, even if the baseline cannot list them. */
static bool has_same_fields(const struct evidence *evidence, const struct probe *probe)
{
	const struct kernel *kernel = evidence->target.kernel;
	size_t size;

	return probe->kind == PROBE_SDT &&
	       hash_equal(&kernel->browser.source.vmlinux.key.btf,
			  &evidence->baseline.kernel->browser.source.vmlinux.key.btf) &&
	       formats_find(&kernel->vmlinux.inventory.events.formats, probe->module, probe->name,
			    &size);
}

static int compare_probe(struct comparer *c, const struct probe *probe)
{
	const struct description *description = &c->clause->description;
	const struct view *target = &c->evidence->target, *baseline = &c->evidence->baseline;
	const bool is_function = probe->kind == PROBE_ENTRY || probe->kind == PROBE_RETURN;
	const bool is_named =
		field_is_exact(is_function ? description->function : description->name);
	const char *no_types = probe->kind == PROBE_SDT ?
				       "neither tracefs nor an image gives its fields on" :
				       "it has no prototype in the BTF of";

	if (has_same_fields(c->evidence, probe))
		return 0;
	if (signatures_find(target, probe, &c->new) || signatures_find(baseline, probe, &c->old))
		return -ENOMEM;
	if (!c->new.count)
		add_unknown(c, probe, no_types, target->kernel);
	else if (!c->old.count && !c->old.is_absent)
		add_unknown(c, probe, no_types, baseline->kernel);
	/* A probe that only a wildcard matches, and that the baseline lacks, is no finding. */
	else if (!c->old.count && is_named)
		add_unknown(c, probe, "there is none to compare it with on", baseline->kernel);
	for (size_t i = 0; c->old.count && i < c->new.count; i++) {
		for (size_t index = 0; index < D_ARGUMENT_COUNT; index++) {
			if (c->clause->arguments_read >> index & 1 &&
			    compare_argument(c, probe, &c->new.list[i], index))
				return -ENOMEM;
		}
	}
	return 0;
}

/* Returns false for a provider whose arguments DTrace, or the kernel's ABI, keeps the same. */
static bool classify(const struct description *match, uint32_t arguments_read, enum probe_kind *out)
{
	const bool is_return = strcmp(match->name, "return") == 0;

	if (strcmp(match->provider, "fbt") == 0 || strcmp(match->provider, "rawfbt") == 0) {
		*out = is_return ? PROBE_RETURN : PROBE_ENTRY;
		return !is_return || arguments_read >> 1 & 1;
	}
	*out = strcmp(match->provider, "sdt") == 0 ? PROBE_SDT : PROBE_RAWTP;
	return *out == PROBE_SDT || strcmp(match->provider, "rawtp") == 0;
}

static int compare_probes(const void *left, const void *right)
{
	const struct probe *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	if (!order)
		order = strcmp(a->module, b->module);
	return order ? order : (int)a->kind - (int)b->kind;
}

static void probes_free(probe_list *probes)
{
	for_each(probe, probes) {
		free(probe->module);
		free(probe->name);
	}
	vector_free(probes);
}

static int list_probes(const struct clause *clause, probe_list *out)
{
	for (const struct note *note = clause->matches; note < clause->end; note++) {
		struct description match;
		enum probe_kind kind;

		description_split(note->text, &match);
		if (!classify(&match, clause->arguments_read, &kind))
			continue;
		if (vector_push(out, (struct probe){ .kind = kind }))
			return -ENOMEM;
		vector_last(out)->module = strdup(match.module);
		vector_last(out)->name = strdup(*match.function ? match.function : match.name);
		if (!vector_last(out)->module || !vector_last(out)->name)
			return -ENOMEM;
	}
	vector_sort(out, compare_probes);
	return 0;
}

static int compare_all(struct comparer *c, const probe_list *probes)
{
	const struct description *description = &c->clause->description;
	static const char *const counted[] = { [FINDING_ERROR] = "changes",
					       [FINDING_WARNING] = "doubtful changes",
					       [FINDING_NOT_JUDGED] = "probes" };
	const char *gap = view_gap_for(&c->evidence->target, description);

	for_each(probe, probes) {
		/* fbt and rawfbt have the same functions. */
		if (probe > probes->items && compare_probes(probe - 1, probe) == 0)
			continue;
		if (compare_probe(c, probe))
			return -ENOMEM;
	}
	for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++) {
		if (c->counts[severity] > MOST_FINDINGS)
			verdict_add(c->evidence->verdict, severity, "arguments",
				    "%zu more such %s among all that %s matches",
				    c->counts[severity] - MOST_FINDINGS, counted[severity],
				    description->text);
	}
	if (gap && !field_is_exact(description->function) &&
	    (probes->items->kind <= PROBE_RETURN || !field_is_exact(description->name)))
		verdict_add(c->evidence->verdict, FINDING_NOT_JUDGED, "arguments",
			    "the arguments of all else that %s may match, since %s",
			    description->text, gap);
	return 0;
}

int judge_arguments(const struct evidence *evidence, const struct clause *clause)
{
	cleanup(probes_free) probe_list probes = { 0 };
	auto_free struct comparer *c = NULL;
	int ret;

	if (!clause->arguments_read || (!evidence->baseline.kernel && !evidence->why_no_baseline))
		return 0;
	if (list_probes(clause, &probes))
		return fail_memory(evidence->err, evidence->script->path);
	if (!probes.count)
		return 0;
	if (evidence->why_no_baseline) {
		verdict_add(evidence->verdict, FINDING_NOT_JUDGED, "arguments",
			    "the arguments that it reads, for want of a --baseline: %s",
			    evidence->why_no_baseline);
		return 0;
	}
	c = calloc(1, sizeof(*c));
	if (!c)
		return fail_memory(evidence->err, evidence->script->path);
	c->evidence = evidence;
	c->clause = clause;
	ret = compare_all(c, &probes);
	signatures_free(&c->old);
	signatures_free(&c->new);
	return ret ? fail_memory(evidence->err, evidence->script->path) : 0;
}

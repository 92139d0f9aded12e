// SPDX-License-Identifier: MIT
#include "tools/entries/make_entry.h"

#include "cache/update/locate.h"
#include "cache/update/serve.h"

static int start(struct build *build, const struct context *context, struct source *source,
		 const struct build_request *request, struct error *err)
{
	static const module_list none;
	const module_list *modules = &none;

	build->set.key = source->vmlinux.key;
	if (!request->no_modules) {
		int ret = source_list_modules(source, err);

		if (ret)
			return ret;
		modules = &source->modules;
	}
	return plan_init(&build->plan, context, &source->vmlinux, modules, &build->set, err);
}

static int check_left_out(const struct plan *plan, const struct build_request *request,
			  struct error *err)
{
	size_t refused = 0;

	for_each(module, &plan->modules) {
		if (module->state != MODULE_LEFT_OUT || module->error == -ERR_NO_BTF)
			continue;
		if (!error_is_refusal(module->error) && module->error != -EACCES)
			return fail(err, -module->error, "%s", module->why);
		refused++;
	}
	if (request->strict && refused)
		return fail(err, ERR_MALFORMED,
			    "%s: %zu of %zu modules have BTF that cannot be converted, so nothing "
			    "is written",
			    plan->loader.vmlinux->path, refused, plan->modules.count);
	return 0;
}

/* An entry of bare BTF has no release. It gains one as soon as a source tells it. */
static int check_as_requested(const struct plan *plan, const struct entry *entry,
			      const struct build_request *request, struct error *why_not)
{
	const struct store *store = stores_find_owner(&plan->context->stores, entry->path);
	struct dictionary held;

	if (!*entry->release && *plan->loader.vmlinux->release &&
	    store == stores_find_writable(&plan->context->stores, IGNORED))
		return fail(why_not, ERR_MISMATCH, "%s: lacks its release", entry->path);
	for_each(module, &plan->modules) {
		if (request->compress &&
		    entry_holds(entry, module->file->name, &module->btf_hash, &held) &&
		    !dictionary_is_compressed(&held))
			return fail(why_not, ERR_MISMATCH, "%s: is not compressed", entry->path);
	}
	return 0;
}

/*
 * Without a @request, any entry that covers the source will do. The base's reason is the one kept.
 */
static bool find_covering(struct build *build, const struct build_request *request)
{
	if (request && request->add_on)
		return false;
	for_each(each, &build->set.entries) {
		const struct entry *entry = *each;
		struct error later, *why_not = entry == build->set.base ? &build->why_not : &later;

		if (entry->is_add_on || plan_check_covered(&build->plan, entry, why_not) ||
		    (request && check_as_requested(&build->plan, entry, request, why_not)))
			continue;
		build->entry = entry;
		return true;
	}
	return false;
}

static int check_other_file(const char *input, const char *path, const struct stat *output,
			    struct error *err)
{
	struct stat st;

	if (stat(input, &st) == 0 && st.st_dev == output->st_dev && st.st_ino == output->st_ino)
		return fail(err, EINVAL,
			    "%s: is the input %s, and is not overwritten: name another output",
			    path, input);
	return 0;
}

static int check_no_input(struct source *source, const char *path, struct error *err)
{
	struct stat output;
	int ret;

	if (stat(path, &output) || S_ISDIR(output.st_mode))
		return 0;
	ret = check_other_file(source->vmlinux.path, path, &output, err);
	if (ret)
		return ret;
	ret = source_list_modules(source, err);
	for (size_t i = 0; !ret && i < source->modules.count; i++)
		ret = check_other_file(source->modules.items[i].path, path, &output, err);
	return ret;
}

static int survey(struct build *build, const struct build_request *request, struct error *err)
{
	struct plan *plan = &build->plan;
	int ret;

	if (!locate_base(&build->set, plan->context, &build->why_not))
		return loader_parse_vmlinux(&plan->loader, err);
	locate_all(&build->set, plan->context, &plan->context->log);
	ret = plan_compare(plan, err);
	if (!ret)
		ret = convert_missing(plan, NULL, err);
	if (!ret)
		ret = check_left_out(plan, request, err);
	if (!ret)
		find_covering(build, NULL);
	return ret;
}

/* Opens @writer only if there is something to convert. */
static int convert_what_stores_lack(struct build *build, const struct build_request *request,
				    struct writer *writer, struct error *err)
{
	struct plan *plan = &build->plan;
	int ret;

	locate_all(&build->set, plan->context, &plan->context->log);
	ret = plan_compare(plan, err);
	if (ret)
		return ret;
	if (!find_covering(build, request))
		return convert_under_lock(plan, writer, request->compress, err);
	convert_log_left_out(plan);
	return 0;
}

int build_run(struct build *build, const struct context *context, struct source *source,
	      const struct build_request *request, struct error *err)
{
	const enum commit_kind kind = request->add_on ? COMMIT_ADD_ON : COMMIT_ENTRY;
	const bool is_afresh = request->mode == BUILD_AFRESH || request->output;
	cleanup(writer_close) struct writer writer = WRITER_NONE;
	struct plan *plan = &build->plan;
	int ret = request->output ? check_no_input(source, request->output, err) : 0;

	if (!ret)
		ret = start(build, context, source, request, err);
	if (ret || request->mode == BUILD_SURVEY)
		return ret ? ret : survey(build, request, err);
	ret = is_afresh ? convert_missing(plan, request->compress, err) :
			  convert_what_stores_lack(build, request, &writer, err);
	if (!ret)
		ret = check_left_out(plan, request, err);
	if (ret || build->entry)
		return ret;
	if (request->output) {
		commit_to_path(plan, request->output, kind, &build->entry, &build->why_not);
		return 0;
	}
	if (is_afresh)
		writer_open(&writer, context, &build->set.key);
	commit_refusals(plan, &writer);
	if (!find_covering(build, request))
		commit_to_store(plan, &writer, kind, &build->entry, &build->why_not);
	return 0;
}

void build_free(struct build *build)
{
	plan_free(&build->plan);
	entry_set_free(&build->set);
}

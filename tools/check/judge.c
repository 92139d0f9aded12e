// SPDX-License-Identifier: MIT
#include "tools/check/judge.h"

#include "tools/check/evidence.h"

int judge_script(const struct script *script, const struct compilation *compilation,
		 struct kernel *kernel, const struct baseline *baseline, const name_list *named,
		 struct verdict *out, struct error *err)
{
	struct evidence evidence = { script, compilation, .verdict = out, .err = err };
	int ret = view_open(&evidence.target, kernel, named, err);

	evidence.must_compare_members = baseline->is_needed_for_warnings;
	if (!baseline->kernel)
		evidence.why_no_baseline = baseline->why_not.text;
	else if (!ret && !kernel_is_same(kernel, baseline->kernel))
		ret = view_open(&evidence.baseline, baseline->kernel, named, err);
	if (!ret) {
		judge_compilation(&evidence);
		ret = judge_probes(&evidence);
	}
	if (!ret)
		ret = judge_members(&evidence);
	view_close(&evidence.target);
	view_close(&evidence.baseline);
	return ret;
}

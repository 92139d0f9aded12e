// SPDX-License-Identifier: MIT
/* status --measure. */
#include "tools/cli/output.h"
#include "tools/enable/measure.h"
#include "tools/verbs/status.h"

static void print_row(const char *label, int64_t with_cache, int64_t alone)
{
	print_line("%-24s %12.2f s %12.2f s %6.1f times as fast", label, (double)with_cache / 1000,
		   (double)alone / 1000, (double)alone / (double)(with_cache ?: 1));
}

static void print_text(const struct measurement *m, bool is_in_use)
{
	if (*m->no_fbt.text)
		print_line("No fbt probe can be timed here: %s", m->no_fbt.text);
	if (*m->no_pieces.text)
		print_line("The list of traceable functions cannot be stored: %s",
			   m->no_pieces.text);
	print_line("The line: %s", m->line);
	print_line("%-24s %14s %14s", "", "with the cache", "DTrace alone");
	print_row("to the compiled program", m->with_cache.to_compiled, m->alone.to_compiled);
	print_row("to the end", m->with_cache.to_end, m->alone.to_end);
	if (!is_in_use)
		print_line("A plain start of dtrace does not use the cache yet.");
}

static void timing_to_json(json_object *to, const struct timing *timing)
{
	json_add_signed(to, "to_compiled_ms", timing->to_compiled);
	json_add_signed(to, "to_end_ms", timing->to_end);
}

static void print_json(const struct measurement *m, bool is_in_use)
{
	json_object *document = json_start();

	json_add_text(document, "dtrace", m->trial.dtrace);
	json_add_text(document, "line", m->line);
	json_add_text(document, "no_fbt", *m->no_fbt.text ? m->no_fbt.text : NULL);
	json_add_text(document, "functions_not_stored",
		      *m->no_pieces.text ? m->no_pieces.text : NULL);
	json_add_number(document, "runs", MEASURED_RUNS);
	timing_to_json(json_add_object(document, "with_cache"), &m->with_cache);
	timing_to_json(json_add_object(document, "alone"), &m->alone);
	json_add_flag(document, "in_use", is_in_use);
	json_finish(document, true);
}

int status_measure(const struct options *options)
{
	cleanup(measurement_free) struct measurement m = { 0 };
	const bool as_json = options->given & OPTION(JSON);
	struct settings settings;
	struct error err;
	bool is_in_use;

	settings_load(&settings, &command_log);
	if (measurement_prepare(&m, &err))
		return complain("nothing is measured: %s", err.text);
	if (!as_json) {
		print_line(
			"Timing %s with the cache and without, %d times each. Nothing is traced.",
			m.trial.dtrace, MEASURED_RUNS);
		fflush(stdout);
	}
	if (measurement_run(&m, &err))
		return complain("nothing is measured: %s", err.text);
	is_in_use = m.trial.is_covered && !settings.off_by;
	if (as_json)
		print_json(&m, is_in_use);
	else
		print_text(&m, is_in_use);
	return EXIT_SUCCESS;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/commands.h"
#include "formats/report.h"
#include "session/paths.h"
#include "session/profiling.h"

#define PAGE_LIMITS ((struct row_limits){ .max_rows = 25, .apart_rows = 5, .min_share = 0.001 })
#define FEW_SAMPLES 100
/* With this share of the samples in memory that has no name, --allocs is worth a hint. */
#define UNNAMED_SHARE 0.2

/* What is written beside the tables. */
enum extra_file {
	FILE_HTML,
	FILE_FOLDED,
	FILE_PPROF,
	NR_FILES,
};

static const char *function;
static const char *layout_name;
static const char *paths[NR_FILES];
static uint64_t rows;
static bool all;
static const char *by = "line";
static enum grouping grouping;

/* What one output shows. */
struct results {
	struct pool pool;
	const struct view *view;
	struct annotations found;
	/* NULL if none was found. A mistyped name must not cost the user the run. */
	const struct annotations *annotations;
	struct suggestion name;
};

/* @limits hold unless the options say otherwise. Release the results' pool afterwards. */
static void find_results(struct results *results, const struct run *run,
			 const struct profile *profile, struct row_limits limits,
			 bool by_instruction)
{
	struct view_opts opts = {
		.limits = limits,
		.by_samples = run->options.sort_by_samples,
		.by_instruction = by_instruction,
		.wants_stacks = run->options.call_chains,
		.wants_types = by_instruction || layout_name || paths[FILE_HTML],
		.by = grouping,
	};

	if (all || rows)
		opts.limits =
			(struct row_limits){ .max_rows = rows ?: SIZE_MAX, .apart_rows = rows };
	*results = (struct results){ .pool = NEVER_FAILING_POOL, .name = { .typed = function } };
	results->view = view_build(&results->pool, profile, &opts);
	if (function)
		results->found = annotate_name(results->view, &results->name);
	results->annotations = results->found.list.count ? &results->found : NULL;
}

/* Returns an exit status. */
static int write_tables(struct run *run, const struct profile *profile)
{
	enum text_length length = rows ? TEXT_ALL_ROWS : TEXT_ONE_SCREEN;
	bool json = run->options.json;
	struct suggestion type = { .typed = layout_name };
	const struct layout *layout = NULL;
	struct results results;
	char hint[192];

	find_results(&results, run, profile,
		     json ? (struct row_limits){ .max_rows = SIZE_MAX } : SCREEN_LIMITS, json);
	output_begin(&run->out);
	if (layout_name)
		layout = layout_of_name(results.view, &type);
	if (all)
		length = TEXT_WHOLE;
	if (json)
		report_json(results.view, results.annotations, layout, false, &run->out);
	else if (layout)
		report_layout(results.view, layout, length, &run->out);
	else
		report_text(results.view, results.annotations, length, &run->out);
	output_flush(&run->out);
	pool_release(&results.pool);
	if (function && !results.annotations)
		return failure("no function called \"%s\" has samples%s", function,
			       suggestion_text(&results.name, "", hint, sizeof(hint)));
	if (layout_name && !layout)
		return failure("no struct or class called \"%s\" has samples%s", layout_name,
			       suggestion_text(&type, "; --by type lists those that have", hint,
					       sizeof(hint)));
	return 0;
}

static const char *subject_of(struct options *options)
{
	const char *text = *options->rest;

	if (options->input)
		return options_name_paths(options, &options->inputs);
	if (options->pids.count)
		return pool_printf(&options->pool, "process %d%s", (int)*options->pids.at, options->pids.count > 1 || options->children ? " and others" : "") ?:
			       "";
	if (options->all_cpus || options->cpus || options->nodes)
		return "the system";
	for (char **word = options->rest + 1; text && *word; word++)
		text = pool_printf(&options->pool, "%s %s", text, *word);
	return text ?: "";
}

static void tell_unfolded(const struct ranking *ranking)
{
	uint64_t others = ranking->total.samples - ranking_measure(ranking, 0)->samples;

	if (others && !ranking->by_samples)
		notice("--folded leaves out the %" PRIu64
		       " samples that are not of the main measure; --sort samples counts all",
		       others);
}

static void write_files(struct run *run, const struct profile *profile, struct output *files)
{
	struct results results;

	if (!files[FILE_HTML].file && !files[FILE_FOLDED].file && !files[FILE_PPROF].file)
		return;
	find_results(&results, run, profile, PAGE_LIMITS, false);
	for (enum extra_file kind = 0; kind < NR_FILES; kind++)
		output_begin(&files[kind]);
	if (files[FILE_HTML].file)
		report_html(results.view, results.annotations, subject_of(&run->options),
			    &files[FILE_HTML]);
	if (files[FILE_FOLDED].file) {
		report_folded(results.view, &files[FILE_FOLDED]);
		tell_unfolded(&results.view->ranking);
	}
	if (files[FILE_PPROF].file)
		report_pprof(results.view, &files[FILE_PPROF]);
	pool_release(&results.pool);
}

static uint64_t samples_in_unnamed_memory(const struct profile *profile)
{
	const struct cell *cell;
	uint64_t samples = 0;

	for (size_t i = 0; (cell = profile_cell(profile, i)); i++)
		if (cell->object && (cell->object->kind == EVSRC_OBJECT_HEAP ||
				     cell->object->kind == EVSRC_OBJECT_ANON))
			samples += cell->cost.samples;
	return samples;
}

static void give_hints(const struct run *run, const struct profile *profile)
{
	uint64_t samples = profile_totals(profile)->cost.samples;

	if ((function || paths[FILE_HTML]) && !evsrc_names_can_disassemble())
		notice("this build lists no instructions, since Zydis 4 was left out");
	if (run->target != EVSRC_TARGET_COMMAND || run->options.json)
		return;
	if (samples < FEW_SAMPLES)
		notice("these are few samples; run longer, or sample more often (-F, -c)");
	else if (!run->options.allocs &&
		 (double)samples_in_unnamed_memory(profile) > UNNAMED_SHARE * (double)samples)
		notice("to name heap memory by the line that allocated it, add --allocs");
}

static int start(struct run *run, struct profiling *profiling, struct output *files)
{
	int status = profiling_prepare(profiling, run);

	if (!status)
		status = profiling_open(profiling, run);
	for (enum extra_file kind = 0; !status && kind < NR_FILES; kind++)
		status = paths[kind] ? output_reserve(&files[kind], paths[kind]) : 0;
	if (!status)
		status = output_reserve(&run->out, run->options.output);
	return status ? status : run_start(run);
}

/* Returns -1 to go on, or else the exit status. */
static int choose_grouping(struct run *run, struct profiling *profiling)
{
	static const char *const names[] = {
		[BY_LINE] = "line",	[BY_FUNCTION] = "function", [BY_TYPE] = "type",
		[BY_THREAD] = "thread", [BY_CALLER] = "caller",	    NULL
	};
	size_t index = 0;
	int status = options_choose(by, names, "grouping", "; use function, type, thread or caller",
				    &index);

	grouping = (enum grouping)index;
	profiling->by_thread = grouping == BY_THREAD;
	profiling->by_caller = grouping == BY_CALLER;
	run->options.call_chains |= profiling->by_caller;
	return status;
}

/* An export to standard output takes the place of the tables, unless those were asked for. */
static int check_outputs(const struct options *options, bool *has_tables)
{
	static const char *const names[] = {
		[FILE_HTML] = "html", [FILE_FOLDED] = "folded", [FILE_PPROF] = "pprof"
	};

	*has_tables = true;
	if (layout_name && function && !options->json)
		return bad_usage(
			"--layout and --annotate each take the place of the tables; use one");
	for (enum extra_file kind = 0; kind < NR_FILES; kind++) {
		if (!paths[kind] || options->output || !outputs_collide(paths[kind], "-"))
			continue;
		if (kind == FILE_HTML || options->json || layout_name || function)
			return bad_usage(
				"--%s needs a file of its own; -o sends the tables elsewhere",
				names[kind]);
		*has_tables = false;
	}
	if (paths[FILE_PPROF] && !strcmp(paths[FILE_PPROF], "-") && isatty(STDOUT_FILENO))
		return bad_usage("--pprof writes binary data; give it a file or a pipe");
	return 0;
}

static int mem(struct run *run)
{
	bool has_several_inputs = run->options.inputs.list.count > 1, has_tables;
	/* Several recordings have no common axis of time, and so get no heat maps. */
	struct profiling profiling = { .keep_samples = paths[FILE_HTML] && !has_several_inputs,
				       .merges_anonymous = has_several_inputs };
	struct output files[NR_FILES] = { 0 };
	int status = choose_grouping(run, &profiling);

	if (status >= 0)
		return status;
	status = check_outputs(&run->options, &has_tables);
	if (!status)
		status = start(run, &profiling, files);
	if (!status)
		status = profiling_read_all(&profiling);
	/* If it is an error that left no samples, the files of an earlier run are better kept. */
	if (!status && !profile_totals(profiling.profile)->cost.samples)
		status = profiling_finish(&profiling);
	if (!status) {
		const struct profile *profile = profiling_result(&profiling);

		status = has_tables ? write_tables(run, profile) : 0;
		write_files(run, profile, files);
		give_hints(run, profile);
	}
	for (enum extra_file kind = 0; kind < NR_FILES; kind++)
		status = output_close(&files[kind]) ?: status;
	return profiling_close(&profiling) ?: status;
}

const struct command mem_command = {
	.name = "mem",
	.synopsis = "[OPTIONS] TARGET",
	.summary = MEM_SUMMARY,
	.details =
		"Build with -g for lines, types and fields. With -i, -e picks the file's events\n"
		"whose names contain that text.",
	.takes = TAKES_EVENTS | TAKES_SAMPLING | TAKES_TASK | TAKES_CPUS | TAKES_INPUTS |
		 TAKES_PROFILE | TAKES_CONTEXT,
	.options =
		(const struct option_spec[]){
			OPTION("by", 0, OPTION_TEXT, &by, "KEY",
			       "group the first table by function, type, thread or caller"),
			OPTION("annotate", 0, OPTION_TEXT, &function, "FUNCTION",
			       "its source and instructions, with their samples"),
			OPTION("layout", 0, OPTION_TEXT, &layout_name, "TYPE",
			       "its fields with their samples, and a better order"),
			OPTION("html", 0, OPTION_OUTPUT, &paths[FILE_HTML], "FILE",
			       "also write a page, with heat maps"),
			OPTION("pprof", 0, OPTION_OUTPUT, &paths[FILE_PPROF], "FILE",
			       "also write a profile for pprof, with the data as labels"),
			OPTION("folded", 0, OPTION_OUTPUT, &paths[FILE_FOLDED], "FILE",
			       "also write folded stacks for a flame graph"),
			OPTION("rows", 0, OPTION_NUMBER, &rows, "N",
			       "this many rows in each table"),
			OPTION("all", 0, OPTION_FLAG, &all, NULL, "every row, with no name cut"),
			{ 0 },
		},
	.main = mem,
};

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <math.h>
#include <string.h>

#include "commands/commands.h"
#include "formats/diff_sections.h"
#include "formats/report.h"
#include "session/comparing.h"
#include "session/paths.h"
#include "session/profiling.h"

#define EXIT_REGRESSION 3
#define TEXT_LIMITS ((struct row_limits){ .max_rows = 8, .min_share = 0.02 })
#define PAGE_LIMITS ((struct row_limits){ .max_rows = 25, .min_share = 0.005 })
#define MAX_NAMED_FAILURES 5
#define UNMATCHED_MIN_PERCENT 10
/* Noise is told of when it is past the gate's limit by this many percentage points. */
#define HIDDEN_MIN_PERCENT 10

static struct paths inputs[NR_SIDES];
static const char *limit_text;
static const char *html_path;
static uint64_t rows;
static bool all;

/* Sets *@percent to -1 if there is no limit. Returns an exit status. */
static int parse_limit(double *percent)
{
	char *rest;

	*percent = -1;
	if (!limit_text)
		return 0;
	*percent = strtod(limit_text, &rest);
	if (rest != limit_text && isfinite(*percent) && *percent >= 0 && !rest[strspn(rest, " %")])
		return 0;
	return bad_usage("--fail-above takes a percentage, such as 10 or 2.5, and not \"%s\"",
			 limit_text);
}

/* Returns an exit status. */
static int choose_inputs(struct options *options)
{
	size_t before = inputs[BEFORE].list.count, after = inputs[AFTER].list.count,
	       count = options->inputs.list.count;

	if (before != after)
		return bad_usage(
			"--before has %zu recordings and --after has %zu; sums compare only if both have as many",
			before, after);
	if (before)
		return count == before + after ?
			       0 :
			       bad_usage("%s follows neither --before nor --after",
					 options->inputs.list.at[before + after]);
	if (count != NR_SIDES)
		return bad_usage(
			"diff takes two recordings, and got %zu; several for each side go after --before and --after",
			count);
	for (enum side side = 0; side < NR_SIDES; side++)
		if (!array_add(&options->pool, &inputs[side].list, options->inputs.list.at[side]))
			return failure("out of memory");
	return 0;
}

static struct row_limits limits_or(struct row_limits usual)
{
	return all || rows ? (struct row_limits){ .max_rows = rows ?: SIZE_MAX } : usual;
}

/* Returns an exit status. */
static int write_diff(struct run *run, const struct diff *diff)
{
	struct row_limits text = limits_or(TEXT_LIMITS), on_page = limits_or(PAGE_LIMITS);
	struct output page = { 0 };
	int status = html_path ? output_reserve(&page, html_path) : 0;

	if (!status)
		status = output_open(&run->out, run->options.output);
	if (status)
		return output_close(&page) ?: status;
	if (run->options.json)
		report_diff_json(diff, &run->out);
	else
		report_diff_text(diff, &text, all ? TEXT_WHOLE : TEXT_ALL_ROWS, &run->out);
	output_flush(&run->out);
	output_begin(&page);
	if (html_path)
		report_diff_html(diff, &on_page,
				 pool_printf(diff->views[BEFORE]->pool, "%s against %s",
					     options_name_paths(&run->options, &inputs[BEFORE]),
					     options_name_paths(&run->options, &inputs[AFTER])),
				 &page);
	return output_close(&page);
}

static const char *const kinds[] = {
	[DIFF_OBJECTS] = "object", [DIFF_TYPES] = "type", [DIFF_FUNCTIONS] = "function"
};

/* The usual cause is a recording whose binary is gone, or a binary with no symbols. */
static void tell_ungated(const struct diff *diff)
{
	for (enum diff_table table = 0; table < NR_DIFF_TABLES; table++) {
		double percent = 0;

		array_for_each(row, &diff->tables[table].list)
			if (!(*row)->names[BEFORE] && (*row)->is_significant)
				percent += 100 * (double)(*row)->sides[AFTER].weight /
					   (double)diff->total.sides[AFTER].weight;
		if (percent >= UNMATCHED_MIN_PERCENT)
			notice("%.0f%% of the later weight is in %ss with no earlier row, which the gate sees only in the total",
			       percent, kinds[table]);
	}
}

/* A gate that passes for want of samples must not look like one that found nothing. */
static void tell_hidden_growth(const struct diff *diff)
{
	const struct diff_row *largest = NULL;
	double percent;

	array_for_each(row, &diff->tables[DIFF_OBJECTS].list)
		if ((*row)->sides[BEFORE].weight > (largest ? largest->sides[BEFORE].weight : 0))
			largest = *row;
	if (!largest)
		return;
	percent = 100 * largest->noise / (double)largest->sides[BEFORE].weight;
	if (percent > diff->limit_percent + HIDDEN_MIN_PERCENT)
		notice("the noise would hide a growth of %.0f%% in the largest object, \"%s\"; record with a higher -F, or compare several runs",
		       percent, diff_row_name(largest));
}

/* Returns an exit status. */
static int tell_failures(const struct diff *diff)
{
	size_t count = 0;

	if (diff->limit_percent >= 0)
		tell_ungated(diff);
	if (diff->limit_percent >= 0 && !diff->fails)
		tell_hidden_growth(diff);
	if (diff->total.fails)
		notice("regression past %g%%: the total %s", diff->limit_percent,
		       label_growth(diff, &diff->total));
	for (enum diff_table table = 0; table < NR_DIFF_TABLES; table++)
		array_for_each(row, &diff->tables[table].list)
			if ((*row)->fails && count++ < MAX_NAMED_FAILURES)
				notice("regression past %g%%: the %s \"%s\" %s",
				       diff->limit_percent, kinds[table], diff_row_name(*row),
				       label_growth(diff, *row));
	if (count > MAX_NAMED_FAILURES)
		notice("%zu more rows fail", count - MAX_NAMED_FAILURES);
	return diff->fails ? EXIT_REGRESSION : 0;
}

/* Returns an exit status. */
static int compare(struct run *run, struct pool *pool, struct profiling *profilings, double limit)
{
	struct view_opts opts = { .limits.max_rows = SIZE_MAX, .by_instruction = true };
	const struct view *views[NR_SIDES];
	struct compared sides[NR_SIDES];
	const struct diff *diff;
	int status;

	for (enum side side = 0; side < NR_SIDES; side++) {
		views[side] = view_build(pool, profilings[side].profile, &opts);
		sides[side] =
			(struct compared){ .name = options_name_paths(&run->options, &inputs[side]),
					   .profile = profilings[side].profile,
					   .measure = ranking_measure(&views[side]->ranking, 0) };
		notice_set_subject(sides[side].name);
		status = profiling_finish(&profilings[side]);
		notice_set_subject(NULL);
		if (status)
			return status;
	}
	status = check_comparable(&sides[BEFORE], &sides[AFTER]);
	if (status)
		return status;
	diff = diff_build(views[BEFORE], views[AFTER], limit);
	status = write_diff(run, diff);
	return status ? status : tell_failures(diff);
}

static int diff_main(struct run *run)
{
	struct profiling profilings[NR_SIDES] = { 0 };
	struct pool pool = NEVER_FAILING_POOL;
	double limit;
	int status = parse_limit(&limit);

	if (!status)
		status = choose_inputs(&run->options);
	if (status)
		return status;
	if (html_path && !run->options.output && outputs_collide(html_path, "-"))
		return bad_usage("--html needs a file of its own; -o sends the tables elsewhere");
	for (enum side side = 0; !status && side < NR_SIDES; side++) {
		profilings[side] =
			(struct profiling){ .keep_spread = true, .merges_anonymous = true };
		status = profiling_read_files(&profilings[side], run, &inputs[side]);
	}
	if (!status)
		status = compare(run, &pool, profilings, limit);
	pool_release(&pool);
	profiling_discard(&profilings[BEFORE]);
	profiling_discard(&profilings[AFTER]);
	return status;
}

const struct command diff_command = {
	.name = "diff",
	.synopsis = "[OPTIONS] BEFORE.data AFTER.data",
	.summary = DIFF_SUMMARY,
	.details = "A row has a verdict if its change is larger than the sampling noise.",
	.takes = TAKES_INPUT_WORDS | TAKES_NAMES | TAKES_EVENTS | TAKES_REGION,
	.options =
		(const struct option_spec[]){
			OPTION("fail-above", 0, OPTION_TEXT, &limit_text, "PERCENT",
			       "exit with 3 if the total or a row grew by more"),
			OPTION("before", 0, OPTION_INPUTS, &inputs[BEFORE], "FILE...",
			       "in place of the two files: several runs, which are added up"),
			OPTION("after", 0, OPTION_INPUTS, &inputs[AFTER], "FILE...",
			       "as many runs to compare with those"),
			OPTION("html", 0, OPTION_OUTPUT, &html_path, "FILE", "also write a page"),
			OPTION("rows", 0, OPTION_NUMBER, &rows, "N",
			       "this many rows in each table"),
			OPTION("all", 0, OPTION_FLAG, &all, NULL, "every row, with no name cut"),
			{ 0 },
		},
	.main = diff_main,
};

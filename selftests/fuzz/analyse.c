// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* What evsrc mem and evsrc diff do with a recording, and what must hold of their results. */
#include <limits.h>

#include "formats/flame.h"
#include "formats/report.h"
#include "fuzz.h"

/* Compressed input can hold very many. */
#define MAX_SAMPLES 20000

const char *prepared_path(const char *name)
{
	static char path[PATH_MAX];

	require(getenv("FUZZ_PREPARED"));
	snprintf(path, sizeof(path), "%s/%s", getenv("FUZZ_PREPARED"), name);
	return path;
}

void prepared_write(const char *name, const void *bytes, size_t size)
{
	FILE *file = fopen(prepared_path(name), "we");

	require(file && (!size || fwrite(bytes, size, 1, file) == 1) && !fclose(file));
}

static int on_sample(const struct evsrc_sample *sample, void *profile)
{
	return !profile_add(profile, sample) ||
	       profile_totals(profile)->cost.samples >= MAX_SAMPLES;
}

/* Returns false if the file does not open. */
static bool read_recording(const char *name, struct evsrc_names *names, struct profile *profile)
{
	struct evsrc_sampler_opts opts = {
		.size = sizeof(opts),
		.on_sample = on_sample,
		.ctx = profile,
		.input = prepared_path(name),
		.find_nodes = true,
		.call_chains = true,
		.leaf_callers = true,
	};
	struct evsrc_sampler *sampler = evsrc_names_open_sampler(names, &opts, NULL);

	if (!sampler)
		return false;
	while (evsrc_sampler_poll(sampler, 0) >= 0)
		;
	evsrc_names_update(names);
	profile_set_run(profile, evsrc_sampler_info(sampler));
	evsrc_sampler_close(sampler);
	return true;
}

/* No weight is lost on the way, and a recording does not differ from itself. */
static void check_diff(const struct view *view, struct output *out)
{
	const struct diff *diff = diff_build(view, view, 0);
	uint64_t total = ranking_weight(&view->ranking, 0, &view->totals->cost);

	/* If a file says that the kernel was not sampled, a diff leaves out any samples of it. */
	require(diff->has_kernel ? diff->total.sides[AFTER].weight == total :
				   diff->total.sides[AFTER].weight <= total);
	require(flame_build(view)->total == total && !diff->fails);
	for (enum diff_table table = 0; table < NR_DIFF_TABLES; table++)
		array_for_each(row, &diff->tables[table].list)
			require((*row)->sides[BEFORE].weight == (*row)->sides[AFTER].weight);
	report_diff_text(diff, &view->opts.limits, TEXT_WHOLE, out);
	report_diff_json(diff, out);
}

static void write_all(const struct profile *profile)
{
	struct view_opts opts = { .limits = SCREEN_LIMITS, .wants_types = true };
	struct pool pool = NEVER_FAILING_POOL;
	const struct view *view = view_build(&pool, profile, &opts);
	struct output out;

	require(!output_open(&out, "/dev/null"));
	report_text(view, NULL, TEXT_ONE_SCREEN, &out);
	report_html(view, NULL, "", &out);
	report_folded(view, &out);
	report_pprof(view, &out);
	opts.limits = (struct row_limits){ .max_rows = SIZE_MAX };
	opts.by_instruction = true;
	view = view_build(&pool, profile, &opts);
	report_json(view, NULL, NULL, false, &out);
	if (view->totals->cost.samples)
		check_diff(view, &out);
	require(!output_close(&out));
	pool_release(&pool);
}

void analyse(const char *name)
{
	struct evsrc_names_opts opts = { .size = sizeof(opts),
					 .symfs = prepared_path(""),
					 .debug_dir = prepared_path("") };
	struct evsrc_names *names = evsrc_names_open(&opts, NULL);
	struct profile *profile = profile_open(&(struct profile_opts){
		.names = names, .keep_samples = true, .keep_spread = true });

	require(names && profile);
	if (read_recording(name, names, profile))
		write_all(profile);
	profile_close(profile);
	evsrc_names_close(names);
}

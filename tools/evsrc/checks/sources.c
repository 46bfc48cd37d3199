// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The samples go the way that they go in "evsrc mem", through the names, a profile and a view. The
 * workloads' buffers are named ranges, so that no check depends on the tool's own debug data.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "checks/checks.h"
#include "checks/workloads.h"
#include "print/units.h"
#include "views/view.h"

#define TIMER_FREQUENCY 1999
#define MIN_SAMPLES 20
#define FRESH_BYTES ((size_t)4 << 20)
#define SMALL_BYTES 4096
/* No RAM answers sooner, in cycles. */
#define MIN_RAM_LATENCY 60
/* Two threads have run at once if their CPU times add up to this much of the time that passed. */
#define AT_ONCE_PERCENT 130

struct trial {
	struct checks *checks;
	enum evsrc_source source;
	const char *source_name;
	const char *problem; /* why there is no view */
	uint64_t passed_ns;
	uint64_t samples_in_range;
	struct evsrc_names *names;
	struct profile *profile;
	const struct view *view;
};

static int on_sample(const struct evsrc_sample *sample, void *state)
{
	struct trial *trial = state;

	if (evsrc_sample_range(sample, sample->data_addr ?: sample->timer.likely.data_addr))
		__atomic_add_fetch(&trial->samples_in_range, 1, __ATOMIC_RELAXED);
	return !profile_add(trial->profile, sample);
}

static struct evsrc_sampler *open_sampler(struct trial *trial, struct evsrc_error *err)
{
	struct evsrc_sampler_opts opts = {
		.size = sizeof(opts),
		.system = trial->checks->system,
		.source = trial->source,
		.frequency = trial->source == EVSRC_SOURCE_TIMER ? TIMER_FREQUENCY : 0,
		.delivery = EVSRC_BACKGROUND,
		.on_sample = on_sample,
		.ctx = trial,
		.find_nodes = true,
	};

	trial->names = evsrc_names_open(NULL, err);
	if (!trial->names)
		return NULL;
	trial->profile = profile_open(&(struct profile_opts){ .names = trial->names });
	if (!trial->profile)
		trial->checks->pool->on_failure();
	trial->samples_in_range = 0;
	return evsrc_names_open_sampler(trial->names, &opts, err);
}

static void end_trial(struct trial *trial)
{
	profile_close(trial->profile);
	evsrc_names_close(trial->names);
	trial->profile = NULL;
	trial->names = NULL;
	trial->view = NULL;
}

/* The first worker's words are the range @name. Without a view, the trial has a problem. */
static void run_trial(struct trial *trial, const char *name, struct worker *workers, size_t count)
{
	struct view_opts opts = { .limits.max_rows = SIZE_MAX };
	struct pool *pool = trial->checks->pool;
	struct evsrc_sampler *sampler;
	struct evsrc_error err;

	end_trial(trial);
	sampler = open_sampler(trial, &err);
	if (!sampler) {
		trial->problem = pool_strdup(pool, err.message);
		return;
	}
	if (trial->source == EVSRC_SOURCE_HARDWARE)
		trial->source_name = evsrc_sampler_info(sampler)->source;
	evsrc_range_name(workers->words, workers->size, name, NULL);
	for (size_t i = 0; i < count; i++) {
		workers[i].samples = &trial->samples_in_range;
		workers[i].is_emulated = trial->checks->machine.is_emulated;
	}
	trial->passed_ns = workers_run(workers, count);
	trial->problem = pool_printf(pool, "cannot start a thread: %s", strerror(errno));
	evsrc_sampler_stop(sampler);
	evsrc_range_forget(workers->words, workers->size);
	profile_set_run(trial->profile, evsrc_sampler_info(sampler));
	evsrc_sampler_close(sampler);
	if (trial->passed_ns)
		trial->view = view_build(pool, trial->profile, &opts);
}

/* Runs a chase, or gives the trial the buffer's problem. */
static void run_chase(struct trial *trial, const struct buffer *buffer, int cpu,
		      const uint64_t *decoy)
{
	struct worker worker = { .work = WORK_CHASE,
				 .cpu = cpu,
				 .words = buffer->words,
				 .size = buffer->size,
				 .decoy = decoy };

	end_trial(trial);
	trial->problem = buffer->problem;
	if (buffer->words)
		run_trial(trial, "array", &worker, 1);
}

/* False, having noted the check as not run, if the trial has no view. */
static bool begin_check(const struct trial *trial, struct check *check,
			const struct core_kind *kind)
{
	check->source = trial->source_name;
	if (kind && kind->pmu)
		check->name = pool_printf(trial->checks->pool, "%s on %s", check->name, kind->pmu);
	if (!trial->view)
		checks_add(trial->checks, *check, CHECK_NOT_RUN, "%s", trial->problem);
	return trial->view;
}

static const struct object_row *row_of(const struct trial *trial, const char *name)
{
	static const struct object_row no_row;

	array_for_each(row, &trial->view->objects)
		if (row->object->kind == EVSRC_OBJECT_RANGE && !strcmp(row->object->name, name))
			return row;
	return &no_row;
}

static void judge_share(const struct trial *trial, struct check *check, const char *what,
			uint64_t part, uint64_t whole)
{
	struct checks *checks = trial->checks;

	checks_judge(checks, *check, whole >= MIN_SAMPLES && part * 100 >= whole * MOST_PERCENT,
		     "%s in %s of %s samples", what, units_share(checks->pool, part, whole),
		     units_count(checks->pool, whole));
}

static void check_array(const struct trial *trial, const struct core_kind *kind)
{
	struct check check = { .name = "which array", .expected = "the large one leads" };
	const struct ranking *ranking;
	const struct object_row *row;

	if (!begin_check(trial, &check, kind))
		return;
	ranking = &trial->view->ranking;
	row = row_of(trial, "array");
	checks_judge(trial->checks, check,
		     row == trial->view->objects.at && row->ranked.cost.samples >= MIN_SAMPLES,
		     "it %s, with %s of the weight",
		     row == trial->view->objects.at ? "leads" : "does not lead",
		     units_share(trial->checks->pool, ranking_key(ranking, 0, &row->ranked.cost),
				 ranking_key(ranking, 0, &ranking->total)));
}

static void check_level(const struct trial *trial, const struct core_kind *kind, const char *name,
			const char *level)
{
	struct check check = { .name = name,
			       .expected = pool_printf(trial->checks->pool, "mostly %s", level) };
	const struct level_cost *most = NULL;
	const struct object_row *row;
	const char *found;

	if (!begin_check(trial, &check, kind))
		return;
	row = row_of(trial, "array");
	array_for_each(each, &row->stats.levels.list)
		if (!most || each->cost.samples > most->cost.samples)
			most = each;
	found = most ? profile_level_name(trial->profile, most->level) : "no level";
	judge_share(trial, &check, found, most ? most->cost.samples : 0, row->ranked.cost.samples);
	if (strcmp(found, level) != 0)
		trial->checks->list.at[trial->checks->list.count - 1].verdict = CHECK_FAILED;
}

static void check_latency(const struct trial *trial, const struct core_kind *kind)
{
	struct check check = { .name = "latency of RAM",
			       .expected = pool_printf(trial->checks->pool, "at least %d cycles",
						       MIN_RAM_LATENCY) };
	struct latency latency = { 0 };

	if (!begin_check(trial, &check, kind))
		return;
	latency_next(&row_of(trial, "array")->stats.latencies, &(size_t){ 0 }, &latency);
	checks_judge(trial->checks, check, latency.median >= MIN_RAM_LATENCY,
		     "a median of %" PRIu64 " cycles", latency.median);
}

static void check_node(const struct trial *trial, const struct buffer *buffer)
{
	struct check check = { .name = "node of remote memory",
			       .expected = "the one that it is bound to" };
	uint64_t right = 0, all = 0;

	if (!begin_check(trial, &check, NULL))
		return;
	array_for_each(pair, &trial->view->nodes) {
		all += pair->cost.samples;
		if (pair->cpu_node == trial->checks->machine.node &&
		    pair->memory_node == buffer->node)
			right += pair->cost.samples;
	}
	judge_share(trial, &check, "that node", right, all);
}

static void check_remote(struct trial *trial)
{
	const struct test_machine *machine = &trial->checks->machine;

	run_chase(trial, &machine->remote, machine->kinds.at->cpu, NULL);
	check_node(trial, &machine->remote);
	if (trial->source != EVSRC_SOURCE_HARDWARE)
		return;
	if (machine->remote_is_in_package) {
		end_trial(trial);
		trial->problem = "all nodes are in one package, whose memory a CPU may call local";
	}
	check_level(trial, NULL, "level of remote memory", "remote RAM");
}

/* @distance is that of the two threads' words. */
static void check_sharing(struct trial *trial, size_t distance, struct check check)
{
	static uint64_t words[64] __attribute__((aligned(256)));
	const struct test_machine *machine = &trial->checks->machine;
	struct worker workers[] = {
		{ .work = WORK_ADD,
		  .cpu = machine->kinds.at->cpu,
		  .words = words,
		  .size = sizeof(words) },
		{ .work = WORK_ADD,
		  .cpu = machine->second_cpu,
		  .words = words + distance / sizeof(*words) },
	};
	const char *found = "no shared line";

	end_trial(trial);
	trial->problem = "this process may use one core only";
	if (machine->second_cpu >= 0)
		run_trial(trial, "counters", workers, ARRAY_SIZE(workers));
	if (trial->view &&
	    (workers[0].cpu_ns + workers[1].cpu_ns) * 100 < trial->passed_ns * AT_ONCE_PERCENT) {
		end_trial(trial);
		trial->problem = "the machine is too busy for two threads to run at once";
	}
	if (!begin_check(trial, &check, NULL))
		return;
	array_for_each(line, &trial->view->cachelines)
		if (line->line->address - (uintptr_t)words < sizeof(words))
			found = line->kind == SHARING_FALSE ? "false sharing" :
							      "sharing of another kind";
	if (row_of(trial, "counters")->ranked.cost.samples < MIN_SAMPLES)
		found = "too few samples";
	checks_judge(trial->checks, check, !strcmp(found, check.expected), "%s", found);
}

/* One reason is enough for a source that does not open. */
static bool opens(struct trial *trial)
{
	struct check check = { .source = trial->source_name, .name = "all", .expected = "" };
	struct evsrc_error err;
	struct evsrc_sampler *sampler;

	if (trial->source == EVSRC_SOURCE_TIMER && trial->checks->machine.is_emulated) {
		checks_add(
			trial->checks, check, CHECK_NOT_RUN,
			"an emulated CPU does not wait for memory, and takes interrupts only at jumps");
		return false;
	}
	sampler = open_sampler(trial, &err);
	if (!sampler)
		checks_add(trial->checks, check, CHECK_NOT_RUN, "%s", err.message);
	evsrc_sampler_close(sampler);
	return sampler;
}

static void check_accesses(struct trial *trial)
{
	static uint64_t small_words[SMALL_BYTES / sizeof(uint64_t)]
		__attribute__((aligned(SMALL_BYTES)));
	const struct buffer small = { .words = small_words, .size = sizeof(small_words) };
	const struct test_machine *machine = &trial->checks->machine;
	bool is_hardware = trial->source == EVSRC_SOURCE_HARDWARE;

	for (size_t i = 0; i < (is_hardware ? machine->kinds.count : 1); i++) {
		const struct core_kind *kind = &machine->kinds.at[i];

		run_chase(trial, &machine->local, kind->cpu, small_words);
		check_array(trial, is_hardware ? kind : NULL);
		if (!is_hardware)
			break;
		check_level(trial, kind, "level of a large array", "local RAM");
		check_latency(trial, kind);
		run_chase(trial, &small, kind->cpu, NULL);
		check_level(trial, kind, "level of a small array", "L1");
	}
	check_remote(trial);
	check_sharing(trial, sizeof(uint64_t),
		      (struct check){ .name = "neighbouring counters",
				      .expected = "false sharing" });
	check_sharing(trial, 256,
		      (struct check){ .name = "counters far apart", .expected = "no shared line" });
}

static void check_faults(struct trial *trial)
{
	struct worker worker = { .work = WORK_TOUCH,
				 .cpu = trial->checks->machine.kinds.at->cpu,
				 .words = map_fresh_pages(trial->checks->pool, FRESH_BYTES),
				 .size = FRESH_BYTES };
	size_t pages = FRESH_BYTES / (size_t)getpagesize();
	struct check check = { .name = "which array",
			       .expected = pool_printf(trial->checks->pool, "%zu samples in it",
						       pages) };

	run_trial(trial, "array", &worker, 1);
	munmap(worker.words, FRESH_BYTES);
	if (begin_check(trial, &check, NULL))
		checks_judge(trial->checks, check,
			     row_of(trial, "array")->ranked.cost.samples == pages,
			     "%" PRIu64 " samples in it",
			     row_of(trial, "array")->ranked.cost.samples);
}

void run_source_checks(struct checks *checks)
{
	static const struct {
		enum evsrc_source source;
		const char *name;
		void (*check)(struct trial *trial);
	} sources[] = {
		{ EVSRC_SOURCE_HARDWARE, "hardware", check_accesses },
		{ EVSRC_SOURCE_TIMER, "timer", check_accesses },
		{ EVSRC_SOURCE_FAULTS, "fault", check_faults },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		struct trial trial = { .checks = checks,
				       .source = sources[i].source,
				       .source_name = sources[i].name };

		if (opens(&trial))
			sources[i].check(&trial);
		end_trial(&trial);
	}
}

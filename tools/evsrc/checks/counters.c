// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Counts around a workload. Whatever else runs adds to those of a node, so their bounds are wide. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "checks/checks.h"
#include "checks/workloads.h"
#include "formats/counts.h"
#include "print/units.h"

#define FRESH_BYTES ((size_t)16 << 20)
#define EXACT_SLACK_PERCENT 10
#define CACHE_LINE 64
#define NODE_EVENTS "local_hits,local_misses,remote_hits,remote_misses"
#define MADE_UP "the register model makes up how many instructions run"

/* Counts @events while @worker runs. NULL, having noted the check as not run, if that cannot be done. */
static struct evsrc_counter *count(struct checks *checks, struct check *check,
				   struct evsrc_counter_opts opts, struct worker *worker)
{
	struct evsrc_counter *counter;
	const char *problem = NULL;
	struct evsrc_error err;

	opts.size = sizeof(opts);
	opts.system = checks->system;
	opts.keep_going = true;
	counter = evsrc_counter_open(&opts, &err);
	for (size_t i = 0; counter && !problem && evsrc_counter_row(counter, i); i++)
		if (evsrc_counter_row(counter, i)->state == EVSRC_NOT_OPENED)
			problem = evsrc_counter_row(counter, i)->reason;
	if (counter && !problem && !workers_run(worker, 1))
		problem = pool_printf(checks->pool, "cannot start a thread: %s", strerror(errno));
	if (!counter || (!problem && evsrc_counter_read(counter, &err)))
		problem = err.message;
	for (size_t i = 0; !problem && evsrc_counter_row(counter, i); i++)
		if (evsrc_counter_row(counter, i)->state == EVSRC_NOT_COUNTED)
			problem = evsrc_counter_row(counter, i)->reason;
	if (!problem)
		return counter;
	checks_add(checks, *check, CHECK_NOT_RUN, "%s", problem);
	evsrc_counter_close(counter);
	return NULL;
}

/* Of the rows whose event has @part in its name, and that cover @node; -1 stands for any. */
static uint64_t sum(const struct evsrc_counter *counter, const char *part, int node)
{
	const struct evsrc_count *row;
	double total = 0;

	for (size_t i = 0; (row = evsrc_counter_row(counter, i)); i++)
		if (row->state == EVSRC_COUNTED && strstr(row->event, part) &&
		    count_covers(row, node))
			total += row->value;
	return (uint64_t)total;
}

static void judge_count(struct checks *checks, struct check *check, uint64_t expected, uint64_t got)
{
	uint64_t slack = expected * EXACT_SLACK_PERCENT / 100;

	check->expected = pool_printf(checks->pool, "%s, within %d%%",
				      units_count(checks->pool, expected), EXACT_SLACK_PERCENT);
	checks_judge(checks, *check, got + slack >= expected && got <= expected + slack, "%s",
		     units_count(checks->pool, got));
}

static void check_fresh_pages(struct checks *checks, struct check check,
			      struct evsrc_counter_opts opts)
{
	struct worker worker = { .work = WORK_TOUCH,
				 .cpu = checks->machine.kinds.at->cpu,
				 .words = map_fresh_pages(checks->pool, FRESH_BYTES),
				 .size = FRESH_BYTES };
	struct evsrc_counter *counter;

	counter = count(checks, &check, opts, &worker);
	munmap(worker.words, FRESH_BYTES);
	if (counter && !opts.per_node)
		judge_count(checks, &check, worker.steps, sum(counter, "", -1));
	else if (counter)
		checks_judge(checks, check, sum(counter, "", checks->machine.node) >= worker.steps,
			     "%s for %s",
			     units_count(checks->pool, sum(counter, "", checks->machine.node)),
			     units_count(checks->pool, worker.steps));
	evsrc_counter_close(counter);
}

static void check_instructions(struct checks *checks)
{
	struct check check = { .source = "counters",
			       .name = "instructions",
			       .expected = "those of a known loop" };
	struct worker worker = { .work = WORK_SPIN, .cpu = checks->machine.kinds.at->cpu };
	const char *problem = evsrc_system_simulated(checks->system) ? MADE_UP : NULL;
	struct evsrc_counter *counter;

#ifndef __x86_64__
	problem = "the loop is written for x86-64";
#endif
	if (problem) {
		checks_add(checks, check, CHECK_NOT_RUN, "%s", problem);
		return;
	}
	counter = count(checks, &check, (struct evsrc_counter_opts){ .events = "instructions:u" },
			&worker);
	if (counter)
		judge_count(checks, &check, worker.steps * SPIN_INSTRUCTIONS, sum(counter, "", -1));
	evsrc_counter_close(counter);
}

/* Counts whole nodes while a worker reads @buffer. */
static struct evsrc_counter *count_nodes(struct checks *checks, struct check *check,
					 const char *events, const struct buffer *buffer,
					 struct worker *worker)
{
	worker->cpu = checks->machine.kinds.at->cpu;
	worker->words = buffer->words;
	worker->size = buffer->size;
	if (buffer->words)
		return count(checks, check,
			     (struct evsrc_counter_opts){ .events = events,
							  .target = EVSRC_TARGET_SYSTEM,
							  .per_node = true },
			     worker);
	checks_add(checks, *check, CHECK_NOT_RUN, "%s", buffer->problem);
	return NULL;
}

static void judge_most(struct checks *checks, struct check *check, uint64_t part, uint64_t whole)
{
	checks_judge(checks, *check, whole && part * 100 >= whole * MOST_PERCENT, "%s",
		     units_share(checks->pool, part, whole));
}

static void check_traffic(struct checks *checks, const struct buffer *buffer, const char *name,
			  const char *event)
{
	struct check check = { .source = "node",
			       .name = name,
			       .expected = pool_printf(checks->pool, "mostly %s", event) };
	struct evsrc_counter *counter = count_nodes(checks, &check, NODE_EVENTS, buffer,
						    &(struct worker){ .work = WORK_CHASE });

	if (counter)
		judge_most(checks, &check, sum(counter, event, checks->machine.node),
			   sum(counter, "", checks->machine.node));
	evsrc_counter_close(counter);
}

/* Some CPUs count reads and writes only together. */
static const char *bandwidth_event(const struct checks *checks)
{
	struct evsrc_counter_opts opts = { .size = sizeof(opts),
					   .system = checks->system,
					   .events = "dram_bytes",
					   .target = EVSRC_TARGET_SYSTEM,
					   .paused = true };
	struct evsrc_counter *counter = evsrc_counter_open(&opts, NULL);
	const char *event = counter ? opts.events : "dram_read_bytes";

	evsrc_counter_close(counter);
	return event;
}

static void check_bandwidth(struct checks *checks)
{
	const struct test_machine *machine = &checks->machine;
	const struct buffer *buffer = machine->remote.words ? &machine->remote : &machine->local;
	struct check check = { .source = "bandwidth",
			       .name = "node of the bytes",
			       .expected = "mostly the buffer's" };
	struct worker worker = { .work = WORK_STREAM };
	struct evsrc_counter *counter =
		count_nodes(checks, &check, bandwidth_event(checks), buffer, &worker);
	uint64_t moved = worker.steps * CACHE_LINE, got;

	if (!counter)
		return;
	got = sum(counter, "", buffer->node);
	judge_most(checks, &check, got, sum(counter, "", -1));
	evsrc_counter_close(counter);
	check.name = "bytes read";
	check.expected = pool_printf(checks->pool, "%s, from %d%% to twice",
				     units_size(checks->pool, moved), MOST_PERCENT);
	if (evsrc_system_simulated(checks->system))
		checks_add(checks, check, CHECK_NOT_RUN, MADE_UP);
	else
		checks_judge(checks, check, got * 100 >= moved * MOST_PERCENT && got <= 2 * moved,
			     "%s", units_size(checks->pool, got));
}

void run_counter_checks(struct checks *checks)
{
	check_fresh_pages(checks,
			  (struct check){ .source = "counters",
					  .name = "page faults",
					  .expected = "one for each page" },
			  (struct evsrc_counter_opts){ .events = "page-faults:u" });
	check_instructions(checks);
	check_fresh_pages(checks,
			  (struct check){ .source = "node",
					  .name = "pages allocated",
					  .expected = "one or more for each page" },
			  (struct evsrc_counter_opts){ .events = "local_page_allocs",
						       .target = EVSRC_TARGET_SYSTEM,
						       .per_node = true });
	check_traffic(checks, &checks->machine.local, "loads of local memory", "local_misses");
	check_traffic(checks, &checks->machine.remote, "loads of remote memory", "remote_misses");
	check_bandwidth(checks);
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "session/caveats.h"

#include <inttypes.h>

#include "allocs/log.h"
#include "common/text.h"
#include "print/notice.h"

#define MAX_NAMED_PROBLEMS 3
#define FEW_LATENCIES 30
#define FEW_TIMER_SAMPLES 20
#define UNREACHED_MIN_NS (50 * NSEC_PER_MSEC)
/* A part of the samples or of the time is worth a notice from one in this many on. */
#define NOTABLE_DIVISOR 10
/* A single cause is named from one in this many of the samples on. */
#define CAUSE_DIVISOR 100

struct unnamed_module {
	const struct evsrc_module *module;
	uint64_t samples;
};

static int compare_unnamed(const void *left, const void *right)
{
	const struct unnamed_module *a = *(struct unnamed_module *const *)left,
				    *b = *(struct unnamed_module *const *)right;

	return compare_numbers(b->samples, a->samples);
}

static void print_unnamed_modules(const struct profile *profile, bool verbose)
{
	ARRAY(struct unnamed_module *) list = { 0 };
	struct pool pool = NEVER_FAILING_POOL;
	struct hash by_module = { 0 };
	const struct cell *cell;

	for (size_t i = 0; (cell = profile_cell(profile, i)); i++) {
		const struct evsrc_module *module = cell->stack->code->module;
		struct unnamed_module *unnamed = hash_get(&by_module, (uintptr_t)module, 0);

		if (!module->problem && !module->debug_problem)
			continue;
		if (module->kind == EVSRC_MODULE_JIT && evsrc_pc_symbol(cell->stack->code))
			continue;
		if (!unnamed) {
			unnamed = pool_alloc(&pool, sizeof(*unnamed));
			unnamed->module = module;
			hash_put(&pool, &by_module, (uintptr_t)module, 0, unnamed);
			array_append(&pool, &list, unnamed);
		}
		unnamed->samples += cell->cost.samples;
	}
	if (!verbose) {
		size_t kept = 0;

		/* No runtime names all of its stubs. */
		array_for_each(unnamed, &list)
			if ((*unnamed)->module->kind != EVSRC_MODULE_JIT ||
			    (*unnamed)->samples >
				    profile_totals(profile)->cost.samples / CAUSE_DIVISOR)
				list.at[kept++] = *unnamed;
		list.count = kept;
	}
	array_sort(&list, compare_unnamed);
	for (size_t i = 0; i < list.count && (verbose || i < MAX_NAMED_PROBLEMS); i++) {
		const struct evsrc_module *module = list.at[i]->module;

		if (module->problem)
			notice("no names for %" PRIu64 " sample%s in %s: %s", list.at[i]->samples,
			       list.at[i]->samples == 1 ? "" : "s", module->path, module->problem);
		else
			notice("lines, types or members are missing, for want of the debug data of %s: %s",
			       module->path, module->debug_problem);
	}
	if (list.count > MAX_NAMED_PROBLEMS && !verbose)
		notice("nor for those in %zu more files; -v names them",
		       list.count - MAX_NAMED_PROBLEMS);
	pool_release(&pool);
}

static void print_doubted_modules(const struct profile *profile, bool verbose)
{
	struct pool pool = NEVER_FAILING_POOL;
	struct hash seen = { 0 };
	const struct cell *cell;

	for (size_t i = 0; (cell = profile_cell(profile, i)); i++) {
		const struct evsrc_module *module = cell->stack->code->module;

		module = module->part_of ?: module;
		if (!module->doubt || hash_get(&seen, (uintptr_t)module, 0))
			continue;
		hash_put(&pool, &seen, (uintptr_t)module, 0, &seen);
		if (verbose || seen.count <= MAX_NAMED_PROBLEMS)
			notice("the names in %s may be wrong: %s", module->path, module->doubt);
	}
	if (seen.count > MAX_NAMED_PROBLEMS && !verbose)
		notice("so may those in %zu more files; -v names them",
		       seen.count - MAX_NAMED_PROBLEMS);
	pool_release(&pool);
}

void print_allocs_caveats(struct evsrc_names *names, uint64_t samples)
{
	struct evsrc_naming_status status = *evsrc_names_status(names);

	if (status.allocs_unseen_samples > samples / NOTABLE_DIVISOR / 2)
		notice("--allocs did not reach the processes of %" PRIu64
		       " samples: a program that is static or set-uid, or gets another LD_PRELOAD, loads no " ALLOCS_LIBRARY,
		       status.allocs_unseen_samples);
	if (status.allocs_were_turned_off)
		notice("--allocs was turned off during the run, since evsrc fell too far behind; from then on no block has a name");
	if (status.allocs_missed)
		notice("%" PRIu64 " allocations could not be followed, and have no name",
		       status.allocs_missed);
}

static bool has_blocks(const struct profile *profile)
{
	const struct cell *cell;
	size_t i = 0;

	while ((cell = profile_cell(profile, i++)) && !(cell->object && cell->object->blocks))
		;
	return cell;
}

static void print_weights(const struct profile_totals *totals, bool is_file)
{
	const struct measures *measures = &totals->measures;
	uint64_t timed = 0;

	for (size_t i = 0; i < measures->count; i++)
		timed += measures->at[i].kind == MEASURE_WAITING ? measures->at[i].samples : 0;
	if (timed && timed < FEW_LATENCIES && timed < totals->cost.samples / 2)
		notice("the shares of waiting rest on few samples: %" PRIu64 " of %" PRIu64
		       " had a latency; --sort samples ranks all of them",
		       timed, totals->cost.samples);
	if (measures->without_period)
		notice("%" PRIu64
		       " samples have no period, so each counts for one event; if their true periods differ, the shares are off",
		       measures->without_period);
	if (measures->unweighed)
		notice("only %d events get a weight, so %" PRIu64
		       " samples of the others are in no share%s",
		       MAX_EVENT_MEASURES, measures->unweighed, is_file ? "; -e picks one" : "");
}

/* The causes come in order of size. */
static void print_gaps(const struct timer_totals *timer)
{
	uint64_t left[NR_GAPS],
		all = 0,
		harmless = timer->gaps[EVSRC_GAP_NO_ACCESS] + timer->gaps[EVSRC_GAP_JUMPED];
	uint64_t in_user = timer->samples - timer->gaps[EVSRC_GAP_KERNEL];
	char causes[1024] = "";

	for (size_t gap = 0; gap < NR_GAPS; gap++) {
		left[gap] = gap == EVSRC_GAP_KERNEL ? 0 : timer->gaps[gap];
		all += left[gap];
	}
	if (in_user < FEW_TIMER_SAMPLES ||
	    (all <= in_user / 2 && all - harmless <= in_user / NOTABLE_DIVISOR))
		return;
	for (;;) {
		size_t largest = 0;

		for (size_t gap = 1; gap < NR_GAPS; gap++)
			largest = left[gap] > left[largest] ? gap : largest;
		if (left[largest] <= in_user / CAUSE_DIVISOR)
			break;
		text_append(causes, sizeof(causes), "; %" PRIu64 " %s", left[largest],
			    gap_texts[largest].phrase);
		left[largest] = 0;
	}
	notice("%" PRIu64 " of %" PRIu64 " samples in user space have no data object:%s", all,
	       in_user, causes + !!*causes);
}

static void print_chains(const struct profile *profile, const struct options *options)
{
	const struct slices *slices = profile_slices(profile);
	char causes[512] = "";
	uint64_t cut = 0;

	if (options->call_chains && !slices->chains && profile_totals(profile)->cost.samples)
		notice("the file has no call chains; \"evsrc record -g\" keeps them");
	for (enum evsrc_chain_end end = 0; end < NR_CHAIN_ENDS; end++) {
		if (!chain_is_cut(end) || !slices->ends[end])
			continue;
		cut += slices->ends[end];
		text_append(causes, sizeof(causes), "; %" PRIu64 " %s", slices->ends[end],
			    chain_end_texts[end].phrase);
	}
	if (cut > slices->chains / CAUSE_DIVISOR)
		notice("%" PRIu64 " of %" PRIu64 " call chains are cut:%s", cut, slices->chains,
		       causes + 1);
	if (slices->ends[EVSRC_CHAIN_FRAME_POINTERS] > slices->chains / 2)
		notice("these call chains follow frame pointers, and skip or end at a function that keeps none");
}

static void print_unreached(const struct profile *profile)
{
	uint64_t unreached = profile_unsampled_time(profile).unreached_ns;
	uint64_t all = profile_run(profile)->cpu_time_ns;

	if (unreached > all / NOTABLE_DIVISOR && unreached > UNREACHED_MIN_NS)
		notice("no sample reached %.0f%% of the CPU time: threads or processes were too short for this rate (-F), samples were lost, or a hypervisor took the CPU",
		       100 * (double)unreached / (double)all);
}

static int print_events(const struct profile *profile, bool is_file)
{
	const struct profile_totals *totals = profile_totals(profile);
	const char *only_event = profile_run(profile)->only_event;
	char list[512] = "";

	array_for_each(event, &totals->events)
		text_append(list, sizeof(list), ", %s (%" PRIu64 ")", event->name, event->samples);
	if (only_event && !totals->cost.samples && *list)
		return bad_usage("no sample is of an event called \"%s\"; the file has %s",
				 only_event, list + 2);
	if (!only_event && totals->events.count > 1)
		notice("the samples of several events are added up, and their weights where those compare: %s%s",
		       list + 2, is_file ? "; -e picks one" : "");
	return 0;
}

int print_caveats(const struct profile *profile, struct evsrc_names *names,
		  const struct options *options)
{
	const struct profile_totals *totals = profile_totals(profile);
	struct evsrc_naming_status status = *evsrc_names_status(names);
	uint64_t forgotten = profile_sharing(profile)->forgotten;

	print_unnamed_modules(profile, options->verbose);
	print_doubted_modules(profile, options->verbose);
	if (options->allocs && options->input && !has_blocks(profile))
		notice("the file has no heap blocks; \"evsrc record --allocs\" keeps them");
	if (totals->is_capped)
		notice("too many instructions, objects or call chains to tell apart; the later ones are counted as \"[other ...]\", or cut");
	if (forgotten)
		notice("%" PRIu64
		       " shared cache lines with few samples were forgotten, to make room",
		       forgotten);
	print_gaps(&totals->timer);
	print_chains(profile, options);
	if (totals->ambiguous_jit_samples > totals->cost.samples / CAUSE_DIVISOR)
		notice("%" PRIu64
		       " samples are in JIT code whose address the perf map gives to several functions, and have the name of the last; a jitdump has their times",
		       totals->ambiguous_jit_samples);
	/* A file that gave no samples was not read, or -e has left them all out. */
	if (totals->cost.samples || !options->input)
		print_unreached(profile);
	print_weights(totals, options->input);
	if (totals->out_of_memory || status.out_of_memory)
		return failure("out of memory after %" PRIu64 " samples", totals->cost.samples);
	return print_events(profile, options->input);
}

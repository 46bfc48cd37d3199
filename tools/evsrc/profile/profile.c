// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "profile/profile.h"

#include <stdio.h>
#include <string.h>

#include "common/access.h"
#include "common/address.h"
#include "profile/levels.h"
#include "profile/suspects.h"

/* All that a clear forgets. */
struct profile_counts {
	struct pool pool;
	struct profile_totals totals;
	ARRAY(struct cell *) cells;
	ARRAY(struct node_pair *) node_pairs;
	struct slices slices;
	struct hash cell_index; /* by stack and object */
	struct hash cells_by_code; /* a shortcut to those with no caller: by code and object */
	struct hash node_pair_index;
	struct hash region_numbers; /* by the one address that the sampler has for each name */
	struct levels levels;
	struct sharing sharing;
	struct thread_clocks clocks;
	struct reservoir reservoir;
	struct node_pair *last_node_pair;
};

struct profile {
	struct profile_opts opts;
	struct pool pool; /* of the run's texts */
	struct hash texts;
	struct run_info run;
	struct run_info cleared; /* only its times are used */
	struct run_info earlier; /* of the recordings before this one */
	bool had_events; /* in those */
	struct object_finder finder;
	struct profile_counts counts;
};

struct profile *profile_open(const struct profile_opts *opts)
{
	struct profile *profile = calloc(1, sizeof(*profile));

	if (profile) {
		profile->opts = *opts;
		profile->finder.names = opts->names;
		profile->finder.merges_anonymous = opts->merges_anonymous;
		profile->run.only_event = opts->only_event;
		profile->run.only_region = opts->only_region;
	}
	return profile;
}

void profile_close(struct profile *profile)
{
	if (!profile)
		return;
	pool_release(&profile->counts.pool);
	pool_release(&profile->pool);
	free(profile);
}

void profile_clear(struct profile *profile)
{
	pool_release(&profile->counts.pool);
	memset(&profile->counts, 0, sizeof(profile->counts));
	profile->cleared.cpu_time_ns += profile->run.cpu_time_ns;
	profile->cleared.unsampled_kernel_ns += profile->run.unsampled_kernel_ns;
	profile->run.cpu_time_ns = 0;
	profile->run.unsampled_kernel_ns = 0;
}

static const char *keep_text(struct profile *profile, const char *text)
{
	const char *copy = text ? hash_intern(&profile->pool, &profile->texts, text) : NULL;

	profile->counts.totals.out_of_memory |= text && !copy;
	return copy;
}

void profile_next_recording(struct profile *profile)
{
	struct profile_counts *counts = &profile->counts;

	profile->earlier = profile->run;
	profile->run.earlier_recordings++;
	profile->had_events = counts->totals.events.count;
	array_for_each(event, &counts->totals.events)
		event->name_in_samples = NULL;
	hash_clear(&counts->pool, &counts->region_numbers);
	counts->totals.first_tid = 0;
	counts->slices.recording++;
	sharing_next_recording(&counts->sharing);
}

/* A file's description is "SOURCE, from PATH". */
static const char *describe_run(struct profile *profile, const char *last)
{
	const char *earlier = profile->earlier.description,
		   *end = earlier ? strstr(last, ", from ") : NULL;
	char text[1024];

	if (!end)
		return keep_text(profile, last);
	if (strncmp(earlier, last, (size_t)(end - last) + strlen(", from ")) != 0) {
		last = "several sources";
		end = last + strlen(last);
	}
	snprintf(text, sizeof(text), "%.*s, from %zu recordings", (int)(end - last), last,
		 profile->run.earlier_recordings + 1);
	return keep_text(profile, text);
}

void profile_set_run(struct profile *profile, const struct evsrc_sampling_info *info)
{
	profile->run.description = describe_run(profile, info->description);
	profile->run.source = profile->run.source ?: keep_text(profile, info->source);
	profile->run.simulated = profile->run.simulated ?: keep_text(profile, info->simulated);
	profile->run.lost = add_saturating(profile->earlier.lost, info->lost);
	profile->counts.totals.is_capped |= evsrc_names_status(profile->opts.names)->is_capped ||
					    profile->counts.slices.is_capped;
	/* The CPU time is known only for the whole run. */
	if (profile->opts.only_region)
		return;
	profile->run.cpu_time_ns = add_saturating(profile->earlier.cpu_time_ns,
						  info->cpu_time_ns - profile->cleared.cpu_time_ns);
	profile->run.unsampled_kernel_ns =
		profile->earlier.unsampled_kernel_ns + info->unsampled_kernel_ns -
		min(info->unsampled_kernel_ns, profile->cleared.unsampled_kernel_ns);
}

/* One recording may have used cpu-clock and the next task-clock, for the same time. */
static bool is_same_event(const struct event_count *earlier, const char *name, const char *only)
{
	return !strcmp(earlier->name, name) ||
	       (!only && event_is_clock(earlier->name) && event_is_clock(name));
}

/* The sampler keeps the name of an event in one place, so that address tells it from the others. */
static struct event_count *get_event(struct profile *profile, const char *name)
{
	struct profile_counts *counts = &profile->counts;
	const char *only = profile->opts.only_event;
	struct event_count *added;

	array_for_each(event, &counts->totals.events)
		if (event->name_in_samples == name)
			return event;
	array_for_each(event, &counts->totals.events) {
		if (!event->name_in_samples && is_same_event(event, name, only)) {
			event->name_in_samples = name;
			return event;
		}
	}
	profile->run.has_later_events |= profile->had_events && (!only || strstr(name, only));
	added = keep_text(profile, name) ? array_push(&counts->pool, &counts->totals.events) : NULL;
	if (added)
		*added = (struct event_count){ .name = keep_text(profile, name),
					       .name_in_samples = name,
					       .is_counted = !only || strstr(name, only) };
	return added;
}

/* Objects are aligned, so the evidence fits in the low bits of their address. */
static uint64_t data_key(const struct evsrc_object *object, enum evidence evidence)
{
	return (uintptr_t)object | evidence;
}

static struct cell *get_cell(struct profile *profile, const struct stack *stack,
			     const struct evsrc_object *object, enum evidence evidence)
{
	struct profile_counts *counts = &profile->counts;
	struct cell *cell =
		hash_get(&counts->cell_index, (uintptr_t)stack, data_key(object, evidence));

	if (!cell && object && counts->cells.count >= MAX_CELLS) {
		object = evsrc_names_other_objects(profile->opts.names);
		if (!object)
			return NULL;
		cell = hash_get(&counts->cell_index, (uintptr_t)stack, data_key(object, evidence));
	}
	if (cell)
		return cell;
	cell = pool_alloc(&counts->pool, sizeof(*cell));
	if (!cell)
		return NULL;
	*cell = (struct cell){
		.stack = stack, .object = object, .index = counts->cells.count, .evidence = evidence
	};
	if (!array_add(&counts->pool, &counts->cells, cell) ||
	    !hash_put(&counts->pool, &counts->cell_index, (uintptr_t)stack,
		      data_key(object, evidence), cell))
		return NULL;
	return cell;
}

static struct cell *cell_of(struct profile *profile, const struct evsrc_sample *sample,
			    const struct evsrc_pc *code, const struct evsrc_object *object,
			    enum evidence evidence)
{
	const struct evsrc_pc *call = NULL;
	struct profile_counts *counts = &profile->counts;
	const struct stack *stack, *caller = NULL;
	struct cell *cell;

	if (sample->stack_top || sample->chain)
		call = evsrc_names_routine_caller(profile->opts.names, sample);
	if (call) {
		caller = slices_stack(&counts->slices, &counts->pool, NULL, call);
		if (!caller)
			return NULL;
	} else {
		cell = hash_get(&counts->cells_by_code, (uintptr_t)code,
				data_key(object, evidence));
		if (cell)
			return cell;
	}
	stack = slices_stack(&counts->slices, &counts->pool, caller, code);
	cell = stack ? get_cell(profile, stack, object, evidence) : NULL;
	if (!cell || call || cell->object != object)
		return cell;
	return hash_put(&counts->pool, &counts->cells_by_code, (uintptr_t)code,
			data_key(object, evidence), cell) ?
		       cell :
		       NULL;
}

/* One instruction may serve a few members of a variable, through a pointer. */
static bool add_offset_cost(struct pool *pool, struct cell *cell, uint64_t offset,
			    struct weight weight)
{
	struct offset_cost *found = NULL;

	if (cell->cost.samples > 1 && !cell->offset_costs.count)
		return true;
	array_for_each(each, &cell->offset_costs)
		if (each->offset == offset)
			found = each;
	if (!found && cell->offset_costs.count == MAX_OFFSET_COSTS) {
		pool_free(pool, cell->offset_costs.at);
		memset(&cell->offset_costs, 0, sizeof(cell->offset_costs));
		return true;
	}
	found = found ?: array_push(pool, &cell->offset_costs);
	if (!found)
		return false;
	found->offset = offset;
	cost_add_samples(&found->cost, 1, weight);
	return true;
}

static struct node_pair *get_node_pair(struct profile_counts *counts, int cpu_node, int memory_node)
{
	struct node_pair *pair = counts->last_node_pair;

	if (pair && pair->cpu_node == cpu_node && pair->memory_node == memory_node)
		return pair;
	pair = hash_get(&counts->node_pair_index, (uint64_t)cpu_node, (uint64_t)memory_node);
	if (!pair) {
		pair = pool_alloc(&counts->pool, sizeof(*pair));
		if (!pair || !array_add(&counts->pool, &counts->node_pairs, pair) ||
		    !hash_put(&counts->pool, &counts->node_pair_index, (uint64_t)cpu_node,
			      (uint64_t)memory_node, pair))
			return NULL;
		pair->cpu_node = cpu_node;
		pair->memory_node = memory_node;
	}
	counts->last_node_pair = pair;
	return pair;
}

/* A sample that has been counted in its cell. */
struct counted {
	const struct evsrc_sample *sample;
	struct cell *cell;
	const struct thread_clock *clock; /* NULL but for the timer */
	struct weight weight;
	uint64_t offset;
	unsigned int access; /* enum access_kind bits */
};

static bool add_line_access(struct profile_counts *counts, const struct counted *counted)
{
	struct line_access access = {
		.cell = counted->cell,
		.offset = counted->offset,
		.samples = 1,
		.weight = counted->weight.value,
		.tid = counted->sample->tid,
		.measure = (uint8_t)counted->weight.measure,
		.byte = (uint8_t)(counted->sample->data_addr % CACHE_LINE_BYTES),
		.kind = (uint8_t)counted->access,
		.size = (uint8_t)min(counted->sample->timer.access_size,
				     (uint32_t)CACHE_LINE_BYTES),
	};

	counts->totals.with_access_kind++;
	return sharing_add(&counts->sharing, &counts->pool, counted->sample, counted->clock,
			   &access);
}

static bool count_address(struct profile *profile, const struct counted *counted)
{
	const struct evsrc_sample *sample = counted->sample;
	struct profile_counts *counts = &profile->counts;
	struct cell *cell = counted->cell;

	if (cell->evidence == SEEN) {
		struct node_pair *pair = get_node_pair(counts, sample->cpu_node, sample->data_node);

		if (!pair)
			return false;
		counts->totals.addressed++;
		cost_add_samples(&pair->cost, 1, counted->weight);
	} else {
		counts->totals.likely++;
	}
	if (cell->evidence == LIKELY_OBJECT)
		return true;
	cell_add_offset(cell, counted->offset);
	if (cell->object->is_variable &&
	    !add_offset_cost(&counts->pool, cell, counted->offset, counted->weight))
		return false;
	if (counted->access && !add_line_access(counts, counted))
		return false;
	return !profile->opts.keep_samples ||
	       reservoir_offer(&counts->reservoir, &counts->pool,
			       &(struct kept_sample){ .object = cell->object,
						      .time = sample->time,
						      .offset = counted->offset,
						      .weight = counted->weight });
}

/* Counts what only hardware tells: where the data was, and how long it took. @src may be NULL. */
static bool count_level_and_latency(struct pool *pool, const struct counted *counted,
				    const struct decoded_data_src *src)
{
	const struct evsrc_sample *sample = counted->sample;

	if (src && src->has_level) {
		struct cost *cost = cost_at_level(pool, &counted->cell->levels, src->level);

		if (!cost)
			return false;
		cost_add_samples(cost, 1, counted->weight);
	}
	return !(sample->flags & EVSRC_LATENCY_VALID) ||
	       latencies_add(pool, &counted->cell->latencies, EVSRC_LATENCY_KIND(sample->flags),
			     sample->latency);
}

static bool count_spread(struct profile *profile, struct cell *cell, struct weight weight)
{
	struct recording_weight first = { .recording = profile->run.earlier_recordings,
					  .weight = weight };
	struct pool *pool = &profile->counts.pool;

	if (!cell->spread)
		cell->spread = pool_alloc(pool, sizeof(*cell->spread));
	if (!cell->spread)
		return false;
	cell->spread->squares[weight.measure] += (double)weight.value * (double)weight.value;
	for (size_t i = cell->spread->by_recording.count; i--;) {
		struct recording_weight *known = &cell->spread->by_recording.at[i];

		if (known->recording != first.recording)
			break;
		if (known->weight.measure == weight.measure) {
			known->weight.value = add_saturating(known->weight.value, weight.value);
			return true;
		}
	}
	return array_add(pool, &cell->spread->by_recording, first);
}

static bool count_timer(struct profile *profile, struct counted *counted)
{
	struct timer_totals *totals = &profile->counts.totals.timer;
	const struct evsrc_sample *sample = counted->sample;
	uint64_t *time = is_kernel_address(sample->instr_addr) ? &totals->kernel_ns :
								 &totals->user_ns;

	counted->clock = thread_clocks_add(&profile->counts.clocks, &profile->counts.pool, sample);
	if (!counted->clock)
		return false;
	totals->samples++;
	*time = add_saturating(*time, sample->period);
	counted->cell->guessed += !(sample->flags & EVSRC_EXACT) && sample->timer.likely.flags;
	if (counted->cell->object)
		return suspects_add(&profile->counts.pool, &profile->finder, counted->cell, sample,
				    counted->weight);
	totals->gaps[sample->timer.gap < NR_GAPS ? sample->timer.gap : EVSRC_GAP_UNTOLD]++;
	return true;
}

/* One more than the region's index, or 0 if memory ran out. Earlier recordings may have it too. */
static uintptr_t find_or_add_region(struct profile *profile, const char *name)
{
	struct profile_counts *counts = &profile->counts;
	struct region_cost region = { .name = keep_text(profile, name) };

	for (size_t i = 0; profile->run.earlier_recordings && i < counts->totals.regions.count; i++)
		if (counts->totals.regions.at[i].name == region.name)
			return i + 1;
	return array_add(&counts->pool, &counts->totals.regions, region) ?
		       counts->totals.regions.count :
		       0;
}

static bool count_regions(struct profile *profile, const struct counted *counted)
{
	struct profile_counts *counts = &profile->counts;

	for (size_t i = 0; i < counted->sample->nr_regions; i++) {
		const char *name = counted->sample->regions[i];
		uintptr_t number = (uintptr_t)hash_get(&counts->region_numbers, (uintptr_t)name, 0);

		if (!number) {
			number = find_or_add_region(profile, name);
			if (!number || !hash_put(&counts->pool, &counts->region_numbers,
						 (uintptr_t)name, 0, (void *)number))
				return false;
		}
		cost_add_samples(&counts->totals.regions.at[number - 1].cost, 1, counted->weight);
	}
	return true;
}

static bool count_slice(struct profile *profile, const struct counted *counted)
{
	struct profile_counts *counts = &profile->counts;
	struct slice model = { .cell = counted->cell }, *slice;

	if (profile->opts.by_thread) {
		model.thread = slices_thread(&counts->slices, &counts->pool, counted->sample);
		if (!model.thread)
			return false;
	}
	slice = slices_get(&counts->slices, &counts->pool, profile->opts.names, counted->sample,
			   model);
	if (slice)
		cost_add_samples(&slice->cost, 1, counted->weight);
	return slice;
}

static bool count_sample(struct profile *profile, const struct evsrc_sample *sample,
			 enum evidence evidence, const char *event)
{
	struct profile_totals *totals = &profile->counts.totals;
	struct counted counted = { .sample = sample };
	const struct evsrc_pc *code = evsrc_names_pc(profile->opts.names, sample);
	const struct decoded_data_src *src = NULL;
	const struct evsrc_object *object = NULL;
	struct cell *cell;

	if (sample->flags & EVSRC_DATA_VALID) {
		object = object_find(&profile->finder, sample, &counted.offset);
		if (!object)
			return false;
	}
	if ((code && code->module->is_ours) || (object && object->is_ours)) {
		if (EVSRC_ORIGIN(sample->flags) == EVSRC_ORIGIN_TIMER)
			totals->timer.own_ns = add_saturating(totals->timer.own_ns, sample->period);
		return true;
	}
	cell = cell_of(profile, sample, code, object, evidence);
	if (!cell)
		return false;
	counted.cell = cell;
	counted.access = (sample->flags & EVSRC_DECODED_LOAD ? ACCESS_READ : 0U) |
			 (sample->flags & EVSRC_DECODED_STORE ? ACCESS_WRITE : 0U);
	if (sample->flags & EVSRC_SRC_VALID) {
		src = levels_decode(&profile->counts.levels, &profile->counts.pool,
				    sample->data_src);
		if (!src)
			return false;
		counted.access |= src->access;
	}
	counted.weight =
		measures_weigh(&totals->measures, sample, event, counted.access & ACCESS_WRITE);
	if (!count_level_and_latency(&profile->counts.pool, &counted, src))
		return false;
	if (!totals->first_tid)
		totals->first_tid = sample->tid;
	if (code && code->module->kind == EVSRC_MODULE_JIT)
		totals->ambiguous_jit_samples +=
			evsrc_names_is_ambiguous(profile->opts.names, sample);
	totals->has_threads |= sample->tid != totals->first_tid;
	if (!totals->cost.samples || sample->time < totals->first_time)
		totals->first_time = sample->time;
	totals->last_time = max(totals->last_time, sample->time);
	cost_add_samples(&totals->cost, 1, counted.weight);
	cost_add_samples(&cell->cost, 1, counted.weight);
	cell->exact += !!(sample->flags & EVSRC_EXACT);
	cell->accesses += sample_is_of_its_access(sample);
	cell->reads += !!(counted.access & ACCESS_READ);
	cell->writes += !!(counted.access & ACCESS_WRITE);
	if (EVSRC_ORIGIN(sample->flags) == EVSRC_ORIGIN_TIMER && !count_timer(profile, &counted))
		return false;
	if (profile->opts.keep_spread && !count_spread(profile, cell, counted.weight))
		return false;
	if (sample->nr_regions && !count_regions(profile, &counted))
		return false;
	if ((sample->chain || profile->opts.slice_all) && !count_slice(profile, &counted))
		return false;
	return !cell->object || count_address(profile, &counted);
}

static bool count_seen_or_likely(struct profile *profile, const struct evsrc_sample *sample,
				 const char *event)
{
	struct evsrc_sample likely;

	if (!sample_needs_guess(sample))
		return count_sample(profile, sample, SEEN, event);
	likely = sample_as_guessed(sample, &sample->timer.likely);
	return count_sample(profile, &likely, evidence_of_guess(&sample->timer.likely), event);
}

bool profile_add(struct profile *profile, const struct evsrc_sample *sample)
{
	struct event_count *event;

	sharing_prefetch(&profile->counts.sharing, sample);
	event = get_event(profile, sample->event);
	if (event)
		event->samples++;
	if (event && (!event->is_counted || count_seen_or_likely(profile, sample, event->name)))
		return true;
	profile->counts.totals.out_of_memory = true;
	return false;
}

const struct run_info *profile_run(const struct profile *profile)
{
	return &profile->run;
}

struct unsampled_time profile_unsampled_time(const struct profile *profile)
{
	const struct timer_totals *timer = &profile->counts.totals.timer;
	uint64_t all = profile->run.cpu_time_ns;
	uint64_t rest = all - min(all, add_saturating(add_saturating(timer->user_ns, timer->own_ns),
						      timer->kernel_ns));
	uint64_t kernel = min(rest, profile->run.unsampled_kernel_ns);

	return (struct unsampled_time){ .kernel_ns = kernel, .unreached_ns = rest - kernel };
}

const struct profile_totals *profile_totals(const struct profile *profile)
{
	return &profile->counts.totals;
}

const struct cell *profile_cell(const struct profile *profile, size_t index)
{
	return index < profile->counts.cells.count ? profile->counts.cells.at[index] : NULL;
}

const struct node_pair *profile_node_pair(const struct profile *profile, size_t index)
{
	return index < profile->counts.node_pairs.count ? profile->counts.node_pairs.at[index] :
							  NULL;
}

const char *profile_level_name(const struct profile *profile, size_t index)
{
	return index < profile->counts.levels.names.count ? profile->counts.levels.names.at[index] :
							    NULL;
}

const struct sharing *profile_sharing(const struct profile *profile)
{
	return &profile->counts.sharing;
}

const struct slices *profile_slices(const struct profile *profile)
{
	return &profile->counts.slices;
}

const struct reservoir *profile_kept_samples(const struct profile *profile)
{
	return &profile->counts.reservoir;
}

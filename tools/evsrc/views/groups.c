// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Samples are first added up by the symbol that they are in, which needs no debug data. Only the
 * symbols that cost enough are then split by the names of their inlined functions and callers.
 *
 * The frames of the kernel but the first are left out, so that the program's own call shows.
 */
#include "views/groups.h"

#include <string.h>

#include "views/view.h"
#include "views/waits.h"

/* How many functions of a chain tell its rows apart, unless all rows are wanted. */
#define SHOWN_CHAIN_FRAMES 6
/* A row of --by caller has a function and its caller. */
#define CALLER_FRAMES 2

struct bucket {
	struct ranked ranked;
	ARRAY(struct slice) slices;
};

struct buckets {
	ARRAY(struct bucket) list;
	struct hash numbers; /* by key: one more than the index in the list */
};

static void add_to_bucket(const struct view *view, struct buckets *buckets, uint64_t a, uint64_t b,
			  const struct slice *slice)
{
	uintptr_t number = (uintptr_t)hash_get(&buckets->numbers, a, b);
	struct bucket *bucket;

	if (!number) {
		array_push(view->pool, &buckets->list);
		number = buckets->list.count;
		hash_put(view->pool, &buckets->numbers, a, b, (void *)number);
	}
	bucket = &buckets->list.at[number - 1];
	cost_add(&bucket->ranked.cost, &slice->cost);
	array_append(view->pool, &bucket->slices, *slice);
}

static void add_by_symbol(const struct view *view, struct buckets *buckets,
			  const struct slice *slice)
{
	const struct evsrc_pc *code = slice->cell->stack->code;
	const struct evsrc_module *module = code->module->part_of ?: code->module;
	const struct evsrc_symbol *symbol = evsrc_pc_symbol(code);
	/* A runtime may compile one function many times. */
	bool is_by_name = symbol && module->kind == EVSRC_MODULE_JIT;

	/* Several recordings may be of several builds. */
	if (view_has_several_recordings(view))
		add_to_bucket(view, buckets, hash_string(module->name),
			      symbol ? hash_string(symbol->name) : 0, slice);
	else
		add_to_bucket(view, buckets, (uintptr_t)module,
			      is_by_name ? hash_string(symbol->name) : (uintptr_t)symbol, slice);
}

const char *chain_frame_name(const struct chain_frame *frame)
{
	return evsrc_pc_routine(frame->code) ?: frame->frame->function ?: frame->code->module->name;
}

/*
 * Returns false once no more frames are wanted. What calls main() is the same in every chain, and
 * in a long one, a module's frames that have no name count as one.
 */
static bool add_frames(const struct view *view, struct chain_frames *frames,
		       const struct evsrc_pc *code, size_t depth)
{
	const struct chain_frame *last =
		frames->list.count ? &frames->list.at[frames->list.count - 1] : NULL;
	const struct evsrc_location *location;

	frames->has_more = frames->list.count == depth;
	if (frames->has_more)
		return false;
	location = evsrc_pc_location(code);
	if (depth > CALLER_FRAMES && !location->function && last && !last->frame->function &&
	    last->code->module == code->module)
		return true;
	for (const struct evsrc_frame *frame = location->own;
	     frame < location->frames + location->nr_frames; frame++) {
		frames->has_more = frames->list.count == depth;
		if (frames->has_more)
			return false;
		array_append(view->pool, &frames->list,
			     ((struct chain_frame){ .code = code, .frame = frame }));
		/* The function that code was inlined into did not call it. */
		if (depth == CALLER_FRAMES && frames->list.count == 1)
			break;
	}
	return !location->function || (strcmp(location->function, "main") != 0 &&
				       strcmp(location->function, "main.main") != 0);
}

static struct chain_frames frames_of(const struct view *view, const struct slice *slice,
				     size_t depth)
{
	struct chain_frames frames = { 0 };
	bool wants_more = add_frames(view, &frames, slice->cell->stack->code, depth);

	for (const struct stack *stack = slice->callers; wants_more && stack; stack = stack->caller)
		if (stack->code->module->kind != EVSRC_MODULE_KERNEL)
			wants_more = add_frames(view, &frames, stack->code, depth);
	frames.is_cut = wants_more && frames.list.count < depth &&
			(!slice->has_chain || chain_is_cut(slice->end));
	return frames;
}

static void split_by_names(const struct view *view, const struct bucket *symbol, size_t depth,
			   struct buckets *rows)
{
	array_for_each(slice, &symbol->slices) {
		struct chain_frames frames = frames_of(view, slice, depth);
		uint64_t names = frames.is_cut;

		array_for_each(frame, &frames.list)
			names = names * UINT64_C(0x9e3779b97f4a7c15) +
				hash_string(chain_frame_name(frame));
		add_to_bucket(view, rows, (uintptr_t)symbol, names, slice);
		pool_free(view->pool, frames.list.at);
	}
}

static void set_object(const struct view *view, struct group_row *row, const struct bucket *bucket)
{
	struct buckets objects = { 0 };
	uint64_t likely = 0;

	array_for_each(slice, &bucket->slices) {
		struct slice waited = { .cell = waited_cell(view, slice->cell),
					.cost = slice->cost };

		if (waited.cell)
			add_to_bucket(view, &objects, (uintptr_t)waited.cell->object, 0, &waited);
	}
	if (!objects.list.count)
		return;
	rows_rank(view, &objects.list);
	row->object = objects.list.at->slices.at->cell->object;
	row->of_object = objects.list.at->ranked.cost;
	array_for_each(slice, &objects.list.at->slices)
		likely += slice->cell->evidence == SEEN ? 0 : slice->cost.samples;
	row->object_is_likely = likely > row->of_object.samples / 2;
}

/* The first slice of the instruction, or of the call, that costs most. */
static const struct slice *main_slice(const struct view *view, const struct bucket *bucket,
				      size_t depth)
{
	struct buckets places = { 0 };

	array_for_each(slice, &bucket->slices)
		add_to_bucket(view, &places,
			      (uintptr_t)(depth > 1 && slice->callers ? slice->callers :
									slice->cell->stack)
				      ->code,
			      0, slice);
	rows_rank(view, &places.list);
	return (places.list.at ?: bucket)->slices.at;
}

/* Overloads have one name and several symbols. */
static void mark_overloads(const struct view *view, struct group_rows *rows)
{
	struct hash first_symbols = { 0 }, overloaded = { 0 };

	array_for_each(row, &rows->list) {
		const struct evsrc_location *location =
			evsrc_pc_location(row->frames.list.at->code);
		uint64_t name = hash_string(location->function ?: "");
		const struct evsrc_symbol *first = hash_get(&first_symbols, name, 0);

		if (location->symbol && !first)
			hash_put(view->pool, &first_symbols, name, 0, (void *)location->symbol);
		else if (location->symbol && strcmp(first->name, location->symbol->name) != 0)
			hash_put(view->pool, &overloaded, name, 0, row);
	}
	array_for_each(row, &rows->list) {
		struct chain_frame *frame = row->frames.list.at;

		frame->is_overloaded =
			hash_get(&overloaded,
				 hash_string(evsrc_pc_location(frame->code)->function ?: ""), 0);
	}
}

static void add_rows(const struct view *view, struct buckets *buckets, size_t depth,
		     bool has_whole_cells, struct group_rows *rows)
{
	rows_select(view, &view->opts.limits, true, &buckets->list);
	array_for_each(bucket, &buckets->list) {
		const struct slice *main = main_slice(view, bucket, depth);
		struct group_row row = { .ranked = bucket->ranked,
					 .frames = frames_of(view, main, depth),
					 .thread = main->thread };

		set_object(view, &row, bucket);
		for (size_t i = 0; has_whole_cells && i < bucket->slices.count; i++)
			rows_add_stats(view, &row.stats, bucket->slices.at[i].cell);
		array_append(view->pool, &rows->list, row);
	}
	mark_overloads(view, rows);
}

static struct buckets split_symbols(const struct view *view, struct buckets *symbols, size_t depth)
{
	struct row_limits limits = view->opts.limits;
	struct buckets rows = { 0 };

	limits.max_rows = SIZE_MAX;
	limits.apart_rows = limits.apart_rows ? SIZE_MAX : 0;
	rows_select(view, &limits, true, &symbols->list);
	array_for_each(symbol, &symbols->list)
		split_by_names(view, symbol, depth, &rows);
	return rows;
}

void view_add_groups(struct view *view)
{
	const struct slices *slices = profile_slices(view->profile);
	enum grouping by = view->opts.by;
	size_t depth = by == BY_CALLER ? CALLER_FRAMES : 1;
	struct buckets buckets = { 0 };
	const struct cell *cell;

	for (size_t i = 0; by == BY_FUNCTION && (cell = profile_cell(view->profile, i)); i++)
		add_by_symbol(view, &buckets, &(struct slice){ .cell = cell, .cost = cell->cost });
	array_for_each(slice, &slices->list) {
		if (by == BY_THREAD)
			add_to_bucket(view, &buckets, (uintptr_t)(*slice)->thread, 0, *slice);
		else if (by == BY_CALLER)
			add_by_symbol(view, &buckets, *slice);
	}
	if (by != BY_THREAD)
		buckets = split_symbols(view, &buckets, depth);
	add_rows(view, &buckets, depth, by == BY_FUNCTION, &view->groups);
}

static void add_stacks(struct view *view)
{
	struct hash numbers = { 0 }, places = { 0 };

	array_for_each(each, &profile_slices(view->profile)->list) {
		const struct slice *slice = *each;
		const struct cell *waited = waited_cell(view, slice->cell);
		struct stack_row model = { .stack = { .caller = slice->callers,
						      .code = slice->cell->stack->code },
					   .end = slice->end,
					   .object = waited ? waited->object : NULL };
		uintptr_t place = (uintptr_t)hash_get(&places, (uintptr_t)model.stack.code,
						      (uintptr_t)model.object),
			  number;

		if (!slice->has_chain)
			continue;
		if (!place) {
			place = (places.count + 1) * NR_CHAIN_ENDS;
			hash_put(view->pool, &places, (uintptr_t)model.stack.code,
				 (uintptr_t)model.object, (void *)place);
		}
		number = (uintptr_t)hash_get(&numbers, (uintptr_t)slice->callers,
					     place + slice->end);
		if (!number) {
			array_append(view->pool, &view->stacks, model);
			number = view->stacks.count;
			hash_put(view->pool, &numbers, (uintptr_t)slice->callers,
				 place + slice->end, (void *)number);
		}
		cost_add(&view->stacks.at[number - 1].ranked.cost, &slice->cost);
		view->stacks.at[number - 1].likely_samples +=
			waited && waited->evidence != SEEN ? slice->cost.samples : 0;
	}
	rows_select(view, &view->opts.limits, true, &view->stacks);
}

void view_add_chains(struct view *view)
{
	size_t depth = view->opts.limits.max_rows == SIZE_MAX ? SIZE_MAX : SHOWN_CHAIN_FRAMES;
	struct buckets buckets = { 0 };

	if (view->opts.by_instruction) {
		add_stacks(view);
		return;
	}
	array_for_each(slice, &profile_slices(view->profile)->list)
		if ((*slice)->has_chain)
			add_by_symbol(view, &buckets, *slice);
	buckets = split_symbols(view, &buckets, depth);
	add_rows(view, &buckets, depth, false, &view->chains);
}

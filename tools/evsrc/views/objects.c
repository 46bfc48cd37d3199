// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * An object's cost is the waiting for it. Accesses that stay in cache count only for an object
 * that has little else, and such objects come after all others but the stray ones.
 */
#include "views/objects.h"

#include <string.h>

#include "views/patterns.h"
#include "views/types.h"
#include "views/waits.h"

/* An object counts as cached if it has this many cached samples for each other one. */
#define CACHED_RATIO 4
/* An object is stray if a cached one has this many times its samples. */
#define STRAY_RATIO 20

static int compare_cells(const void *left, const void *right, void *view)
{
	const struct cell *a = *(const struct cell *const *)left,
			  *b = *(const struct cell *const *)right;
	int order =
		compare_numbers(rows_object_key(view, a->object), rows_object_key(view, b->object));

	if (order)
		return order;
	if (a->index != b->index)
		return compare_numbers(a->index, b->index);
	return compare_numbers(a->stack->code->address, b->stack->code->address);
}

static void add_member(const struct view *view, struct object_row *row, const char *path,
		       const struct cost *cost)
{
	if (!member_says_something(path))
		return;
	array_for_each(member, &row->members) {
		if (!strcmp(member->path, path)) {
			cost_add(&member->ranked.cost, cost);
			return;
		}
	}
	array_append(view->pool, &row->members,
		     ((struct member_row){ .ranked.cost = *cost, .path = path }));
}

/* Where no one path holds all of a cell's offsets, each offset counts for its own member. */
static void add_members(const struct view *view, struct object_row *row, const struct cell *cell)
{
	const char *path = rows_member(view, cell->object, cell->offsets, cell->cost.samples);

	add_member(view, row, path, &cell->cost);
	if (*path)
		return;
	array_for_each(each, &cell->offset_costs) {
		struct evsrc_offsets offset = { .lowest = each->offset, .highest = each->offset };

		add_member(view, row, rows_member(view, cell->object, offset, each->cost.samples),
			   &each->cost);
	}
}

static int compare_member_paths(const void *left, const void *right)
{
	return strcmp(((const struct member_row *)left)->path,
		      ((const struct member_row *)right)->path);
}

static void complete_row(const struct view *view, struct object_row *row)
{
	const struct cell *best = row->cells[0];
	bool has_offsets = false;

	for (size_t i = 0; i < row->nr_cells; i++) {
		const struct cell *cell = row->cells[i];

		if (cell->evidence == SEEN)
			rows_add_stats(view, &row->stats, cell);
		if (costs_more(view, &cell->cost, &best->cost))
			best = cell;
		if (cell->evidence == LIKELY_OBJECT)
			continue;
		add_members(view, row, cell);
		if (!has_offsets)
			row->offsets = cell->offsets;
		offsets_merge(&row->offsets, cell->offsets);
		has_offsets = true;
	}
	row->mostly_at = (best->stack->caller ?: best->stack)->code;
	row->pattern = row->is_cached ? (struct pattern){ .kind = PATTERN_CACHED } :
					pattern_of_object(view, row);
	add_object_type(view, row);
	array_sort(&row->members, compare_member_paths);
	rows_rank(view, &row->members);
}

static int compare_names(const void *left, const void *right)
{
	const struct object_row *a = left, *b = right;
	int order = strcmp(a->object->name, b->object->name);

	return order ? order : compare_numbers(a->cells[0]->index, b->cells[0]->index);
}

struct cell_list {
	ARRAY(const struct cell *) cells;
};

/* The cells that have an object, and the rivals that are blamed in their place, by object. */
static struct cell_list cells_by_object(const struct view *view)
{
	struct cell_list list = { 0 };
	const struct cell *cell;

	for (size_t i = 0; (cell = profile_cell(view->profile, i)); i++) {
		if (cell->object)
			array_append(view->pool, &list.cells, cell);
		if (wait_of(view, cell) != WAIT_FOR_RIVAL)
			continue;
		for_each_blamed_rival(rival, cell)
			array_append(view->pool, &list.cells, *rival);
	}
	if (list.cells.count)
		qsort_r(list.cells.at, list.cells.count, sizeof(const struct cell *), compare_cells,
			(void *)view);
	return list;
}

/* Fills in the cost of a row that has its cells. */
static void add_up(const struct view *view, struct object_row *row)
{
	struct cost cached = { 0 }, likely_cached = { 0 };

	for (size_t i = 0; i < row->nr_cells; i++) {
		const struct cell *cell = row->cells[i];
		enum wait_kind wait = wait_of(view, cell);

		*(cell->evidence == SEEN ? &row->seen_samples : &row->likely_samples) +=
			cell->cost.samples;
		if (wait != WAIT_FOR_DATA && wait != WAIT_CACHED)
			continue;
		cost_add(wait == WAIT_CACHED ? &cached : &row->ranked.cost, &cell->cost);
		if (cell->evidence != SEEN || (wait == WAIT_FOR_DATA && wait_is_in_doubt(cell)))
			cost_add(wait == WAIT_CACHED ? &likely_cached : &row->likely, &cell->cost);
	}
	row->is_cached = !row->ranked.cost.samples ||
			 cached.samples > row->ranked.cost.samples * CACHED_RATIO;
	if (row->is_cached) {
		cost_add(&row->ranked.cost, &cached);
		cost_add(&row->likely, &likely_cached);
	}
}

bool cell_counts_for_its_object(const struct view *view, const struct cell *cell)
{
	enum wait_kind wait = wait_of(view, cell);

	if (wait == WAIT_CACHED)
		return hash_get(&view->cached_objects, rows_object_key(view, cell->object), 0);
	return cell->object && wait == WAIT_FOR_DATA;
}

/* Ranks the rows of cached objects after those that the view has. */
static void append_cached(struct view *view, struct object_row *rows, size_t count)
{
	struct row_limits limits = view->opts.limits;
	size_t before = view->objects.count;

	if (!count)
		return;
	limits.max_rows -= min(limits.max_rows, before);
	count = ranking_select(&view->ranking, &limits, !before, rows, count, sizeof(*rows));
	for (size_t i = 0; i < count; i++) {
		rows[i].ranked.rank += rows[i].ranked.rank == NOT_RANKED ? 0 : before;
		array_append(view->pool, &view->objects, rows[i]);
	}
}

void view_add_objects(struct view *view)
{
	struct cell_list list = cells_by_object(view);
	ARRAY(struct object_row) all = { 0 }, cached = { 0 };
	uint64_t most_cached = 0;

	for (size_t i = 0; i < list.cells.count;) {
		struct object_row row = { .object = list.cells.at[i]->object,
					  .cells = &list.cells.at[i] };

		for (; i < list.cells.count && rows_object_key(view, list.cells.at[i]->object) ==
						       rows_object_key(view, row.object);
		     i++)
			row.nr_cells++;
		add_up(view, &row);
		array_append(view->pool, &all, row);
		if (row.is_cached)
			hash_put(view->pool, &view->cached_objects,
				 rows_object_key(view, row.object), 0, view);
		most_cached = max(most_cached, row.is_cached ? row.ranked.cost.samples : 0);
	}
	array_sort(&all, compare_names);
	array_for_each(row, &all) {
		if (row->is_cached || row->ranked.cost.samples * STRAY_RATIO < most_cached)
			array_append(view->pool, &cached, *row);
		else
			array_append(view->pool, &view->objects, *row);
	}
	pool_free(view->pool, all.at);
	rows_select(view, &view->opts.limits, !cached.count, &view->objects);
	append_cached(view, cached.at, cached.count);
	array_for_each(row, &view->objects)
		complete_row(view, row);
}

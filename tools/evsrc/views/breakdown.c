// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A cell is split in two ways: into slices by its call chains, and among its rivals by what it
 * waited for. The profile does not keep how the two combine, so each slice gets its proportion of
 * each rival. The sums of both stay exact.
 */
#include "views/breakdown.h"

#include "views/objects.h"
#include "views/types.h"
#include "views/waits.h"

/* The data of one cell, each with the cost that no slice has taken yet. */
struct data_parts {
	struct breakdown_row at[MAX_RIVALS + 1];
	size_t count;
	struct cost left; /* of all of them */
};

static void cost_subtract(struct cost *cost, const struct cost *part)
{
	cost->samples -= min(cost->samples, part->samples);
	for (size_t i = 0; i < MAX_MEASURES; i++)
		cost->weights[i] -= min(cost->weights[i], part->weights[i]);
}

static bool cost_is_zero(const struct cost *cost)
{
	uint64_t bits = cost->samples;

	for (size_t i = 0; i < MAX_MEASURES; i++)
		bits |= cost->weights[i];
	return !bits;
}

static struct breakdown_row data_of(const struct view *view, const struct cell *waited)
{
	bool has_object = cell_counts_for_its_object(view, waited);

	return (struct breakdown_row){
		.cost = waited->cost,
		.waited = waited,
		.object = has_object ? waited->object : NULL,
		.object_is_likely = has_object && waited->evidence != SEEN,
		.typed = type_of_cell(view, waited),
	};
}

static void find_data(const struct view *view, const struct cell *cell, struct data_parts *parts)
{
	struct breakdown_row rest = { .cost = cell->cost, .waited = cell };

	parts->count = 0;
	parts->left = cell->cost;
	if (wait_of(view, cell) != WAIT_FOR_RIVAL) {
		parts->at[parts->count++] = data_of(view, cell);
		return;
	}
	for_each_blamed_rival(rival, cell) {
		parts->at[parts->count++] = data_of(view, *rival);
		cost_subtract(&rest.cost, &(*rival)->cost);
	}
	parts->at[parts->count++] = rest;
}

/* What falls to @part when @wanted is taken from @whole. The rest of @whole can give the rest. */
static uint64_t proportion(uint64_t wanted, uint64_t part, uint64_t whole)
{
	uint64_t others = whole - min(whole, part), most = min(wanted, part);
	double fair = whole ? (double)wanted * (double)part / (double)whole + 0.5 : 0;

	if (fair >= (double)most)
		return most;
	return max((uint64_t)fair, wanted - min(wanted, others));
}

static void add_slice(const struct view *view, struct breakdown *breakdown,
		      const struct slice *slice, struct data_parts *parts)
{
	struct cost wanted = slice->cost, whole = parts->left;

	for (struct breakdown_row *part = parts->at; part < parts->at + parts->count; part++) {
		struct breakdown_row row = *part;

		row.cell = slice->cell;
		row.stack = (struct stack){ .code = slice->cell->stack->code,
					    .caller = slice->callers };
		row.is_cut = slice->has_chain && chain_is_cut(slice->end);
		row.cost.samples = proportion(wanted.samples, part->cost.samples, whole.samples);
		for (size_t i = 0; i < MAX_MEASURES; i++)
			row.cost.weights[i] = proportion(wanted.weights[i], part->cost.weights[i],
							 whole.weights[i]);
		cost_subtract(&whole, &part->cost);
		cost_subtract(&part->cost, &row.cost);
		cost_subtract(&wanted, &row.cost);
		cost_subtract(&parts->left, &row.cost);
		if (!cost_is_zero(&row.cost))
			array_append(view->pool, &breakdown->rows, row);
	}
}

static int compare_slices(const void *left, const void *right)
{
	const struct slice *a = *(const struct slice *const *)left,
			   *b = *(const struct slice *const *)right;

	return compare_numbers(a->cell->index, b->cell->index);
}

struct breakdown breakdown_build(const struct view *view)
{
	ARRAY(const struct slice *) slices = { 0 };
	struct breakdown breakdown = { 0 };
	const struct cell *cell;
	struct data_parts parts;
	size_t next = 0;

	array_for_each(slice, &profile_slices(view->profile)->list)
		array_append(view->pool, &slices, *slice);
	array_sort(&slices, compare_slices);
	for (size_t i = 0; (cell = profile_cell(view->profile, i)); i++) {
		find_data(view, cell, &parts);
		for (; next < slices.count && slices.at[next]->cell == cell; next++)
			add_slice(view, &breakdown, slices.at[next], &parts);
		/* The samples that had no chain are in no slice. */
		add_slice(view, &breakdown,
			  &(struct slice){ .cell = cell,
					   .callers = cell->stack->caller,
					   .cost = parts.left },
			  &parts);
	}
	pool_free(view->pool, slices.at);
	return breakdown;
}

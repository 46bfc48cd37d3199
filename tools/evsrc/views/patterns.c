// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "views/patterns.h"

#include "views/waits.h"

/* From so many samples on, offsets with a common divisor do not have it by chance. */
#define STRIDE_MIN_SAMPLES 16
/* An object has the pattern of an access whose function has this fraction of its samples. */
#define OBJECT_PATTERN_DIVISOR 2

static struct pattern pattern_of_cell(const struct view *view, const struct cell *cell)
{
	static const enum pattern_kind kinds[] = { [EVSRC_WALK_UNKNOWN] = PATTERN_UNKNOWN,
						   [EVSRC_WALK_SEQUENTIAL] = PATTERN_SEQUENTIAL,
						   [EVSRC_WALK_STRIDE] = PATTERN_STRIDE,
						   [EVSRC_WALK_RANDOM] = PATTERN_RANDOM,
						   [EVSRC_WALK_CHASE] = PATTERN_CHASE };
	bool has_offsets = cell->object && cell->evidence != LIKELY_OBJECT;
	struct pattern pattern = { 0 };
	struct evsrc_walk walk;

	if (has_offsets && cell->cost.samples >= STRIDE_MIN_SAMPLES)
		pattern.bytes =
			max(cell->offsets.highest - cell->offsets.lowest + cell->offsets.stride,
			    cell->object->blocks > 1 ? cell->object->bytes : 0);
	else if (cell->object && cell->object->blocks > 1)
		pattern.bytes = cell->object->bytes;
	if (cell_is_contended(view, cell)) {
		pattern.kind = PATTERN_SHARED;
		return pattern;
	}
	if (!cell_is_access(cell))
		return pattern;
	walk = evsrc_pc_walk(cell->stack->code);
	/* A search that starts anywhere, and soon ends, waits for its first load. */
	if (walk.kind == EVSRC_WALK_SEQUENTIAL && walk.branches_on_data && cell->suspects &&
	    footprint_is_scattered(&cell->suspects->footprint))
		walk = (struct evsrc_walk){ .kind = EVSRC_WALK_RANDOM, .nr_used = walk.nr_used };
	/* The code allows any order, and the data is in order all the same. */
	if (walk.kind == EVSRC_WALK_RANDOM && has_offsets && cell->suspects &&
	    footprint_is_ordered(&cell->suspects->footprint))
		return pattern;
	pattern.used = walk.nr_used;
	pattern.kind = kinds[walk.kind];
	pattern.stride = walk.stride;
	if (walk.kind == EVSRC_WALK_STRIDE && !walk.stride && has_offsets &&
	    cell->cost.samples >= STRIDE_MIN_SAMPLES && cell->offsets.stride >= CACHE_LINE_BYTES)
		pattern.stride = cell->offsets.stride;
	return pattern;
}

struct pattern pattern_of_row(const struct view *view, const struct code_row *row)
{
	const struct cell *best = NULL;
	uint64_t accesses = 0;

	if (row->cached.object)
		return (struct pattern){ .kind = PATTERN_CACHED };
	array_for_each(site, &row->sites) {
		for (size_t i = 0; i < (*site)->nr_cells; i++) {
			const struct cell *cell = (*site)->cells[i];

			if ((!cell_is_access(cell) && !cell->object) ||
			    wait_of(view, cell) != WAIT_FOR_DATA)
				continue;
			accesses += cell->cost.samples;
			if (!best || costs_more(view, &cell->cost, &best->cost))
				best = cell;
		}
	}
	if (!best || accesses * 2 < row->ranked.cost.samples)
		return (struct pattern){ 0 };
	return pattern_of_cell(view, best);
}

struct pattern pattern_of_object(const struct view *view, const struct object_row *row)
{
	const struct cell *best = NULL;
	uint64_t nearby = 0;

	for (size_t i = 0; i < row->nr_cells; i++) {
		const struct cell *cell = row->cells[i];

		if (cell->cost.samples && wait_of(view, cell) == WAIT_FOR_DATA &&
		    (!best || costs_more(view, &cell->cost, &best->cost)))
			best = cell;
	}
	for (size_t i = 0; best && i < row->nr_cells; i++) {
		const struct evsrc_pc *code = row->cells[i]->stack->code;

		if (code->module == best->stack->code->module &&
		    evsrc_pc_symbol(code) == evsrc_pc_symbol(best->stack->code))
			nearby += row->cells[i]->cost.samples;
	}
	if (!best || nearby * OBJECT_PATTERN_DIVISOR < row->ranked.cost.samples)
		return (struct pattern){ 0 };
	return pattern_of_cell(view, best);
}

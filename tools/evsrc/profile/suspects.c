// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "profile/suspects.h"

#include "common/access.h"

enum evidence evidence_of_guess(const struct evsrc_guess *guess)
{
	if (!(guess->flags & EVSRC_DATA_VALID))
		return SEEN;
	return guess->flags & EVSRC_DATA_ROUGH ? LIKELY_OBJECT : LIKELY_ADDRESS;
}

static bool add_footprint(struct pool *pool, struct cell *cell, const struct evsrc_sample *sample)
{
	if (!cell->suspects)
		cell->suspects = pool_alloc(pool, sizeof(*cell->suspects));
	if (cell->suspects)
		footprint_add(&cell->suspects->footprint, sample);
	return cell->suspects;
}

/* Leaves *@found alone if the cell has no room for another. False if memory ran out. */
static bool get_rival(struct pool *pool, struct cell *cell, const struct cell *model,
		      struct cell **found)
{
	array_for_each(each, &cell->suspects->rivals) {
		if ((*each)->stack->code == model->stack->code &&
		    (*each)->object == model->object && (*each)->evidence == model->evidence) {
			*found = *each;
			return true;
		}
	}
	if (cell->suspects->rivals.count == MAX_RIVALS)
		return true;
	*found = pool_memdup(pool, model, sizeof(*model));
	if (!*found)
		return false;
	(*found)->stack = pool_memdup(pool, model->stack, sizeof(*model->stack));
	return (*found)->stack && array_add(pool, &cell->suspects->rivals, *found);
}

static bool add_rival(struct pool *pool, struct object_finder *finder, struct cell *cell,
		      const struct evsrc_sample *sample, struct weight weight)
{
	struct evsrc_sample access = sample_as_guessed(sample, &sample->timer.rival);
	struct stack stack = { .code = evsrc_names_pc(finder->names, &access) };
	struct cell *rival = NULL;
	uint64_t offset;
	struct cell model = { .stack = &stack,
			      .object = object_find(finder, &access, &offset),
			      .index = cell->index,
			      .evidence = evidence_of_guess(&sample->timer.rival) };

	if (!stack.code || !model.object || !get_rival(pool, cell, &model, &rival))
		return false;
	if (!rival)
		return true;
	cost_add_samples(&rival->cost, 1, weight);
	cell_add_offset(rival, offset);
	rival->accesses++;
	rival->reads += !!(access.flags & EVSRC_DECODED_LOAD);
	rival->writes += !!(access.flags & EVSRC_DECODED_STORE);
	return add_footprint(pool, rival, &access);
}

bool suspects_add(struct pool *pool, struct object_finder *finder, struct cell *cell,
		  const struct evsrc_sample *sample, struct weight weight)
{
	if (!add_footprint(pool, cell, sample))
		return false;
	if (sample->timer.branch_addr && !cell->suspects->branch) {
		struct evsrc_sample branch = sample_as_guessed(
			sample, &(struct evsrc_guess){ .instr_addr = sample->timer.branch_addr });

		cell->suspects->branch = evsrc_names_pc(finder->names, &branch);
	}
	return !(sample->timer.rival.flags & EVSRC_DATA_VALID) ||
	       add_rival(pool, finder, cell, sample, weight);
}

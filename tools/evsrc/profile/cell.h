/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A cell has the samples of one instruction in one object. Every table is a sum of cells. */
#ifndef PROFILE_CELL_H
#define PROFILE_CELL_H

#include <evsrc_names.h>

#include "profile/cost.h"
#include "profile/footprint.h"
#include "profile/histogram.h"

/* A cell keeps its samples apart by offset as long as it has no more offsets than this. */
#define MAX_OFFSET_COSTS 8

enum access_kind {
	ACCESS_READ = 1,
	ACCESS_WRITE = 2,
	ACCESS_MODIFIED = 4, /* the hardware found the line modified in another core */
};

/* An instruction and its callers. Equal stacks have one address. */
struct stack {
	const struct stack *caller;
	const struct evsrc_pc *code;
};

struct offset_cost {
	uint64_t offset;
	struct cost cost;
};

/* The samples that found their data in one place, such as L2. */
struct level_cost {
	size_t level; /* the index that profile_level_name() takes */
	struct cost cost;
};

struct level_costs {
	ARRAY(struct level_cost) list; /* in order of level */
};

/* Adds the level if it is new. NULL if memory ran out. */
static inline struct cost *cost_at_level(struct pool *pool, struct level_costs *levels,
					 size_t level)
{
	struct level_cost *found;
	size_t index = 0;

	/* No branch depends on the level, which is as good as random. */
	array_for_each(each, &levels->list)
		index += each->level < level;
	if (index < levels->list.count && levels->list.at[index].level == level)
		return &levels->list.at[index].cost;
	found = array_splice(pool, &levels->list, index, 0, 1);
	if (!found)
		return NULL;
	*found = (struct level_cost){ .level = level };
	return &found->cost;
}

/* How a cell's samples are known to be in its object. */
enum evidence {
	SEEN,
	LIKELY_ADDRESS,
	LIKELY_OBJECT, /* where in the object is unknown */
};

/* Past this, the samples of a cell's further rivals have none. */
#define MAX_RIVALS 4

/* What else than its data a cell of the timer may have waited for. */
struct suspects {
	struct footprint footprint; /* of the cell's own data */
	const struct evsrc_pc *branch; /* or NULL */
	/* The same samples again, each under its rival access. These are in no list of cells. */
	ARRAY(struct cell *) rivals;
};

struct recording_weight {
	size_t recording; /* its number, from 0 */
	struct weight weight;
};

/* What tells how uncertain the weight of a cell is. */
struct spread {
	double squares[MAX_MEASURES]; /* the sums of the squares of its samples' weights */
	ARRAY(struct recording_weight) by_recording; /* in order, for each measure that it has */
};

struct cell {
	/* It has one caller in memcpy() and its kin, which work on their callers' data; else none. */
	const struct stack *stack;
	const struct evsrc_object *object; /* NULL for the samples with no address */
	size_t index; /* in the order in which the cells were made */
	enum evidence evidence;
	struct suspects *suspects; /* NULL but for the timer's samples in an object */
	uint64_t exact; /* samples with no skid */
	uint64_t guessed; /* samples whose instruction the timer has inferred */
	uint64_t accesses; /* samples that are known or inferred to be of its instruction's access */
	uint64_t reads;
	uint64_t writes;
	struct evsrc_offsets offsets; /* in the object */
	struct cost cost;
	struct spread *spread; /* NULL unless it is kept */
	/* Only in a variable, and only up to MAX_OFFSET_COSTS; else it is empty. */
	ARRAY(struct offset_cost) offset_costs;
	struct latencies latencies;
	struct level_costs levels;
};

static inline bool cell_is_access(const struct cell *cell)
{
	return cell->accesses * 2 >= cell->cost.samples;
}

/* Widens @into to hold @from too. */
static inline void offsets_merge(struct evsrc_offsets *into, struct evsrc_offsets from)
{
	uint64_t distance = max(into->lowest, from.lowest) - min(into->lowest, from.lowest);

	into->stride = common_divisor(common_divisor(distance, into->stride), from.stride);
	into->lowest = min(into->lowest, from.lowest);
	into->highest = max(into->highest, from.highest);
}

/* Call it after the sample has been added to the cell's cost. */
static inline void cell_add_offset(struct cell *cell, uint64_t offset)
{
	struct evsrc_offsets one = { .lowest = offset, .highest = offset };

	if (cell->cost.samples == 1)
		cell->offsets = one;
	else
		offsets_merge(&cell->offsets, one);
}

#endif

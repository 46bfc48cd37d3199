/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Two recordings side by side, in absolute weight of their main measure. */
#ifndef VIEWS_DIFF_H
#define VIEWS_DIFF_H

#include "views/rows.h"

enum side {
	BEFORE,
	AFTER,
	NR_SIDES,
};

/* A weight that was estimated from samples. */
struct estimate {
	uint64_t weight;
	uint64_t samples;
	uint64_t likely_weight; /* the part that is inferred */
	double variance;
};

static inline void estimate_add(struct estimate *sum, const struct estimate *more)
{
	sum->weight = add_saturating(sum->weight, more->weight);
	sum->samples += more->samples;
	sum->likely_weight = add_saturating(sum->likely_weight, more->likely_weight);
	sum->variance += more->variance;
}

struct diff_row {
	const char *names[NR_SIDES]; /* NULL where a recording has no such row */
	const char *id;
	struct estimate sides[NR_SIDES];
	double *runs[NR_SIDES]; /* its weight in each recording, if there are several; else NULL */
	double noise; /* chance alone seldom changes the weight by more than this */
	bool is_of_kernel; /* one of its functions, whose time depends much on the host */
	bool is_significant;
	bool fails; /* it grew by more than the limit allows */
};

static inline const char *diff_row_name(const struct diff_row *row)
{
	return row->names[AFTER] ?: row->names[BEFORE];
}

static inline double diff_row_change(const struct diff_row *row)
{
	return (double)row->sides[AFTER].weight - (double)row->sides[BEFORE].weight;
}

enum diff_table {
	DIFF_OBJECTS,
	DIFF_TYPES,
	DIFF_FUNCTIONS,
	NR_DIFF_TABLES,
};

/* The rows that fail come first, then the significant ones; and within those, the largest change. */
struct diff_rows {
	ARRAY(struct diff_row *) list;
};

/* The shared cache lines of one object in one recording. */
struct shared_lines {
	size_t count;
	uint64_t weight;
	const struct cacheline_row *main; /* the one that costs most, or NULL */
};

struct sharing_change {
	const struct diff_row *object;
	struct shared_lines sides[NR_SIDES];
	/* The lines are inferred, or the recording that has none could have missed them. */
	bool is_likely;
};

struct diff {
	const struct view *views[NR_SIDES];
	double limit_percent; /* negative if there is none */
	struct diff_row total;
	struct diff_rows tables[NR_DIFF_TABLES];
	ARRAY(struct sharing_change) sharing; /* the most costly first */
	bool has_kernel; /* else one side could not sample it, so it is left out of both */
	bool fails; /* the total or a row does */
};

/*
 * Both views have all their rows, are ranked by weight, and share one pool, which gets the diff
 * too. Their profiles have samples, and were opened with keep_spread and merges_anonymous.
 */
const struct diff *diff_build(const struct view *before, const struct view *after,
			      double limit_percent);

#endif

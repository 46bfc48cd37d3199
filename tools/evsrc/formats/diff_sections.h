/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A diff as tables and sentences. The text and the page both show these. */
#ifndef FORMATS_DIFF_SECTIONS_H
#define FORMATS_DIFF_SECTIONS_H

#include "formats/sections.h"
#include "views/diff.h"

/* The tables of enum diff_table, and then that of the shared lines. */
#define NR_DIFF_SECTIONS (NR_DIFF_TABLES + 1)

/* With a min_share in @limits, a row under it in both recordings is left out. */
void section_of_diff(struct section *section, const struct diff *diff, size_t index,
		     const struct row_limits *limits);

/* "Before: timer, from a.data: ..." */
const char *label_diff_side(const struct diff *diff, enum side side);

/* "Total time: 1.7 s before, 439 ms after: 75% less (the noise is 190 ms)" */
const char *label_diff_total(const struct diff *diff);

/* "grew by 52%, from 310 ms to 470 ms" */
const char *label_growth(const struct diff *diff, const struct diff_row *row);

/* "came", "went" or "stayed" */
const char *label_sharing_change(const struct sharing_change *change);

static inline uint64_t weight_of_double(double weight)
{
	return weight < (double)UINT64_MAX ? (uint64_t)weight : UINT64_MAX;
}

#endif

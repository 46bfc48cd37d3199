/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finds which rows of two recordings are the same thing, though the program was rebuilt. */
#ifndef VIEWS_MATCHING_H
#define VIEWS_MATCHING_H

#include "views/diff.h"

/* What one recording has under one id and one name. */
struct match_entry {
	enum side side;
	const char *id;
	const char *loose_id; /* it stays the same if the binary is renamed; or NULL */
	const char *name;
	const char *group_name; /* for several entries that cannot be told apart; or NULL */
	int line; /* of a heap site */
	uint64_t size;
	bool is_of_kernel;
	struct estimate estimate;
	struct diff_row *row; /* the result */
};

struct match_entries {
	ARRAY(struct match_entry *) list;
};

/* Gives each entry a row, and returns the rows, in no useful order. It sorts @entries. */
struct diff_rows match_entries(struct pool *pool, struct match_entries *entries);

#endif

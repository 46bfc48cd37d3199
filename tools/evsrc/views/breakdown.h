/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The whole cost, split by call chain and by the data that was waited for. The exports and the
 * diff are made of these rows. Added up by function, by object or by type, they give the weights
 * of those tables.
 */
#ifndef VIEWS_BREAKDOWN_H
#define VIEWS_BREAKDOWN_H

#include "views/rows.h"

struct breakdown_row {
	struct cost cost;
	const struct cell *cell; /* that has these samples */
	struct stack stack; /* the sampled instruction, and its callers as far as they are known */
	bool is_cut; /* the chain lacks its outer frames */
	/* The access that was waited for: the cell itself, or one of its rivals. */
	const struct cell *waited;
	const struct evsrc_object *object; /* NULL if the cost counts for none */
	bool object_is_likely;
	struct typed typed;
};

struct breakdown {
	ARRAY(struct breakdown_row) rows;
};

/* It has every sample, whatever the view's limits, and so reads the debug data of all of them. */
struct breakdown breakdown_build(const struct view *view);

#endif

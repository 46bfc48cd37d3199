/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The call chains as a tree of names, with the data as its leaves. A flame graph shows this. */
#ifndef FORMATS_FLAME_H
#define FORMATS_FLAME_H

#include "views/view.h"

struct flame_node {
	const char *name; /* not escaped yet; NULL for the root */
	const struct flame_node *parent;
	bool is_data;
	uint64_t own; /* in the view's main key */
	uint64_t total; /* with that of the children */
	ARRAY(struct flame_node *) children; /* in the order of their names */
};

const struct flame_node *flame_build(const struct view *view);

#endif

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The table of data objects. */
#ifndef VIEWS_OBJECTS_H
#define VIEWS_OBJECTS_H

#include "views/rows.h"

/* Fills view->objects. */
void view_add_objects(struct view *view);

/* Whether the cost of a cell or a rival is in the row of its object. Call the above first. */
bool cell_counts_for_its_object(const struct view *view, const struct cell *cell);

#endif

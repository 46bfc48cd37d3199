/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Counts what the timer source has inferred, beside what it has seen. */
#ifndef PROFILE_SUSPECTS_H
#define PROFILE_SUSPECTS_H

#include "profile/cell.h"
#include "profile/objects.h"

/* SEEN for a guess with no data, which is counted with the other samples that have no object. */
enum evidence evidence_of_guess(const struct evsrc_guess *guess);

/* Adds a sample that is in @cell's object to the cell's suspects. False if memory ran out. */
bool suspects_add(struct pool *pool, struct object_finder *finder, struct cell *cell,
		  const struct evsrc_sample *sample, struct weight weight);

#endif

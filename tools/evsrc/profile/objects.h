/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Which object a sample counts for. */
#ifndef PROFILE_OBJECTS_H
#define PROFILE_OBJECTS_H

#include <evsrc_names.h>

struct object_finder {
	struct evsrc_names *names;
	/* Regions that are known only by their addresses cannot be matched between recordings. */
	bool merges_anonymous;
	struct evsrc_object anonymous; /* stands for all of those, if they are merged */
};

/* As evsrc_names_object(). */
const struct evsrc_object *object_find(struct object_finder *finder,
				       const struct evsrc_sample *sample, uint64_t *offset);

#endif

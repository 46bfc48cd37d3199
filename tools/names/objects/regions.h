/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Anonymous memory that has no better name, as objects called "anon at ADDRESS". */
#ifndef NAMES_OBJECTS_REGIONS_H
#define NAMES_OBJECTS_REGIONS_H

#include "names/objects/table.h"

#define RECENT_REGIONS 32

/* Zeroed but for objects, it is empty. Its memory is in that table's pool. */
struct regions {
	struct object_table *objects;
	/* A process gets a new number for its address space when it starts, and at each exec. */
	struct hash spaces; /* by pid */
	uint64_t last_space;
	struct hash by_mapping; /* by the mapping's id */
	struct hash by_start; /* the first region that was named after each address */
	struct object *recent[RECENT_REGIONS];
	size_t nr_recent;
};

/* The region that @mapping of process @pid is part of. NULL if memory ran out. */
struct object *regions_find(struct regions *regions, const struct evsrc_mapping *mapping,
			    pid_t pid);

/* Process @pid has been replaced: what it maps from now on is new memory. */
void regions_forget_process(struct regions *regions, pid_t pid);

/* The same for all processes. */
void regions_end_recording(struct regions *regions);

#endif

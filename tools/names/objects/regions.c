// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The kernel merges and splits neighbouring mappings as they come and go, so all of one process
 * that overlap at any time are one region. A mapping that a child inherits is the same region
 * as its parent's. What two processes map for themselves is not, even at the same address.
 */
#include "names/objects/regions.h"

#include <inttypes.h>
#include <stdio.h>

#define MAX_CACHED_MAPPINGS 65536
#define REGION_NAME_SIZE 64
/* Other keys of the object table start with a pointer, which never has this bit. */
#define REGION_KEY BIT_ULL(63)

/* 0 if memory ran out. */
static uint64_t space_of(struct regions *regions, pid_t pid)
{
	uintptr_t space = (uintptr_t)hash_get(&regions->spaces, (uint64_t)pid, 0);

	if (space)
		return space;
	space = (uintptr_t)++regions->last_space;
	return hash_put(&regions->objects->pool, &regions->spaces, (uint64_t)pid, 0,
			(void *)space) ?
		       space :
		       0;
}

void regions_forget_process(struct regions *regions, pid_t pid)
{
	hash_remove(&regions->spaces, (uint64_t)pid, 0);
}

void regions_end_recording(struct regions *regions)
{
	hash_clear(&regions->objects->pool, &regions->spaces);
	hash_clear(&regions->objects->pool, &regions->by_mapping);
}

static struct object *find_overlap(const struct regions *regions,
				   const struct evsrc_mapping *mapping, uint64_t space)
{
	for (size_t i = 0; i < RECENT_REGIONS; i++) {
		struct object *region = regions->recent[i];

		if (region && region->space == space && region->start < mapping->end &&
		    mapping->start < region->start + region->pub.size)
			return region;
	}
	return NULL;
}

static struct object *get_region(struct regions *regions, const struct evsrc_mapping *mapping,
				 uint64_t space)
{
	struct object model = {
		.pub = { .kind = EVSRC_OBJECT_ANON, .name = "", .id = "anon" },
		.start = mapping->end,
		.space = space,
	};
	struct object *region =
		objects_get(regions->objects, REGION_KEY | space, mapping->start, &model);

	if (!region || region == regions->objects->overflow)
		return region;
	if (!*region->pub.name) {
		char *name = pool_alloc(&regions->objects->pool, REGION_NAME_SIZE);

		if (!name)
			return NULL;
		region->pub.name = name;
	}
	regions->recent[regions->nr_recent++ % RECENT_REGIONS] = region;
	return region;
}

/* The pid is in the name only where the address alone would not tell two regions apart. */
static bool name_region(struct regions *regions, struct object *region, pid_t pid)
{
	const struct object *first = hash_get(&regions->by_start, region->start, 0);
	char *name = (char *)region->pub.name;

	if (first && first != region && first->start == region->start) {
		snprintf(name, REGION_NAME_SIZE, "anon at %#" PRIx64 " in process %d",
			 region->start, (int)pid);
		return true;
	}
	snprintf(name, REGION_NAME_SIZE, "anon at %#" PRIx64, region->start);
	return hash_put(&regions->objects->pool, &regions->by_start, region->start, 0, region);
}

static bool grow(struct regions *regions, struct object *region,
		 const struct evsrc_mapping *mapping, pid_t pid)
{
	uint64_t start = region->start, end = max(start + region->pub.size, mapping->end);

	region->start = min(start, mapping->start);
	region->pub.size = end - region->start;
	if (region->start == start)
		return true;
	if (hash_get(&regions->by_start, start, 0) == region)
		hash_remove(&regions->by_start, start, 0);
	return name_region(regions, region, pid);
}

struct object *regions_find(struct regions *regions, const struct evsrc_mapping *mapping, pid_t pid)
{
	struct object *region = hash_get(&regions->by_mapping, mapping->id, 0);
	struct pool *pool = &regions->objects->pool;
	uint64_t space;

	if (region)
		return grow(regions, region, mapping, pid) ? region : NULL;
	space = space_of(regions, pid);
	if (space)
		region = find_overlap(regions, mapping, space) ?:
								 get_region(regions, mapping, space);
	if (!region || region == regions->objects->overflow)
		return region;
	if (regions->by_mapping.count >= MAX_CACHED_MAPPINGS)
		hash_clear(pool, &regions->by_mapping);
	if (!hash_put(pool, &regions->by_mapping, mapping->id, 0, region))
		return NULL;
	return grow(regions, region, mapping, pid) ? region : NULL;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "profile/objects.h"

#include <string.h>

#include "common/compiler.h"

const struct evsrc_object *object_find(struct object_finder *finder,
				       const struct evsrc_sample *sample, uint64_t *offset)
{
	const struct evsrc_object *object = evsrc_names_object(finder->names, sample, offset);
	const struct evsrc_mapping *mapping;

	if (!finder->merges_anonymous || !object || object->kind != EVSRC_OBJECT_ANON ||
	    strcmp(object->id, "anon") != 0)
		return object;
	mapping = evsrc_sample_mapping(sample, sample->data_addr);
	*offset = mapping ? sample->data_addr - mapping->start : 0;
	finder->anonymous.kind = EVSRC_OBJECT_ANON;
	finder->anonymous.name = "anonymous memory";
	finder->anonymous.id = "anon";
	finder->anonymous.size = max(finder->anonymous.size, object->size);
	return &finder->anonymous;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "views/rows.h"

#include <string.h>

#include "views/view.h"

void threads_add(const struct view *view, struct threads *threads, pid_t tid)
{
	array_for_each(known, &threads->ids)
		if (*known == tid)
			return;
	array_append(view->pool, &threads->ids, tid);
}

void rows_add_stats(const struct view *view, struct access_stats *stats, const struct cell *cell)
{
	stats->reads += cell->reads;
	stats->writes += cell->writes;
	latencies_merge(view->pool, &stats->latencies, &cell->latencies);
	array_for_each(each, &cell->levels.list)
		cost_add(cost_at_level(view->pool, &stats->levels, each->level), &each->cost);
}

const char *rows_member(const struct view *view, const struct evsrc_object *object,
			struct evsrc_offsets offsets, uint64_t samples)
{
	char path[256];

	if (!object || !object->is_variable)
		return "";
	evsrc_object_member(object, offsets, samples >= INDEX_MIN_SAMPLES, path, sizeof(path));
	return pool_strdup(view->pool, path);
}

const char *rows_frame_name(const struct view *view, const struct evsrc_pc *code,
			    const struct evsrc_frame *frame)
{
	const char *binary = code->module->name;

	if (frame->function && *frame->function)
		return frame->function;
	return *binary == '[' ? binary : pool_printf(view->pool, "[%s]", binary);
}

/* Each build has its own object for a variable. Equal ids have one address. */
uintptr_t rows_object_key(const struct view *view, const struct evsrc_object *object)
{
	if (object->kind == EVSRC_OBJECT_GLOBAL && view_has_several_recordings(view))
		return (uintptr_t)object->id;
	return (uintptr_t)object;
}

bool member_says_something(const char *path)
{
	return path[strspn(path, "[]")];
}

bool same_source_line(const struct evsrc_pc *a, const struct evsrc_pc *b)
{
	const struct evsrc_location *one = evsrc_pc_location(a), *other = evsrc_pc_location(b);

	return a == b ||
	       (one->own->file && other->own->file && one->own->line == other->own->line &&
		one->symbol == other->symbol && !strcmp(one->own->file, other->own->file));
}

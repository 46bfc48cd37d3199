/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A view turns a profile into rows with names. Every form of output starts from one. */
#ifndef VIEWS_VIEW_H
#define VIEWS_VIEW_H

#include "views/rows.h"

/*
 * Builds all tables in @pool, which must have on_failure: nothing here checks for memory.
 * Releasing the pool frees the view.
 */
const struct view *view_build(struct pool *pool, const struct profile *profile,
			      const struct view_opts *opts);

static inline bool view_has_groups(const struct view *view)
{
	return view->opts.by != BY_LINE && view->opts.by != BY_TYPE;
}

static inline bool view_has_chains(const struct view *view)
{
	return profile_slices(view->profile)->chains;
}

static inline bool view_has_several_recordings(const struct view *view)
{
	return profile_run(view->profile)->earlier_recordings;
}

/* Whether the samples tell where memory is, and of more than one node. */
bool view_has_several_nodes(const struct view *view);

/* False if there are several threads, and the samples are too few to rule sharing out. */
bool view_can_tell_sharing(const struct view *view);

#endif

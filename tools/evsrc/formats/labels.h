/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* How the parts of a view are put in words. Each text is in the view's pool, and not escaped yet. */
#ifndef FORMATS_LABELS_H
#define FORMATS_LABELS_H

#include "views/breakdown.h"
#include "views/view.h"

#define label(view, ...) pool_printf((view)->pool, __VA_ARGS__)

/* The source, the samples, the losses and the share with no address. */
const char *label_headline(const struct view *view);

/* A warning that the register model made the figures up, or NULL. */
const char *label_simulated(const struct view *view);

/* The shares of the regions that the program has named. NULL if there is nothing to tell. */
const char *label_regions(const struct view *view);

/* The share of @cost in one key of the ranking; "" if it has none. */
const char *label_share(const struct view *view, size_t key, const struct cost *cost);

/* What those are shares of: "waiting", "time", "events", "stores" or "samples". */
const char *label_key(const struct view *view, size_t key);

/* "waiting", "time", "events" or "stores" */
const char *label_measure(const struct measure *measure);

/* "probe in lookup", and "table.c:12" */
const char *label_function(const struct view *view, const struct evsrc_pc *code);
const char *label_line(const struct view *view, const struct evsrc_pc *code);

/* "memmove from copy_rows", for a routine of the C library and its call. */
const char *label_call(const struct view *view, const struct evsrc_pc *routine,
		       const struct evsrc_pc *caller);

/* A name that is long loses its template arguments. */
const char *label_short(const struct view *view, const char *name);

const char *label_object(const struct view *view, const struct evsrc_object *object,
			 const char *member);

/* The object of a row, with its part of the row's cost unless that is nearly all. */
const char *label_data(const struct view *view, const struct code_row *row);

/* The same for a group. */
const char *label_group_data(const struct view *view, const struct group_row *row);

/* "cached", with what the row probably waits for instead; or "". */
const char *label_pattern(const struct view *view, const struct code_row *row);

/* "stride", or NULL */
const char *label_pattern_kind(enum pattern_kind kind);

const char *label_line_data(const struct view *view, const struct line_access_row *row);

/* "counters.sent", or "block from a.c:45 (account.balance)"; NULL if the row has no data. */
const char *label_waited_data(const struct view *view, const struct breakdown_row *row);

const char *label_access(bool reads, bool writes);
const char *label_sharing(enum sharing_kind kind);

/* "RAM 80%, L3 15%" */
const char *label_levels(const struct view *view, const struct level_costs *levels);

#endif

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* A pattern makes a finding only if its row costs much, and its data is too large for the cache. */
#include "formats/findings.h"

#include <string.h>

#include "formats/labels.h"
#include "print/units.h"

#define FINDING_MIN_PERCENT 8
/* No core has an L2 cache of more than this. */
#define LARGE_BYTES (UINT64_C(4) << 20)

static bool costs_much(const struct view *view, const struct cost *cost)
{
	const struct ranking *ranking = &view->ranking;

	return (double)ranking_key(ranking, 0, cost) * 100 >=
	       (double)ranking_key(ranking, 0, &ranking->total) * FINDING_MIN_PERCENT;
}

static void add(const struct view *view, struct findings *findings, struct finding finding)
{
	for (size_t i = 0; i < findings->count; i++)
		if (!strcmp(findings->at[i].subject ?: findings->at[i].cause,
			    finding.subject ?: finding.cause))
			return;
	for (size_t i = 0; i < findings->count; i++) {
		struct finding displaced = findings->at[i];

		if (!costs_more(view, finding.cost, displaced.cost))
			continue;
		findings->at[i] = finding;
		finding = displaced;
	}
	if (findings->count < MAX_FINDINGS)
		findings->at[findings->count++] = finding;
}

static const char *holder_of(const struct view *view, const struct line_access_row *row)
{
	const struct evsrc_access *access = &row->typed.access;

	if (row->object->is_variable || !access->has_name || access->is_past_end)
		return label_object(view, row->object, "");
	return label_short(view, access->field && !access->is_variable ? access->type->short_name :
									 access->text);
}

static struct finding finding_of_line(const struct view *view, const struct cacheline_row *line)
{
	const struct line_access_row *first = line->accesses.at;
	const char *data = label_line_data(view, first), *mark = line->is_likely ? "~" : "";
	struct finding finding = { .cost = &line->ranked.cost };

	if (line->kind == SHARING_FALSE && line->line->spans_processes) {
		finding.cause = label(view, "%sFalse sharing between processes in %s", mark,
				      holder_of(view, first));
		finding.cure = "give each one's data a cache line of its own";
	} else if (line->kind == SHARING_FALSE) {
		finding.cause = label(view, "%sFalse sharing in %s", mark, holder_of(view, first));
		finding.cure = "give each thread's data a cache line of its own (alignas(64))";
	} else if (line->kind == SHARING_TRUE) {
		finding.cause = label(view, "%sThreads contend for %s", mark, data);
		finding.cure = "keep one for each thread, or write it less often";
	}
	return finding;
}

/* Only for a name that a shell takes as it is. */
static const char *layout_option(const struct view *view, const struct evsrc_type *type)
{
	const char *name = type->short_name;
	size_t length =
		strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.");

	return length && strchr("<", name[length]) ?
		       label(view, " (--layout %.*s)", (int)length, name) :
		       "";
}

/* A chase overwrites its addresses, so only its object can tell. */
static bool has_large_data(const struct code_row *row)
{
	if (row->pattern.bytes || row->pattern.kind != PATTERN_CHASE)
		return row->pattern.bytes >= LARGE_BYTES;
	return row->object && (!row->object->size || row->object->size >= LARGE_BYTES);
}

static struct finding finding_of_row(const struct view *view, const struct code_row *row)
{
	const struct evsrc_access *access = &row->typed.access;
	const struct pattern *pattern = &row->pattern;
	struct finding finding = { .cost = &row->ranked.cost };
	bool is_sparse = access->field && access->type->size >= CACHE_LINE_BYTES &&
			 access->size * 2 <= CACHE_LINE_BYTES &&
			 pattern->used * 2 <= access->type->size;
	const char *data = row->object || access->type ? label_data(view, row) : NULL;
	const char *layout = NULL;

	if (!data || !has_large_data(row))
		return finding;
	finding.subject = label(view, "%d %s", (int)pattern->kind, data);
	if (is_sparse)
		layout = label(view, "pack the hot fields%s", layout_option(view, access->type));
	if (pattern->kind == PATTERN_CHASE) {
		finding.cause = label(view, "Each load of %s waits for the one before", data);
		finding.cure = "use an array, or walk several at once";
	} else if (pattern->kind == PATTERN_RANDOM) {
		finding.cause = label(view, "%s is used at random in %s", data,
				      units_size(view->pool, pattern->bytes));
		finding.cure = layout ?: "shrink it, sort the accesses, or prefetch";
	} else if (pattern->kind == PATTERN_STRIDE && pattern->stride >= CACHE_LINE_BYTES &&
		   pattern->used * 2 <= pattern->stride) {
		finding.cause = label(view, "%s is walked in steps of %s", data,
				      units_size(view->pool, pattern->stride));
		finding.cure = layout && pattern->stride == access->type->size ?
				       layout :
				       "swap the loops, or store it in the order of the walk";
	}
	return finding;
}

struct findings findings_of(const struct view *view)
{
	struct findings findings = { 0 };
	struct finding finding;

	/* A page fault costs the same however the page is reached. */
	if (ranking_measure(&view->ranking, 0)->kind == MEASURE_EVENTS)
		return findings;
	array_for_each(line, &view->cachelines) {
		finding = costs_much(view, &line->ranked.cost) ? finding_of_line(view, line) :
								 (struct finding){ 0 };
		if (finding.cause)
			add(view, &findings, finding);
	}
	array_for_each(row, &view->code) {
		finding = costs_much(view, &row->ranked.cost) ? finding_of_row(view, row) :
								(struct finding){ 0 };
		if (finding.cause)
			add(view, &findings, finding);
	}
	return findings;
}

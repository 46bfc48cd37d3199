// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "formats/diff_sections.h"

#include <math.h>
#include <string.h>

#include "formats/labels.h"
#include "print/units.h"

#define SHOWN_ACCESSES 2

static const struct measure *measure_of(const struct diff *diff)
{
	return ranking_measure(&diff->views[BEFORE]->ranking, 0);
}

static const char *label_weight(const struct diff *diff, uint64_t weight)
{
	struct pool *pool = diff->views[BEFORE]->pool;

	if (!weight)
		return "0";
	return measure_of(diff)->kind == MEASURE_TIME ? units_time(pool, weight) :
							units_count(pool, weight);
}

static double percent_of_change(const struct diff_row *row)
{
	return 100 * diff_row_change(row) / (double)row->sides[BEFORE].weight;
}

const char *label_diff_side(const struct diff *diff, enum side side)
{
	const struct view *view = diff->views[side];

	return label(view, "%s %s", side == BEFORE ? "Before:" : "After: ", label_headline(view));
}

const char *label_diff_total(const struct diff *diff)
{
	static const char *const titles[] = { [MEASURE_WAITING] = "cycles of waiting",
					      [MEASURE_TIME] = "time",
					      [MEASURE_EVENTS] = "events",
					      [MEASURE_STORES] = "stores" };
	const struct view *view = diff->views[BEFORE];
	const struct diff_row *total = &diff->total;
	const char *verdict = "no change beyond the noise";

	if (total->is_significant && total->sides[BEFORE].weight)
		verdict = label(view, "%.0f%% %s, beyond the noise", fabs(percent_of_change(total)),
				diff_row_change(total) > 0 ? "more" : "less");
	else if (total->is_significant)
		verdict = "more, beyond the noise";
	return label(view, "Total %s: %s before, %s after; %s of %s",
		     titles[measure_of(diff)->kind],
		     label_weight(diff, total->sides[BEFORE].weight),
		     label_weight(diff, total->sides[AFTER].weight), verdict,
		     label_weight(diff, weight_of_double(total->noise)));
}

const char *label_growth(const struct diff *diff, const struct diff_row *row)
{
	return label(diff->views[BEFORE], "grew by %.0f%%, from %s to %s", percent_of_change(row),
		     label_weight(diff, row->sides[BEFORE].weight),
		     label_weight(diff, row->sides[AFTER].weight));
}

const char *label_sharing_change(const struct sharing_change *change)
{
	if (!change->sides[BEFORE].count)
		return "came";
	return change->sides[AFTER].count ? "stayed" : "went";
}

static const char *verdict_of(const struct diff *diff, const struct diff_row *row)
{
	if (!row->is_significant)
		return "";
	if (!row->sides[BEFORE].weight)
		return "came";
	if (!row->sides[AFTER].weight)
		return "went";
	return label(diff->views[BEFORE], "%+.0f%%%s", percent_of_change(row),
		     row->fails ? " FAILS" : "");
}

static const char *name_of(const struct diff *diff, const struct diff_row *row)
{
	const struct view *view = diff->views[BEFORE];
	const char *name = label_short(view, diff_row_name(row));
	struct estimate both = row->sides[BEFORE];

	estimate_add(&both, &row->sides[AFTER]);
	if (row->names[BEFORE] && strcmp(row->names[BEFORE], diff_row_name(row)) != 0)
		name = label(view, "%s (was %s)", name, row->names[BEFORE]);
	return label(view, "%s%s", both.likely_weight > both.weight / 2 ? "~" : "", name);
}

static bool is_shown(const struct diff *diff, const struct diff_row *row, double min_share)
{
	for (enum side side = 0; side < NR_SIDES; side++)
		if ((double)row->sides[side].weight >=
		    min_share * (double)diff->total.sides[side].weight)
			return true;
	return row->fails;
}

static void fill_rows(struct section *section, const struct diff *diff, enum diff_table kind,
		      const struct row_limits *limits)
{
	static const struct {
		const char *title, *column, *empty;
	} texts[] = {
		[DIFF_OBJECTS] = { "Data objects", "object",
				   "none; the samples have few or no data addresses" },
		[DIFF_TYPES] = { "Types", "type",
				 "none; they need debug data (-g) and exact instructions" },
		[DIFF_FUNCTIONS] = { "Functions", "function",
				     "none has much of the weight; --all shows them" },
	};
	struct table *table = &section->table;
	size_t left_out = 0;

	section->empty = diff->tables[kind].list.count ? texts[DIFF_FUNCTIONS].empty :
							 texts[kind].empty;
	table_column(table, texts[kind].column, ALIGN_SHRINK_MIDDLE);
	table_column(table, "before", ALIGN_RIGHT);
	table_column(table, "after", ALIGN_RIGHT);
	table_column(table, "change", ALIGN_RIGHT);
	table_column(table, "noise", ALIGN_RIGHT);
	table_column(table, "verdict", ALIGN_LEFT);
	array_for_each(each, &diff->tables[kind].list) {
		const struct diff_row *row = *each;
		uint64_t before = row->sides[BEFORE].weight, after = row->sides[AFTER].weight;

		if (!is_shown(diff, row, limits->min_share) ||
		    table_rows(table) >= limits->max_rows) {
			left_out += row->is_significant;
			continue;
		}
		table_cell(table, "%s", name_of(diff, row));
		table_cell(table, "%s", label_weight(diff, before));
		table_cell(table, "%s", label_weight(diff, after));
		table_cell(table, "%s%s",
			   after > before ? "+" :
			   after < before ? "-" :
					    "",
			   label_weight(diff, max(before, after) - min(before, after)));
		table_cell(table, "%s", label_weight(diff, weight_of_double(row->noise)));
		table_cell(table, "%s", verdict_of(diff, row));
	}
	section->title = texts[kind].title;
	if (left_out)
		section->title = label(diff->views[BEFORE],
				       "%s (%zu more changed; --all shows them)", section->title,
				       left_out);
}

/* The different data that the line's main accesses touch. */
static const char *data_of_line(const struct view *view, const struct cacheline_row *line)
{
	const char *text = "", *last = "";
	size_t count = 0;

	array_for_each(access, &line->accesses) {
		const char *data = label_line_data(view, access);

		if (strcmp(data, last) != 0 && count++ < SHOWN_ACCESSES)
			text = label(view, "%s%s%s", text, *text ? ", " : "", data);
		last = data;
	}
	return text;
}

static void fill_sharing(struct section *section, const struct diff *diff,
			 const struct row_limits *limits)
{
	struct table *table = &section->table;

	section->title = "Shared cache lines";
	section->empty = "none seen in either";
	if (diff->sharing.count > limits->max_rows)
		section->title = label(diff->views[BEFORE],
				       "%s (in %zu more objects too; --all shows them)",
				       section->title, diff->sharing.count - limits->max_rows);
	table_column(table, "data", ALIGN_SHRINK_MIDDLE);
	table_column(table, "sharing", ALIGN_LEFT);
	table_column(table, "before", ALIGN_RIGHT);
	table_column(table, "after", ALIGN_RIGHT);
	table_column(table, "lines", ALIGN_RIGHT);
	table_column(table, "verdict", ALIGN_LEFT);
	for (size_t i = 0; i < min(diff->sharing.count, limits->max_rows); i++) {
		const struct sharing_change *change = &diff->sharing.at[i];
		enum side side = change->sides[AFTER].count ? AFTER : BEFORE;
		const struct cacheline_row *line = change->sides[side].main;

		table_cell(table, "%s", data_of_line(diff->views[side], line));
		table_cell(table, "%s", label_sharing(line->kind));
		table_cell(table, "%s", label_weight(diff, change->sides[BEFORE].weight));
		table_cell(table, "%s", label_weight(diff, change->sides[AFTER].weight));
		table_cell(table, "%zu to %zu", change->sides[BEFORE].count,
			   change->sides[AFTER].count);
		table_cell(table, "%s%s", change->is_likely ? "~" : "",
			   label_sharing_change(change));
	}
}

void section_of_diff(struct section *section, const struct diff *diff, size_t index,
		     const struct row_limits *limits)
{
	if (index < NR_DIFF_TABLES)
		fill_rows(section, diff, (enum diff_table)index, limits);
	else
		fill_sharing(section, diff, limits);
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The tables as text. By default they must fit one screen. Shared lines, nodes and call chains take
 * what they need, and instructions and objects share the rest. Rows that are ranked apart, such as
 * stores with no latency, get the lines that are left over. If none is, the best of them may take
 * the line of the last instruction, but never that of a slow load.
 */
#include <string.h>

#include "formats/diff_sections.h"
#include "formats/findings.h"
#include "formats/labels.h"
#include "formats/report.h"
#include "formats/type_sections.h"

#define SCREEN_LINES 24
#define SCREEN_COLUMNS 100
/* A blank line, a title, and the titles of the columns. */
#define SECTION_OVERHEAD_LINES 3
#define SHARING_ROWS 4
#define CHAIN_ROWS 5
/* Instructions and objects together get this many, even if the screen is then too long. */
#define MIN_ROWS 7
/* A row is slow if it has this share, or if one load in a hundred takes longer than an L2 hit. */
#define SLOW_MIN_SHARE 0.05
#define SLOW_MIN_CYCLES 30

static void print_line(struct output *out, const char *text)
{
	char safe[4096];

	fprintf(out->file, "%s\n", escape_text(text, safe, sizeof(safe)));
}

/* Releases the section. */
static void print_section(const struct view *view, struct section *section, size_t width,
			  struct output *out)
{
	fputc('\n', out->file);
	if (table_rows(&section->table))
		print_line(out, section->title);
	else
		print_line(out, label(view, "%s: %s", section->title, section->empty));
	table_print_in(&section->table, out, "  ", width);
	table_release(&section->table);
}

/* Makes a table of one column. A cure gets a line of its own if it does not fit beside its cause. */
static void fill_findings(const struct view *view, size_t width, struct table *table)
{
	struct findings findings = findings_of(view);

	table_column(table, "", ALIGN_SHRINK);
	for (const struct finding *each = findings.at; each < findings.at + findings.count;
	     each++) {
		const char *whole = label(view, "%s: %s.", each->cause, each->cure);

		if (!width || strlen(whole) <= width) {
			table_cell(table, "%s", whole);
			continue;
		}
		table_cell(table, "%s:", each->cause);
		table_cell(table, "  %s.", each->cure);
	}
}

/* Releases the table. */
static void print_findings(struct table *table, size_t width, struct output *out)
{
	char line[4096];

	table_layout(table, width);
	for (size_t row = 0; row < table_rows(table); row++)
		fprintf(out->file, "%s%s\n", row ? "" : "\n",
			table_line(table, row, line, sizeof(line)));
	table_release(table);
}

static size_t height_of(const struct section *section)
{
	size_t rows = table_rows(&section->table);

	return section->title ? rows + SECTION_OVERHEAD_LINES - !rows : 0;
}

static bool is_slow(const struct view *view, const struct code_row *row)
{
	const struct ranking *ranking = &view->ranking;
	struct latency latency;

	for (size_t index = 0; latency_next(&row->stats.latencies, &index, &latency);)
		if (latency.p99 >= SLOW_MIN_CYCLES)
			return true;
	return (double)ranking_key(ranking, 0, &row->ranked.cost) >=
	       SLOW_MIN_SHARE * (double)ranking_key(ranking, 0, &ranking->total);
}

/* How many rows the table of instructions or of objects has within @limits. */
static size_t count_rows(const struct view *view, enum section_kind kind,
			 const struct row_limits *limits)
{
	size_t count = 0;

	for (size_t i = 0; kind == SECTION_CODE && i < view->groups.list.count; i++)
		count += row_is_within(&view->groups.list.at[i].ranked, limits);
	for (size_t i = 0; kind == SECTION_CODE && view->opts.by == BY_LINE && i < view->code.count;
	     i++)
		count += row_is_within(&view->code.at[i].ranked, limits);
	for (size_t i = 0;
	     kind == SECTION_CODE && view->opts.by == BY_TYPE && i < view->types.list.count; i++)
		count += row_is_within(&view->types.list.at[i].ranked, limits);
	for (size_t i = 0; kind == SECTION_OBJECTS && i < view->objects.count; i++)
		count += row_is_within(&view->objects.at[i].ranked, limits);
	return count;
}

/* The limits for @max_rows of the main ranking, and as many of the others as then fit in @lines. */
static struct row_limits fill_up(const struct view *view, enum section_kind kind, size_t max_rows,
				 size_t lines)
{
	struct row_limits limits = { .max_rows = max_rows,
				     .apart_rows = view->opts.limits.apart_rows };

	while (limits.apart_rows && count_rows(view, kind, &limits) > lines)
		limits.apart_rows--;
	return limits;
}

static void share_out(const struct view *view, size_t lines, struct row_limits *code,
		      struct row_limits *objects)
{
	const struct row_limits main_rows = { .max_rows = view->opts.limits.max_rows };
	size_t nr_code = count_rows(view, SECTION_CODE, &main_rows);
	size_t nr_objects = count_rows(view, SECTION_OBJECTS, &main_rows);

	nr_code = min(nr_code, lines - (nr_objects < lines / 2 ? nr_objects : lines / 2));
	nr_objects = min(nr_objects, lines - nr_code);
	*code = fill_up(view, SECTION_CODE, nr_code, lines - nr_objects);
	if (!code->apart_rows && nr_code > 1 && view->opts.by == BY_LINE &&
	    !is_slow(view, &view->code.at[nr_code - 1])) {
		struct row_limits shorter = fill_up(view, SECTION_CODE, nr_code - 1, nr_code);

		if (shorter.apart_rows)
			*code = shorter;
	}
	*objects = fill_up(view, SECTION_OBJECTS, nr_objects,
			   lines - count_rows(view, SECTION_CODE, code));
}

static void fill_one_screen(const struct view *view, struct section *sections, size_t finding_lines)
{
	struct row_limits code, objects;
	size_t used = 1U + !!label_regions(view) + 2 * SECTION_OVERHEAD_LINES + finding_lines +
		      !!finding_lines;

	if (view->totals->with_access_kind ||
	    (view->totals->timer.samples && view->totals->has_threads))
		section_fill(&sections[SECTION_CACHELINES], view, SECTION_CACHELINES,
			     &(struct row_limits){ .max_rows = SHARING_ROWS });
	if (view_has_several_nodes(view))
		section_fill(&sections[SECTION_NODES], view, SECTION_NODES, ALL_ROWS);
	if (view_has_chains(view) && view->opts.by == BY_LINE)
		section_fill(&sections[SECTION_CHAINS], view, SECTION_CHAINS,
			     &(struct row_limits){ .max_rows = CHAIN_ROWS });
	for (enum section_kind kind = SECTION_CACHELINES; kind < NR_SECTIONS; kind++)
		used += height_of(&sections[kind]);
	share_out(view, SCREEN_LINES - min(used, (size_t)(SCREEN_LINES - MIN_ROWS)), &code,
		  &objects);
	section_fill(&sections[SECTION_CODE], view, SECTION_CODE, &code);
	section_fill(&sections[SECTION_OBJECTS], view, SECTION_OBJECTS, &objects);
}

static void print_headlines(const struct view *view, struct output *out)
{
	const char *simulated = label_simulated(view), *regions = label_regions(view);

	print_line(out, label_headline(view));
	if (simulated)
		print_line(out, simulated);
	if (regions)
		print_line(out, regions);
}

static size_t width_for(enum text_length length, struct output *out)
{
	return length == TEXT_WHOLE ? 0 : output_width(out) ?: SCREEN_COLUMNS;
}

void report_layout(const struct view *view, const struct layout *layout, enum text_length length,
		   struct output *out)
{
	struct section members = { 0 }, proposal = { 0 };

	print_headlines(view, out);
	sections_of_layout(&members, &proposal, view, layout);
	print_section(view, &members, width_for(length, out), out);
	print_section(view, &proposal, width_for(length, out), out);
}

void report_diff_text(const struct diff *diff, const struct row_limits *limits,
		      enum text_length length, struct output *out)
{
	const struct view *view = diff->views[BEFORE];

	print_line(out, label_diff_side(diff, BEFORE));
	print_line(out, label_diff_side(diff, AFTER));
	if (label_simulated(view))
		print_line(out, label_simulated(view));
	print_line(out, label_diff_total(diff));
	for (size_t i = 0; i < NR_DIFF_SECTIONS; i++) {
		struct section section = { 0 };

		section_of_diff(&section, diff, i, limits);
		print_section(view, &section, width_for(length, out), out);
	}
}

void report_text(const struct view *view, const struct annotations *annotations,
		 enum text_length length, struct output *out)
{
	size_t width = width_for(length, out);
	struct section sections[NR_SECTIONS] = { 0 };
	struct table findings = { 0 };

	print_headlines(view, out);
	if (annotations) {
		array_for_each(annotation, &annotations->list) {
			struct section section = { 0 };

			section_annotate(&section, view, annotation, length != TEXT_WHOLE);
			print_section(view, &section, width, out);
		}
		return;
	}
	if (!view->totals->cost.samples)
		return;
	fill_findings(view, width, &findings);
	if (length == TEXT_ONE_SCREEN)
		fill_one_screen(view, sections, table_rows(&findings));
	for (enum section_kind kind = 0; kind < NR_SECTIONS; kind++) {
		if (length != TEXT_ONE_SCREEN && kind < nr_sections(view))
			section_fill(&sections[kind], view, kind, ALL_ROWS);
		if (sections[kind].title)
			print_section(view, &sections[kind], width, out);
	}
	print_findings(&findings, width, out);
}

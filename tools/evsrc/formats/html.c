// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* One page with no script, which asks for nothing from anywhere. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/diff_sections.h"
#include "formats/findings.h"
#include "formats/flame.h"
#include "formats/labels.h"
#include "formats/report.h"
#include "formats/type_sections.h"
#include "print/units.h"
#include "views/heatmap.h"

#define MAPPED_OBJECTS 6
#define LISTED_FUNCTIONS 5
#define SHARING_ROWS 60
#define LISTED_LAYOUTS 5
#define DRAWN_CHANGES 8
/* A box of the flame graph with less than this share of the width is left out. */
#define FLAME_MIN_SHARE 0.002
/* The hues of functions run from red to yellow, in degrees. */
#define FLAME_HUES 50
#define DATA_HUE 205

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<style>\n"
	":root { color-scheme: light dark; --heat: #d9480f; --faint: #8882 }\n"
	"body { font: 15px/1.45 system-ui, sans-serif; max-width: 96em; margin: 2em auto; padding: 0 1em }\n"
	"p, li { overflow-wrap: anywhere }\n"
	"h1 { font-size: 1.5em; margin-bottom: 0; overflow-wrap: anywhere }\n"
	"h2 { font-size: 1.1em; margin: 1.8em 0 .4em }\n"
	"h3 { font-size: 1em; font-weight: normal; margin: .8em 0 .3em }\n"
	"summary { cursor: pointer; margin: .3em 0; overflow-wrap: anywhere }\n"
	".simulated { background: #ffd43b; color: #000; padding: .5em 1em; font-weight: bold }\n"
	".table { overflow-x: auto }\n"
	"table { border-collapse: collapse; font: 13px/1.5 ui-monospace, monospace }\n"
	"th, td { padding: .1em .8em; text-align: left; white-space: pre }\n"
	"th { border-bottom: 1px solid #888; font-family: system-ui, sans-serif }\n"
	"tr:hover { background: var(--faint) }\n"
	".name { white-space: pre-wrap; overflow-wrap: anywhere; min-width: 12ch }\n"
	".number { text-align: right }\n"
	".bar { background: linear-gradient(90deg, #d9480f55 var(--share), #0000 0); min-width: 7em }\n"
	".maps { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(28em, 100%), 1fr)); gap: 1.5em }\n"
	"figure { margin: 0; display: grid; grid-template-columns: 7em 1fr; gap: .1em .5em; font-size: 13px }\n"
	"figcaption { grid-column: 2; overflow-wrap: anywhere }\n"
	".axis { display: flex; justify-content: space-between; opacity: .7 }\n"
	".offsets { grid-column: 1; flex-direction: column; text-align: right }\n"
	".times { grid-column: 2 }\n"
	"svg { width: 100%; height: 11em; background: var(--faint); fill: var(--heat) }\n"
	".flame { overflow: auto; max-height: 36em; font: 12px/1.5 ui-monospace, monospace }\n"
	".flame > div { position: relative; min-width: 48em }\n"
	".flame span { position: absolute; height: 1.5em; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; text-indent: .3em; color: #000; background: hsl(var(--hue) 85% 72%); box-shadow: inset -1px -1px Canvas }\n"
	".flame span:hover { filter: brightness(1.15) }\n"
	".changes { display: grid; grid-template-columns: minmax(0, 22em) minmax(40%, 1fr); gap: .4em 1em; align-items: center; font: 13px/1.2 ui-monospace, monospace; overflow-wrap: anywhere }\n"
	".changes i { display: block; height: .6em; margin: 1px 0; background: #888 }\n"
	".changes .less { background: #1c7ed6 }\n"
	".changes .more { background: var(--heat) }\n"
	"@media (max-width: 40em) { table { font-size: 11px } th, td { padding: .1em .3em } .name { min-width: 9ch } .bar { min-width: 0 } }\n"
	"</style>\n";

static void print_element(FILE *to, const char *tag, const char *attributes, const char *text)
{
	fprintf(to, "<%s%s>", tag, attributes);
	escape_html(to, text);
	fprintf(to, "</%s>", tag);
}

static void print_row(FILE *to, const struct table *table, size_t row)
{
	fputs("<tr>", to);
	for (size_t i = 0; i < table->columns.count; i++) {
		const struct column *column = &table->columns.at[i];
		const char *text = table_text(table, row, i);
		char attributes[64] = "";

		if (!column->width)
			continue;
		if (column->align == ALIGN_RIGHT && text_ends_with(text, "%"))
			snprintf(attributes, sizeof(attributes),
				 " class=\"number bar\" style=\"--share:%ld%%\"",
				 strtol(text, NULL, 10));
		else if (column->align == ALIGN_RIGHT)
			snprintf(attributes, sizeof(attributes), " class=\"number\"");
		else if (column->align != ALIGN_LEFT)
			snprintf(attributes, sizeof(attributes), " class=\"name\"");
		print_element(to, row == TABLE_TITLES ? "th" : "td", attributes, text);
	}
	fputs("</tr>\n", to);
}

/* Releases the section. */
static void print_section(FILE *to, struct section *section, const char *title_tag)
{
	struct table *table = &section->table;

	print_element(to, title_tag, "", section->title);
	table_layout(table, 0);
	if (table_rows(table)) {
		fputs("\n<div class=\"table\"><table>\n", to);
		print_row(to, table, TABLE_TITLES);
		for (size_t row = 0; row < table_rows(table); row++)
			print_row(to, table, row);
		fputs("</table></div>\n", to);
	} else {
		print_element(to, "p", "", section->empty);
	}
	table_release(table);
}

static void print_axis(FILE *to, const char *name, const char *first, const char *last)
{
	fprintf(to, "<div class=\"axis %s\">", name);
	print_element(to, "span", "", first);
	print_element(to, "span", "", last);
	fputs("</div>\n", to);
}

static void print_map(FILE *to, const struct view *view, const struct object_row *row,
		      const struct heatmap *map)
{
	uint64_t bottom = row->object->has_offsets ? map->lowest : 0;
	uint64_t duration = view->totals->last_time - view->totals->first_time;

	fputs("<figure><figcaption>", to);
	print_element(to, "b", "", label_object(view, row->object, ""));
	fprintf(to, " %s of the %s; a row is %s</figcaption>\n",
		label_share(view, map->key, &row->ranked.cost), label_key(view, map->key),
		units_size(view->pool, map->row_bytes));
	print_axis(to, "offsets",
		   label(view, "+%s", units_size(view->pool, bottom + map->rows * map->row_bytes)),
		   row->object->has_offsets ? label(view, "+%s", units_size(view->pool, bottom)) :
					      "lowest seen");
	fprintf(to,
		"<svg role=\"img\" aria-label=\"samples by address and time\" viewBox=\"0 0 %zu %zu\" preserveAspectRatio=\"none\" shape-rendering=\"crispEdges\">\n",
		map->columns, map->rows);
	for (size_t y = 0; y < map->rows; y++)
		for (size_t x = 0; x < map->columns; x++)
			if (map->cells[y][x])
				fprintf(to,
					"<rect x=\"%zu\" y=\"%zu\" width=\"1\" height=\"1\" opacity=\"%.2f\"/>\n",
					x, map->rows - 1 - y,
					0.15 + 0.85 * (double)map->cells[y][x] /
							(double)map->hottest);
	fputs("</svg>\n", to);
	print_axis(to, "times", "0 s",
		   label(view, "%.3g s", (double)duration / (double)NSEC_PER_SEC));
	fputs("</figure>\n", to);
}

static void print_maps_heading(FILE *to, const struct view *view, const struct heatmap *map)
{
	fputs("<h2>Address against time</h2>\n<p>A stronger colour is a larger share. Each map has its own scale.",
	      to);
	if (map->drawn_from)
		fprintf(to, " They are drawn from %s samples, chosen at random.",
			units_count(view->pool, map->drawn_from));
	fputs("</p>\n<div class=\"maps\">\n", to);
}

static void print_maps(FILE *to, const struct view *view)
{
	size_t drawn = 0;

	for (size_t i = 0; i < min(view->objects.count, (size_t)MAPPED_OBJECTS); i++) {
		const struct heatmap *map = heatmap_build(view, &view->objects.at[i]);

		/* Of some objects it is only inferred that they were used, and not where. */
		if (!map->hottest)
			continue;
		if (!drawn++)
			print_maps_heading(to, view, map);
		print_map(to, view, &view->objects.at[i], map);
	}
	if (drawn)
		fputs("</div>\n", to);
}

static void print_annotation(FILE *to, const struct view *view, const struct annotation *annotation,
			     bool is_open)
{
	struct section section = { 0 };

	section_annotate(&section, view, annotation, true);
	fprintf(to, "<details%s>", is_open ? " open" : "");
	print_section(to, &section, "summary");
	fputs("</details>\n", to);
}

static void print_hot_functions(FILE *to, const struct view *view)
{
	const struct evsrc_symbol *done[LISTED_FUNCTIONS];
	size_t count = 0;

	array_for_each(row, &view->code) {
		const struct evsrc_symbol *symbol = evsrc_pc_symbol(row->main_site->code);
		struct annotation annotation;
		size_t i = 0;

		while (i < count && done[i] != symbol)
			i++;
		if (i < count || count == LISTED_FUNCTIONS || !symbol)
			continue;
		if (!count)
			fputs("<h2>Code</h2>\n", to);
		done[count++] = symbol;
		annotation = annotate_code(view, row->main_site->code);
		print_annotation(to, view, &annotation, false);
	}
}

static void print_findings(FILE *to, const struct view *view)
{
	struct findings findings = findings_of(view);

	if (!findings.count)
		return;
	fputs("<h2>Findings</h2>\n<ul>\n", to);
	for (const struct finding *each = findings.at; each < findings.at + findings.count;
	     each++) {
		fputs("<li>", to);
		print_element(to, "b", "", each->cause);
		escape_html(to,
			    label(view, " (%s of the %s): %s.", label_share(view, 0, each->cost),
				  label_key(view, 0), each->cure));
		fputs("</li>\n", to);
	}
	fputs("</ul>\n", to);
}

static void print_layouts(FILE *to, const struct view *view)
{
	size_t count = 0;

	array_for_each(type, &view->types.list) {
		struct section members = { 0 }, proposal = { 0 };

		if (!type->type->is_record || !row_is_within(&type->ranked, &view->opts.limits) ||
		    count == LISTED_LAYOUTS)
			continue;
		fputs(count++ ? "<details>" : "<h2>Layouts</h2>\n<details open>", to);
		sections_of_layout(&members, &proposal, view, layout_of_type(view, type));
		print_section(to, &members, "summary");
		print_section(to, &proposal, "h3");
		fputs("</details>\n", to);
	}
}

static void print_types(FILE *to, const struct view *view)
{
	struct section section = { 0 };

	if (view->opts.by != BY_TYPE) {
		fill_types(&(struct section_builder){
			.section = &section, .view = view, .limits = &view->opts.limits });
		print_section(to, &section, "h2");
	}
	print_layouts(to, view);
}

/* The number of rows that the boxes below @node take. */
static size_t flame_depth(const struct flame_node *node, uint64_t least)
{
	size_t depth = 0;

	array_for_each(child, &node->children) {
		size_t below = (*child)->total >= least ? 1 + flame_depth(*child, least) : 0;

		depth = max(depth, below);
	}
	return depth;
}

struct flame_drawing {
	FILE *to;
	const struct view *view;
	uint64_t total;
	uint64_t least;
};

/* Draws the children of @node in row @depth, starting at @left percent of the width. */
static void print_flame_boxes(const struct flame_drawing *drawing, const struct flame_node *node,
			      size_t depth, double left)
{
	array_for_each(each, &node->children) {
		const struct flame_node *child = *each;
		double width = 100 * (double)child->total / (double)drawing->total;

		if (child->total >= drawing->least) {
			fprintf(drawing->to,
				"<span style=\"left:%.3f%%;width:%.3f%%;top:%.1fem;--hue:%d\" title=\"",
				left, width, 1.5 * (double)depth,
				child->is_data ? DATA_HUE :
						 (int)(hash_string(child->name) % FLAME_HUES));
			escape_html(drawing->to, child->name);
			fprintf(drawing->to, ": %.1f%%\">", width);
			escape_html(drawing->to, label_short(drawing->view, child->name));
			fputs("</span>\n", drawing->to);
			print_flame_boxes(drawing, child, depth + 1, left);
		}
		left += width;
	}
}

static void print_flame_graph(FILE *to, const struct view *view)
{
	const struct flame_node *root = flame_build(view);
	struct flame_drawing drawing = { .to = to,
					 .view = view,
					 .total = root->total,
					 .least = (uint64_t)(FLAME_MIN_SHARE *
							     (double)root->total) };

	fprintf(to,
		"<h2>Flame graph</h2>\n<p>Each function is above those that it calls, and the data is in blue. The width is the share of the %s.</p>\n",
		label_key(view, 0));
	fprintf(to, "<div class=\"flame\"><div style=\"height:%.1fem\">\n",
		1.5 * (double)flame_depth(root, drawing.least));
	print_flame_boxes(&drawing, root, 0, 0);
	fputs("</div></div>\n", to);
}

static void print_top(FILE *to, const struct view *view, const char *title)
{
	fputs(head, to);
	print_element(to, "title", "", title);
	print_element(to, "h1", "", title);
	if (label_simulated(view))
		print_element(to, "p", " class=\"simulated\"", label_simulated(view));
}

void report_html(const struct view *view, const struct annotations *annotations,
		 const char *subject, struct output *out)
{
	FILE *to = out->file;

	print_top(to, view, label(view, "evsrc mem: %s", subject));
	print_element(to, "p", "", label_headline(view));
	print_findings(to, view);
	for (enum section_kind kind = 0; kind < nr_sections(view); kind++) {
		bool is_cut = kind == SECTION_CACHELINES && view->opts.limits.min_share > 0;
		struct section section = { 0 };

		if (kind == SECTION_CHAINS)
			print_flame_graph(to, view);
		section_fill(&section, view, kind,
			     is_cut ? &(struct row_limits){ .max_rows = SHARING_ROWS } : ALL_ROWS);
		print_section(to, &section, "h2");
	}
	print_types(to, view);
	print_maps(to, view);
	if (annotations) {
		fputs("<h2>Code</h2>\n", to);
		array_for_each(annotation, &annotations->list)
			print_annotation(to, view, annotation, true);
	} else {
		print_hot_functions(to, view);
	}
	fputs("</html>\n", to);
}

/* Two bars for each of the first rows, all on the scale of the largest weight. */
static void print_change_bars(FILE *to, const struct view *view, const struct diff_rows *rows)
{
	size_t count = 0;
	uint64_t largest = 0;

	for (; count < min(rows->list.count, (size_t)DRAWN_CHANGES) &&
	       rows->list.at[count]->is_significant;
	     count++) {
		largest = max(largest, rows->list.at[count]->sides[BEFORE].weight);
		largest = max(largest, rows->list.at[count]->sides[AFTER].weight);
	}
	if (!count)
		return;
	fputs("<h3>What changed beyond the noise; the grey bar is before, and the one below it is after.</h3>\n<div class=\"changes\">\n",
	      to);
	for (size_t i = 0; i < count; i++) {
		const struct diff_row *row = rows->list.at[i];

		print_element(to, "span", "", label_short(view, diff_row_name(row)));
		fprintf(to,
			"<span><i style=\"width:%.1f%%\"></i><i class=\"%s\" style=\"width:%.1f%%\"></i></span>\n",
			100 * (double)row->sides[BEFORE].weight / (double)largest,
			diff_row_change(row) > 0 ? "more" : "less",
			100 * (double)row->sides[AFTER].weight / (double)largest);
	}
	fputs("</div>\n", to);
}

void report_diff_html(const struct diff *diff, const struct row_limits *limits, const char *subject,
		      struct output *out)
{
	const struct view *view = diff->views[BEFORE];
	FILE *to = out->file;

	print_top(to, view, label(view, "evsrc diff: %s", subject));
	print_element(to, "p", "", label_diff_side(diff, BEFORE));
	print_element(to, "p", "", label_diff_side(diff, AFTER));
	print_element(to, "p", " style=\"font-weight:bold\"", label_diff_total(diff));
	if (diff->limit_percent >= 0)
		print_element(to, "p", "",
			      label(view, "The gate allows a growth of %g%%, and %s.",
				    diff->limit_percent, diff->fails ? "FAILS" : "passes"));
	for (size_t i = 0; i < NR_DIFF_SECTIONS; i++) {
		struct section section = { 0 };

		section_of_diff(&section, diff, i, limits);
		print_section(to, &section, "h2");
		if (i < NR_DIFF_TABLES)
			print_change_bars(to, view, &diff->tables[i]);
	}
	fputs("</html>\n", to);
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "formats/type_sections.h"

#include <inttypes.h>
#include <string.h>

#include "print/units.h"

#define SHOWN_FIELDS 4

static const char *list_fields(const struct view *view, const struct type_row *row)
{
	const char *text = "";

	for (size_t i = 0; i < min(row->fields.count, (size_t)SHOWN_FIELDS); i++)
		text = label(view, "%s%s.%s", text, i ? " " : "", row->fields.at[i].name);
	return label(view, "%s%s", text, row->fields.count > SHOWN_FIELDS ? " .." : "");
}

static const char *name_with_alias(const struct view *view, const struct evsrc_type *type)
{
	return label_short(view, strstr(type->name, type->short_name) || strchr(type->name, ':') ?
					 type->name :
					 type->short_name);
}

void fill_types(struct section_builder *builder)
{
	const struct view *view = builder->view;
	uint64_t typed = 0;

	array_for_each(row, &view->types.list)
		typed += row->ranked.cost.samples;
	builder->section->title = "Types";
	if (typed)
		builder->section->title =
			label(view, "Types (%s of the samples have one)",
			      units_share(view->pool, typed, view->totals->cost.samples));
	builder->section->empty =
		"no sample has one; they need debug data (-g) and exact instructions";
	add_share_columns(builder, &view->totals->cost);
	add_column(builder, "type", ALIGN_SHRINK_MIDDLE);
	add_column(builder, "size", ALIGN_RIGHT);
	add_column(builder, "fields", ALIGN_SHRINK);
	add_column(builder, "mostly at", ALIGN_SHRINK_MIDDLE);
	for_each_shown(row, &view->types.list, builder) {
		start_row(builder, row->main_cell->stack->code, &row->ranked.cost);
		add_cell(builder,
			 label(view, "%s%s",
			       row->likely_samples > row->ranked.cost.samples / 2 ? "~" : "",
			       name_with_alias(view, row->type)));
		add_cell(builder, units_size(view->pool, row->type->size));
		add_cell(builder, list_fields(view, row));
		add_cell(builder, label_line(view, row->main_cell->stack->code));
	}
}

static void add_member_columns(struct section_builder *builder, const struct layout *layout)
{
	add_share_columns(builder, &layout->type->ranked.cost);
	add_column(builder, "line", ALIGN_RIGHT);
	add_column(builder, "offset", ALIGN_RIGHT);
	add_column(builder, "size", ALIGN_RIGHT);
	add_column(builder, "field", ALIGN_SHRINK_MIDDLE);
	add_column(builder, "type", ALIGN_SHRINK_MIDDLE);
	add_column(builder, "written by", ALIGN_SHRINK);
}

static void add_place(struct section_builder *builder, uint64_t offset, uint64_t size)
{
	uint64_t first = offset / CACHE_LINE_BYTES,
		 last = (offset + size - !!size) / CACHE_LINE_BYTES;
	const struct view *view = builder->view;

	add_cell(builder, first == last ? label(view, "%" PRIu64, first) :
					  label(view, "%" PRIu64 "-%" PRIu64, first, last));
	add_cell(builder, label(view, "%" PRIu64, offset));
	add_cell(builder, label(view, "%" PRIu64, size));
}

static const char *writers_of(const struct view *view, const struct layout_row *row)
{
	const char *function =
		row->main_write ? label_function(view, row->main_write->stack->code) : "";

	if (row->writers.ids.count == 1)
		return label(view, "%s, thread %d", function, (int)*row->writers.ids.at);
	return row->writers.ids.count ?
		       label(view, "%s, %zu threads", function, row->writers.ids.count) :
		       function;
}

static void add_member(struct section_builder *builder, const struct layout_row *row)
{
	const struct view *view = builder->view;

	start_row(builder, NULL, &row->ranked.cost);
	add_place(builder, row->member.offset, row->member.size);
	add_cell(builder, row->member.name);
	add_cell(builder, label(view, "%s%s%s", row->starts_line ? "alignas(64) " : "",
				label_short(view, row->member.type->name),
				row->member.bits ? " (bits)" : ""));
	add_cell(builder, writers_of(view, row));
}

static void add_past_end(struct section_builder *builder, const struct type_row *type)
{
	start_row(builder, NULL, &type->past_end);
	add_cell(builder, "");
	add_cell(builder, label(builder->view, "%" PRIu64, type->type->size));
	add_cell(builder, "");
	add_cell(builder, "~(past the end)");
	add_cell(builder, "");
	add_cell(builder, "");
}

static const char *title_of_proposal(const struct view *view, const struct layout *layout)
{
	const char *change = label(view, "%" PRIu64 " in place of %" PRIu64, layout->lines_after,
				   layout->lines_before);
	const char *size = units_size(view->pool, layout->proposed_size);

	switch (layout->proposal) {
	case PROPOSE_ORDER:
		return label(view, "A better order (%s); cache lines with hot fields: %s", size,
			     change);
	case PROPOSE_PARTING:
		return label(view, "The writers apart (%s); cache lines that they share: %s", size,
			     change);
	case PROPOSE_SPLIT:
		return label(
			view,
			"The hot fields in an array of their own (%s each); cache lines for %d: %s",
			size, SPLIT_ELEMENTS, change);
	default:
		return "A better order";
	}
}

void sections_of_layout(struct section *members, struct section *proposal, const struct view *view,
			const struct layout *layout)
{
	static const char *const obstacles[] = {
		[NO_OBSTACLE] = "none would touch fewer cache lines",
		[OBSTACLE_OVERLAP] = "none, since its fields overlap",
		[OBSTACLE_UNLISTED] =
			"none, since it has a virtual base or an empty member, which is not listed",
		[OBSTACLE_PACKED] = "none, since it is packed",
		[OBSTACLE_CONTENTION] =
			"none, since threads contend within one field; give each thread a line of its own",
	};
	struct section_builder builder = { .section = members, .view = view };
	const struct evsrc_type *type = layout->type->type;

	members->title = label(view, "%s: %" PRIu64 " bytes, %s samples",
			       label_short(view, type->name), type->size,
			       units_count(view->pool, layout->type->ranked.cost.samples));
	members->empty = "it has no fields";
	add_member_columns(&builder, layout);
	array_for_each(row, &layout->rows.list) {
		add_member(&builder, row);
		if (!row->hole)
			continue;
		start_row(&builder, NULL, &(struct cost){ 0 });
		add_place(&builder, row->member.offset + row->member.size, row->hole);
		add_cell(&builder, row == &layout->rows.list.at[layout->rows.list.count - 1] ?
					   "(padding)" :
					   "(hole)");
		add_cell(&builder, "");
		add_cell(&builder, "");
	}
	if (layout->type->past_end.samples)
		add_past_end(&builder, layout->type);
	builder.section = proposal;
	proposal->title = title_of_proposal(view, layout);
	proposal->empty = obstacles[layout->obstacle];
	if (layout->proposal == PROPOSE_NOTHING)
		return;
	add_member_columns(&builder, layout);
	array_for_each(row, &layout->proposed.list)
		add_member(&builder, row);
}

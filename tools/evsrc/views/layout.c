// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Lines are counted as pahole counts them: for an object that starts at the start of a line.
 * Threads that contend are parted first. Else the hot members go to the front, if they then take
 * fewer lines; or to an array of their own, if they are at most half of the type.
 */
#include "views/layout.h"

#include <string.h>

/* A member is hot if it has this fraction of the samples within the type. */
#define HOT_DIVISOR 50

static uint64_t round_up(uint64_t size, uint64_t alignment)
{
	return alignment ? (size + alignment - 1) / alignment * alignment : size;
}

static uint64_t end_of(const struct layout_row *row)
{
	return row->member.offset + row->member.size;
}

static int compare_offsets(const void *left, const void *right)
{
	const struct layout_row *a = left, *b = right;

	return compare_numbers(a->member.offset, b->member.offset) ?:
		       compare_numbers(a->ranked.position, b->ranked.position);
}

static void add_members(const struct view *view, struct layout *layout)
{
	const struct evsrc_type *type = layout->type->type;
	struct layout_row row = { 0 }, *last = NULL;

	for (; evsrc_type_member(type, row.ranked.position, &row.member); row.ranked.position++) {
		if (row.member.bits && last && last->member.bits) {
			last->member.name = pool_printf(view->pool, "%s|%s", last->member.name,
							row.member.name ?: "");
			last->member.size = end_of(&row) - last->member.offset;
			continue;
		}
		row.is_pinned = row.member.is_base ||
				(row.member.name && text_after(row.member.name, "_vptr"));
		row.member.name = row.member.name ?: row.member.is_base ? "(base)" : "(anonymous)";
		last = array_push(view->pool, &layout->rows.list);
		*last = row;
	}
	array_sort(&layout->rows.list, compare_offsets);
	for (size_t i = 0; i < layout->rows.list.count; i++) {
		struct layout_row *each = &layout->rows.list.at[i];
		uint64_t next = i + 1 < layout->rows.list.count ? each[1].member.offset :
								  type->size;

		if (next < end_of(each) && !each->member.is_base)
			layout->obstacle = OBSTACLE_OVERLAP;
		else if (!layout->obstacle &&
			 ((each->member.bits ? 0 : each->member.offset) | type->size) %
				 each->member.alignment)
			layout->obstacle = OBSTACLE_PACKED;
		each->hole = next - min(next, end_of(each));
	}
	if (type->has_unlisted_members)
		layout->obstacle = OBSTACLE_UNLISTED;
	array_for_each(each, &layout->rows.list)
		if (layout->obstacle == OBSTACLE_OVERLAP || layout->obstacle == OBSTACLE_UNLISTED)
			each->hole = 0;
}

static void add_writers(const struct view *view, struct layout_row *row, const struct cell *cell)
{
	array_for_each(line, &view->cachelines)
		array_for_each(access, &line->line->accesses)
			if (access->cell == cell && access->kind & ACCESS_WRITE)
				threads_add(view, &row->writers, access->tid);
}

/* The members of a union have one offset, and are told apart by their names. */
static struct layout_row *row_of_field(const struct layout *layout, const struct field_row *field)
{
	struct layout_row *found = NULL;

	array_for_each(row, &layout->rows.list) {
		size_t length = strlen(row->member.name);

		if (!strncmp(field->name, row->member.name, length) &&
		    strchr(".[", field->name[length]))
			return row;
		if (field->offset - row->member.offset < row->member.size)
			found = row;
	}
	return found;
}

/* The timer sees only the first miss in a line, so the other fields that the loop uses count too. */
static void heat_neighbours(struct layout *layout, const struct field_row *field,
			    const struct cell *cell)
{
	struct evsrc_walk walk = evsrc_pc_walk(cell->stack->code);

	for (uint64_t bit = 0; bit < 2 * EVSRC_WALK_REACH; bit++)
		array_for_each(row, &layout->rows.list)
			row->is_hot |= walk.used[bit / 64] & BIT_ULL(bit % 64) &&
				       field->offset + bit - EVSRC_WALK_REACH - row->member.offset <
					       row->member.size;
}

static void add_costs(const struct view *view, struct layout *layout)
{
	uint64_t within = layout->type->ranked.cost.samples - layout->type->past_end.samples;

	array_for_each(field, &layout->type->fields) {
		struct layout_row *row = row_of_field(layout, field);

		if (!row)
			continue;
		cost_add(&row->ranked.cost, &field->ranked.cost);
		row->is_hot |= row->ranked.cost.samples * HOT_DIVISOR >= within;
		array_for_each(cell, &field->cells) {
			if ((*cell)->writes > (row->main_write ? row->main_write->writes : 0))
				row->main_write = *cell;
			add_writers(view, row, *cell);
			if ((*cell)->cost.samples * HOT_DIVISOR >= within &&
			    !strchr(field->name, '['))
				heat_neighbours(layout, field, *cell);
		}
	}
}

/* Equal for members that the same threads write, and 0 if no threads contend for it. */
static uint64_t writers_key(const struct layout_row *row)
{
	uint64_t key = 0;

	array_for_each(tid, &row->writers.ids)
		key += hash_index((uint64_t)*tid, 0, BIT_ULL(32)) + 1;
	return key;
}

static uint64_t hot_lines(const struct layout_rows *rows)
{
	uint64_t lines = 0, counted_to = 0;

	array_for_each(row, &rows->list) {
		uint64_t first = max(counted_to, row->member.offset / CACHE_LINE_BYTES);

		if (!row->is_hot)
			continue;
		counted_to = (end_of(row) - !!row->member.size) / CACHE_LINE_BYTES + 1;
		lines += counted_to - first;
	}
	return lines;
}

/* The lines in which a member that threads write lies beside a hot one that they do not. */
static uint64_t contended_lines(const struct layout_rows *rows)
{
	const struct layout_row *last = NULL;
	uint64_t lines = 0, counted = UINT64_MAX;

	array_for_each(row, &rows->list) {
		uint64_t line = row->member.offset / CACHE_LINE_BYTES;

		if (!row->is_hot && !writers_key(row))
			continue;
		if (last && (end_of(last) - 1) / CACHE_LINE_BYTES == line && line != counted &&
		    writers_key(last) != writers_key(row)) {
			lines++;
			counted = line;
		}
		last = row;
	}
	return lines;
}

static unsigned int group_of(const struct layout_row *row, bool parts_writers)
{
	if (row->is_pinned)
		return 0;
	if (row->member.is_open)
		return 4;
	if (parts_writers && writers_key(row))
		return 3;
	return row->is_hot ? 1 : 2;
}

/* Within a group, falling alignment leaves no holes. */
static int compare_places(const void *left, const void *right, void *ctx)
{
	const struct layout_row *a = left, *b = right;
	bool parts_writers = *(bool *)ctx;
	int order = compare_numbers(group_of(a, parts_writers), group_of(b, parts_writers));

	if (!order && parts_writers)
		order = compare_numbers(writers_key(a), writers_key(b));
	if (!order && !a->is_pinned)
		order = compare_numbers(b->member.alignment, a->member.alignment);
	return order ?: compare_offsets(a, b);
}

static void arrange(const struct view *view, struct layout *layout, enum proposal proposal)
{
	bool parts_writers = proposal == PROPOSE_PARTING;
	struct layout_rows *rows = &layout->proposed;
	uint64_t end = 0, alignment = 1, key = 0;

	layout->proposal = proposal;
	rows->list.count = 0;
	array_for_each(row, &layout->rows.list)
		if (proposal != PROPOSE_SPLIT || row->is_hot)
			array_append(view->pool, &rows->list, *row);
	if (rows->list.count)
		qsort_r(rows->list.at, rows->list.count, sizeof(*rows->list.at), compare_places,
			&parts_writers);
	array_for_each(row, &rows->list) {
		uint64_t wanted;

		row->starts_line = parts_writers && !row->is_pinned && writers_key(row) != key;
		wanted = row->starts_line ? CACHE_LINE_BYTES : row->member.alignment;
		key = writers_key(row);
		alignment = max(alignment, wanted);
		row->member.offset = round_up(end, wanted);
		end = end_of(row);
	}
	layout->proposed_size = round_up(end, alignment);
}

/* Such a type is no element of an array, so it cannot be split into two. */
static bool has_more_after_it(const struct layout *layout)
{
	return layout->rows.list.at[layout->rows.list.count - 1].member.is_open ||
	       layout->type->past_end.samples * HOT_DIVISOR >= layout->type->ranked.cost.samples;
}

static void propose(const struct view *view, struct layout *layout)
{
	uint64_t size = layout->type->type->size;

	arrange(view, layout, PROPOSE_PARTING);
	layout->lines_before = contended_lines(&layout->rows);
	layout->lines_after = contended_lines(&layout->proposed);
	if (layout->lines_after < layout->lines_before)
		return;
	array_for_each(row, &layout->rows.list) {
		if (row->writers.ids.count < 2)
			continue;
		layout->proposal = PROPOSE_NOTHING;
		layout->obstacle = OBSTACLE_CONTENTION;
		return;
	}
	arrange(view, layout, PROPOSE_ORDER);
	layout->lines_before = hot_lines(&layout->rows);
	layout->lines_after = hot_lines(&layout->proposed);
	if (layout->lines_after < layout->lines_before)
		return;
	arrange(view, layout, PROPOSE_SPLIT);
	layout->lines_before = min(layout->lines_before * SPLIT_ELEMENTS,
				   size * SPLIT_ELEMENTS / CACHE_LINE_BYTES);
	layout->lines_after = min(layout->lines_after * SPLIT_ELEMENTS,
				  layout->proposed_size * SPLIT_ELEMENTS / CACHE_LINE_BYTES);
	if (!layout->proposed_size || has_more_after_it(layout) ||
	    layout->lines_after * 2 > layout->lines_before)
		layout->proposal = PROPOSE_NOTHING;
}

/* Equal but for white space. */
static bool same_words(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, " \t");
		b += strspn(b, " \t");
		if (*a != *b || !*a)
			return *a == *b;
	}
}

static bool is_called(const struct view *view, const char *name, const char *typed)
{
	return same_words(name, typed) ||
	       same_words(pool_strndup(view->pool, name, strcspn(name, "<")), typed);
}

static const char *without_keyword(const char *name)
{
	return text_after(name, "struct ")	  ?:
		       text_after(name, "class ") ?:
		       text_after(name, "union ") ?:
						    name;
}

/* The keyword, the namespace and the arguments of a template may be left out. */
static bool has_name(const struct view *view, const struct evsrc_type *type, const char *typed)
{
	typed = without_keyword(typed + strspn(typed, " \t:"));
	return *typed && (is_called(view, without_keyword(type->name), typed) ||
			  is_called(view, type->short_name, typed));
}

const struct layout *layout_of_type(const struct view *view, const struct type_row *type)
{
	struct layout *layout = pool_alloc(view->pool, sizeof(*layout));

	layout->type = type;
	add_members(view, layout);
	add_costs(view, layout);
	if (!layout->obstacle)
		propose(view, layout);
	return layout;
}

const struct layout *layout_of_name(const struct view *view, struct suggestion *name)
{
	array_for_each(type, &view->types.list) {
		if (!type->type->is_record)
			continue;
		suggestion_offer(name, type->type->short_name);
		if (has_name(view, type->type, name->typed))
			return layout_of_type(view, type);
	}
	return NULL;
}

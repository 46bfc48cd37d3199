// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A type comes from the debug data at the instruction. Where that has none, a heap block has the
 * type that other instructions show for the blocks of its site, if they agree with its size, with
 * the offsets that were sampled, and with each other.
 */
#include "views/types.h"

#include <string.h>

#include "views/blame.h"
#include "views/waits.h"

#define BLOCK_TYPE_MIN_PERCENT 90
/* A row is named after an access that has this fraction of it. */
#define ROW_TYPE_DIVISOR 3
/* The screen does not read a function's debug data for less than this fraction of an object. */
#define SHOWN_CELL_DIVISOR 100

struct block_votes {
	const struct evsrc_type *type; /* of the cell with the most samples */
	uint64_t most;
	uint64_t agreeing;
	uint64_t all;
	bool is_array; /* the type was also seen after the block's first element */
};

static bool same_type(const struct evsrc_type *a, const struct evsrc_type *b)
{
	return a == b || (a->size == b->size && a->shape == b->shape && !strcmp(a->name, b->name));
}

static const struct evsrc_access *access_of(const struct cell *cell)
{
	return cell_is_access(cell) ? evsrc_pc_access(cell->stack->code) : NULL;
}

static bool is_in_block(const struct cell *cell)
{
	return cell->object &&
	       (cell->object->allocated_at || cell->object->kind == EVSRC_OBJECT_RANGE) &&
	       cell->evidence != LIKELY_OBJECT;
}

static bool fits_block(const struct cell *cell, const struct evsrc_access *access)
{
	uint64_t size = access->type->size;

	return access->type->is_record && size && !(cell->object->size % size) &&
	       cell->offsets.lowest % size - access->offset < access->size &&
	       cell->offsets.highest % size - access->offset < access->size;
}

static void vote(struct view *view, const struct cell *cell, bool is_counting)
{
	const struct evsrc_access *access = is_in_block(cell) ? access_of(cell) : NULL;
	struct block_votes *votes = hash_get(&view->block_types, (uintptr_t)cell->object, 0);

	if (!access || access->is_past_end)
		return;
	if (!votes) {
		votes = pool_alloc(view->pool, sizeof(*votes));
		hash_put(view->pool, &view->block_types, (uintptr_t)cell->object, 0, votes);
	}
	if (is_counting) {
		votes->all += cell->cost.samples;
		if (!votes->type || !fits_block(cell, access) ||
		    !same_type(votes->type, access->type))
			return;
		votes->agreeing += cell->cost.samples;
		votes->is_array |= cell->offsets.highest >= access->type->size;
	} else if (cell->cost.samples > votes->most && fits_block(cell, access)) {
		votes->most = cell->cost.samples;
		votes->type = access->type;
	}
}

void view_find_block_types(struct view *view)
{
	const struct cell *cell;

	for (int is_counting = 0; is_counting <= 1; is_counting++)
		for (size_t i = 0; (cell = profile_cell(view->profile, i)); i++)
			vote(view, cell, is_counting);
}

/* A header's size may divide that of its block by chance, and the rest is then no second header. */
static const struct evsrc_type *type_from_block(const struct view *view, const struct cell *cell,
						const struct evsrc_access *access)
{
	const struct block_votes *votes =
		is_in_block(cell) ? hash_get(&view->block_types, (uintptr_t)cell->object, 0) : NULL;

	if (!votes || !votes->type || votes->agreeing * 100 < votes->all * BLOCK_TYPE_MIN_PERCENT)
		return NULL;
	if (access && (!access->is_past_end || same_type(access->type, votes->type)))
		return NULL;
	return votes->is_array || cell->offsets.highest < votes->type->size ? votes->type : NULL;
}

struct typed type_of_cell(const struct view *view, const struct cell *cell)
{
	const struct evsrc_access *access = access_of(cell);
	const struct evsrc_type *of_block;
	struct typed typed = { .is_likely = true };

	/* The program has said what its range holds. */
	if (is_in_block(cell) && cell->object->type && cell->object->type->is_record) {
		evsrc_type_access(cell->object->type, cell->offsets, &typed.access);
		typed.is_likely = cell->evidence != SEEN;
		if (typed.access.field || !access || !access->type->is_record ||
		    access->is_past_end)
			return typed;
	}
	of_block = type_from_block(view, cell, access);
	if (of_block) {
		evsrc_type_access(of_block, cell->offsets, &typed.access);
		return typed;
	}
	if (!access)
		return (struct typed){ 0 };
	return (struct typed){ .access = *access,
			       .is_likely = access->is_guess ||
					    cell->exact * 2 < cell->cost.samples };
}

struct typed type_of_row(const struct view *view, const struct code_row *row)
{
	ARRAY(struct typed_cost {
		struct ranked ranked;
		struct typed typed;
	})
	list = { 0 };
	struct typed best = { 0 };

	array_for_each(site, &row->sites) {
		for (size_t i = 0; i < (*site)->nr_cells; i++) {
			struct typed typed = type_of_cell(view, (*site)->cells[i]);
			size_t at = 0;

			if (!typed.access.type)
				continue;
			while (at < list.count &&
			       strcmp(list.at[at].typed.access.text, typed.access.text) != 0)
				at++;
			if (at == list.count)
				array_push(view->pool, &list)->typed = typed;
			list.at[at].typed.is_likely &= typed.is_likely;
			cost_add(&list.at[at].ranked.cost, &(*site)->cells[i]->cost);
		}
	}
	if (list.count && rows_rank(view, &list) &&
	    list.at->ranked.cost.samples * ROW_TYPE_DIVISOR >= row->ranked.cost.samples)
		best = list.at->typed;
	pool_free(view->pool, list.at);
	return best;
}

static struct field_row *get_field(const struct view *view, struct type_row *row,
				   const struct evsrc_access *access)
{
	struct field_row *added;

	array_for_each(field, &row->fields)
		if (!strcmp(field->name, access->field))
			return field;
	added = array_push(view->pool, &row->fields);
	*added = (struct field_row){ .name = access->field,
				     .offset = access->offset,
				     .size = access->size };
	return added;
}

static void add_cell(const struct view *view, struct type_rows *rows, struct hash *numbers,
		     const struct cell *cell)
{
	struct typed typed = type_of_cell(view, cell);
	const struct evsrc_type *type = typed.access.type;
	struct field_row *field;
	struct type_row *row;
	uintptr_t number;

	if (!type)
		return;
	number = (uintptr_t)hash_get(numbers, hash_string(type->name), type->size + type->shape);
	if (!number) {
		array_push(view->pool, &rows->list)->type = type;
		number = rows->list.count;
		hash_put(view->pool, numbers, hash_string(type->name), type->size + type->shape,
			 (void *)number);
	}
	row = &rows->list.at[number - 1];
	cost_add(&row->ranked.cost, &cell->cost);
	row->likely_samples += typed.is_likely ? cell->cost.samples : 0;
	if (!row->main_cell || costs_more(view, &cell->cost, &row->main_cell->cost))
		row->main_cell = cell;
	if (typed.access.is_past_end)
		cost_add(&row->past_end, &cell->cost);
	if (!typed.access.field)
		return;
	field = get_field(view, row, &typed.access);
	cost_add(&field->ranked.cost, &cell->cost);
	array_append(view->pool, &field->cells, cell);
}

static void rank(const struct view *view, struct type_rows *rows)
{
	if (rows->list.count)
		rows_rank(view, &rows->list);
	array_for_each(row, &rows->list)
		if (row->fields.count)
			rows_rank(view, &row->fields);
}

void add_object_type(const struct view *view, struct object_row *row)
{
	uint64_t least = view->opts.by_instruction ? 0 :
						     row->ranked.cost.samples / SHOWN_CELL_DIVISOR;
	struct type_rows rows = { 0 };
	struct hash numbers = { 0 };
	struct cost all = { 0 };

	for (size_t i = 0; i < row->nr_cells; i++) {
		cost_add(&all, &row->cells[i]->cost);
		if (row->cells[i]->cost.samples >= least &&
		    !type_of_cell(view, row->cells[i]).access.is_past_end)
			add_cell(view, &rows, &numbers, row->cells[i]);
	}
	rank(view, &rows);
	row->type = row->object->type;
	if (!rows.list.count || !is_majority(view, &rows.list.at->ranked.cost, &all))
		return;
	/* A pointer to one member of a variable does not tell the variable's type. */
	if (row->object->type_name && (!row->type || !same_type(row->type, rows.list.at->type)))
		return;
	if (row->object->kind != EVSRC_OBJECT_STACK &&
	    (rows.list.at->type->is_record || !row->members.count))
		row->type = rows.list.at->type;
	if (row->object->is_variable || !row->type)
		return;
	array_for_each(field, &rows.list.at->fields)
		array_append(view->pool, &row->members,
			     ((struct member_row){
				     .ranked = field->ranked,
				     .path = pool_printf(view->pool, ".%s", field->name) }));
}

/* The time of an access that stays in cache goes to its rivals, as it does among the objects. */
void view_add_types(struct view *view)
{
	struct hash numbers = { 0 };
	const struct cell *cell;

	for (size_t i = 0; (cell = profile_cell(view->profile, i)); i++) {
		if (wait_of(view, cell) != WAIT_FOR_RIVAL) {
			add_cell(view, &view->types, &numbers, cell);
			continue;
		}
		for_each_blamed_rival(rival, cell)
			add_cell(view, &view->types, &numbers, *rival);
	}
	rank(view, &view->types);
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Entries are matched by their ids, which have no lines and no addresses. Those that are left are
 * matched by their loose ids. The heap sites of one function share an id, and are then paired by
 * their names if the lines have not moved, or else in the order of the source. A site with no
 * samples is in neither list, so the order alone can mislead. Where neither way is safe they become
 * one row, since a wrong pair would show a change that is not there.
 */
#include "views/matching.h"

#include <string.h>

/* Lines are taken not to have moved if the sites of equal name and size have this much of the weight. */
#define UNMOVED_MIN_SHARE 0.9

/* Entries with one id, in the order of their lines. */
struct group {
	struct match_entry **at[NR_SIDES];
	size_t count[NR_SIDES];
};

struct matcher {
	struct pool *pool;
	bool is_loose;
	struct diff_rows rows;
};

/* NULL for an entry that takes no part in this round. */
static const char *key_of(const struct matcher *matcher, const struct match_entry *entry)
{
	if (entry->row)
		return NULL;
	return matcher->is_loose ? entry->loose_id : entry->id;
}

static int compare_entries(const void *left, const void *right, void *matcher)
{
	const struct match_entry *a = *(const struct match_entry *const *)left,
				 *b = *(const struct match_entry *const *)right;
	const char *key = key_of(matcher, a), *other = key_of(matcher, b);
	int order;

	if (!key || !other)
		return !key - !other;
	order = strcmp(key, other);
	if (order)
		return order;
	if (a->side != b->side)
		return compare_numbers(a->side, b->side);
	if (a->line != b->line)
		return compare_numbers((unsigned int)a->line, (unsigned int)b->line);
	order = strcmp(a->name, b->name);
	return order ? order : strcmp(a->id, b->id);
}

/* With no @row, it makes one. Returns the row. */
static struct diff_row *put_in_row(struct matcher *matcher, struct diff_row *row,
				   struct match_entry *entry)
{
	if (!row) {
		row = pool_alloc(matcher->pool, sizeof(*row));
		array_append(matcher->pool, &matcher->rows.list, row);
	}
	row->names[entry->side] = entry->name;
	row->id = entry->id;
	row->is_of_kernel = entry->is_of_kernel;
	estimate_add(&row->sides[entry->side], &entry->estimate);
	entry->row = row;
	return row;
}

static void pair(struct matcher *matcher, struct match_entry *before, struct match_entry *after)
{
	put_in_row(matcher, put_in_row(matcher, NULL, before), after);
}

/* The entry of the other side with the same name and size, or NULL. */
static struct match_entry *find_twin(const struct group *group, const struct match_entry *entry)
{
	enum side side = entry->side == BEFORE ? AFTER : BEFORE;

	for (size_t i = 0; i < group->count[side]; i++) {
		struct match_entry *other = group->at[side][i];

		if (!other->row && other->line == entry->line && other->size == entry->size &&
		    !strcmp(other->name, entry->name))
			return other;
	}
	return NULL;
}

static bool mostly_has_twins(const struct group *group, enum side side)
{
	double all = 0, with_twin = 0;

	for (size_t i = 0; i < group->count[side]; i++) {
		const struct match_entry *entry = group->at[side][i];

		all += (double)entry->estimate.weight;
		with_twin += find_twin(group, entry) ? (double)entry->estimate.weight : 0;
	}
	return with_twin >= all * UNMOVED_MIN_SHARE;
}

/* With one on each side, the size is free to change. */
static bool agrees_in_order(const struct group *group)
{
	size_t count = group->count[BEFORE];
	bool has_same_sizes = true, has_same_names = true;

	if (count != group->count[AFTER])
		return false;
	for (size_t i = 0; i < count; i++) {
		has_same_sizes &= group->at[BEFORE][i]->size == group->at[AFTER][i]->size;
		has_same_names &= !strcmp(group->at[BEFORE][i]->name, group->at[AFTER][i]->name);
	}
	return count == 1 || has_same_sizes || has_same_names;
}

static double common_weight(const struct match_entry *a, const struct match_entry *b)
{
	return b ? (double)min(a->estimate.weight, b->estimate.weight) : 0;
}

/* Both sides have as many entries. */
static bool fits_better_by_name(const struct group *group)
{
	double in_order = 0, by_name = 0;

	for (size_t i = 0; i < group->count[BEFORE]; i++) {
		const struct match_entry *entry = group->at[BEFORE][i];

		in_order += common_weight(entry, group->at[AFTER][i]);
		by_name += common_weight(entry, find_twin(group, entry));
	}
	return by_name > in_order;
}

static void merge(struct matcher *matcher, const struct group *group)
{
	struct diff_row *row = NULL;

	for (enum side side = 0; side < NR_SIDES; side++) {
		for (size_t i = 0; i < group->count[side]; i++) {
			row = put_in_row(matcher, row, group->at[side][i]);
			row->names[side] = group->at[side][i]->group_name ?: row->names[side];
		}
	}
}

static void match_group(struct matcher *matcher, const struct group *group)
{
	if (!group->count[BEFORE] || !group->count[AFTER])
		return;
	if (agrees_in_order(group) && !fits_better_by_name(group)) {
		for (size_t i = 0; i < group->count[BEFORE]; i++)
			pair(matcher, group->at[BEFORE][i], group->at[AFTER][i]);
	} else if (mostly_has_twins(group, BEFORE) && mostly_has_twins(group, AFTER)) {
		for (size_t i = 0; i < group->count[BEFORE]; i++) {
			struct match_entry *twin = find_twin(group, group->at[BEFORE][i]);

			if (twin)
				pair(matcher, group->at[BEFORE][i], twin);
		}
	} else {
		merge(matcher, group);
	}
}

static void match_round(struct matcher *matcher, struct match_entries *entries)
{
	struct match_entry **next = entries->list.at, **end = next + entries->list.count;
	const char *key;

	qsort_r(next, entries->list.count, sizeof(struct match_entry *), compare_entries, matcher);
	while (next < end && (key = key_of(matcher, *next))) {
		struct group group = { .at[BEFORE] = next };

		for (; next < end && key_of(matcher, *next) && !strcmp(key_of(matcher, *next), key);
		     next++)
			group.count[(*next)->side]++;
		group.at[AFTER] = group.at[BEFORE] + group.count[BEFORE];
		match_group(matcher, &group);
	}
}

struct diff_rows match_entries(struct pool *pool, struct match_entries *entries)
{
	struct matcher matcher = { .pool = pool };

	if (!entries->list.count)
		return matcher.rows;
	match_round(&matcher, entries);
	matcher.is_loose = true;
	match_round(&matcher, entries);
	array_for_each(entry, &entries->list)
		if (!(*entry)->row)
			put_in_row(&matcher, NULL, *entry);
	return matcher.rows;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Samples arrive like the events of a Poisson process, so the variance of a sum of their weights is
 * the sum of the squares of those. One rare slow load then makes its row as uncertain as it should.
 * Where a side has several recordings, the variance between those counts if it is larger.
 */
#include "views/diff.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "views/breakdown.h"
#include "views/matching.h"
#include "views/view.h"

/* A change is significant past at least this many standard errors. */
#define MIN_ERRORS 3.0
/* With many rows it takes more, so that at most one diff in this many has a row that is so by chance. */
#define CHANCE_DIVISOR 20
/* A row fails only if it is past the limit by this many standard errors. */
#define LIMIT_ERRORS 2.0
/*
 * The standard error between runs counts with this factor. A few runs give only a rough figure for
 * it, and in full it would let one odd run hide a row that is 50% slower.
 */
#define RUN_ERROR_FACTOR 0.5
/* Fewer samples than this say little of their own variance. */
#define FEW_SAMPLES 10
/* A row is gated from this share of the total on. */
#define GATED_MIN_SHARE 0.01
/* A row that had less than that share and fewer samples than this is new, or has only moved here. */
#define GATED_MIN_SAMPLES 30

struct diff_builder {
	struct diff *diff;
	struct pool *pool;
	struct hash texts;
	struct breakdown breakdowns[NR_SIDES];
	struct match_entries entries[NR_DIFF_TABLES];
	struct hash by_name[NR_SIDES][NR_DIFF_TABLES]; /* entries, by id and name */
	struct hash by_source[NR_SIDES]; /* the same, by the object, type or pc that they are of */
};

static struct match_entry *get_entry(struct diff_builder *builder, enum diff_table table,
				     const void *source, const struct match_entry *model)
{
	struct hash *by_name = &builder->by_name[model->side][table];
	uintptr_t id = (uintptr_t)hash_intern(builder->pool, &builder->texts, model->id);
	uintptr_t name = (uintptr_t)hash_intern(builder->pool, &builder->texts, model->name);
	struct match_entry *entry = hash_get(by_name, id, name);

	if (!entry) {
		entry = pool_memdup(builder->pool, model, sizeof(*model));
		hash_put(builder->pool, by_name, id, name, entry);
		array_append(builder->pool, &builder->entries[table].list, entry);
	}
	hash_put(builder->pool, &builder->by_source[model->side], (uintptr_t)source, table, entry);
	return entry;
}

/* Without the binary, the source file, the process's name and the size of the blocks. */
static const char *loose_id_of(struct pool *pool, const struct evsrc_object *object)
{
	const char *kind = evsrc_object_kind_name(object->kind), *name = object->name,
		   *owner = strstr(name, " of ");

	if (object->allocated_at)
		return object->allocated_at->function ?
			       pool_printf(pool, "site:%s", object->allocated_at->function) :
			       NULL;
	if (object->kind == EVSRC_OBJECT_RANGE)
		return NULL;
	if (object->kind == EVSRC_OBJECT_FILE)
		return pool_printf(pool, "%s:%s", kind, basename(name));
	return pool_printf(pool, "%s:%.*s", kind,
			   (int)(owner ? (size_t)(owner - name) : strlen(name)), name);
}

static struct match_entry *entry_of_object(struct diff_builder *builder, enum side side,
					   const struct evsrc_object *object)
{
	struct match_entry *entry =
		hash_get(&builder->by_source[side], (uintptr_t)object, DIFF_OBJECTS);
	struct match_entry model = { .side = side, .id = object->id, .name = object->name };
	const struct evsrc_frame *site = object->allocated_at;

	if (entry)
		return entry;
	model.loose_id = loose_id_of(builder->pool, object);
	if (site) {
		model.line = site->line;
		model.size = object->size;
		model.group_name = pool_printf(builder->pool, "blocks from %s",
					       site->function ?: "code with no symbol");
	}
	return get_entry(builder, DIFF_OBJECTS, object, &model);
}

static struct match_entry *entry_of_type(struct diff_builder *builder, enum side side,
					 const struct evsrc_type *type)
{
	struct match_entry *entry =
		hash_get(&builder->by_source[side], (uintptr_t)type, DIFF_TYPES);
	struct match_entry model = {
		.side = side, .id = type->name, .loose_id = type->name, .name = type->name
	};

	if (entry)
		return entry;
	/* Types with no name are told apart by their members. */
	if (strstr(type->name, "{...}"))
		model.id = pool_printf(builder->pool, "%s:%" PRIx64, type->name, type->shape);
	return get_entry(builder, DIFF_TYPES, type, &model);
}

static struct match_entry *entry_of_function(struct diff_builder *builder, enum side side,
					     const struct evsrc_pc *code)
{
	struct match_entry *entry =
		hash_get(&builder->by_source[side], (uintptr_t)code, DIFF_FUNCTIONS);
	struct match_entry model = { .side = side };

	if (entry)
		return entry;
	model.name =
		rows_frame_name(builder->diff->views[side], code, evsrc_pc_location(code)->own);
	model.id = pool_printf(builder->pool, "%s:%s", code->module->name, model.name);
	model.loose_id = model.name;
	model.is_of_kernel = code->module->kind == EVSRC_MODULE_KERNEL;
	return get_entry(builder, DIFF_FUNCTIONS, code, &model);
}

static void add_to_entry(struct match_entry *entry, struct estimate estimate, bool is_likely)
{
	estimate.likely_weight = is_likely ? estimate.weight : 0;
	estimate_add(&entry->estimate, &estimate);
}

static bool is_compared(const struct diff *diff, enum side side, const struct breakdown_row *part)
{
	return part->cell->cost.weights[diff->views[side]->ranking.order[0]] &&
	       (diff->has_kernel || part->stack.code->module->kind != EVSRC_MODULE_KERNEL);
}

static void add_recording(struct diff_builder *builder, enum side side)
{
	const struct view *view = builder->diff->views[side];
	size_t measure = view->ranking.order[0];

	builder->breakdowns[side] = breakdown_build(view);
	array_for_each(row, &builder->breakdowns[side].rows) {
		struct estimate part = { .weight = row->cost.weights[measure],
					 .samples = row->cost.samples };

		if (!is_compared(builder->diff, side, row))
			continue;
		part.variance = row->cell->spread->squares[measure] * (double)part.weight /
				(double)row->cell->cost.weights[measure];
		estimate_add(&builder->diff->total.sides[side], &part);
		add_to_entry(entry_of_function(builder, side, row->stack.code), part, false);
		if (row->object)
			add_to_entry(entry_of_object(builder, side, row->object), part,
				     row->object_is_likely);
		if (row->typed.access.type)
			add_to_entry(entry_of_type(builder, side, row->typed.access.type), part,
				     row->typed.is_likely);
	}
	/* A line may be shared in another measure alone, such as the stores. */
	array_for_each(line, &view->cachelines)
		entry_of_object(builder, side, line->accesses.at->object);
}

static size_t count_recordings(const struct diff *diff, enum side side)
{
	return profile_run(diff->views[side]->profile)->earlier_recordings + 1;
}

static void add_to_runs(struct diff_builder *builder, enum side side, struct diff_row *row,
			const struct breakdown_row *part)
{
	size_t measure = builder->diff->views[side]->ranking.order[0];
	double share =
		(double)part->cost.weights[measure] / (double)part->cell->cost.weights[measure];

	if (!row->runs[side])
		row->runs[side] = pool_calloc(builder->pool, count_recordings(builder->diff, side),
					      sizeof(double));
	array_for_each(each, &part->cell->spread->by_recording)
		if (each->weight.measure == measure)
			row->runs[side][each->recording] += share * (double)each->weight.value;
}

/* The entries have their rows by now. */
static void split_by_recording(struct diff_builder *builder, enum side side)
{
	if (count_recordings(builder->diff, side) == 1)
		return;
	array_for_each(part, &builder->breakdowns[side].rows) {
		if (!is_compared(builder->diff, side, part))
			continue;
		add_to_runs(builder, side, &builder->diff->total, part);
		add_to_runs(builder, side, entry_of_function(builder, side, part->stack.code)->row,
			    part);
		if (part->object)
			add_to_runs(builder, side,
				    entry_of_object(builder, side, part->object)->row, part);
		if (part->typed.access.type)
			add_to_runs(builder, side,
				    entry_of_type(builder, side, part->typed.access.type)->row,
				    part);
	}
}

/* The variance of the row's sum, as estimated from how its recordings differ. */
static double variance_of_runs(const struct diff *diff, const struct diff_row *row, enum side side)
{
	size_t count = count_recordings(diff, side);
	double mean = (double)row->sides[side].weight / (double)count, squares = 0;

	if (!row->runs[side])
		return 0;
	for (size_t i = 0; i < count; i++)
		squares += (row->runs[side][i] - mean) * (row->runs[side][i] - mean);
	return squares * (double)count / (double)(count - 1);
}

/* The weight that the samples which a recording has lost would have added to the row. */
static double lost_weight(const struct diff *diff, const struct diff_row *row, enum side side)
{
	const struct view *view = diff->views[side];

	return (double)row->sides[side].weight * (double)profile_run(view->profile)->lost /
	       (double)view->totals->cost.samples;
}

static double mean_weight(const struct diff *diff, enum side side)
{
	const struct estimate *total = &diff->total.sides[side];

	return total->samples ? (double)total->weight / (double)total->samples : 0;
}

/*
 * A recording whose samples weigh more may by chance have none in a row that the other saw well.
 * Its own samples then show no variance, so that is worked out from the other's weight.
 */
static double variance_of(const struct diff *diff, const struct diff_row *row, enum side side)
{
	enum side other = side == BEFORE ? AFTER : BEFORE;
	double coarser_by = mean_weight(diff, side) - mean_weight(diff, other);
	double expected = (double)row->sides[other].weight * coarser_by;
	double variance = RUN_ERROR_FACTOR * RUN_ERROR_FACTOR * variance_of_runs(diff, row, side);

	variance = max(variance, row->sides[side].variance);
	return row->sides[side].samples < FEW_SAMPLES ? max(variance, expected) : variance;
}

static bool is_large(const struct diff *diff, const struct diff_row *row, enum side side)
{
	return (double)row->sides[side].weight >=
	       GATED_MIN_SHARE * (double)diff->total.sides[side].weight;
}

static bool is_gated(const struct diff *diff, const struct diff_row *row)
{
	if (diff->limit_percent < 0 || row->is_of_kernel)
		return false;
	return is_large(diff, row, BEFORE) ||
	       (row->sides[BEFORE].samples >= GATED_MIN_SAMPLES && is_large(diff, row, AFTER));
}

static void judge_row(struct diff *diff, struct diff_row *row, double errors)
{
	double before = (double)row->sides[BEFORE].weight, change = diff_row_change(row);
	double error = sqrt(variance_of(diff, row, BEFORE) + variance_of(diff, row, AFTER));
	double lost = lost_weight(diff, row, change > 0 ? BEFORE : AFTER);

	row->noise = errors * error + lost;
	row->is_significant = fabs(change) > row->noise;
	row->fails = is_gated(diff, row) && row->is_significant &&
		     change - lost - LIMIT_ERRORS * error > before * diff->limit_percent / 100;
	diff->fails |= row->fails;
}

/* A row needs the square of MIN_ERRORS in samples to be significant at all, so no other counts. */
static double errors_needed(const struct diff *diff)
{
	size_t count = 1;

	for (enum diff_table table = 0; table < NR_DIFF_TABLES; table++)
		array_for_each(row, &diff->tables[table].list)
			count += (double)((*row)->sides[BEFORE].samples +
					  (*row)->sides[AFTER].samples) > MIN_ERRORS * MIN_ERRORS;
	/* A normal variable is past z in less than exp(-z * z / 2) of all cases. */
	return max(MIN_ERRORS, sqrt(2 * log((double)count * CHANCE_DIVISOR)));
}

static int compare_rows(const void *left, const void *right)
{
	const struct diff_row *a = *(const struct diff_row *const *)left,
			      *b = *(const struct diff_row *const *)right;
	double one = fabs(diff_row_change(a)), other = fabs(diff_row_change(b));
	int order;

	if (a->fails != b->fails)
		return b->fails - a->fails;
	if (a->is_significant != b->is_significant)
		return b->is_significant - a->is_significant;
	if (one != other)
		return one > other ? -1 : 1;
	order = strcmp(diff_row_name(a), diff_row_name(b));
	return order ? order : strcmp(a->id, b->id);
}

static void add_shared_lines(struct diff_builder *builder, enum side side, struct hash *numbers)
{
	struct diff *diff = builder->diff;
	const struct view *view = diff->views[side];

	array_for_each(line, &view->cachelines) {
		const struct diff_row *object =
			entry_of_object(builder, side, line->accesses.at->object)->row;
		uintptr_t number = (uintptr_t)hash_get(numbers, (uintptr_t)object, 0);
		struct shared_lines *lines;

		if (!number) {
			array_push(builder->pool, &diff->sharing)->object = object;
			number = diff->sharing.count;
			hash_put(builder->pool, numbers, (uintptr_t)object, 0, (void *)number);
		}
		lines = &diff->sharing.at[number - 1].sides[side];
		lines->count++;
		lines->weight = add_saturating(lines->weight, ranking_weight(&view->ranking, 0,
									     &line->ranked.cost));
		lines->main = lines->main ?: line;
	}
}

static int compare_sharing(const void *left, const void *right)
{
	const struct sharing_change *a = left, *b = right;
	int order = compare_numbers(max(b->sides[BEFORE].weight, b->sides[AFTER].weight),
				    max(a->sides[BEFORE].weight, a->sides[AFTER].weight));

	return order ? order : compare_rows(&a->object, &b->object);
}

static void add_sharing(struct diff_builder *builder)
{
	struct diff *diff = builder->diff;
	struct hash numbers = { 0 };

	add_shared_lines(builder, BEFORE, &numbers);
	add_shared_lines(builder, AFTER, &numbers);
	array_for_each(change, &diff->sharing) {
		for (enum side side = 0; side < NR_SIDES; side++) {
			const struct cacheline_row *main = change->sides[side].main;

			change->is_likely |= main ? main->is_likely :
						    !view_can_tell_sharing(diff->views[side]);
		}
	}
	array_sort(&diff->sharing, compare_sharing);
}

const struct diff *diff_build(const struct view *before, const struct view *after,
			      double limit_percent)
{
	struct diff *diff = pool_alloc(before->pool, sizeof(*diff));
	struct diff_builder builder = { .diff = diff, .pool = before->pool };
	double errors;

	*diff = (struct diff){ .views = { before, after }, .limit_percent = limit_percent };
	diff->has_kernel = !profile_run(before->profile)->unsampled_kernel_ns &&
			   !profile_run(after->profile)->unsampled_kernel_ns;
	add_recording(&builder, BEFORE);
	add_recording(&builder, AFTER);
	for (enum diff_table table = 0; table < NR_DIFF_TABLES; table++)
		diff->tables[table] = match_entries(builder.pool, &builder.entries[table]);
	split_by_recording(&builder, BEFORE);
	split_by_recording(&builder, AFTER);
	errors = errors_needed(diff);
	judge_row(diff, &diff->total, MIN_ERRORS);
	for (enum diff_table table = 0; table < NR_DIFF_TABLES; table++) {
		array_for_each(row, &diff->tables[table].list)
			judge_row(diff, *row, errors);
		array_sort(&diff->tables[table].list, compare_rows);
	}
	add_sharing(&builder);
	return diff;
}

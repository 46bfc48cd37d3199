// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Tells false sharing from true. An access counts as true sharing if it contends with others on its
 * own bytes, and as false sharing if it contends on other bytes of the line over 8 times as often.
 * A line is of one kind if that has at least four fifths of its samples, and else of both. Where
 * the size of an access is unknown, a verdict must hold for the smallest and for the largest.
 */
#include "views/cachelines.h"

#include "views/types.h"
#include "views/view.h"

#define TRUE_SHARING_RATIO 8
#define MINORITY_DIVISOR 5
/* Threads sleep often if the time in the kernel is this fraction of that in user space. */
#define SLEEPS_OFTEN_DIVISOR 4

static enum contention contention_of(const struct view *view, const struct shared_line *line)
{
	const struct timer_totals *timer = &view->totals->timer;
	uint64_t kernel_ns = timer->kernel_ns + profile_unsampled_time(view->profile).kernel_ns;

	return line_contention(line, kernel_ns > timer->user_ns / SLEEPS_OFTEN_DIVISOR);
}

/* The bytes of its line that an access covers, as a mask. */
static uint64_t bytes_of(const struct line_access *access, size_t unknown_size)
{
	struct evsrc_instruction instruction = { .access_size = access->size };
	size_t size;

	if (!access->size && access->cell->exact)
		evsrc_pc_instruction(access->cell->stack->code, &instruction);
	size = instruction.access_size ?: unknown_size;
	return (size >= CACHE_LINE_BYTES ? UINT64_MAX : BIT_ULL(size) - 1) << access->byte;
}

/* Accesses are nearly always aligned to their size. */
static size_t largest_size(const struct line_access *access)
{
	return access->byte ? BIT_ULL(__builtin_ctz(access->byte)) : CACHE_LINE_BYTES;
}

static enum sharing_kind classify(const struct shared_line *line, bool assume_largest)
{
	uint64_t bytes[MAX_LINE_ACCESSES], truly = 0, falsely = 0;
	const struct line_access *accesses = line->accesses.at;

	for (size_t i = 0; i < line->accesses.count; i++)
		bytes[i] = bytes_of(&accesses[i], assume_largest ? largest_size(&accesses[i]) : 1);
	for (size_t i = 0; i < line->accesses.count; i++) {
		uint64_t same = 0, beside = 0;

		for (size_t j = 0; j < line->accesses.count; j++)
			if (accesses_contend(line, &accesses[i], &accesses[j]))
				*(bytes[i] & bytes[j] ? &same : &beside) += accesses[j].samples;
		if (same || beside)
			*(same * TRUE_SHARING_RATIO >= beside ? &truly : &falsely) +=
				accesses[i].samples;
	}
	if (truly * MINORITY_DIVISOR <= truly + falsely)
		return SHARING_FALSE;
	return falsely * MINORITY_DIVISOR <= truly + falsely ? SHARING_TRUE : SHARING_BOTH;
}

static struct line_access_row *row_for(const struct view *view, struct cacheline_row *line,
				       const struct line_access *access)
{
	struct evsrc_offsets offset = { .lowest = access->offset, .highest = access->offset };
	const struct cell *cell = access->cell;
	struct line_access_row *row;

	array_for_each(known, &line->accesses)
		if (known->byte == access->byte && known->object == cell->object &&
		    same_source_line(known->code, cell->stack->code))
			return known;
	row = array_push(view->pool, &line->accesses);
	*row = (struct line_access_row){
		.code = cell->stack->code,
		.object = cell->object,
		.offset = access->offset,
		.member = rows_member(view, cell->object, offset, INDEX_MIN_SAMPLES),
		.typed = type_of_cell(view, cell),
		.byte = access->byte,
	};
	return row;
}

static int compare_bytes(const void *left, const void *right)
{
	return compare_numbers(((const struct line_access_row *)left)->byte,
			       ((const struct line_access_row *)right)->byte);
}

/* Returns how many of the samples are inferred. */
static uint64_t add_accesses(const struct view *view, struct cacheline_row *line,
			     const struct shared_line *part)
{
	uint64_t likely = 0;

	array_for_each(access, &part->accesses) {
		struct line_access_row *row = row_for(view, line, access);

		row->kind |= access->kind;
		cost_add_access(&row->ranked.cost, access);
		threads_add(view, &row->threads, access->tid);
		threads_add(view, &line->threads, access->tid);
		likely += access->cell->evidence == SEEN ? 0 : access->samples;
	}
	line->handovers += part->handovers;
	line->modified += part->modified;
	return likely;
}

static void complete_row(const struct view *view, struct cacheline_row *line)
{
	uint64_t likely = 0;

	line->kind = classify(line->line, false);
	if (line->kind != classify(line->line, true))
		line->kind = SHARING_UNKNOWN;
	array_for_each(part, &line->lines)
		likely += add_accesses(view, line, *part);
	line->is_likely = likely > line->ranked.cost.samples / 2 ||
			  contention_of(view, line->line) == CONTENTION_LIKELY;
	array_sort(&line->accesses, compare_bytes);
	rows_rank(view, &line->accesses);
}

static int compare_addresses(const void *left, const void *right)
{
	const struct shared_line *a = ((const struct cacheline_row *)left)->line;
	const struct shared_line *b = ((const struct cacheline_row *)right)->line;

	if (a->address != b->address)
		return compare_numbers(a->address, b->address);
	return compare_numbers((uint64_t)a->pid, (uint64_t)b->pid);
}

/* Threads can also contend for so many lines that none of them gets more than two samples. */
static void note_meetings(struct view *view, const struct shared_line *line, bool is_contended)
{
	view->thinly_shared_lines += !is_contended;
	array_for_each(access, &line->accesses) {
		uintptr_t cell = (uintptr_t)access->cell;
		uintptr_t met = (uintptr_t)hash_get(&view->meetings, cell, 0);

		met += is_contended ? CONTENDED_MIN_MEETINGS : 1;
		hash_put(view->pool, &view->meetings, cell, 0, (void *)met);
	}
}

/* The lines of several recordings share a row if they are at the same place in the same object. */
static void add_line(struct view *view, struct hash *numbers, const struct shared_line *line)
{
	const struct line_access *first = line->accesses.at;
	struct cacheline_row *row;
	uintptr_t key, number;

	array_for_each(access, &line->accesses)
		first = access->byte < first->byte ? access : first;
	key = view_has_several_recordings(view) ? rows_object_key(view, first->cell->object) :
						  (uintptr_t)line;
	number = (uintptr_t)hash_get(numbers, key, first->offset - first->byte);
	if (!number) {
		array_push(view->pool, &view->cachelines)->line = line;
		number = view->cachelines.count;
		hash_put(view->pool, numbers, key, first->offset - first->byte, (void *)number);
	}
	row = &view->cachelines.at[number - 1];
	array_append(view->pool, &row->lines, line);
	cost_add(&row->ranked.cost, &line->cost);
	if (line->cost.samples > row->line->cost.samples)
		row->line = line;
}

void view_add_cachelines(struct view *view)
{
	const struct hash *lines = &profile_sharing(view->profile)->lines;
	const struct hash_slot *slot;
	struct hash numbers = { 0 };

	for (size_t index = 0; (slot = hash_next(lines, &index));) {
		const struct shared_line *line = slot->value;
		enum contention contention = contention_of(view, line);
		bool is_contended = contention >= CONTENTION_LIKELY;

		view->has_lines_used_by_turns |= contention == CONTENTION_BY_TURNS;
		view->has_hot_line_of_several |= line->cost.samples >
						 view->totals->cost.samples / MINORITY_DIVISOR;
		if (is_contended)
			add_line(view, &numbers, line);
		if (is_contended || line->met_in_company)
			note_meetings(view, line, is_contended);
	}
	array_sort(&view->cachelines, compare_addresses);
	rows_select(view, &view->opts.limits, false, &view->cachelines);
	array_for_each(line, &view->cachelines)
		complete_row(view, line);
}

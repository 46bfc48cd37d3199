/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The rows that a profile is shown as, and what the code that makes them shares. */
#ifndef VIEWS_ROWS_H
#define VIEWS_ROWS_H

#include "views/ranking.h"

/* What the hardware says of a row's samples. */
struct access_stats {
	uint64_t reads;
	uint64_t writes;
	struct tally latencies;
	struct level_costs levels;
};

/* One sampled instruction, with its cells in all objects. */
struct site {
	const struct evsrc_pc *code;
	const struct evsrc_pc
		*caller; /* in memcpy() and its kin, if these are of one call; or NULL */
	const struct cell *const *cells; /* in order of their callers */
	size_t nr_cells;
	struct cost cost;
};

/* The part of a row's cost that is in one object. */
struct object_part {
	const struct evsrc_object *object; /* NULL if there is no such part */
	struct cost cost;
	uint64_t likely_samples; /* those of the cost's that are inferred */
	uint64_t located_samples; /* those that are in offsets */
	struct evsrc_offsets offsets;
};

static inline bool part_is_likely(const struct object_part *part)
{
	return part->likely_samples > part->cost.samples / 2;
}

/* The type and the field of some accesses. */
struct typed {
	struct evsrc_access access; /* its type is NULL if there is none */
	bool is_likely; /* the instruction is inferred, or the type is that of the heap block */
};

enum pattern_kind {
	PATTERN_UNKNOWN,
	PATTERN_CACHED,
	PATTERN_SEQUENTIAL,
	PATTERN_STRIDE,
	PATTERN_RANDOM,
	PATTERN_CHASE,
	PATTERN_SHARED,
};

struct pattern {
	enum pattern_kind kind;
	uint64_t stride; /* in bytes; 0 if unknown */
	uint64_t used; /* the bytes around the access that one round of its loop uses */
	uint64_t bytes; /* that the accesses are spread over; 0 if unknown */
};

#define MAX_ROW_PARTS 3

/* An instruction; or those of one source line that mostly touch one object. */
struct code_row {
	struct ranked ranked;
	struct access_stats stats;
	ARRAY(const struct site *) sites;
	const struct site *main_site; /* the one that costs most */
	uint64_t exact;
	uint64_t guessed;
	struct object_part parts[MAX_ROW_PARTS]; /* the objects that it waits for most, in order */
	size_t nr_objects;
	struct cost of_objects; /* of all of them */
	const struct evsrc_object *object; /* that of the first part if it has half of the row */
	struct typed typed;
	struct pattern pattern;
	/* Only for a row that mostly touches data which stays in cache: */
	struct object_part cached;
	const struct cell *rival; /* the access that it probably waits for, or NULL */
	const struct evsrc_pc *branch; /* or the branch, or NULL */
};

struct member_row {
	struct ranked ranked;
	const char *path;
};

/* Its cost is what was waited for: some samples that touched it count for a rival instead. */
struct object_row {
	struct ranked ranked;
	struct access_stats stats;
	const struct evsrc_object *object;
	const struct cell *const *cells;
	size_t nr_cells;
	uint64_t seen_samples; /* all that have an address in it */
	uint64_t likely_samples;
	struct cost likely; /* the part of the cost that is inferred */
	bool is_cached; /* most of its cost is at accesses that stay in cache */
	struct evsrc_offsets offsets; /* those that were sampled */
	const struct evsrc_pc *mostly_at; /* the instruction that costs most in it */
	const struct evsrc_type *type; /* or NULL */
	struct pattern pattern;
	ARRAY(struct member_row) members;
};

struct field_row {
	struct ranked ranked;
	const char *name;
	uint64_t offset;
	uint64_t size;
	ARRAY(const struct cell *) cells;
};

struct type_row {
	struct ranked ranked;
	const struct evsrc_type *type;
	uint64_t likely_samples; /* those of the cost's that are inferred */
	struct cost past_end; /* the part of the cost that lies after the type's last byte */
	const struct cell *main_cell;
	ARRAY(struct field_row) fields;
};

struct type_rows {
	ARRAY(struct type_row) list;
};

static inline bool object_is_likely(const struct object_row *row)
{
	return row->likely.samples > row->ranked.cost.samples / 2;
}

struct threads {
	ARRAY(pid_t) ids;
};

/* The accesses to one byte of a shared cache line by one source line. */
struct line_access_row {
	struct ranked ranked;
	const struct evsrc_pc *code;
	const struct evsrc_object *object;
	uint64_t offset; /* in the object */
	const char *member;
	struct typed typed;
	uint8_t byte; /* of the cache line */
	unsigned int kind; /* enum access_kind bits */
	struct threads threads;
};

enum sharing_kind {
	SHARING_FALSE,
	SHARING_TRUE,
	SHARING_BOTH,
	SHARING_UNKNOWN, /* it depends on the sizes of accesses whose code is not at hand */
};

struct cacheline_row {
	struct ranked ranked;
	ARRAY(const struct shared_line *) lines; /* several only if there are several recordings */
	const struct shared_line *line; /* the one with the most samples */
	uint64_t handovers;
	uint64_t modified;
	enum sharing_kind kind;
	bool is_likely; /* most of its addresses are inferred, or that its threads ran at once */
	struct threads threads;
	ARRAY(struct line_access_row) accesses;
};

enum grouping {
	BY_LINE,
	BY_FUNCTION,
	BY_TYPE,
	BY_THREAD,
	BY_CALLER,
};

/* A function in a call chain. Where calls were inlined, one instruction has several. */
struct chain_frame {
	const struct evsrc_pc *code;
	const struct evsrc_frame *frame;
	bool is_overloaded; /* another row is of another symbol with the same function name */
};

struct chain_frames {
	ARRAY(struct chain_frame) list; /* innermost first */
	bool has_more; /* that were left out */
	bool is_cut; /* the chain itself lacks the rest */
};

/* The samples of one function, of one thread, or of one function under the same callers. */
struct group_row {
	struct ranked ranked;
	struct access_stats stats; /* only where the row is of whole cells */
	struct chain_frames frames; /* of the part that costs most */
	const struct thread_info *thread; /* or NULL */
	const struct evsrc_object *object; /* that it waits for most, or NULL */
	struct cost of_object;
	bool object_is_likely;
};

struct group_rows {
	ARRAY(struct group_row) list;
};

/* The samples of one whole chain that wait for one object. */
struct stack_row {
	struct ranked ranked;
	struct stack stack;
	enum evsrc_chain_end end;
	const struct evsrc_object *object; /* or NULL */
	uint64_t likely_samples;
};

struct view_opts {
	struct row_limits limits; /* of each table */
	bool by_samples; /* rank by the number of samples, and not by weight */
	bool by_instruction; /* keep the instructions of one source line, and whole chains, apart */
	bool wants_stacks; /* the user asked for them, so JSON has their key even if there are none */
	bool wants_types; /* the table of them, which is also there if it is the first */
	enum grouping by; /* of the first table */
};

#define CONTENDED_MIN_MEETINGS 4

/* The rows for one query, the most costly first. It is valid until the profile changes. */
struct view {
	struct pool *pool; /* has all of it, and takes the texts that formats make of it */
	const struct profile *profile;
	const struct profile_totals *totals;
	struct view_opts opts;
	struct ranking ranking;
	struct hash meetings; /* by cell: how often its accesses met those of another CPU */
	struct hash spans; /* by object */
	struct hash block_types; /* likewise */
	struct hash cached_objects; /* those whose rows have is_cached */
	bool has_lines_used_by_turns;
	bool has_hot_line_of_several; /* threads, whether they contended or not */
	size_t thinly_shared_lines; /* threads met in these, too seldom for a verdict on each */
	ARRAY(struct site) sites; /* all of them, by module and address */
	ARRAY(struct code_row) code;
	struct group_rows groups; /* unless the grouping is by line or by type */
	struct type_rows types; /* all of them, if they are wanted */
	struct group_rows chains; /* without by_instruction */
	ARRAY(struct stack_row) stacks; /* with it */
	ARRAY(struct object_row) objects;
	ARRAY(struct cacheline_row) cachelines;
	ARRAY(struct node_pair)
	nodes; /* by the CPU's node and then the memory's; unknown comes last */
};

/* Ranks an ARRAY() of rows, and keeps those within @limits. */
#define rows_select(view, limits, may_be_thin, rows)                                       \
	((rows)->count = ranking_select(&(view)->ranking, limits, may_be_thin, (rows)->at, \
					(rows)->count, sizeof(*(rows)->at)))

/* The same for keeping all of them. */
#define rows_rank(view, rows) \
	rows_select(view, &(struct row_limits){ .max_rows = SIZE_MAX }, false, rows)

/* Whether @a costs more than @b. */
static inline bool costs_more(const struct view *view, const struct cost *a, const struct cost *b)
{
	return ranking_compare(&view->ranking, 0, a, b) < 0;
}

void threads_add(const struct view *view, struct threads *threads, pid_t tid);

void rows_add_stats(const struct view *view, struct access_stats *stats, const struct cell *cell);

/* Fewer samples than this may be in one element of an array by chance, so no index is shown. */
#define INDEX_MIN_SAMPLES 4

/* The path to @offsets in @object, which may be NULL, as known from so many samples; or "". */
const char *rows_member(const struct view *view, const struct evsrc_object *object,
			struct evsrc_offsets offsets, uint64_t samples);

static inline const char *rows_member_of_part(const struct view *view,
					      const struct object_part *part)
{
	return rows_member(view, part->located_samples ? part->object : NULL, part->offsets,
			   part->located_samples);
}

/* The function of one frame of @code; or its binary in brackets, if it has no name. */
const char *rows_frame_name(const struct view *view, const struct evsrc_pc *code,
			    const struct evsrc_frame *frame);

/* It is equal for the objects that share a row. */
uintptr_t rows_object_key(const struct view *view, const struct evsrc_object *object);

/* "[]" only says that it is an array. */
bool member_says_something(const char *path);

bool same_source_line(const struct evsrc_pc *a, const struct evsrc_pc *b);

#endif

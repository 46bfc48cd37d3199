/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A slice is the part of a cell that came by one call chain, in one thread. Cells are not split
 * themselves, since what is inferred from their addresses needs all their samples together.
 */
#ifndef PROFILE_SLICES_H
#define PROFILE_SLICES_H

#include "common/hash.h"
#include "profile/cell.h"
#include "common/gaps.h"

/* Past one of these, a new chain is cut after its first frame. */
#define MAX_SLICES 400000
#define MAX_STACKS 2000000

struct thread_info {
	pid_t pid;
	pid_t tid;
	uint32_t number; /* from 1 */
	char name[16]; /* at its last sample; "" if unknown */
};

struct slice {
	const struct cell *cell;
	const struct stack *callers; /* or NULL */
	const struct thread_info *thread; /* NULL unless threads are kept apart */
	bool has_chain;
	enum evsrc_chain_end end;
	struct cost cost;
};

/* Zeroed, it is empty. */
struct slices {
	ARRAY(struct slice *) list;
	struct hash index;
	struct hash stacks; /* by caller and code */
	struct hash threads; /* by recording, pid and tid */
	uint64_t recording; /* its number, from 0 */
	uint64_t chains; /* samples that had one */
	uint64_t ends[NR_CHAIN_ENDS]; /* the same, by how it ended */
	bool is_capped;
};

static inline bool chain_is_cut(enum evsrc_chain_end end)
{
	return end > EVSRC_CHAIN_FRAME_POINTERS;
}

/* These return NULL if memory ran out. */
const struct stack *slices_stack(struct slices *slices, struct pool *pool,
				 const struct stack *caller, const struct evsrc_pc *code);
const struct thread_info *slices_thread(struct slices *slices, struct pool *pool,
					const struct evsrc_sample *sample);

/* @model has the cell and the thread. */
struct slice *slices_get(struct slices *slices, struct pool *pool, struct evsrc_names *names,
			 const struct evsrc_sample *sample, struct slice model);

#endif

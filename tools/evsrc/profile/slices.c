// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "profile/slices.h"

#include <string.h>

const struct stack *slices_stack(struct slices *slices, struct pool *pool,
				 const struct stack *caller, const struct evsrc_pc *code)
{
	struct stack *stack = hash_get(&slices->stacks, (uintptr_t)caller, (uintptr_t)code);

	if (stack || !code)
		return stack;
	stack = pool_memdup(pool, &(struct stack){ .caller = caller, .code = code },
			    sizeof(*stack));
	return stack && hash_put(pool, &slices->stacks, (uintptr_t)caller, (uintptr_t)code, stack) ?
		       stack :
		       NULL;
}

const struct thread_info *slices_thread(struct slices *slices, struct pool *pool,
					const struct evsrc_sample *sample)
{
	uint64_t process = slices->recording << 32 | (uint32_t)sample->pid;
	struct thread_info *thread = hash_get(&slices->threads, process, (uint64_t)sample->tid);
	const char *name = evsrc_sample_comm(sample);

	if (!thread) {
		thread = pool_alloc(pool, sizeof(*thread));
		if (!thread ||
		    !hash_put(pool, &slices->threads, process, (uint64_t)sample->tid, thread))
			return NULL;
		*thread = (struct thread_info){ .pid = sample->pid,
						.tid = sample->tid,
						.number = (uint32_t)slices->threads.count };
	}
	if (name)
		memcpy(thread->name, name, min(strlen(name) + 1, sizeof(thread->name) - 1));
	return thread;
}

/* False if memory ran out. */
static bool set_callers(struct slices *slices, struct pool *pool, struct evsrc_names *names,
			const struct evsrc_sample *sample, struct slice *slice)
{
	const struct evsrc_chain *chain = sample->chain;
	bool is_full = slices->list.count >= MAX_SLICES || slices->stacks.count >= MAX_STACKS;

	slice->has_chain = true;
	slice->end = chain->end < NR_CHAIN_ENDS ? chain->end : EVSRC_CHAIN_NO_TABLE;
	slice->callers = NULL;
	for (size_t i = chain->nr_frames; --i;) {
		const struct evsrc_pc *code = evsrc_names_pc_at(names, sample, chain->frames[i]);

		if (code && code->module->is_ours)
			continue;
		if (is_full &&
		    !hash_get(&slices->stacks, (uintptr_t)slice->callers, (uintptr_t)code)) {
			slices->is_capped = true;
			slice->callers = NULL;
			slice->end = EVSRC_CHAIN_TOO_DEEP;
			break;
		}
		slice->callers = slices_stack(slices, pool, slice->callers, code);
		if (!slice->callers)
			return false;
	}
	slices->chains++;
	slices->ends[slice->end]++;
	return true;
}

struct slice *slices_get(struct slices *slices, struct pool *pool, struct evsrc_names *names,
			 const struct evsrc_sample *sample, struct slice model)
{
	struct slice *slice;
	uint64_t key;

	model.callers = model.cell->stack->caller;
	if (sample->chain && !set_callers(slices, pool, names, sample, &model))
		return NULL;
	key = (uint64_t)(model.thread ? model.thread->number : 0) << 32 | model.cell->index << 4 |
	      (model.has_chain ? model.end + 1U : 0U);
	slice = hash_get(&slices->index, (uintptr_t)model.callers, key);
	if (slice)
		return slice;
	slice = pool_memdup(pool, &model, sizeof(model));
	return slice && array_add(pool, &slices->list, slice) &&
			       hash_put(pool, &slices->index, (uintptr_t)model.callers, key,
					slice) ?
		       slice :
		       NULL;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Unwinding takes microseconds. So the stacks that were seen form a tree, whose nodes say where on
 * the stack the next return address was. To know a stack again is to compare those words, from the
 * innermost on. A root has the stack pointer in its key, and a word is read only if all before it
 * have matched, so each read is of a place where the unwinder has been.
 */
#include "allocs/stacks.h"

#include <errno.h>
#include <unwind.h>

#include "common/hash.h"

#define NR_SLOTS (1 << 19)
#define MAX_NODES (NR_SLOTS / 2)
#define MOST_OWN_FRAMES 8

struct node {
	uintptr_t parent; /* a node; in a root, the stack pointer */
	uintptr_t return_address;
	const uintptr_t *next_word; /* NULL in a leaf */
	struct node *last_child;
	uint32_t stack; /* of a leaf */
};

static struct node **slots, *nodes;
static size_t nr_nodes;

bool stacks_init(void)
{
	slots = log_map_memory(NR_SLOTS * sizeof(struct node *) + MAX_NODES * sizeof(*nodes));
	nodes = slots ? (struct node *)(slots + NR_SLOTS) : NULL;
	return slots;
}

/* The slot of that node, or the free one where it belongs. */
static inline struct node **probe(uintptr_t parent, uintptr_t return_address, struct node **found)
{
	size_t i = hash_index(parent, return_address, NR_SLOTS);

	while ((*found = __atomic_load_n(&slots[i], __ATOMIC_ACQUIRE)) &&
	       ((*found)->parent != parent || (*found)->return_address != return_address))
		i = (i + 1) % NR_SLOTS;
	return &slots[i];
}

static struct node *find(uintptr_t parent, uintptr_t return_address)
{
	struct node *found;

	probe(parent, return_address, &found);
	return found;
}

/* Returns the node with the key of @model, which another thread may have added first; or NULL. */
static struct node *add(struct node model)
{
	struct node *found, *added = NULL, **slot;

	for (;;) {
		size_t index;

		slot = probe(model.parent, model.return_address, &found);
		if (found)
			return found;
		if (!added) {
			index = __atomic_fetch_add(&nr_nodes, 1, __ATOMIC_RELAXED);
			if (index >= MAX_NODES)
				return NULL;
			added = &nodes[index];
			*added = model;
		}
		if (__atomic_compare_exchange_n(slot, &found, added, false, __ATOMIC_RELEASE,
						__ATOMIC_RELAXED))
			return added;
	}
}

struct unwinding {
	struct allocs_stack stack;
	const uintptr_t *places[ALLOCS_CALLERS + 1]; /* of the return addresses */
	size_t found;
	size_t skipped;
};

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *ctx)
{
	struct unwinding *state = ctx;
	int was_interrupted;
	uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);

	if (!state->found && address != *state->stack.callers)
		return ++state->skipped > MOST_OWN_FRAMES ? _URC_END_OF_STACK : _URC_NO_REASON;
	if (!address || was_interrupted)
		return _URC_END_OF_STACK;
	/* This is the stack pointer before the call, which pushed the return address. */
	state->places[state->found] = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
	state->stack.callers[state->found++] = address;
	return state->found == ALLOCS_CALLERS ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* On a machine whose calls push nothing, a stack is known by its first frame and its depth. */
static const uintptr_t *place_after(const struct unwinding *state, size_t index)
{
	const uintptr_t *place = state->places[index + 1];

	return place && *place == state->stack.callers[index + 1] ? place : NULL;
}

static __attribute__((noinline)) uint32_t learn(struct call call)
{
	struct unwinding state = { .stack.callers = { call.return_address } };
	uintptr_t parent = call.frame;
	struct node *node;
	int saved = errno;

	if (__atomic_load_n(&nr_nodes, __ATOMIC_RELAXED) >= MAX_NODES)
		return 0;
	_Unwind_Backtrace(take_frame, &state);
	errno = saved;
	for (size_t i = 0;; i++, parent = (uintptr_t)node) {
		struct node model = { .parent = parent,
				      .return_address = state.stack.callers[i],
				      .next_word = place_after(&state, i) };

		model.stack = model.next_word ? 0 : log_add_stack(&state.stack);
		node = add(model);
		if (!node || !model.next_word)
			return model.stack;
		/* A frame of varying size has moved its return address. The stack ends here from now on. */
		if (node->next_word != model.next_word) {
			while (++i < ALLOCS_CALLERS)
				state.stack.callers[i] = 0;
			node->stack = log_add_stack(&state.stack);
			__atomic_store_n(&node->next_word, NULL, __ATOMIC_RELEASE);
			return node->stack;
		}
	}
}

uint32_t stacks_find(struct call call)
{
	struct node *node = find(call.frame, call.return_address);
	const uintptr_t *word;

	while (node && (word = __atomic_load_n(&node->next_word, __ATOMIC_ACQUIRE))) {
		struct node *child = __atomic_load_n(&node->last_child, __ATOMIC_ACQUIRE);

		if (!child || child->return_address != *word) {
			child = find((uintptr_t)node, *word);
			__atomic_store_n(&node->last_child, child, __ATOMIC_RELEASE);
		}
		node = child;
	}
	return node ? node->stack : learn(call);
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "formats/flame.h"

#include <string.h>

#include "formats/labels.h"

struct flame_builder {
	const struct view *view;
	struct flame_node *root;
	struct hash names;
	struct hash nodes; /* by parent and name */
	struct hash nodes_of_stacks; /* by stack and by the node that it starts from */
};

static struct flame_node *get_child(struct flame_builder *builder, struct flame_node *parent,
				    const char *name)
{
	struct pool *pool = builder->view->pool;
	struct flame_node *child;

	name = hash_intern(pool, &builder->names, name);
	child = hash_get(&builder->nodes, (uintptr_t)parent, (uintptr_t)name);
	if (child)
		return child;
	child = pool_memdup(pool, &(struct flame_node){ .name = name, .parent = parent },
			    sizeof(*child));
	hash_put(pool, &builder->nodes, (uintptr_t)parent, (uintptr_t)name, child);
	array_append(pool, &parent->children, child);
	return child;
}

/* Code from system headers counts for the function that it is inlined into, as in the tables. */
static struct flame_node *add_code(struct flame_builder *builder, struct flame_node *node,
				   const struct evsrc_pc *code)
{
	const struct evsrc_location *location = evsrc_pc_location(code);

	for (const struct evsrc_frame *frame = location->frames + location->nr_frames;
	     frame > location->own; frame--)
		node = get_child(builder, node, rows_frame_name(builder->view, code, frame - 1));
	return node;
}

static struct flame_node *add_callers(struct flame_builder *builder, struct flame_node *base,
				      const struct stack *stack)
{
	struct flame_node *node;

	if (!stack)
		return base;
	node = hash_get(&builder->nodes_of_stacks, (uintptr_t)stack, (uintptr_t)base);
	if (node)
		return node;
	node = add_code(builder, add_callers(builder, base, stack->caller), stack->code);
	hash_put(builder->view->pool, &builder->nodes_of_stacks, (uintptr_t)stack, (uintptr_t)base,
		 node);
	return node;
}

static void add_row(struct flame_builder *builder, const struct breakdown_row *row)
{
	const struct view *view = builder->view;
	uint64_t weight = ranking_key(&view->ranking, 0, &row->cost);
	struct flame_node *node = builder->root;
	const char *data;

	if (!weight)
		return;
	if (label_simulated(view))
		node = get_child(builder, node, "[SIMULATED]");
	if (row->is_cut)
		node = get_child(builder, node, "[cut]");
	node = add_code(builder, add_callers(builder, node, row->stack.caller), row->stack.code);
	data = label_waited_data(view, row);
	if (data) {
		node = get_child(builder, node, label(view, "data: %s", data));
		node->is_data = true;
	}
	node->own = add_saturating(node->own, weight);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp((*(const struct flame_node *const *)left)->name,
		      (*(const struct flame_node *const *)right)->name);
}

static void sort_and_add_up(struct flame_node *node)
{
	node->total = node->own;
	array_sort(&node->children, compare_names);
	array_for_each(child, &node->children) {
		sort_and_add_up(*child);
		node->total = add_saturating(node->total, (*child)->total);
	}
}

const struct flame_node *flame_build(const struct view *view)
{
	struct flame_builder builder = { .view = view,
					 .root = pool_alloc(view->pool, sizeof(*builder.root)) };
	struct breakdown breakdown = breakdown_build(view);

	array_for_each(row, &breakdown.rows)
		add_row(&builder, row);
	pool_free(view->pool, breakdown.rows.at);
	sort_and_add_up(builder.root);
	return builder.root;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Folded stacks: a line for each chain, with semicolons between its frames, and then its weight. */
#include <inttypes.h>

#include "formats/flame.h"
#include "formats/report.h"

static void print_frames(FILE *to, const struct flame_node *node)
{
	if (node->parent->parent) {
		print_frames(to, node->parent);
		fputc(';', to);
	}
	escape_folded(to, node->name);
}

static void print_lines(FILE *to, const struct flame_node *node)
{
	if (node->own) {
		print_frames(to, node);
		fprintf(to, " %" PRIu64 "\n", node->own);
	}
	array_for_each(child, &node->children)
		print_lines(to, *child);
}

void report_folded(const struct view *view, struct output *out)
{
	print_lines(out->file, flame_build(view));
}

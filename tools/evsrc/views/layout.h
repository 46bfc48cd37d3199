/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The members of one type with their costs, and a better order for them. */
#ifndef VIEWS_LAYOUT_H
#define VIEWS_LAYOUT_H

#include "common/text.h"
#include "views/rows.h"

/* A member; or neighbouring bit fields, which cannot be parted. */
struct layout_row {
	struct ranked ranked;
	struct evsrc_member member; /* its name is never NULL */
	uint64_t hole; /* the unused bytes after it */
	const struct cell *main_write; /* or NULL */
	struct threads writers; /* those that were seen to contend for its cache line */
	bool is_hot;
	bool is_pinned; /* a base class, or the pointer to the virtual functions */
	bool starts_line; /* in the proposal, it is aligned to a cache line */
};

struct layout_rows {
	ARRAY(struct layout_row) list;
};

enum proposal {
	PROPOSE_NOTHING,
	PROPOSE_ORDER,
	PROPOSE_PARTING, /* of the members that different threads write */
	PROPOSE_SPLIT, /* into an array of the hot members, and one of the rest */
};

/* Why nothing can be proposed. */
enum obstacle {
	NO_OBSTACLE,
	OBSTACLE_OVERLAP,
	OBSTACLE_UNLISTED,
	OBSTACLE_PACKED,
	OBSTACLE_CONTENTION,
};

/* A split is judged on an array of so many elements. */
#define SPLIT_ELEMENTS 64

struct layout {
	const struct type_row *type;
	struct layout_rows rows; /* by offset */
	enum obstacle obstacle;
	enum proposal proposal;
	struct layout_rows proposed; /* with their new offsets; of a split, only the hot ones */
	uint64_t proposed_size;
	/* The lines that hot members are in; of a parting, those that several threads write. */
	uint64_t lines_before;
	uint64_t lines_after;
};

/* @type is a record. */
const struct layout *layout_of_type(const struct view *view, const struct type_row *type);

/* For the most costly type of the name that was typed; NULL if none has samples. */
const struct layout *layout_of_name(const struct view *view, struct suggestion *name);

#endif

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The causes that the tables show most clearly, each with its usual cure. */
#ifndef FORMATS_FINDINGS_H
#define FORMATS_FINDINGS_H

#include "views/view.h"

#define MAX_FINDINGS 3

struct finding {
	const struct cost *cost;
	const char *subject; /* the same for findings that differ only in their figures */
	const char *cause;
	const char *cure;
};

/* The most costly comes first. Their texts are not escaped yet. */
struct findings {
	struct finding at[MAX_FINDINGS];
	size_t count;
};

struct findings findings_of(const struct view *view);

#endif

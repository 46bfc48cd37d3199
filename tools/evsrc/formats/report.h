/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The forms that a view is written in. A write that fails is noted in the output. */
#ifndef FORMATS_REPORT_H
#define FORMATS_REPORT_H

#include "print/output.h"
#include "views/annotation.h"
#include "views/diff.h"
#include "views/layout.h"
#include "views/view.h"

/* The rows that a view for one screen needs. */
#define SCREEN_LIMITS ((struct row_limits){ .max_rows = 10, .apart_rows = 3, .min_share = 0.005 })

enum text_length {
	TEXT_ONE_SCREEN,
	TEXT_ALL_ROWS, /* that the view has */
	TEXT_WHOLE, /* and nothing cut or folded */
};

/* With @annotations, which may be NULL, this shows them in place of the tables. */
void report_text(const struct view *view, const struct annotations *annotations,
		 enum text_length length, struct output *out);

void report_layout(const struct view *view, const struct layout *layout, enum text_length length,
		   struct output *out);

/* These show them as well as the tables. @layout may be NULL. */
void report_json(const struct view *view, const struct annotations *annotations,
		 const struct layout *layout, bool on_one_line, struct output *out);
void report_html(const struct view *view, const struct annotations *annotations,
		 const char *subject, struct output *out);

/* These two have every sample, whatever the view's limits. */
void report_folded(const struct view *view, struct output *out);
void report_pprof(const struct view *view, struct output *out);

/* @limits say how many rows each table has. */
void report_diff_text(const struct diff *diff, const struct row_limits *limits,
		      enum text_length length, struct output *out);
void report_diff_html(const struct diff *diff, const struct row_limits *limits, const char *subject,
		      struct output *out);
void report_diff_json(const struct diff *diff, struct output *out);

#endif

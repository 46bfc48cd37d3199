/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Results, which go to standard output or to a file. */
#ifndef PRINT_OUTPUT_H
#define PRINT_OUTPUT_H

#include <evsrc.h>

#include "print/escape.h"
#include "print/notice.h"

struct output {
	FILE *file;
	const char *name;
	int error; /* the errno of the first write that failed */
	bool is_reserved; /* it still has its old contents */
	bool is_new; /* reserving it has created the file */
};

/* @path may be NULL or "-". Returns an exit status. */
int output_open(struct output *out, const char *path);

/*
 * Like output_open(), but an existing file keeps its contents until output_begin(). If that is
 * never called, closing leaves things as they were.
 */
int output_reserve(struct output *out, const char *path);
void output_begin(struct output *out);

/* False once a write has failed. */
bool output_flush(struct output *out);

/* Reports a failed write. Returns an exit status. An output that never opened is fine. */
int output_close(struct output *out);

/* Prints @value on one line, or indented, and drops the reference. NULL is out of memory. */
void output_json(struct output *out, json_t *value, bool indented);

/* The columns of the terminal that @out is, or 0. */
size_t output_width(const struct output *out);

json_t *json_hex(uint64_t value);
json_t *json_ids(const struct evsrc_ids *ids);

/* "0-3,8", cut with dots if it is long, in a buffer that lives to the end of the block. */
#define LIST_TEXT_SIZE 128
#define list_text(ids) list_text_in(ids, (char[LIST_TEXT_SIZE]){ 0 })
const char *list_text_in(const struct evsrc_ids *ids, char *buffer);

#endif

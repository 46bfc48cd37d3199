/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Small steps in building JSON. They exit if memory runs out. */
#ifndef FORMATS_JSON_VALUES_H
#define FORMATS_JSON_VALUES_H

#include "print/output.h"

static inline json_t *number(uint64_t value)
{
	return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

static inline json_t *number_if(bool is_known, uint64_t value)
{
	return is_known ? number(value) : json_null();
}

static inline json_t *text_if_any(const char *text)
{
	return escape_json(text && *text ? text : NULL);
}

static inline void append(json_t *array, json_t *value)
{
	if (json_array_append_new(array, value))
		exit_out_of_memory();
}

/* Adds the keys of @more to @object, and returns that. */
static inline json_t *with(json_t *object, json_t *more)
{
	if (json_object_update(object, more))
		exit_out_of_memory();
	json_decref(more);
	return object;
}

#endif

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Names from a profiled program, a file or sysfs are text, and never commands to what shows them. */
#ifndef PRINT_ESCAPE_H
#define PRINT_ESCAPE_H

#include <jansson.h>
#include <stdio.h>

#include "common/compiler.h"

/*
 * Copies @text to @buffer, cut to fit, with \xNN for control characters and for
 * bytes that are not UTF-8. Returns @buffer.
 */
char *escape_text(const char *text, char *buffer, size_t size);

/* The same, never cut. The caller frees it. NULL if memory ran out. */
char *escape_whole(const char *text);

/* A JSON string of the escaped text; null for NULL. */
json_t *escape_json(const char *text);

/* Prints the escaped text for an HTML element, or for an attribute in quotes. */
void escape_html(FILE *to, const char *text);

/* Prints the escaped text as one frame of a folded stack. */
void escape_folded(FILE *to, const char *text);

/* Prints a CSV field: quoted if it must be, and never read as a formula. */
void escape_csv(FILE *to, const char *text, const char *separator);

#endif

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Whether two paths of the command line lead to one file. "-" is standard input or output. */
#ifndef SESSION_PATHS_H
#define SESSION_PATHS_H

#include <stdbool.h>

bool output_would_replace(const char *output, const char *input);

/* The files need not exist yet. A device, such as /dev/null, can take any number of outputs. */
bool outputs_collide(const char *one, const char *other);

#endif

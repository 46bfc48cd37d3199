/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Notices and errors, which go to standard error. */
#ifndef PRINT_NOTICE_H
#define PRINT_NOTICE_H

#include <evsrc.h>
#include <stdlib.h>

#include "common/pool.h"

#define EXIT_USAGE 2
#define EXIT_BY_SIGNAL 128 /* plus the number of the signal */

/* Prints "evsrc: " and a line, escaped, on standard error. */
void notice(const char *format, ...) __printf(1, 2);

/* From now on each notice starts with @subject, such as a file's name. NULL ends that. */
void notice_set_subject(const char *subject);

/* These print a notice, and evaluate to the exit status. */
#define failure(...) (notice(__VA_ARGS__), EXIT_FAILURE)
#define bad_usage(...) (notice(__VA_ARGS__), EXIT_USAGE)

/* The same for the library's errors, with a caret under the event text, which may be NULL. */
int print_error(const struct evsrc_error *err, const char *events);

_Noreturn void exit_out_of_memory(void);

/* Initialises a pool whose users need not check for memory: the tool exits if that runs out. */
#define NEVER_FAILING_POOL ((struct pool){ .on_failure = exit_out_of_memory })

#endif

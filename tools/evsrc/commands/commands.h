/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The subcommands, one in each file of this folder. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "session/run.h"

extern const struct command list_command;
extern const struct command encode_command;
extern const struct command doctor_command;
extern const struct command stat_command;
extern const struct command trace_command;
extern const struct command record_command;

/*
 * These need elfutils and ncurses, and loading those would add a third to the run time of
 * "evsrc stat -- true". So they are in a shared object that is loaded only for them.
 */
extern const struct command mem_command;
extern const struct command top_command;
extern const struct command diff_command;
extern const struct command named_record_command;
extern const struct command named_trace_command;
extern const struct command doctor_test_command;

/* A command's main returns this, having done nothing, for that object to take over. */
#define RUN_IN_PROFILER (-1)

#define RECORD_TAKES                                                               \
	(TAKES_EVENTS | TAKES_SAMPLING | TAKES_TASK | TAKES_CPUS | TAKES_CONTEXT | \
	 TAKES_RECORDING | TAKES_PAGES)

#define DOCTOR_TEST_OPTION(flag)                   \
	OPTION("test", 0, OPTION_FLAG, flag, NULL, \
	       "run small workloads with known answers on each source and counter")

#define MEM_SUMMARY \
	"Show which lines wait for which data: code, objects, shared cache lines, nodes."
#define TOP_SUMMARY "Show the tables of mem live, or live counts of events that cannot sample."
#define DIFF_SUMMARY \
	"Compare two recordings: which objects, types and functions got slower or faster."

#define PROFILER_OBJECT "evsrc-profiler.so"

/* That object's only export. It runs the subcommand argv[0], and returns the exit status. */
int evsrc_profiler_main(int argc, char **argv);

#endif

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The entry to evsrc-profiler.so. */
#include <string.h>

#include "commands/commands.h"

int evsrc_profiler_main(int argc, char **argv)
{
	static const struct command *const others[] = { &top_command, &diff_command,
							&named_record_command, &named_trace_command,
							&doctor_test_command };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!strcmp(argv[0], others[i]->name))
			return run_command(others[i], argc, argv);
	return run_command(&mem_command, argc, argv);
}

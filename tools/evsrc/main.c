// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "commands/commands.h"
#include "common/private_files.h"
#include "common/text.h"

/* These have no main here: run_in_profiler() loads the real ones. */
static const struct command mem_stub = { .name = "mem", .summary = MEM_SUMMARY };
static const struct command top_stub = { .name = "top", .summary = TOP_SUMMARY };
static const struct command diff_stub = { .name = "diff", .summary = DIFF_SUMMARY };

static const struct command *const commands[] = {
	&mem_stub,     &top_stub,     &trace_command,  &record_command, &diff_stub,
	&stat_command, &list_command, &encode_command, &doctor_command,
};

static void print_usage(FILE *to)
{
	fputs("Usage: evsrc COMMAND [OPTIONS] [TARGET]\n\n"
	      "Which instruction waits for which data, and what each NUMA node is doing.\n\n",
	      to);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(to, "  %-8s%s\n", commands[i]->name, commands[i]->summary);
	fputs("\n\"evsrc COMMAND --help\" shows a command's options, and \"evsrc --version\" the version.\n",
	      to);
}

static int run_in_profiler(int argc, char **argv)
{
	typeof(evsrc_profiler_main) *entry;
	struct evsrc_error err;
	char path[PATH_MAX];
	void *object;

	if (private_file_find(PROFILER_OBJECT, path, &err))
		return failure("%s cannot run: %s", argv[0], err.message);
	object = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
	entry = object ? dlsym(object, "evsrc_profiler_main") : NULL;
	if (!entry)
		return failure("%s needs " PROFILER_OBJECT ", which does not load: %s", argv[0],
			       dlerror());
	return entry(argc, argv);
}

static int dispatch(int argc, char **argv)
{
	struct suggestion suggestion = { .typed = argv[0] };
	char hint[192];

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		int status;

		suggestion_offer(&suggestion, commands[i]->name);
		if (strcmp(argv[0], commands[i]->name) != 0)
			continue;
		status = commands[i]->main ? run_command(commands[i], argc, argv) : RUN_IN_PROFILER;
		return status == RUN_IN_PROFILER ? run_in_profiler(argc, argv) : status;
	}
	return bad_usage("no command is called \"%s\"%s", argv[0],
			 suggestion_text(&suggestion, "; see \"evsrc --help\"", hint,
					 sizeof(hint)));
}

int main(int argc, char **argv)
{
	struct output out;

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "help") && argc > 2)
		return dispatch(2, (char *[]){ argv[2], "--help", NULL });
	output_open(&out, NULL);
	if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		print_usage(stdout);
	else if (!strcmp(argv[1], "version") || !strcmp(argv[1], "--version"))
		printf("evsrc %s\n", evsrc_version());
	else
		return dispatch(argc - 1, argv + 1);
	return output_close(&out);
}

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The command line. A subcommand names the groups of shared options that it takes, and adds its own. */
#ifndef SESSION_OPTIONS_H
#define SESSION_OPTIONS_H

#include <evsrc.h>

#include "common/array.h"

enum option_group {
	TAKES_EVENTS = 1, /* -e */
	TAKES_CPUS = 2, /* -a -C -n */
	TAKES_TASK = 4, /* -p, and a command */
	TAKES_SAMPLING = 8,
	TAKES_INPUT = 16,
	TAKES_NAMES = 32, /* where debug data is looked for */
	TAKES_SORT = 64,
	TAKES_PROFILE = TAKES_NAMES | TAKES_SORT,
	TAKES_ALLOCS = 128,
	TAKES_CHAINS = 256,
	TAKES_CONTEXT = TAKES_ALLOCS | TAKES_CHAINS, /* what is kept beside each sample */
	TAKES_RECORDING = 512,
	TAKES_PAGES = 1024,
	TAKES_INPUTS = 2048, /* -i, as often as the user likes */
	TAKES_INPUT_WORDS = 4096, /* each word that is no option is an input */
	TAKES_REGION = 8192, /* also a part of TAKES_SAMPLING */
};

enum option_type {
	OPTION_FLAG, /* bool */
	OPTION_TEXT, /* const char * */
	OPTION_LIST, /* const char *; repeats are joined by commas */
	OPTION_OUTPUT, /* const char *; a file to write, which must be no input and no other output */
	OPTION_INPUTS, /* struct paths; the words after the value are further ones */
	OPTION_NUMBER, /* uint64_t, from 1 to most; 10k and 2M are understood */
	OPTION_SIZE, /* uint64_t, in bytes */
};

/* A list of these ends with one that has no name. */
struct option_spec {
	const char *name;
	char letter;
	enum option_type type;
	void *value;
	const char *argument; /* its name in the help */
	const char *help;
	uint64_t most; /* 0: INT64_MAX */
	bool is_single; /* a second value is refused; otherwise it replaces the first */
};

/* One row of a table of options. Named initialisers for further members may follow. */
#define OPTION(long_name, short_name, option_type, variable, argument_name, help_text, ...)        \
	{                                                                                          \
		.name = (long_name), .letter = (short_name), .type = (option_type),                \
		.value = (variable), .argument = (argument_name), .help = (help_text), __VA_ARGS__ \
	}

struct paths {
	ARRAY(const char *) list;
};

struct options {
	struct pool pool;
	const char *output;
	const char *events;
	const char *cpus;
	const char *nodes;
	ARRAY(pid_t) pids;
	const char *input; /* the one that is being read */
	struct paths inputs; /* all of them, whichever option gave them */
	uint64_t ldlat;
	uint64_t frequency;
	uint64_t period;
	uint64_t ring_bytes;
	ARRAY(const char *) allocators;
	uint64_t stack_bytes;
	const char *debug_dir;
	const char *symfs;
	const char *region;
	char **rest; /* what is no option: the command, or patterns, or events; ends with NULL */
	enum evsrc_source source;
	bool json;
	bool verbose;
	bool all_nodes; /* "-n all", which is -a with a row for each node */
	bool all_cpus;
	bool children;
	bool allocs;
	bool call_chains;
	bool debuginfod;
	bool page_size;
	bool physical_addr;
	bool no_binary_copies;
	bool sort_by_samples;
};

struct run;

struct command {
	const char *name;
	const char *synopsis; /* what follows the name */
	const char *summary;
	const char *details; /* for the help, after the options */
	unsigned int takes;
	const struct option_spec *options;
	int (*main)(struct run *run); /* returns the exit status */
};

/* Returns -1 to go on, or else the exit status: the help was shown, or the usage is bad. */
int options_parse(struct options *options, const struct command *command, int argc, char **argv);

/*
 * Sets *@index to that of @typed in @names, which ends with NULL. @what and @choices are for the
 * error. Returns -1, or else the exit status.
 */
int options_choose(const char *typed, const char *const *names, const char *what,
		   const char *choices, size_t *index);

/* "a.data", or "a.data and 3 more". @paths is not empty. */
const char *options_name_paths(struct options *options, const struct paths *paths);

/* Appends @text to a comma list. False if memory ran out. */
bool options_join(struct options *options, const char **list, const char *text);

#endif

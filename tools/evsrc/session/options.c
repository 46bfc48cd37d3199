// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "session/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "print/output.h"
#include "session/paths.h"

#define MAX_OPTIONS 40
/* getopt's value for an option with no letter is this plus its index. */
#define NO_LETTER 256
#define GO_ON (-1)

struct option_parser {
	struct options *options;
	const struct command *command;
	struct option_spec specs[MAX_OPTIONS];
	const char *given[MAX_OPTIONS]; /* the last value of each spec */
	size_t count;
	const char *source;
	const char *sort;
	const char *pids;
	const char *allocators;
	bool help;
};

static void add_specs(struct option_parser *p, bool wanted, const struct option_spec *spec)
{
	for (; wanted && spec && spec->name && p->count < MAX_OPTIONS; spec++)
		p->specs[p->count++] = *spec;
}

#define ADD(p, wanted, ...) add_specs(p, wanted, (const struct option_spec[]){ __VA_ARGS__, { 0 } })

static void gather_specs(struct option_parser *p)
{
	unsigned int takes = p->command->takes;
	struct options *o = p->options;

	add_specs(p, true, p->command->options);
	ADD(p, takes & TAKES_ALLOCS,
	    OPTION("allocs", 0, OPTION_FLAG, &o->allocs, NULL,
		   "name heap blocks by the line that allocated them"),
	    OPTION("alloc-fn", 0, OPTION_LIST, &p->allocators, "NAME",
		   "one more function that only allocates for its caller"));
	ADD(p, takes & TAKES_CHAINS,
	    OPTION("call-chains", 'g', OPTION_FLAG, &o->call_chains, NULL,
		   "keep each sample's callers; no frame pointers are needed"),
	    OPTION("stack-size", 0, OPTION_SIZE, &o->stack_bytes, "SIZE",
		   "how much stack -g reads: 32K by default, and 64K at most", .most = 1 << 16));
	ADD(p, takes & TAKES_PAGES,
	    OPTION("data-page-size", 0, OPTION_FLAG, &o->page_size, NULL,
		   "also the size of the data's page"),
	    OPTION("phys-data", 0, OPTION_FLAG, &o->physical_addr, NULL,
		   "also the data's physical address; needs root"));
	ADD(p, takes & TAKES_RECORDING,
	    OPTION("no-buildid-cache", 'N', OPTION_FLAG, &o->no_binary_copies, NULL,
		   "copy no binary to ~/.debug"));
	ADD(p, takes & TAKES_SORT,
	    OPTION("sort", 0, OPTION_TEXT, &p->sort, "KEY",
		   "rank by weight (default) or by samples"));
	ADD(p, takes & TAKES_NAMES,
	    OPTION("debug-dir", 0, OPTION_TEXT, &o->debug_dir, "FOLDER",
		   "look for debug files here instead of in /usr/lib/debug"),
	    OPTION("symfs", 0, OPTION_TEXT, &o->symfs, "FOLDER",
		   "look for binaries and debug files at their paths below this"),
	    OPTION("debuginfod", 0, OPTION_FLAG, &o->debuginfod, NULL,
		   "fetch debug files from $DEBUGINFOD_URLS"));
	ADD(p, takes & TAKES_EVENTS,
	    OPTION("event", 'e', OPTION_LIST, &o->events, "EVENT",
		   takes & TAKES_INPUT_WORDS ? "only the events whose names have this text" :
					       "in perf's syntax; may be repeated"));
	ADD(p, takes & TAKES_SAMPLING,
	    OPTION("source", 0, OPTION_TEXT, &p->source, "SOURCE",
		   "auto (default), hardware, timer or faults"),
	    OPTION("ldlat", 0, OPTION_NUMBER, &o->ldlat, "CYCLES",
		   "only loads slower than this (hardware)"),
	    OPTION("freq", 'F', OPTION_NUMBER, &o->frequency, "HZ", "samples a second"),
	    OPTION("count", 'c', OPTION_NUMBER, &o->period, "PERIOD", "events for each sample"));
	ADD(p, takes & (TAKES_SAMPLING | TAKES_REGION),
	    OPTION("region", 0, OPTION_TEXT, &o->region, "NAME",
		   "only while the program is in this region (evsrc_region_begin)",
		   .is_single = true));
	ADD(p, takes & TAKES_SAMPLING,
	    OPTION("ring", 0, OPTION_SIZE, &o->ring_bytes, "SIZE",
		   "each CPU's ring, such as 512K or 4M; more loses fewer samples",
		   .most = 1 << 30));
	ADD(p, takes & TAKES_TASK,
	    OPTION("pid", 'p', OPTION_LIST, &p->pids, "PIDS",
		   "running processes, such as 12,34, with their threads"),
	    OPTION("children", 0, OPTION_FLAG, &o->children, NULL,
		   "with -p: also the processes that those have started already"));
	ADD(p, takes & TAKES_CPUS,
	    OPTION("all-cpus", 'a', OPTION_FLAG, &o->all_cpus, NULL, "every CPU"),
	    OPTION("cpu", 'C', OPTION_LIST, &o->cpus, "CPUS", "these CPUs, such as 0-3,8"),
	    OPTION("node", 'n', OPTION_LIST, &o->nodes, "NODES",
		   "the CPUs of these nodes, or of all"));
	ADD(p, takes & TAKES_INPUT,
	    OPTION("input", 'i', OPTION_TEXT, &o->input, "FILE",
		   "read a perf.data file; - is standard input", .is_single = true));
	ADD(p, takes & TAKES_INPUTS,
	    OPTION("input", 'i', OPTION_INPUTS, &o->inputs, "FILE...",
		   "read perf.data files and add them up; - is standard input"));
	ADD(p, true, OPTION("json", 0, OPTION_FLAG, &o->json, NULL, "results as JSON"),
	    OPTION("output", 'o', OPTION_OUTPUT, &o->output, "FILE", "results to this file"),
	    OPTION("verbose", 'v', OPTION_FLAG, &o->verbose, NULL, "say what is tried"),
	    OPTION("help", 'h', OPTION_FLAG, &p->help, NULL, "show this text"));
}

static int print_help(const struct option_parser *p)
{
	const struct command *command = p->command;
	struct output out;

	output_open(&out, NULL);
	printf("Usage: evsrc %s %s\n\n%s\n\n", command->name, command->synopsis, command->summary);
	for (const struct option_spec *spec = p->specs; spec < p->specs + p->count; spec++) {
		char left[64] = "";

		text_append(left, sizeof(left), spec->letter ? "-%c, " : "%4c",
			    spec->letter ? spec->letter : ' ');
		text_append(left, sizeof(left), "--%s %s", spec->name,
			    spec->argument ? spec->argument : "");
		printf("  %-26s%s\n", left, spec->help);
	}
	if (command->takes & TAKES_TASK)
		printf("\nTARGET is -- COMMAND, -p, -a, -C%s. A command after one of these\n"
		       "options only sets the duration; with none, Ctrl-C ends the run.\n",
		       command->takes & (TAKES_INPUT | TAKES_INPUTS) ? ", -n or -i" : " or -n");
	if (command->details)
		printf("\n%s\n", command->details);
	return output_close(&out);
}

bool options_join(struct options *options, const char **list, const char *text)
{
	const char *joined = *list ? pool_printf(&options->pool, "%s,%s", *list, text) :
				     pool_strdup(&options->pool, text);

	pool_free(&options->pool, (void *)*list);
	*list = joined;
	return joined;
}

static int set_number(const struct option_spec *spec, const char *text)
{
	uint64_t value = 0, unit = 1, most = spec->most ? spec->most : INT64_MAX;
	size_t length = strlen(text);
	char digits[32] = "";

	if (length && (text_lower(text[length - 1]) == 'k' || text[length - 1] == 'M'))
		unit = text[--length] == 'M' ? 1000000 : 1000;
	if (length < sizeof(digits))
		snprintf(digits, sizeof(digits), "%.*s", (int)length, text);
	if (text_to_u64(digits, 10, &value) || !value || value > most / unit) {
		if (!spec->most)
			return bad_usage("--%s takes a whole number above 0, and not \"%s\"",
					 spec->name, text);
		return bad_usage("--%s takes a whole number from 1 to %" PRIu64 ", and not \"%s\"",
				 spec->name, most, text);
	}
	*(uint64_t *)spec->value = value * unit;
	return GO_ON;
}

/* "512" and "512k" are KiB; "1.5M", "4 MiB" and "65536B" are what they say. All are powers of two. */
static int set_size(const struct option_spec *spec, const char *text)
{
	static const char units[] = "bkmg";
	char *rest;
	double value = strtod(text, &rest);
	const char *unit;

	rest += strspn(rest, " ");
	unit = strchr(units, *rest ? text_lower(*rest++) : 'k');
	if (unit &&
	    (!*rest || (unit != units && (text_same(rest, "b") || text_same(rest, "ib"))))) {
		value *= (double)BIT_ULL(10 * (unit - units));
		if (value >= 1 && value <= (double)spec->most) {
			*(uint64_t *)spec->value = (uint64_t)value;
			return GO_ON;
		}
	}
	if (spec->most < BIT_ULL(20))
		return bad_usage("--%s takes a size of up to %" PRIu64
				 "K, such as 16K, and not \"%s\"",
				 spec->name, spec->most >> 10, text);
	return bad_usage("--%s takes a size of up to %" PRIu64
			 "M, such as 512K or 4M, and not \"%s\"",
			 spec->name, spec->most >> 20, text);
}

const char *options_name_paths(struct options *options, const struct paths *paths)
{
	const char *first = *paths->list.at;

	if (paths->list.count == 1)
		return first;
	return pool_printf(&options->pool, "%s and %zu more", first, paths->list.count - 1) ?:
											      first;
}

/* @paths is the list of the option that gave it. */
static int add_input(struct options *options, struct paths *paths, const char *path)
{
	if (paths != &options->inputs && !array_add(&options->pool, &paths->list, path))
		return failure("out of memory");
	options->input = options->input ?: path;
	return array_add(&options->pool, &options->inputs.list, path) ? GO_ON :
									failure("out of memory");
}

static int set_value(struct option_parser *p, const struct option_spec *spec, const char *text)
{
	const char **given = &p->given[spec - p->specs];

	if (spec->is_single && *given && strcmp(*given, text) != 0)
		return bad_usage("%s%s is given twice, as \"%s\" and \"%s\"; one run takes one",
				 spec->letter ? "-" : "--",
				 spec->letter ? (char[]){ spec->letter, '\0' } : spec->name, *given,
				 text);
	*given = text;
	if (spec->type == OPTION_SIZE)
		return set_size(spec, text);
	if (spec->type == OPTION_NUMBER)
		return set_number(spec, text);
	if (spec->type == OPTION_INPUTS)
		return add_input(p->options, spec->value, text);
	if (spec->type == OPTION_FLAG)
		*(bool *)spec->value = true;
	else if (spec->type == OPTION_TEXT || spec->type == OPTION_OUTPUT)
		*(const char **)spec->value = text;
	else if (!options_join(p->options, spec->value, text))
		return failure("out of memory");
	return GO_ON;
}

static int unknown_option(const struct option_parser *p, const char *word)
{
	char typed[64] = "", hint[192], otherwise[64] = "";
	struct suggestion suggestion = { .typed = typed };

	if (optopt && optopt < NO_LETTER && !text_after(word, "--"))
		text_append(typed, sizeof(typed), "-%c", optopt);
	else
		text_append(typed, sizeof(typed), "%.*s", (int)strcspn(word, "="), word);
	for (size_t i = 0; typed[1] == '-' && i < p->count; i++) {
		snprintf(hint, sizeof(hint), "--%s", p->specs[i].name);
		if (!strcmp(hint, typed))
			return bad_usage("%s takes no value", typed);
		suggestion_offer(&suggestion, hint);
	}
	text_append(otherwise, sizeof(otherwise), "; see \"evsrc %s --help\"", p->command->name);
	return bad_usage("%s has no option %s%s", p->command->name, typed,
			 suggestion_text(&suggestion, otherwise, hint, sizeof(hint)));
}

static int read_options(struct option_parser *p, int argc, char **argv)
{
	struct option longs[MAX_OPTIONS + 1] = { 0 };
	/* The options of a workload are not ours. */
	char letters[2 * MAX_OPTIONS + 3] = "";
	int status = GO_ON, key;

	text_append(letters, sizeof(letters), p->command->takes & TAKES_TASK ? "+:" : ":");
	for (size_t i = 0; i < p->count; i++) {
		const struct option_spec *spec = &p->specs[i];

		longs[i] =
			(struct option){ .name = spec->name,
					 .has_arg = spec->type != OPTION_FLAG,
					 .val = spec->letter ? spec->letter : NO_LETTER + (int)i };
		if (spec->letter)
			text_append(letters, sizeof(letters), "%c%s", spec->letter,
				    longs[i].has_arg ? ":" : "");
	}
	optind = 0;
	while (status == GO_ON && (key = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		size_t i = 0;

		if (key == ':')
			return bad_usage("%s needs a value", argv[optind - 1]);
		while (i < p->count && longs[i].val != key)
			i++;
		/* As in "--folded --json", where getopt takes the next option for the file. */
		if (i < p->count && p->specs[i].type == OPTION_OUTPUT &&
		    optarg == argv[optind - 1] && text_after(optarg, "--"))
			return bad_usage("%s needs the name of a file before %s", argv[optind - 2],
					 optarg);
		status = i < p->count ? set_value(p, &p->specs[i], optarg) :
					unknown_option(p, argv[optind - 1]);
		/* As after "-i rank*.data". */
		while (status == GO_ON && p->specs[i].type == OPTION_INPUTS && optind < argc &&
		       (argv[optind][0] != '-' || !argv[optind][1]))
			status = add_input(p->options, p->specs[i].value, argv[optind++]);
	}
	while (status == GO_ON && p->command->takes & TAKES_INPUT_WORDS && optind < argc)
		status = add_input(p->options, &p->options->inputs, argv[optind++]);
	p->options->rest = argv + optind;
	return status;
}

int options_choose(const char *typed, const char *const *names, const char *what,
		   const char *choices, size_t *index)
{
	struct suggestion suggestion = { .typed = typed };
	char hint[192];

	for (*index = 0; names[*index]; ++*index) {
		if (text_same(typed, names[*index]))
			return GO_ON;
		suggestion_offer(&suggestion, names[*index]);
	}
	return bad_usage("no %s is called \"%s\"%s", what, typed,
			 suggestion_text(&suggestion, choices, hint, sizeof(hint)));
}

static int choose_source_and_sort(struct option_parser *p)
{
	static const char *const sources[] = { "auto", "hardware", "timer", "faults", NULL };
	static const char *const sorts[] = { "weight", "samples", NULL };
	size_t index;
	int status = options_choose(p->source ?: *sources, sources, "source",
				    "; use auto, hardware, timer or faults", &index);

	if (status != GO_ON)
		return status;
	p->options->source = (enum evsrc_source)index;
	status = options_choose(p->sort ?: *sorts, sorts, "sort key", "; use weight or samples",
				&index);
	p->options->sort_by_samples = index;
	return status;
}

/* Commas, spaces and newlines part the numbers, so that the output of pgrep and pidof serves. */
static int parse_pids(struct option_parser *p)
{
	static const char separators[] = ", \t\r\n";
	struct options *o = p->options;
	const char *at = p->pids ?: "";

	while (*(at += strspn(at, separators))) {
		size_t length = strcspn(at, separators);
		const char *word = pool_strndup(&o->pool, at, length);
		uint64_t pid;

		if (word && (text_to_u64(word, 10, &pid) || !pid || pid > INT32_MAX))
			return bad_usage("--pid takes numbers from 1 to %d, and not \"%s\"",
					 INT32_MAX, word);
		if (!word || !array_add(&o->pool, &o->pids, (pid_t)pid))
			return failure("out of memory");
		at += length;
	}
	if (p->pids && !o->pids.count)
		return bad_usage("--pid got no number");
	return o->children && !p->pids ? bad_usage("--children goes with -p") : GO_ON;
}

/* A name may be typed with its parentheses. */
static int parse_allocators(struct option_parser *p)
{
	struct options *o = p->options;
	const char *at = p->allocators ?: "";

	while (*(at += strspn(at, ", ()"))) {
		const char *name = pool_strndup(&o->pool, at, strcspn(at, ", ("));

		if (!name || !array_add(&o->pool, &o->allocators, name))
			return failure("out of memory");
		at += strlen(name);
		at += *at == '(' ? strcspn(at, ")") : 0;
	}
	o->allocs |= !!p->allocators;
	return p->allocators && !o->allocators.count ? bad_usage("--alloc-fn got no name") : GO_ON;
}

/* Whether the command is perf's name for a kind of call chain, right after -g. */
static bool is_chain_mode(char *const *rest)
{
	static const char *const modes[] = { "dwarf", "fp", "lbr" };

	if (!*rest || (strcmp(rest[-1], "-g") != 0 && strcmp(rest[-1], "--call-chains") != 0))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		const char *after = text_after(*rest, modes[i]);

		if (after && (!*after || *after == ','))
			return true;
	}
	return false;
}

static int check_target(const struct option_parser *p)
{
	const struct options *o = p->options;
	bool on_cpus = o->all_cpus || o->cpus || o->nodes;

	if (is_chain_mode(o->rest))
		return bad_usage(
			"-g takes no value, and chooses how to unwind by itself; drop \"%s\", or put -- before a command of that name",
			*o->rest);
	if (o->input && (o->pids.count || on_cpus || *o->rest))
		return bad_usage("-i reads a file, and goes with no other target");
	if (o->pids.count && on_cpus)
		return bad_usage("-p goes with none of -a, -C and -n");
	/* "-p $(pidof nginx)" would run the second number as the command. */
	if (o->pids.count && *o->rest && **o->rest && !(*o->rest)[strspn(*o->rest, "0123456789")])
		return bad_usage(
			"%s would be run as a command; give several processes as -p %d,%s or in quotes",
			*o->rest, (int)*o->pids.at, *o->rest);
	if (p->command->takes & TAKES_TASK && !o->input && !o->pids.count && !on_cpus && !*o->rest)
		return bad_usage(
			"%s needs a target, such as: evsrc %s -- ./program; see \"evsrc %s --help\"",
			p->command->name, p->command->name, p->command->name);
	return GO_ON;
}

static int check_output(const struct option_parser *p, size_t index)
{
	const char *name = p->specs[index].name, *path = p->given[index];

	array_for_each(input, &p->options->inputs.list)
		if (output_would_replace(path, *input))
			return bad_usage("--%s would overwrite the recording %s", name, *input);
	for (size_t i = 0; i < index; i++)
		if (p->specs[i].type == OPTION_OUTPUT && p->given[i] &&
		    outputs_collide(path, p->given[i]))
			return bad_usage("--%s needs a file of its own, and --%s writes to %s too",
					 p->specs[i].name, name, path);
	return GO_ON;
}

static int check_files(const struct option_parser *p)
{
	struct options *o = p->options;
	int status = o->input && !o->inputs.list.count ? add_input(o, &o->inputs, o->input) : GO_ON;
	size_t from_stdin = 0;

	array_for_each(input, &o->inputs.list)
		from_stdin += !strcmp(*input, "-");
	if (from_stdin > 1)
		return bad_usage("standard input can be read only once, and - is given twice");
	for (size_t i = 0; status == GO_ON && i < p->count; i++)
		if (p->specs[i].type == OPTION_OUTPUT && p->given[i])
			status = check_output(p, i);
	return status;
}

int options_parse(struct options *options, const struct command *command, int argc, char **argv)
{
	struct option_parser p = { .options = options, .command = command };
	int status;

	gather_specs(&p);
	status = read_options(&p, argc, argv);
	if (options->nodes && !options->cpus && text_same(options->nodes, "all")) {
		options->nodes = NULL;
		options->all_nodes = true;
		options->all_cpus = true;
	}
	if (status == GO_ON && p.help)
		return print_help(&p);
	if (status == GO_ON)
		status = choose_source_and_sort(&p);
	if (status == GO_ON)
		status = parse_pids(&p);
	if (status == GO_ON)
		status = parse_allocators(&p);
	if (status == GO_ON)
		status = check_files(&p);
	options->call_chains |= !!options->stack_bytes;
	return status == GO_ON ? check_target(&p) : status;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "session/profiling.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include "session/caveats.h"

static int check_options(const struct options *options)
{
	const char *folder = options->debug_dir, *urls = getenv("DEBUGINFOD_URLS");
	struct stat status;

	if (options->allocators.count && options->input)
		return bad_usage(
			"the sites of blocks are chosen while they are recorded; give --alloc-fn to \"evsrc record\"");
	if (options->allocs && !options->input && (!*options->rest || options->pids.count))
		return bad_usage(
			"--allocs must start the program itself, and so goes with -- COMMAND and not with -p");
	if (folder && (stat(folder, &status) || !S_ISDIR(status.st_mode)))
		return bad_usage("--debug-dir takes a folder, and %s is none", folder);
	if (options->symfs && (stat(options->symfs, &status) || !S_ISDIR(status.st_mode)))
		return bad_usage("--symfs takes a folder, and %s is none", options->symfs);
	if (options->debuginfod && (!urls || !*urls))
		return bad_usage("--debuginfod needs the servers' addresses in DEBUGINFOD_URLS");
	/* libdwfl loads it too, and is silent if that fails. */
	if (options->debuginfod && !dlopen("libdebuginfod.so.1", RTLD_NOW))
		return failure("--debuginfod needs elfutils' client library: %s", dlerror());
	return 0;
}

int profiling_prepare(struct profiling *profiling, struct run *run)
{
	const struct options *options = &run->options;
	struct evsrc_names_opts opts = {
		.size = sizeof(opts),
		.debug_dir = options->debug_dir,
		.symfs = options->symfs,
		.debuginfod = options->debuginfod,
		.allocs = options->allocs && !options->input,
		.allocators = options->allocators.at,
		.nr_allocators = options->allocators.count,
	};
	int status = check_options(options);
	struct evsrc_error err;

	if (status)
		return status;
	profiling->follows_allocs = opts.allocs;
	profiling->names = evsrc_names_open(&opts, &err);
	return profiling->names ? run_prepare(run) : print_error(&err, NULL);
}

static int on_sample(const struct evsrc_sample *sample, void *profile)
{
	return !profile_add(profile, sample);
}

int profiling_open_sampler(struct profiling *profiling, struct run *run,
			   struct evsrc_sampler_opts *opts)
{
	struct evsrc_error err;

	sampling_set_opts(run, opts);
	/* With a file, -e picks among its events, which the profile does. */
	if (profiling->profile && opts->input)
		opts->events = NULL;
	opts->call_chains |= run->options.call_chains;
	return sampling_begin(&profiling->sampling, run,
			      evsrc_names_open_sampler(profiling->names, opts, &err), &err);
}

static int open_profile_sampler(struct profiling *profiling, struct run *run)
{
	struct evsrc_sampler_opts opts = {
		.on_sample = on_sample,
		.ctx = profiling->profile,
		.find_nodes = true,
		.all_cpu_time = true,
		.leaf_callers = true,
		/* The chains that a file has are always read. */
		.call_chains = run->options.input,
	};

	return profiling_open_sampler(profiling, run, &opts);
}

int profiling_open(struct profiling *profiling, struct run *run)
{
	struct options *options = &run->options;
	struct profile_opts profile_opts = {
		.keep_samples = profiling->keep_samples,
		.slice_all = profiling->by_thread || profiling->by_caller,
		.by_thread = profiling->by_thread,
		.keep_spread = profiling->keep_spread,
		.merges_anonymous = profiling->merges_anonymous,
		.names = profiling->names,
		.only_event = options->input ? options->events : NULL,
		.only_region = options->region,
	};

	profiling->profile = profile_open(&profile_opts);
	if (!profiling->profile)
		return failure("out of memory");
	if (options->inputs.list.count > 1)
		notice_set_subject(options->input);
	return open_profile_sampler(profiling, run);
}

static void read_to_end(struct profiling *profiling)
{
	while (sampling_step(&profiling->sampling, -1, -1))
		;
}

static void close_sampler(struct profiling *profiling)
{
	int status;

	profiling_result(profiling);
	status = sampling_close(&profiling->sampling);
	profiling->status = profiling->status ?: status;
}

/* The sampler of the first input is open. Returns an exit status if another cannot be opened. */
static int read_inputs(struct profiling *profiling, const struct paths *inputs)
{
	struct run *run = profiling->sampling.run;
	int status = 0;

	for (size_t i = 1;; i++) {
		read_to_end(profiling);
		close_sampler(profiling);
		if (run->ended || i == inputs->list.count)
			break;
		run->options.input = inputs->list.at[i];
		notice_set_subject(run->options.input);
		profile_next_recording(profiling->profile);
		status = open_profile_sampler(profiling, run);
		if (status)
			break;
	}
	notice_set_subject(NULL);
	profiling->is_finished = status;
	return status;
}

int profiling_read_all(struct profiling *profiling)
{
	const struct paths *inputs = &profiling->sampling.run->options.inputs;

	if (inputs->list.count > 1)
		return read_inputs(profiling, inputs);
	read_to_end(profiling);
	return 0;
}

int profiling_read_files(struct profiling *profiling, struct run *run, const struct paths *inputs)
{
	int status;

	run->options.input = *inputs->list.at;
	status = profiling_prepare(profiling, run);
	if (!status)
		status = profiling_open(profiling, run);
	if (!status)
		status = read_inputs(profiling, inputs);
	return status ? status : profiling->status;
}

const struct profile *profiling_result(struct profiling *profiling)
{
	evsrc_names_update(profiling->names);
	if (profiling->sampling.sampler)
		profile_set_run(profiling->profile,
				evsrc_sampler_info(profiling->sampling.sampler));
	return profiling->profile;
}

void profiling_clear(struct profiling *profiling)
{
	profile_clear(profiling->profile);
	evsrc_names_clear(profiling->names);
}

int profiling_finish(struct profiling *profiling)
{
	int status = 0, sampling_status;

	if (profiling->is_finished)
		return profiling->status;
	profiling->is_finished = true;
	if (profiling->sampling.sampler && profiling->follows_allocs)
		print_allocs_caveats(profiling->names,
				     evsrc_sampler_info(profiling->sampling.sampler)->samples);
	if (profiling->profile &&
	    (profiling->sampling.sampler || profile_run(profiling->profile)->description))
		status = print_caveats(profiling_result(profiling), profiling->names,
				       &profiling->sampling.run->options);
	sampling_status = sampling_close(&profiling->sampling);
	if (!profiling->status)
		profiling->status = sampling_status ?: status;
	return profiling->status;
}

void profiling_discard(struct profiling *profiling)
{
	profile_close(profiling->profile);
	evsrc_names_close(profiling->names);
}

int profiling_close(struct profiling *profiling)
{
	int status = profiling_finish(profiling);

	profiling_discard(profiling);
	return status;
}

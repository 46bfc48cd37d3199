/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The part that mem and top share: a sampler that feeds a profile. */
#ifndef SESSION_PROFILING_H
#define SESSION_PROFILING_H

#include "profile/profile.h"
#include "session/sampling.h"

/* Zero it, and set keep_samples if heat maps are wanted. */
struct profiling {
	bool by_thread;
	bool by_caller;
	bool keep_samples;
	bool keep_spread;
	bool merges_anonymous;
	bool follows_allocs;
	bool is_finished;
	int status; /* of reading the inputs so far */
	struct sampling_run sampling;
	struct evsrc_names *names;
	struct profile *profile;
};

/* The steps before run_start(): the first does run_prepare(). They return an exit status. */
int profiling_prepare(struct profiling *profiling, struct run *run);
int profiling_open(struct profiling *profiling, struct run *run);

/*
 * Counts all samples of the target, or of each input in turn. Returns 0, or an exit status if an
 * input cannot be opened. One that is damaged gives what it has, and its status comes at the end.
 */
int profiling_read_all(struct profiling *profiling);

/*
 * In place of all the steps above, for a command that makes several profiles of its inputs. Returns
 * an exit status, also for a damaged one.
 */
int profiling_read_files(struct profiling *profiling, struct run *run, const struct paths *inputs);

/* The profile, with the losses so far. */
const struct profile *profiling_result(struct profiling *profiling);

/* Forgets the samples so far. */
void profiling_clear(struct profiling *profiling);

/* Tells what the results lack and why, unless that has been done. Returns 0 or an exit status. */
int profiling_finish(struct profiling *profiling);

/* The same, and closes. */
int profiling_close(struct profiling *profiling);

/* Closes, and tells nothing more. Its sampler must be closed, or never have opened. */
void profiling_discard(struct profiling *profiling);

/* In place of profiling_open(), for a command that needs names and no profile. */
int profiling_open_sampler(struct profiling *profiling, struct run *run,
			   struct evsrc_sampler_opts *opts);

#endif

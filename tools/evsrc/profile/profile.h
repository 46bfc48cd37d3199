/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * What the samples add up to. Each sample is counted once, in the cell of its code and its object.
 * A profile reads no file and prints nothing, and looking at it does not change it.
 */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "profile/cell.h"
#include "common/gaps.h"
#include "profile/reservoir.h"
#include "profile/sharing.h"
#include "profile/slices.h"

/* Past this, samples that would need a new cell are counted under "[other objects]". */
#define MAX_CELLS 400000

struct profile;

struct profile_opts {
	struct evsrc_names *names; /* it must outlive the profile */
	bool keep_samples; /* for profile_kept_samples() */
	bool slice_all; /* also the samples with no chain get a slice */
	bool by_thread; /* each thread has slices of its own */
	bool keep_spread; /* in each cell, to tell the noise */
	bool merges_anonymous; /* all anonymous regions are one object */
	const char *only_event; /* count only the events whose name has this; may be NULL */
	const char *only_region; /* the sampler drops the samples of all others; or NULL */
};

/* NULL if out of memory. */
struct profile *profile_open(const struct profile_opts *opts);
void profile_close(struct profile *profile);

/* False once memory has run out. */
bool profile_add(struct profile *profile, const struct evsrc_sample *sample);

/* Copies how the samples were taken, and how many have been lost so far. */
void profile_set_run(struct profile *profile, const struct evsrc_sampling_info *info);

/*
 * The samples from now on are of another recording. Their threads and cache lines are not those
 * of the same ids and addresses so far.
 */
void profile_next_recording(struct profile *profile);

/* Forgets all samples. The profile can go on counting. */
void profile_clear(struct profile *profile);

/* How the samples were taken. The texts are as in struct evsrc_sampling_info. */
struct run_info {
	const char *source;
	const char *description;
	const char *simulated;
	const char *only_event;
	const char *only_region; /* the sampler drops the samples of all others; or NULL */
	size_t earlier_recordings; /* before the last one */
	bool has_later_events; /* one is not in the first recording that has samples */
	uint64_t lost;
	uint64_t cpu_time_ns; /* this and the next are since the last clear */
	uint64_t unsampled_kernel_ns;
};

const struct run_info *profile_run(const struct profile *profile);

/* The CPU time that the timer's samples do not stand for. */
struct unsampled_time {
	uint64_t kernel_ns; /* which this user may not sample */
	uint64_t unreached_ns; /* the ends of threads, lost samples, and time that a hypervisor took */
};

struct unsampled_time profile_unsampled_time(const struct profile *profile);

struct event_count {
	const char *name;
	const char *name_in_samples; /* only its address is used */
	uint64_t samples; /* also those that only_event leaves out */
	bool is_counted;
};

struct timer_totals {
	uint64_t samples;
	uint64_t user_ns;
	uint64_t kernel_ns;
	uint64_t own_ns; /* in libevsrc-allocs.so, whose samples are in no cell */
	uint64_t gaps[NR_GAPS]; /* samples with no object, not even a likely one, by their cause */
};

/* A sample counts in each region that was open. */
struct region_cost {
	const char *name;
	struct cost cost;
};

struct profile_totals {
	struct cost cost;
	struct measures measures;
	ARRAY(struct event_count) events;
	ARRAY(struct region_cost) regions; /* in the order of their first samples */
	uint64_t addressed; /* samples with a data address */
	uint64_t likely; /* samples with none, and a likely object */
	uint64_t with_access_kind; /* those that say where, and whether they read or write */
	struct timer_totals timer;
	uint64_t first_time;
	uint64_t last_time;
	pid_t first_tid;
	uint64_t ambiguous_jit_samples; /* see evsrc_names_is_ambiguous() */
	bool has_threads; /* more than one has samples */
	bool is_capped; /* some samples are under "[other instructions]" or "[other objects]" */
	bool out_of_memory;
};

const struct profile_totals *profile_totals(const struct profile *profile);

/* The samples with an address, by the node of their CPU and of their data. -1 is unknown. */
struct node_pair {
	int cpu_node;
	int memory_node;
	struct cost cost;
};

/* These return NULL past the last one. What they point to stays in place until a clear. */
const struct cell *profile_cell(const struct profile *profile, size_t index);
const struct node_pair *profile_node_pair(const struct profile *profile, size_t index);
const char *profile_level_name(const struct profile *profile, size_t index);

/* These are valid until the next sample. */
const struct sharing *profile_sharing(const struct profile *profile);
const struct slices *profile_slices(const struct profile *profile);
const struct reservoir *profile_kept_samples(const struct profile *profile);

#endif

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Small loops whose accesses are known without any PMU. */
#ifndef CHECKS_WORKLOADS_H
#define CHECKS_WORKLOADS_H

#include "common/compiler.h"

#define MAX_WORKERS 2
/* The instructions of one step of WORK_SPIN. */
#define SPIN_INSTRUCTIONS 2

enum work {
	WORK_CHASE, /* random loads from words, each of which waits for the one before */
	WORK_STREAM, /* a load from each cache line of words, in order */
	WORK_ADD, /* atomic additions to the first of words */
	WORK_TOUCH, /* a store to each page of words, once */
	WORK_SPIN, /* no access at all; x86-64 only */
};

struct worker {
	enum work work;
	int cpu;
	bool is_emulated; /* so it may take long to get samples */
	uint64_t *words; /* all zero for a chase */
	size_t size; /* in bytes; a power of two */
	const uint64_t *decoy; /* a chase also reads this one word at each step; or NULL */
	const uint64_t *samples; /* another thread counts those in words here; or NULL */
	/* Results: */
	uint64_t steps;
	uint64_t cpu_ns;
};

/*
 * Runs the workers side by side, each in a thread on its CPU, for a fixed amount of CPU time. One
 * that has too few samples by then goes on for a while. Returns the time that passed, in nanoseconds, or 0 with errno set.
 */
uint64_t workers_run(struct worker *workers, size_t count);

#endif

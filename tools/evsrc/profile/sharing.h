/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Cache lines that pass between the CPUs of threads, or of processes that share a mapping. */
#ifndef PROFILE_SHARING_H
#define PROFILE_SHARING_H

#include "common/hash.h"
#include "profile/cell.h"
#include "profile/thread_clocks.h"

/* Past this, the lines with the fewest samples are forgotten. */
#define MAX_SHARED_LINES 8192
/* Past this, a line's further samples are counted, but not told apart. */
#define MAX_LINE_ACCESSES 256
/* In place of a CPU's number: there were several, or the samples do not say. */
#define ANY_CPU (-1)

/* The samples of one thread, with one instruction, at one byte, in one measure. */
struct line_access {
	const struct cell *cell;
	uint64_t offset; /* in the cell's object */
	uint64_t samples;
	uint64_t weight;
	pid_t tid;
	uint8_t measure;
	uint8_t byte; /* of the line */
	uint8_t kind; /* enum access_kind bits */
	uint8_t size; /* in bytes; 0 if the sample does not say */
	uint16_t earlier_of_thread; /* in its line's list: one more than that one's index, or 0 */
};

/* When and where one thread used a line. */
struct line_user {
	pid_t tid;
	int cpu;
	uint64_t first_time;
	uint64_t last_time;
	uint64_t samples;
	uint64_t writes;
	uint64_t first_cpu_ns; /* of its clock, at those two times */
	uint64_t last_cpu_ns;
	uint16_t newest_access; /* of its own in the line's list: one more than the index, or 0 */
};

struct shared_line {
	uint64_t address; /* in the process that was seen first */
	pid_t pid; /* of that process; 0 for the kernel's memory */
	struct cost cost;
	uint64_t modified; /* samples with ACCESS_MODIFIED */
	uint64_t handovers; /* samples that met another thread's from another CPU, one of them writing */
	uint64_t simultaneous; /* those handovers whose thread was running at the other's access */
	uint64_t quick_returns; /* handovers to a thread that had the line just before */
	bool met_in_company; /* a thread took it over while it was running beside others */
	bool spans_processes;
	bool came_back; /* it was handed over to a thread that had used it before */
	struct line_access last;
	const struct line_user *last_user; /* NULL past the limit of users */
	uint64_t last_time;
	int last_cpu;
	ARRAY(struct line_access) accesses;
	struct hash users; /* of struct line_user, by thread; at most MAX_LINE_ACCESSES */
};

/* Zeroed, it is empty. */
struct sharing {
	struct hash lines; /* of struct shared_line */
	uint64_t forgotten;
	uint64_t met_on_one_cpu; /* times that a line came back to a thread, all on one CPU */
	struct watched_line *watched; /* NULL while there is one thread */
	uint64_t recording_salt; /* it is in each key, so that two recordings share no line */
	pid_t first_tid;
	pid_t first_pid;
	bool has_processes; /* more than one */
};

/* Starts to fetch what sharing_add() will need for this sample, which is seldom in the cache. */
void sharing_prefetch(const struct sharing *sharing, const struct evsrc_sample *sample);

/* @clock is that of the sample's thread, or NULL but for the timer. False if memory ran out. */
bool sharing_add(struct sharing *sharing, struct pool *pool, const struct evsrc_sample *sample,
		 const struct thread_clock *clock, const struct line_access *access);

void sharing_next_recording(struct sharing *sharing);

enum contention {
	CONTENTION_NONE,
	CONTENTION_BY_TURNS, /* the samples are mixed, but the threads never ran at once */
	CONTENTION_LIKELY, /* the same, but they slept too often for the samples to show it */
	CONTENTION_SEEN,
};

/*
 * Whether threads took the line from each other while they worked, and did not just take turns.
 * @sleeps_often says that the run spent much time in the kernel, as it does on a contended mutex.
 */
enum contention line_contention(const struct shared_line *line, bool sleeps_often);

/* Whether these two accesses can have taken the line from each other. */
bool accesses_contend(const struct shared_line *line, const struct line_access *a,
		      const struct line_access *b);

static inline void cost_add_access(struct cost *cost, const struct line_access *access)
{
	cost_add_samples(cost, access->samples,
			 (struct weight){ .value = access->weight, .measure = access->measure });
}

#endif

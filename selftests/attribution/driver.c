// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * usage: driver [LOOP...]
 *
 * For each loop (default: all) it prints a line of JSON with the truth: the part of the loop's time
 * that is saved when each large array is made to fit the cache. Then it waits for a line of input,
 * runs the loop for a profiler to watch, and prints another line. It goes on after a second line of
 * input, since a profiler whose process has ended would not wait for its command to read that line.
 */
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#include "loops.h"

#define TIMINGS 5
#define TIMING_SECONDS 0.008
#define WATCHED_SECONDS 0.3

static _Alignas(4096) uint64_t first[LARGE_WORDS], second[LARGE_WORDS];
static volatile uint64_t sink;

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Returns the time of one round. */
static double run_for(const struct loop *loop, const struct arrays *arrays, double seconds)
{
	double start = cpu_seconds(), end;
	static uint64_t round;
	uint64_t before = round;

	do {
		for (int i = 0; i < 8; i++)
			sink = loop->run(arrays, round++);
		end = cpu_seconds();
	} while (end - start < seconds);
	return (end - start) / (double)(round - before);
}

/* The best of several, since other work on the machine only ever adds time. */
static double best_time(const struct loop *loop, const struct arrays *arrays)
{
	double best = run_for(loop, arrays, TIMING_SECONDS);

	for (int i = 1; i < TIMINGS; i++) {
		double time = run_for(loop, arrays, TIMING_SECONDS);

		best = time < best ? time : best;
	}
	return best;
}

static struct arrays fill(const struct loop *loop, bool first_is_large, bool second_is_large)
{
	struct arrays arrays = { .first = first,
				 .second = second,
				 .first_words = first_is_large ? LARGE_WORDS : SMALL_WORDS,
				 .second_words = second_is_large ? LARGE_WORDS : SMALL_WORDS };

	loop->fill(&arrays);
	return arrays;
}

static double time_with(const struct loop *loop, bool first_is_large, bool second_is_large)
{
	struct arrays arrays = fill(loop, first_is_large, second_is_large);

	return best_time(loop, &arrays);
}

static bool offer(const struct loop *loop)
{
	bool has_first = loop->first_is_large, has_second = loop->second_is_large;
	double small_first = has_first ? time_with(loop, false, has_second) : 0;
	double small_second = has_second ? time_with(loop, has_first, false) : 0;
	struct arrays arrays = fill(loop, has_first, has_second);
	double whole = best_time(loop, &arrays);
	char line[16];

	printf("{\"loop\":\"%s\",\"true_pattern\":\"%s\",\"saved\":{\"first\":%.2f,\"second\":%.2f}}\n",
	       loop->name, loop->pattern, has_first ? 1 - small_first / whole : 0,
	       has_second ? 1 - small_second / whole : 0);
	if (!fgets(line, sizeof(line), stdin))
		return false;
	run_for(loop, &arrays, WATCHED_SECONDS);
	return puts("done") >= 0 && fgets(line, sizeof(line), stdin);
}

int main(int argc, char **argv)
{
	/* The profiler is no ancestor of this process, and reads its memory. */
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (const struct loop *loop = loops; loop->name; loop++) {
		bool is_wanted = argc == 1;

		for (int i = 1; i < argc; i++)
			is_wanted |= !strcmp(argv[i], loop->name);
		if (is_wanted && !offer(loop))
			return 1;
	}
	return 0;
}

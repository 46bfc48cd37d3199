/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * What samples cost. A sample stands for its period, and its weight is in one of three units.
 * Weights that do not compare are never added together: each goes to a measure of its own.
 */
#ifndef PROFILE_COST_H
#define PROFILE_COST_H

#include <evsrc.h>

#include "common/compiler.h"

#define MAX_MEASURES 8
/* Of those, this many may be of one event. The rest are kept for latencies and stores. */
#define MAX_EVENT_MEASURES 4

enum measure_kind {
	MEASURE_WAITING, /* period x latency, in cycles, of all samples with one kind of latency */
	MEASURE_TIME, /* the periods of the timer or of another clock, in nanoseconds */
	MEASURE_EVENTS, /* the periods of one event's other samples */
	MEASURE_STORES, /* the periods of all stores that have no latency */
};

struct measure {
	enum measure_kind kind;
	enum evsrc_latency_kind latency_kind; /* for MEASURE_WAITING */
	const char *event; /* for MEASURE_TIME and MEASURE_EVENTS; else NULL */
	uint64_t samples;
};

/* The measures of one profile, in the order in which they were first seen. Zeroed, it is empty. */
struct measures {
	struct measure at[MAX_MEASURES];
	size_t count;
	size_t nr_of_events;
	uint64_t unweighed; /* samples of events that got no measure; they weigh nothing */
	uint64_t without_period; /* samples that were taken to stand for one event each */
};

/* The weight of one sample, or of several in one measure. */
struct weight {
	uint64_t value;
	size_t measure; /* its index */
};

struct cost {
	uint64_t samples;
	uint64_t weights[MAX_MEASURES]; /* by the index of a measure */
};

/*
 * Weighs a sample and counts it in its measure. @event is the name of its event, at an address
 * that is the same for all samples of that event.
 */
struct weight measures_weigh(struct measures *measures, const struct evsrc_sample *sample,
			     const char *event, bool is_store);

/* Such an event is what perf samples on a machine with no PMU. Its periods are nanoseconds. */
bool event_is_clock(const char *event);

/* "cycles", "ns" or "events" */
const char *measure_unit(const struct measure *measure);

/* A damaged file can hold any number, so sums stop at the largest one and do not wrap. */
static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
	uint64_t sum;

	return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline void cost_add_samples(struct cost *cost, uint64_t samples, struct weight weight)
{
	cost->samples += samples;
	cost->weights[weight.measure] = add_saturating(cost->weights[weight.measure], weight.value);
}

static inline void cost_add(struct cost *cost, const struct cost *more)
{
	cost->samples += more->samples;
	for (size_t i = 0; i < MAX_MEASURES; i++)
		cost->weights[i] = add_saturating(cost->weights[i], more->weights[i]);
}

#endif

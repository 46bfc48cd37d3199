// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "profile/cost.h"

#include "common/text.h"

const char *measure_unit(const struct measure *measure)
{
	if (measure->kind == MEASURE_WAITING)
		return "cycles";
	return measure->kind == MEASURE_TIME ? "ns" : "events";
}

/*
 * PEBS samples loads and stores with two events that each get half of the samples, and only the
 * loads have a latency. A page fault costs the same whether a load or a store took it.
 */
static struct measure measure_of(const struct evsrc_sample *sample, const char *event,
				 bool is_store)
{
	enum evsrc_origin origin = EVSRC_ORIGIN(sample->flags);

	if (sample->flags & EVSRC_LATENCY_VALID)
		return (struct measure){ .kind = MEASURE_WAITING,
					 .latency_kind = EVSRC_LATENCY_KIND(sample->flags) };
	if (origin == EVSRC_ORIGIN_TIMER)
		return (struct measure){ .kind = MEASURE_TIME, .event = event };
	if (is_store && origin != EVSRC_ORIGIN_FAULT)
		return (struct measure){ .kind = MEASURE_STORES };
	return (struct measure){ .kind = MEASURE_EVENTS, .event = event };
}

bool event_is_clock(const char *event)
{
	return text_after(event, "cpu-clock") || text_after(event, "task-clock");
}

/* NULL if there is no room for it. */
static struct measure *find_or_add(struct measures *measures, const struct measure *wanted)
{
	struct measure *measure;

	for (measure = measures->at; measure < measures->at + measures->count; measure++)
		if (measure->event == wanted->event &&
		    (wanted->event || (measure->kind == wanted->kind &&
				       measure->latency_kind == wanted->latency_kind)))
			return measure;
	if (measures->count == MAX_MEASURES ||
	    (wanted->event && measures->nr_of_events == MAX_EVENT_MEASURES))
		return NULL;
	measures->count++;
	measures->nr_of_events += !!wanted->event;
	*measure = *wanted;
	if (wanted->event && event_is_clock(wanted->event))
		measure->kind = MEASURE_TIME;
	return measure;
}

struct weight measures_weigh(struct measures *measures, const struct evsrc_sample *sample,
			     const char *event, bool is_store)
{
	struct measure wanted = measure_of(sample, event, is_store);
	struct measure *measure = find_or_add(measures, &wanted);
	uint64_t value = sample->period ?: 1;

	if (!measure) {
		measures->unweighed++;
		return (struct weight){ 0 };
	}
	measure->samples++;
	measures->without_period += !sample->period;
	if (wanted.kind == MEASURE_WAITING &&
	    __builtin_mul_overflow(value, sample->latency, &value))
		value = UINT64_MAX;
	return (struct weight){ .value = value, .measure = (size_t)(measure - measures->at) };
}

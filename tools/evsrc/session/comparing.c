// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "session/comparing.h"

#include <stdio.h>
#include <string.h>

#include "common/text.h"
#include "print/notice.h"

#define TEXT_SIZE 512
/* A part of the samples is worth a notice from one in this many on. */
#define NOTABLE_DIVISOR 10

static const char *describe(const struct measure *measure, char text[TEXT_SIZE])
{
	if (measure->kind == MEASURE_WAITING)
		snprintf(text, TEXT_SIZE, "cycles of %s latency",
			 evsrc_latency_kind_name(measure->latency_kind));
	else if (measure->kind == MEASURE_TIME)
		snprintf(text, TEXT_SIZE, "time in ns");
	else
		snprintf(text, TEXT_SIZE, "events of %s", measure->event ?: "stores");
	return text;
}

/* The length of an event's name without modifiers such as ":u". */
static size_t plain_length(const char *event)
{
	const char *colon = strrchr(event, ':');

	if (colon && !colon[1 + strspn(colon + 1, "ukhpPGHIDe")])
		return (size_t)(colon - event);
	return strlen(event);
}

static bool is_same_measure(const struct measure *a, const struct measure *b)
{
	if (a->kind != b->kind || a->latency_kind != b->latency_kind)
		return false;
	return a->kind != MEASURE_EVENTS || (plain_length(a->event) == plain_length(b->event) &&
					     !strncmp(a->event, b->event, plain_length(a->event)));
}

static const char *list_events(const struct profile *profile, char text[TEXT_SIZE])
{
	*text = '\0';
	array_for_each(event, &profile_totals(profile)->events)
		if (event->is_counted)
			text_append(text, TEXT_SIZE, "%s%s", *text ? ", " : "", event->name);
	return text;
}

/* Whether the main measure of @one has an event that @other lacks. */
static bool has_other_event(const struct compared *one, const struct compared *other)
{
	array_for_each(event, &profile_totals(one->profile)->events) {
		bool is_found = !event->is_counted ||
				(one->measure->event && one->measure->event != event->name);

		array_for_each(twin, &profile_totals(other->profile)->events)
			is_found |= !strcmp(twin->name, event->name);
		if (!is_found)
			return true;
	}
	return false;
}

static bool is_mixed(const struct compared *side)
{
	return profile_run(side->profile)->has_later_events;
}

static uint64_t samples_in_blocks(const struct profile *profile)
{
	const struct cell *cell;
	uint64_t samples = 0;

	for (size_t i = 0; (cell = profile_cell(profile, i)); i++)
		samples += cell->object && cell->object->blocks ? cell->cost.samples : 0;
	return samples;
}

static void tell_what_only_one_has(const struct compared *one, const struct compared *other)
{
	const struct profile_totals *totals = profile_totals(one->profile);

	if (totals->timer.kernel_ns && profile_run(other->profile)->unsampled_kernel_ns)
		notice("%s could not sample the kernel, so its time is left out of %s too",
		       other->name, one->name);
	if (samples_in_blocks(one->profile) > totals->cost.samples / NOTABLE_DIVISOR &&
	    !samples_in_blocks(other->profile))
		notice("only %s has heap blocks; if %s was recorded without --allocs, its blocks count as the heap and as anonymous memory",
		       one->name, other->name);
}

int check_comparable(const struct compared *before, const struct compared *after)
{
	bool is_simulated = profile_run(before->profile)->simulated;
	char one[TEXT_SIZE], other[TEXT_SIZE];

	if (!before->measure->samples || !after->measure->samples)
		return failure("%s has no samples, so there is nothing to compare",
			       before->measure->samples ? after->name : before->name);
	if (is_mixed(before) || is_mixed(after))
		return failure(
			"the recordings %s have different events, and cannot be added up for a comparison: %s",
			is_mixed(before) ? before->name : after->name,
			list_events((is_mixed(before) ? before : after)->profile, one));
	if (!is_same_measure(before->measure, after->measure))
		return failure(
			"the recordings have different units, and cannot be compared: %s has %s, and %s has %s; record both with the same --source or -e",
			before->name, describe(before->measure, one), after->name,
			describe(after->measure, other));
	if (is_simulated != !!profile_run(after->profile)->simulated)
		return failure(
			"the recordings cannot be compared: %s is from the register model, whose figures are made up",
			is_simulated ? before->name : after->name);
	if (has_other_event(before, after) || has_other_event(after, before))
		notice("the events differ, which may itself change the weights: %s has %s, and %s has %s",
		       before->name, list_events(before->profile, one), after->name,
		       list_events(after->profile, other));
	tell_what_only_one_has(before, after);
	tell_what_only_one_has(after, before);
	return 0;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "formats/labels.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "print/units.h"
#include "views/blame.h"

#define MAX_NAME_BYTES 1024
#define MAX_LISTED_REGIONS 4
/* A name that is longer than this loses its template arguments. */
#define SHORT_NAME_BYTES 40
/* An object with this percentage of a row's cost is taken for all of it. */
#define WHOLE_ROW_MIN_PERCENT 90
/* A second object is named if it has this percentage. */
#define SECOND_OBJECT_MIN_PERCENT 33
/* What a cached row waits for instead is told from this percentage of the samples on. */
#define SUSPECT_MIN_PERCENT 3
/* Time that no sample reached is told from this percentage of the whole on. */
#define UNREACHED_MIN_PERCENT 3
/* A second level is named if it has this percentage. */
#define SECOND_LEVEL_MIN_PERCENT 20

static unsigned int percent(uint64_t part, uint64_t whole)
{
	return whole ? (unsigned int)(100 * (double)part / (double)whole + 0.5) : 0;
}

/* "6.1 s user, 0.4 s kernel (not sampled), 0.3 s not reached" */
static const char *label_cpu_time(const struct view *view)
{
	const struct timer_totals *timer = &view->totals->timer;
	const struct run_info *run = profile_run(view->profile);
	const char *text = label(view, "%s user", units_time(view->pool, timer->user_ns));
	struct unsampled_time rest = profile_unsampled_time(view->profile);

	if (timer->kernel_ns || rest.kernel_ns)
		text = label(view, "%s, %s kernel%s", text,
			     units_time(view->pool, timer->kernel_ns ?: rest.kernel_ns),
			     timer->kernel_ns ? "" : " (not sampled)");
	if (percent(timer->own_ns, run->cpu_time_ns))
		text = label(view, "%s, %s for --allocs", text,
			     units_time(view->pool, timer->own_ns));
	if (percent(rest.unreached_ns, run->cpu_time_ns) >= UNREACHED_MIN_PERCENT)
		text = label(view, "%s, %s not reached", text,
			     units_time(view->pool, rest.unreached_ns));
	return text;
}

const char *label_headline(const struct view *view)
{
	const struct run_info *run = profile_run(view->profile);
	uint64_t samples = view->totals->cost.samples;
	const char *source = label(view, "%s%s%s%s%s", run->description ?: "no event",
				   run->only_region ? ", region " : "", run->only_region ?: "",
				   run->only_event ? ", only " : "", run->only_event ?: "");
	const char *counts = label(view, "%s sample%s, %s lost", units_count(view->pool, samples),
				   samples == 1 ? "" : "s", units_count(view->pool, run->lost));

	if (view->totals->timer.samples || run->cpu_time_ns)
		return label(view, "%s: %s; %s", source, label_cpu_time(view), counts);
	return label(view, "%s: %s, %s with no address", source, counts,
		     units_share(view->pool, samples - view->totals->addressed, samples));
}

const char *label_simulated(const struct view *view)
{
	const char *model = profile_run(view->profile)->simulated;

	if (!model)
		return NULL;
	return label(view, "SIMULATED by a register model (%s): made up, not measured", model);
}

const char *label_share(const struct view *view, size_t key, const struct cost *cost)
{
	const struct ranking *ranking = &view->ranking;
	uint64_t part = ranking_key(ranking, key, cost);

	return part ? units_share(view->pool, part, ranking_key(ranking, key, &ranking->total)) :
		      "";
}

const char *label_measure(const struct measure *measure)
{
	static const char *const names[] = {
		[MEASURE_WAITING] = "waiting",
		[MEASURE_TIME] = "time",
		[MEASURE_EVENTS] = "events",
		[MEASURE_STORES] = "stores",
	};

	return names[measure->kind];
}

const char *label_regions(const struct view *view)
{
	const struct profile_totals *totals = view->totals;
	const char *text = "Regions:";

	if (totals->regions.count <= !!profile_run(view->profile)->only_region)
		return NULL;
	for (size_t i = 0; i < min(totals->regions.count, (size_t)MAX_LISTED_REGIONS); i++)
		text = label(
			view, "%s%s %s %s", text, i ? "," : "", totals->regions.at[i].name,
			units_share(view->pool,
				    ranking_key(&view->ranking, 0, &totals->regions.at[i].cost),
				    ranking_key(&view->ranking, 0, &view->ranking.total)));
	if (totals->regions.count > MAX_LISTED_REGIONS)
		text = label(view, "%s and %zu more", text,
			     totals->regions.count - MAX_LISTED_REGIONS);
	return label(view, "%s; --region keeps to one", text);
}

const char *label_key(const struct view *view, size_t key)
{
	return view->ranking.by_samples ? "samples" :
					  label_measure(ranking_measure(&view->ranking, key));
}

const char *label_short(const struct view *view, const char *name)
{
	char text[MAX_NAME_BYTES];
	size_t used = 0;
	int depth = 0;

	if (strlen(name) <= SHORT_NAME_BYTES || strstr(name, "operator<") ||
	    strstr(name, "operator>"))
		return name;
	for (const char *c = name; *c && used + 1 < sizeof(text); c++) {
		depth -= *c == '>' && depth;
		if (!depth)
			text[used++] = *c;
		depth += *c == '<';
	}
	return depth ? name : label(view, "%.*s", (int)used, text);
}

const char *label_function(const struct view *view, const struct evsrc_pc *code)
{
	const struct evsrc_location *location = evsrc_pc_location(code);
	const char *inner = location->own->function;

	if (!location->symbol && !code->address)
		return code->module->name;
	if (!location->symbol && code->module->kind == EVSRC_MODULE_KERNEL)
		return label(view, "%#" PRIx64, code->address);
	if (!location->symbol)
		return label(view, "%s+%#" PRIx64, code->module->name, code->address);
	if (!location->own->file)
		return label(view, "%s+0x%" PRIx64, label_short(view, location->function),
			     code->address - location->symbol->start);
	if (!inner || inner == location->function)
		return label_short(view, location->function);
	return label(view, "%s in %s", label_short(view, inner),
		     label_short(view, location->function));
}

const char *label_call(const struct view *view, const struct evsrc_pc *routine,
		       const struct evsrc_pc *caller)
{
	const struct evsrc_location *location = evsrc_pc_location(caller);

	return label(view, "%s from %s", evsrc_pc_routine(routine),
		     location->own->function ? label_short(view, location->own->function) :
					       label_function(view, caller));
}

const char *label_line(const struct view *view, const struct evsrc_pc *code)
{
	const struct evsrc_location *location = evsrc_pc_location(code);
	const struct evsrc_frame *frame = location->own;

	if (frame->file)
		return label(view, "%s:%d", basename(frame->file), frame->line);
	return location->symbol || code->module->kind == EVSRC_MODULE_KERNEL ? code->module->name :
									       "";
}

const char *label_object(const struct view *view, const struct evsrc_object *object,
			 const char *member)
{
	return label(view, "%s%s",
		     object->kind == EVSRC_OBJECT_FILE ? basename(object->name) :
							 label_short(view, object->name),
		     member_says_something(member) ? member : "");
}

static unsigned int percent_of_row(const struct view *view, const struct ranked *row,
				   const struct cost *part)
{
	size_t key = ranking_leading_key(&view->ranking, part);
	uint64_t whole = ranking_key(&view->ranking, key, &row->cost);

	return whole ? percent(ranking_key(&view->ranking, key, part), whole) :
		       percent(part->samples, row->cost.samples);
}

static const char *label_part(const struct view *view, const struct object_part *part)
{
	return label(view, "%s%s", part_is_likely(part) ? "~" : "",
		     label_object(view, part->object, rows_member_of_part(view, part)));
}

/* A global variable is known by its address, which also tells the indices. */
static bool type_says_more(const struct typed *typed, const struct evsrc_object *object)
{
	return typed->access.type &&
	       (!object || (typed->access.has_name && object->kind != EVSRC_OBJECT_GLOBAL));
}

static const char *label_typed(const struct view *view, const struct typed *typed)
{
	return label(view, "%s%s", typed->is_likely ? "~" : "",
		     label_short(view, typed->access.text));
}

const char *label_line_data(const struct view *view, const struct line_access_row *row)
{
	const char *member = row->member;

	if (type_says_more(&row->typed, row->object))
		return label_typed(view, &row->typed);
	if (!*member && row->object->has_offsets && row->offset)
		member = label(view, " +%" PRIu64, row->offset);
	return label_object(view, row->object, member);
}

const char *label_waited_data(const struct view *view, const struct breakdown_row *row)
{
	bool shows_type = type_says_more(&row->typed, row->object);
	const char *member = "", *object;

	if (!row->object)
		return shows_type ? label_typed(view, &row->typed) : NULL;
	if (row->waited->evidence != LIKELY_OBJECT)
		member = rows_member(view, row->object, row->waited->offsets, 0);
	object = label(view, "%s%s", row->object_is_likely ? "~" : "",
		       label_object(view, row->object, member));
	return shows_type ? label(view, "%s (%s)", object, label_typed(view, &row->typed)) : object;
}

const char *label_data(const struct view *view, const struct code_row *row)
{
	const struct object_part *first = row->cached.object ? &row->cached : row->parts;
	unsigned int share = percent_of_row(view, &row->ranked, &first->cost);

	if (type_says_more(&row->typed, first->object))
		return label_typed(view, &row->typed);
	if (!first->object)
		return view->totals->addressed || view->totals->likely ? "-" : "";
	if (!row->cached.object && row->parts[1].object &&
	    percent_of_row(view, &row->ranked, &row->parts[1].cost) >= SECOND_OBJECT_MIN_PERCENT)
		return label(view, "%s + %s", label_part(view, first),
			     label_part(view, &row->parts[1]));
	if (!is_majority(view, &first->cost, &row->ranked.cost))
		return is_majority(view, &row->of_objects, &row->ranked.cost) ?
			       label(view, "%zu objects", row->nr_objects) :
			       "-";
	return share >= WHOLE_ROW_MIN_PERCENT ?
		       label_part(view, first) :
		       label(view, "%s (%u%%)", label_part(view, first), share);
}

const char *label_group_data(const struct view *view, const struct group_row *row)
{
	unsigned int share = percent_of_row(view, &row->ranked, &row->of_object);
	const char *name;

	if (!row->object || share < SECOND_OBJECT_MIN_PERCENT)
		return view->totals->addressed || view->totals->likely ? "-" : "";
	name = label(view, "%s%s", row->object_is_likely ? "~" : "",
		     label_object(view, row->object, ""));
	return share >= WHOLE_ROW_MIN_PERCENT ? name : label(view, "%s (%u%%)", name, share);
}

const char *label_pattern_kind(enum pattern_kind kind)
{
	static const char *const names[] = { NULL,     "cached", "sequential", "stride",
					     "random", "chase",	 "shared" };

	return names[kind];
}

static const char *label_walk(const struct view *view, const struct pattern *pattern)
{
	if (pattern->kind == PATTERN_STRIDE && pattern->stride)
		return label(view, "stride %" PRIu64, pattern->stride);
	return label_pattern_kind(pattern->kind) ?: "";
}

const char *label_pattern(const struct view *view, const struct code_row *row)
{
	const struct evsrc_pc *suspect = row->rival ? row->rival->stack->code : row->branch;
	const char *what = "branch", *where = "";

	if (!suspect ||
	    percent(row->ranked.cost.samples, view->totals->cost.samples) < SUSPECT_MIN_PERCENT)
		return label_walk(view, &row->pattern);
	if (row->rival)
		what = label(view, "%s %s", row->rival->writes ? "store to" : "load of",
			     label_object(view, row->rival->object, ""));
	if (evsrc_pc_location(suspect)->own->file &&
	    !same_source_line(suspect, row->main_site->code))
		where = label(view, " at %s", label_line(view, suspect));
	return label(view, "cached; ~%s%s", what, where);
}

const char *label_access(bool reads, bool writes)
{
	if (reads && writes)
		return "r/w";
	if (reads)
		return "read";
	return writes ? "write" : "";
}

const char *label_sharing(enum sharing_kind kind)
{
	static const char *const names[] = { "false", "true", "both", "unknown" };

	return names[kind];
}

const char *label_levels(const struct view *view, const struct level_costs *levels)
{
	struct tally_entry first = { 0 }, second = { 0 };
	struct cost all = { 0 };
	uint64_t total;
	size_t key;

	array_for_each(each, &levels->list)
		cost_add(&all, &each->cost);
	key = ranking_leading_key(&view->ranking, &all);
	total = ranking_key(&view->ranking, key, &all);
	array_for_each(each, &levels->list) {
		struct tally_entry entry = {
			.key = each->level, .count = ranking_key(&view->ranking, key, &each->cost)
		};

		if (entry.count > first.count) {
			second = first;
			first = entry;
		} else if (entry.count > second.count) {
			second = entry;
		}
	}
	if (!second.count)
		return total ? profile_level_name(view->profile, first.key) : "";
	if (percent(second.count, total) < SECOND_LEVEL_MIN_PERCENT)
		return label(view, "%s %u%%", profile_level_name(view->profile, first.key),
			     percent(first.count, total));
	return label(view, "%s %u%%, %s %u%%", profile_level_name(view->profile, first.key),
		     percent(first.count, total), profile_level_name(view->profile, second.key),
		     percent(second.count, total));
}

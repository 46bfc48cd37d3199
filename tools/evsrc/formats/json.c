// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* A view as JSON. Documentation/json.md lists the keys, which later releases must keep. */
#include <string.h>

#include "formats/findings.h"
#include "formats/json_values.h"
#include "formats/labels.h"
#include "formats/report.h"
#include "views/blame.h"
#include "views/code.h"

static json_t *cost_json(const struct view *view, const struct cost *cost)
{
	json_t *weights = json_array();

	for (size_t place = 0; place < view->ranking.measures->count; place++)
		append(weights, number(ranking_weight(&view->ranking, place, cost)));
	return json_pack("{so so so}", "samples", number(cost->samples), "weight",
			 number(ranking_weight(&view->ranking, 0, cost)), "weights", weights);
}

static json_t *frame_json(const struct evsrc_frame *frame)
{
	return json_pack("{so so so}", "function", escape_json(frame->function), "file",
			 escape_json(frame->file), "line",
			 number_if(frame->file, (uint64_t)frame->line));
}

static json_t *place_json(const struct evsrc_pc *code)
{
	const struct evsrc_location *location = evsrc_pc_location(code);
	json_t *place = with(json_pack("{so}", "symbol", escape_json(location->function)),
			     frame_json(location->own));

	return with(place, json_pack("{so so}", "binary", escape_json(code->module->path),
				     "address", json_hex(code->address)));
}

static json_t *counts_json(const struct view *view, const struct cost *cost,
			   const struct access_stats *stats)
{
	json_t *latencies = json_array(), *levels = json_object();
	bool knows_access = stats->reads || stats->writes;
	struct latency latency;

	for (size_t index = 0; latency_next(&stats->latencies, &index, &latency);)
		append(latencies,
		       json_pack("{ss so so so}", "kind", evsrc_latency_kind_name(latency.kind),
				 "samples", number(latency.samples), "median",
				 number(latency.median), "p99", number(latency.p99)));
	array_for_each(level, &stats->levels.list)
		with(levels, json_pack("{so}", profile_level_name(view->profile, level->level),
				       number(level->cost.samples)));
	return with(cost_json(view, cost),
		    json_pack("{so so so so}", "reads", number_if(knows_access, stats->reads),
			      "writes", number_if(knows_access, stats->writes), "latency",
			      latencies, "levels", levels));
}

static json_t *part_json(const struct view *view, const struct object_part *part)
{
	return with(json_pack("{so so so so}", "name", escape_json(part->object->name), "id",
			      escape_json(part->object->id), "member",
			      text_if_any(rows_member_of_part(view, part)), "likely_samples",
			      number(part->likely_samples)),
		    cost_json(view, &part->cost));
}

static json_t *suspect_json(const struct code_row *row)
{
	if (row->rival)
		return with(json_pack("{ss}", "kind", row->rival->writes ? "store" : "load"),
			    place_json(row->rival->stack->code));
	return row->branch ? with(json_pack("{ss}", "kind", "branch"), place_json(row->branch)) :
			     json_null();
}

static json_t *typed_json(const struct typed *typed)
{
	const struct evsrc_access *access = &typed->access;

	return json_pack("{so so so so sb}", "type",
			 escape_json(access->type ? access->type->name : NULL), "field",
			 escape_json(access->field), "variable",
			 escape_json(access->is_variable ? access->text : NULL), "past_end_offset",
			 number_if(access->is_past_end, access->offset), "type_is_likely",
			 typed->is_likely);
}

static json_t *pattern_json(const struct pattern *pattern)
{
	return json_pack("{ss? so so}", "pattern", label_pattern_kind(pattern->kind), "stride",
			 number_if(pattern->stride, pattern->stride), "bytes_touched",
			 number_if(pattern->bytes, pattern->bytes));
}

static json_t *data_json(const struct view *view, const struct code_row *row)
{
	static const struct object_part none;
	const struct object_part *main = row->object ? row->parts : &none;
	json_t *parts = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(row->parts) && row->parts[i].object; i++)
		append(parts, part_json(view, &row->parts[i]));
	return json_pack("{so so so so so so so so}", "object",
			 escape_json(row->object ? row->object->name : NULL), "object_id",
			 escape_json(row->object ? row->object->id : NULL), "member",
			 text_if_any(rows_member_of_part(view, main)), "object_samples",
			 number(main->cost.samples), "likely_samples", number(main->likely_samples),
			 "objects", parts, "cached",
			 row->cached.object ? part_json(view, &row->cached) : json_null(),
			 "suspect", suspect_json(row));
}

static json_t *callers_json(const struct view *view, const struct site *site)
{
	json_t *callers = json_array();

	for (size_t done = 0; done < site->nr_cells;) {
		struct site call = site_of_call(site, done);

		if (call.caller)
			append(callers, with(place_json(call.caller), cost_json(view, &call.cost)));
		done += call.nr_cells;
	}
	return callers;
}

static json_t *code_json(const struct view *view, const struct code_row *row)
{
	const struct evsrc_location *location = evsrc_pc_location(row->main_site->code);
	json_t *result = place_json(row->main_site->code), *frames = json_array();

	for (size_t i = 0; i < location->nr_frames; i++)
		append(frames, frame_json(&location->frames[i]));
	with(result, counts_json(view, &row->ranked.cost, &row->stats));
	with(result, json_pack("{so}", "exact", number(row->exact)));
	with(result, data_json(view, row));
	with(result, typed_json(&row->typed));
	with(result, pattern_json(&row->pattern));
	return with(result, json_pack("{so so}", "frames", frames, "callers",
				      callers_json(view, row->main_site)));
}

static json_t *waited_json(const struct evsrc_object *object)
{
	return json_pack("{so so}", "object", escape_json(object ? object->name : NULL),
			 "object_id", escape_json(object ? object->id : NULL));
}

static json_t *chain_frame_json(const struct evsrc_pc *code, const struct evsrc_frame *frame)
{
	return with(frame_json(frame),
		    json_pack("{so so}", "binary", escape_json(code->module->path), "address",
			      json_hex(code->address)));
}

static json_t *group_json(const struct view *view, const struct group_row *row)
{
	const struct chain_frame *frame = row->frames.list.at;
	json_t *result = chain_frame_json(frame->code, frame->frame);

	if (view->opts.by == BY_CALLER)
		with(result, json_pack("{so}", "caller",
				       row->frames.list.count > 1 ?
					       chain_frame_json(frame[1].code, frame[1].frame) :
					       json_null()));
	if (row->thread)
		with(result, json_pack("{so si si}", "thread", text_if_any(row->thread->name),
				       "pid", (int)row->thread->pid, "tid", (int)row->thread->tid));
	with(result, cost_json(view, &row->ranked.cost));
	return with(result, waited_json(is_majority(view, &row->of_object, &row->ranked.cost) ?
						row->object :
						NULL));
}

static json_t *stack_json(const struct view *view, const struct stack_row *row)
{
	const struct stack *stack = &row->stack;
	json_t *frames = json_array(), *result;

	do {
		const struct evsrc_location *location = evsrc_pc_location(stack->code);

		for (size_t i = 0; i < location->nr_frames; i++)
			append(frames, chain_frame_json(stack->code, &location->frames[i]));
		stack = stack->caller;
	} while (stack);
	result = json_pack("{so sb ss so}", "frames", frames, "cut", chain_is_cut(row->end), "end",
			   chain_end_texts[row->end].key, "likely_samples",
			   number(row->likely_samples));
	with(result, waited_json(row->object));
	return with(result, cost_json(view, &row->ranked.cost));
}

static json_t *object_json(const struct view *view, const struct object_row *row)
{
	const struct evsrc_object *object = row->object;
	json_t *members = json_array(), *result;

	array_for_each(member, &row->members)
		append(members, with(json_pack("{so}", "member", escape_json(member->path)),
				     cost_json(view, &member->ranked.cost)));
	result = json_pack("{so so ss so}", "name", escape_json(object->name), "id",
			   escape_json(object->id), "kind", evsrc_object_kind_name(object->kind),
			   "size", number_if(object->size, object->size));
	with(result, json_pack("{so so}", "blocks", number_if(object->blocks, object->blocks),
			       "bytes", number_if(object->size, object->bytes ?: object->size)));
	with(result, counts_json(view, &row->ranked.cost, &row->stats));
	with(result, json_pack("{so so so so}", "samples", number(row->seen_samples),
			       "likely_samples", number(row->likely_samples), "likely_weight",
			       number(ranking_weight(&view->ranking, 0, &row->likely)), "type",
			       escape_json(row->type ? row->type->name : object->type_name)));
	with(result, pattern_json(&row->pattern));
	return with(result,
		    json_pack("{so so so}", "members", members, "allocated_at",
			      object->allocated_at ? frame_json(object->allocated_at) : json_null(),
			      "mostly_at", place_json(row->mostly_at)));
}

static json_t *threads_json(const struct threads *threads)
{
	return json_ids(&(struct evsrc_ids){ .id = threads->ids.at, .count = threads->ids.count });
}

static json_t *field_json(const struct view *view, const char *name, uint64_t offset, uint64_t size,
			  const struct cost *cost)
{
	return with(json_pack("{so so so}", "name", escape_json(name), "offset", number(offset),
			      "size", number(size)),
		    cost_json(view, cost));
}

static json_t *type_json(const struct view *view, const struct type_row *row)
{
	json_t *fields = json_array();

	array_for_each(field, &row->fields)
		append(fields, field_json(view, field->name, field->offset, field->size,
					  &field->ranked.cost));
	return with(json_pack("{so so so so so}", "name", escape_json(row->type->name), "size",
			      number(row->type->size), "likely_samples",
			      number(row->likely_samples), "past_end_samples",
			      number(row->past_end.samples), "fields", fields),
		    cost_json(view, &row->ranked.cost));
}

static json_t *members_json(const struct view *view, const struct layout_rows *rows, bool has_holes)
{
	json_t *members = json_array();

	array_for_each(row, &rows->list)
		append(members,
		       with(field_json(view, row->member.name, row->member.offset, row->member.size,
				       &row->ranked.cost),
			    json_pack("{so so sb so so}", "type",
				      escape_json(row->member.type->name), "hole",
				      number_if(has_holes, row->hole), "starts_line",
				      row->starts_line, "threads", threads_json(&row->writers),
				      "written_at",
				      row->main_write ? place_json(row->main_write->stack->code) :
							json_null())));
	return members;
}

static json_t *layout_json(const struct view *view, const struct layout *layout)
{
	static const char *const kinds[] = {
		[PROPOSE_ORDER] = "order", [PROPOSE_PARTING] = "parting", [PROPOSE_SPLIT] = "split"
	};
	json_t *proposal = json_null();

	if (layout->proposal != PROPOSE_NOTHING)
		proposal = json_pack("{ss so so so so}", "kind", kinds[layout->proposal], "size",
				     number(layout->proposed_size), "lines_before",
				     number(layout->lines_before), "lines_after",
				     number(layout->lines_after), "fields",
				     members_json(view, &layout->proposed, false));
	return json_pack("{so so so so so}", "name", escape_json(layout->type->type->name), "size",
			 number(layout->type->type->size), "past_end_samples",
			 number(layout->type->past_end.samples), "fields",
			 members_json(view, &layout->rows,
				      layout->obstacle != OBSTACLE_OVERLAP &&
					      layout->obstacle != OBSTACLE_UNLISTED),
			 "proposal", proposal);
}

static json_t *findings_json(const struct view *view)
{
	struct findings findings = findings_of(view);
	json_t *list = json_array();

	for (const struct finding *each = findings.at; each < findings.at + findings.count; each++)
		append(list, with(json_pack("{so so}", "cause", escape_json(each->cause), "cure",
					    escape_json(each->cure)),
				  cost_json(view, each->cost)));
	return json_pack("{so}", "findings", list);
}

static json_t *line_access_json(const struct view *view, const struct line_access_row *row)
{
	json_t *result = json_pack("{si so so so sb sb so}", "offset", row->byte, "object",
				   escape_json(row->object->name), "object_offset",
				   number_if(row->object->has_offsets, row->offset), "member",
				   text_if_any(row->member), "read", !!(row->kind & ACCESS_READ),
				   "write", !!(row->kind & ACCESS_WRITE), "threads",
				   threads_json(&row->threads));

	with(result, cost_json(view, &row->ranked.cost));
	with(result, typed_json(&row->typed));
	return with(result, place_json(row->code));
}

static json_t *cacheline_json(const struct view *view, const struct cacheline_row *row)
{
	const struct shared_line *line = row->line;
	json_t *accesses = json_array(), *result;

	array_for_each(access, &row->accesses)
		append(accesses, line_access_json(view, access));
	result = json_pack("{so so ss so}", "address", json_hex(line->address), "pid",
			   number_if(line->pid > 0, (uint64_t)line->pid), "sharing",
			   label_sharing(row->kind), "object",
			   escape_json(row->accesses.at->object->name));
	with(result, cost_json(view, &row->ranked.cost));
	return with(result,
		    json_pack("{sb so so so so}", "likely", row->is_likely, "handovers",
			      number(row->handovers), "modified",
			      number_if(profile_level_name(view->profile, 0), row->modified),
			      "threads", threads_json(&row->threads), "accesses", accesses));
}

static json_t *node_pair_json(const struct view *view, const struct node_pair *pair)
{
	return with(json_pack("{so so}", "cpu_node",
			      number_if(pair->cpu_node >= 0, (uint64_t)pair->cpu_node),
			      "memory_node",
			      number_if(pair->memory_node >= 0, (uint64_t)pair->memory_node)),
		    cost_json(view, &pair->cost));
}

static json_t *asm_line_json(const struct view *view, const struct asm_line *line)
{
	json_t *result;

	if (line->row) {
		result = code_json(view, line->row);
	} else {
		result = with(frame_json(line->location->own),
			      json_pack("{so}", "address", json_hex(line->address)));
		with(result, cost_json(view, &(struct cost){ 0 }));
	}
	return with(result, json_pack("{so so}", "text", escape_json(line->text), "source",
				      escape_json(line->source)));
}

static json_t *annotation_json(const struct view *view, const struct annotation *annotation)
{
	json_t *code = json_array();
	json_t *result = json_pack("{so so}", "symbol", escape_json(annotation->function), "binary",
				   escape_json(annotation->module->path));

	array_for_each(line, &annotation->code)
		append(code, asm_line_json(view, line));
	with(result, cost_json(view, &annotation->ranked.cost));
	return with(result, json_pack("{so}", "instructions", code));
}

static json_t *measure_json(const struct ranking *ranking, size_t place)
{
	const struct measure *measure = ranking_measure(ranking, place);
	bool has_latency = measure->kind == MEASURE_WAITING;

	return json_pack("{ss ss ss? so so so}", "kind", label_measure(measure), "unit",
			 measure_unit(measure), "latency_kind",
			 has_latency ? evsrc_latency_kind_name(measure->latency_kind) : NULL,
			 "event", escape_json(measure->event), "samples", number(measure->samples),
			 "weight", number(ranking_weight(ranking, place, &ranking->total)));
}

/* With no sample, the unit is that which the source's samples would have had. */
static const char *main_unit(const struct view *view)
{
	const char *source = profile_run(view->profile)->source;

	if (view->ranking.measures->count)
		return measure_unit(ranking_measure(&view->ranking, 0));
	return source && !strcmp(source, evsrc_origin_name(EVSRC_ORIGIN_TIMER)) ? "ns" : "events";
}

static json_t *cpu_time_json(const struct view *view)
{
	struct unsampled_time rest = profile_unsampled_time(view->profile);
	const struct timer_totals *timer = &view->totals->timer;
	uint64_t all = profile_run(view->profile)->cpu_time_ns;

	if (!timer->samples && !all)
		return json_null();
	return json_pack("{so so so so so so}", "allocs", number(timer->own_ns), "total",
			 number_if(all, max(all, timer->user_ns + timer->kernel_ns)), "user",
			 number(timer->user_ns), "kernel", number(timer->kernel_ns),
			 "unsampled_kernel", number_if(all, rest.kernel_ns), "not_reached",
			 number_if(all, rest.unreached_ns));
}

static json_t *timer_json(const struct view *view)
{
	json_t *gaps = json_object();

	for (enum evsrc_gap gap = 0; gap < NR_GAPS; gap++)
		if (view->totals->timer.gaps[gap])
			with(gaps, json_pack("{so}", gap_texts[gap].key,
					     number(view->totals->timer.gaps[gap])));
	return json_pack("{so so so sb}", "likely_samples", number(view->totals->likely),
			 "no_object", gaps, "cpu_time", cpu_time_json(view), "enough_for_sharing",
			 view_can_tell_sharing(view));
}

static json_t *totals_json(const struct view *view)
{
	const struct run_info *run = profile_run(view->profile);
	json_t *events = json_array(), *measures = json_array();
	const struct profile_totals *totals = view->totals;

	array_for_each(event, &totals->events)
		append(events, json_pack("{so so}", "event", escape_json(event->name), "samples",
					 number(event->samples)));
	for (size_t place = 0; place < totals->measures.count; place++)
		append(measures, measure_json(&view->ranking, place));
	return json_pack("{so so sb so so ss so so so sb so}", "source", escape_json(run->source),
			 "description", escape_json(run->description), "simulated",
			 !!run->simulated, "samples", number(totals->cost.samples), "weight",
			 number(ranking_weight(&view->ranking, 0, &totals->cost)), "weight_unit",
			 main_unit(view), "measures", measures, "lost", number(run->lost),
			 "no_address", number(totals->cost.samples - totals->addressed), "capped",
			 totals->is_capped, "events", events);
}

static json_t *regions_json(const struct view *view)
{
	json_t *regions = json_array();

	array_for_each(region, &view->totals->regions)
		append(regions,
		       json_pack("{so so so}", "name", escape_json(region->name), "samples",
				 number(region->cost.samples), "weight",
				 number(ranking_weight(&view->ranking, 0, &region->cost))));
	return json_pack("{so}", "regions", regions);
}

/* A row is written as soon as it is made: all of them at once would take far more memory. */
struct json_printer {
	FILE *to;
	const char *newline;
	bool has_rows;
};

static void print_value(struct json_printer *printer, json_t *value, size_t flags)
{
	if (!value)
		exit_out_of_memory();
	json_dumpf(value, printer->to, flags | JSON_COMPACT);
	json_decref(value);
}

static void print_row(struct json_printer *printer, json_t *row)
{
	fprintf(printer->to, "%s%s", printer->has_rows ? "," : "", printer->newline);
	printer->has_rows = true;
	print_value(printer, row, 0);
}

static void start_array(struct json_printer *printer, const char *before, const char *key)
{
	fprintf(printer->to, "%s,%s\"%s\":[", before, printer->newline, key);
	printer->has_rows = false;
}

void report_json(const struct view *view, const struct annotations *annotations,
		 const struct layout *layout, bool on_one_line, struct output *out)
{
	struct json_printer printer = { .to = out->file, .newline = on_one_line ? "" : "\n" };
	json_t *head = with(totals_json(view), timer_json(view));

	with(head, findings_json(view));
	if (view_has_several_recordings(view))
		with(head, json_pack("{so}", "recordings",
				     number(profile_run(view->profile)->earlier_recordings + 1)));
	if (view->totals->regions.count)
		with(head, regions_json(view));
	if (layout)
		with(head, json_pack("{so}", "layout", layout_json(view, layout)));
	fputc('{', out->file);
	print_value(&printer, head, JSON_EMBED);
	start_array(&printer, "", "instructions");
	array_for_each(row, &view->code)
		print_row(&printer, code_json(view, row));
	start_array(&printer, "]", "objects");
	array_for_each(row, &view->objects)
		print_row(&printer, object_json(view, row));
	start_array(&printer, "]", "types");
	array_for_each(row, &view->types.list)
		if (row_is_within(&row->ranked, &view->opts.limits))
			print_row(&printer, type_json(view, row));
	start_array(&printer, "]", "cache_lines");
	array_for_each(row, &view->cachelines)
		print_row(&printer, cacheline_json(view, row));
	start_array(&printer, "]", "nodes");
	array_for_each(pair, &view->nodes)
		print_row(&printer, node_pair_json(view, pair));
	if (view_has_groups(view))
		start_array(&printer, "]", "groups");
	array_for_each(row, &view->groups.list)
		print_row(&printer, group_json(view, row));
	if (view_has_chains(view) || view->opts.wants_stacks)
		start_array(&printer, "]", "stacks");
	array_for_each(row, &view->stacks)
		print_row(&printer, stack_json(view, row));
	if (annotations) {
		start_array(&printer, "]", "annotations");
		array_for_each(annotation, &annotations->list)
			print_row(&printer, annotation_json(view, annotation));
	}
	fputs("]}\n", out->file);
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>

#include "base/ids.h"
#include "planning/plan.h"
#include "sysfs/format.h"
#include "sysfs/topology.h"

struct placer {
	struct evsrc_plan *plan;
	const struct topology *topology;
	struct cpu_slots *places;
	struct evsrc_error *err;
};

static int add_place(const struct placer *p, int cpu, const struct evsrc_ids *covered)
{
	struct cpu_slot *place = array_push(&p->plan->pool, &p->places->list);

	if (!place)
		return fail_memory(p->err);
	place->cpu = cpu;
	if (covered->count == 1 && (size_t)covered->id[0] < p->topology->nr_cpu_ids) {
		const int *node = &p->topology->node_of[covered->id[0]];

		place->nodes = (struct evsrc_ids){ .id = node, .count = *node >= 0 };
	} else if (topology_nodes_of(p->topology, &p->plan->pool, covered, &place->nodes)) {
		return fail_memory(p->err);
	}
	return 0;
}

/* Marks the part that holds @cpu. False if it was marked already. */
static bool claim_part(const struct placer *p, const struct partition *partition, int cpu,
		       struct ids_builder *claimed)
{
	int part = partition_find(p->topology, partition, cpu);

	if (part < 0)
		return true;
	if (claimed->bits[part / 64] & BIT_ULL(part % 64))
		return false;
	ids_add(claimed, part);
	return true;
}

static bool reaches_every_part(const struct placer *p, const struct partition *partition,
			       const struct evsrc_ids *cpumask)
{
	struct ids_builder claimed = { 0 };
	size_t reached = 0;

	for (size_t i = 0; i < cpumask->count; i++)
		reached += partition_find(p->topology, partition, cpumask->id[i]) >= 0 &&
			   claim_part(p, partition, cpumask->id[i], &claimed);
	return reached == partition->parts.count;
}

/* Where each socket has an instance of its own, only all instances together show the units. */
static int join_cpumasks(const struct placer *p, const struct pmu *pmu, struct evsrc_ids *cpus)
{
	struct ids_builder joined = { 0 };
	struct pmu *other;

	system_for_each_pmu(other, p->plan->system)
		if (pmu_same_family(other, pmu))
			ids_add_all(&joined, &pmu_load(other)->pub.cpumask);
	return ids_finish(&p->plan->pool, &joined, cpus) ? fail_memory(p->err) : 0;
}

/*
 * A cpumask names one CPU of each unit, and does not say what a unit is. Take the
 * finest split of the machine that has such a CPU in each of its parts.
 */
static const struct partition *infer_units(const struct placer *p, const struct pmu *pmu)
{
	const struct partition *best = NULL;
	struct evsrc_ids cpus;

	if (join_cpumasks(p, pmu, &cpus))
		return NULL;
	for (enum scope scope = SCOPE_SYSTEM; scope < NR_SCOPES; scope++) {
		const struct partition *partition =
			system_partition(p->plan->system, scope, p->err);

		if (!partition)
			return NULL;
		if (!best || (partition->parts.count > best->parts.count &&
			      reaches_every_part(p, partition, &cpus)))
			best = partition;
		if (best->parts.count == cpus.count)
			break;
	}
	return best;
}

/* A socket whose CPUs are all offline still has memory, but is in no cpumask. */
static void notice_unreached_memory(const struct placer *p, const struct event *event)
{
	if (p->plan->target.narrowed || !strstr(event->name, "dram_"))
		return;
	array_for_each(node, &p->topology->nodes)
		if (!node->cpus.count)
			system_notice(
				p->plan->system, EVSRC_NOTICE,
				"node %d has no online CPU, so the traffic of its memory may be missing",
				node->id);
}

static int place_units(const struct placer *p, const struct event *event)
{
	enum scope scope = scope_from_name(pmu_text(event->pmu, EVSRC_CAPS, "scope", NULL));
	const struct evsrc_ids *cpumask = &event->pmu->pub.cpumask;
	const struct target *target = &p->plan->target;
	const struct partition *units = NULL;
	struct ids_builder claimed = { 0 };
	bool known = false;
	int ret = 0;

	if (event->per_pkg && scope == NR_SCOPES)
		scope = SCOPE_PACKAGE;
	if (scope != NR_SCOPES) {
		units = system_partition(p->plan->system, scope, p->err);
		known = units && units->parts.count;
	}
	if (!known)
		units = infer_units(p, event->pmu);
	if (!units)
		return last_error();
	/* The counters of dies are their own, although a kernel may mark them per-pkg. */
	if (known && event->per_pkg) {
		const struct partition *dies = system_partition(p->plan->system, SCOPE_DIE, p->err);

		if (dies && dies->parts.count > units->parts.count)
			units = dies;
	}
	for (size_t i = 0; !ret && i < cpumask->count; i++) {
		struct evsrc_ids covered = { .id = &cpumask->id[i], .count = 1 };
		int cpu = cpumask->id[i], part = partition_find(p->topology, units, cpu);

		if (part >= 0)
			covered = units->parts.at[part];
		else if (p->topology->online.count)
			continue;
		if (known && !claim_part(p, units, cpu, &claimed))
			system_notice(
				p->plan->system, EVSRC_VERBOSE,
				"%s: CPU %d is left out, since its unit has another CPU in the cpumask",
				event->name, cpu);
		else if (!target->narrowed || ids_overlap(&covered, &target->cpus))
			ret = add_place(p, cpu, &covered);
	}
	return ret;
}

/* A PMU with these two terms can count any node from any CPU. */
#define NODE_ID_TERM "node_id"
#define USE_NODE_ID_TERM "use_node_id"

static const struct field *find_field(const struct event *event, const char *term)
{
	const struct entry *entry = event->pmu ? pmu_entry(event->pmu, EVSRC_FORMAT, term) : NULL;

	return entry && !entry->pub.problem ? &entry->field : NULL;
}

static bool can_name_node(const struct event *event)
{
	return find_field(event, NODE_ID_TERM) && find_field(event, USE_NODE_ID_TERM) &&
	       event->pmu->pub.cpumask.count;
}

static void set_field(union attr *attr, const struct field *field, uint64_t value)
{
	uint64_t *word = attr_config(attr, field->config);

	*word = field_insert(field, *word, value);
}

union attr plan_attr_in_slot(const struct event *event, const struct cpu_slot *slot)
{
	union attr attr = event->attr;

	if (slot->names_node && can_name_node(event)) {
		set_field(&attr, find_field(event, NODE_ID_TERM), (uint64_t)slot->nodes.id[0]);
		set_field(&attr, find_field(event, USE_NODE_ID_TERM), 1);
	}
	return attr;
}

static bool user_names_node(const struct event *event)
{
	const struct field *field = find_field(event, USE_NODE_ID_TERM);
	union attr attr = event->attr;
	uint64_t word = *attr_config(&attr, field->config);

	return field_insert(field, word, 0) != word;
}

static int place_nodes(const struct placer *p, const struct event *event)
{
	const struct evsrc_ids *nodes = &p->plan->target.cpuless_nodes;
	int ret;

	/* Each node's descriptor would count that one node, and the sum would be a multiple. */
	if (user_names_node(event))
		return refuse_at(p->err, event->span,
				 "choose the node with the list of nodes (-n), not with %s",
				 USE_NODE_ID_TERM);
	ret = place_units(p, event);
	for (size_t i = 0; !ret && i < nodes->count; i++) {
		struct cpu_slot slot = { .cpu = event->pmu->pub.cpumask.id[0],
					 .nodes = { &nodes->id[i], 1 },
					 .names_node = true };

		if (!array_add(&p->plan->pool, &p->places->list, slot))
			ret = fail_memory(p->err);
	}
	return ret;
}

static int place_cpus(const struct placer *p, const struct event *event)
{
	const struct evsrc_ids *cpus = &p->plan->target.cpus, *own = NULL;
	const struct partition *packages = NULL;
	struct ids_builder claimed = { 0 };
	int ret = 0;

	if (event->pmu && event->pmu->has_cpus)
		own = &event->pmu->pub.cpus;
	if (own && !cpus->count)
		cpus = own;
	if (event->per_pkg && p->places->cpu_wide) {
		packages = system_partition(p->plan->system, SCOPE_PACKAGE, p->err);
		if (!packages)
			return last_error();
	}
	for (size_t i = 0; !ret && i < cpus->count; i++) {
		int cpu = cpus->id[i],
		    part = packages ? partition_find(p->topology, packages, cpu) : -1;

		if (own && !ids_have(own, cpu))
			continue;
		if (part < 0)
			ret = add_place(p, cpu, &(struct evsrc_ids){ .id = &cpu, .count = 1 });
		else if (claim_part(p, packages, cpu, &claimed))
			ret = add_place(p, cpu, &packages->parts.at[part]);
	}
	return ret;
}

static bool counts_all_tasks(const struct event *event)
{
	return event->node_sum ||
	       (event->pmu && (event->pmu->has_cpumask || pmu_cap(event->pmu, "system_wide_only")));
}

static bool is_on_some_cpus(const struct placer *p, const struct event *event)
{
	return event->pmu && event->pmu->has_cpus &&
	       ids_compare(&event->pmu->pub.cpus, &p->topology->online);
}

/* Finds the member that decides where a group goes. */
static int find_anchor(const struct placer *p, size_t leader, const struct event **anchor)
{
	const struct events *events = &p->plan->events;
	const struct event *hardware = NULL;

	for (size_t i = leader; i < events_group_end(events, leader); i++) {
		const struct event *event = &events->list.at[i];

		if (!event->pmu || (!counts_all_tasks(event) && !pmu_is_core(event->pmu)))
			continue;
		if (hardware && hardware->pmu != event->pmu)
			return refuse_at(p->err, event->span,
					 "a group cannot span the PMUs %s and %s; split it",
					 hardware->pmu->pub.name, event->pmu->pub.name);
		if (!hardware || event->node_sum)
			hardware = event;
	}
	*anchor = hardware ? hardware : &events->list.at[leader];
	return 0;
}

static int place_group(const struct placer *p, size_t leader, bool each_cpu)
{
	const struct event *event = NULL;
	int ret = find_anchor(p, leader, &event);

	if (ret)
		return ret;
	p->places->cpu_wide = p->plan->target.kind == EVSRC_TARGET_SYSTEM ||
			      counts_all_tasks(event);
	if (event->node_sum)
		system_notice(
			p->plan->system, EVSRC_NOTICE,
			"this kernel has no node PMU, so node events are sums of per-CPU counters");
	if (can_name_node(event))
		return place_nodes(p, event);
	if (p->plan->target.narrowed && p->plan->target.cpuless_nodes.count)
		return plan_refuse_node(p->plan, p->plan->target.cpuless_nodes.id[0], true, p->err);
	if (event->pmu && event->pmu->has_cpumask) {
		notice_unreached_memory(p, event);
		return place_units(p, event);
	}
	if (each_cpu || p->places->cpu_wide || is_on_some_cpus(p, event))
		return place_cpus(p, event);
	return add_place(p, -1, &p->topology->online);
}

int plan_place(struct evsrc_plan *plan, bool each_cpu, struct evsrc_error *err)
{
	struct placer p = { .plan = plan,
			    .topology = system_topology(plan->system, err),
			    .err = err };
	int ret = 0;

	if (!p.topology)
		return last_error();
	plan->places = pool_calloc(&plan->pool, plan->events.list.count, sizeof(*plan->places));
	if (!plan->places)
		return fail_memory(err);
	for (size_t i = 0; !ret && i < plan->events.list.count; i++) {
		size_t leader = plan->events.list.at[i].leader;

		p.places = &plan->places[i];
		if (leader == i)
			ret = place_group(&p, i, each_cpu);
		else
			*p.places = plan->places[leader];
	}
	return ret;
}

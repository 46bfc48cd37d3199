// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "sysfs/quirks.h"

#include <string.h>
#include <sys/utsname.h>

#include "base/ids.h"
#include "common/text.h"
#include "sysfs/dram_quirks.h"
#include "sysfs/topology.h"

#define IBS_OP "ibs_op"
#define TRY_THE_TIMER "\"evsrc mem\" with no -e finds memory accesses with the timer"
/* MEM_UOPS_RETIRED.STORE_LATENCY, which is mem-stores on Intel's E-cores. */
#define ECORE_STORES 0x06d0

static const struct fact {
	const char *pmu; /* or its family */
	enum evsrc_folder folder;
	const char *name;
	const char *value;
} facts[] = {
	{ "software", EVSRC_EVENTS, "cpu-clock", "config=0" },
	{ "software", EVSRC_EVENTS, "task-clock", "config=1" },
	{ "software", EVSRC_EVENTS, "page-faults", "config=2" },
	{ "software", EVSRC_EVENTS, "context-switches", "config=3" },
	{ "software", EVSRC_EVENTS, "cpu-migrations", "config=4" },
	{ "software", EVSRC_EVENTS, "minor-faults", "config=5" },
	{ "software", EVSRC_EVENTS, "major-faults", "config=6" },
	{ "software", EVSRC_EVENTS, "alignment-faults", "config=7" },
	{ "software", EVSRC_EVENTS, "emulation-faults", "config=8" },
	{ IBS_OP, EVSRC_EVENTS, "ibs_op_uops", "cnt_ctl=1" },
	{ IBS_OP, EVSRC_CAPS, "no_exclude", "1" },
	{ IBS_OP, EVSRC_CAPS, "min_period", "144" },
	{ IBS_OP, EVSRC_CAPS, "period_align", "16" },
	{ "ibs_fetch", EVSRC_CAPS, "no_exclude", "1" },
	{ "ibs_fetch", EVSRC_CAPS, "min_period", "16" },
	{ "ibs_fetch", EVSRC_CAPS, "period_align", "16" },
	{ "amd_l3", EVSRC_CAPS, "scope", "l3" },
	/* Each instance is in one package, and its cpumask names no other. */
	{ "amd_umc", EVSRC_CAPS, "scope", "package" },
};

static const char *const node_event_names[] = { "local_hits", "local_misses", "remote_hits",
						"remote_misses" };

/* The raw events that the series' node PMU counts. */
static const char *const zen2[] = { "config=0x243", "config=0x843", "config=0x1043",
				    "config=0x4043" };
static const char *const zen3[] = { "config=0x643", "config=0x843", "config=0x1043",
				    "config=0x4043" };
static const char *const skylake[] = { "config=0x4d1", "config=0x1d3", "config=0xcd3",
				       "config=0x2d3" };
static const char *const sierra_forest[] = { "config=0x1cd1", "config=0x1d3", "config=0xcd3",
					     "config=0x2d3" };

static const struct {
	bool is_amd;
	unsigned int family, first_model, last_model;
	const char *const *events;
} node_events[] = {
	{ true, 0x17, 0x30, 0x4f, zen2 },	 { true, 0x17, 0x60, 0x7f, zen2 },
	{ true, 0x17, 0x90, 0x91, zen2 },	 { true, 0x17, 0xa0, 0xaf, zen2 },
	{ true, 0x19, 0x00, 0xaf, zen3 },	 { true, 0x1a, 0x00, 0xff, zen3 },
	{ false, 6, 0x55, 0x55, skylake },	 { false, 6, 0x6a, 0x6a, skylake },
	{ false, 6, 0x6c, 0x6c, skylake },	 { false, 6, 0x8f, 0x8f, skylake },
	{ false, 6, 0xad, 0xae, skylake },	 { false, 6, 0xcf, 0xcf, skylake },
	{ false, 6, 0xaf, 0xaf, sierra_forest },
};

static const char *const *node_events_of(const struct cpu_model *cpu)
{
	for (size_t i = 0; i < ARRAY_SIZE(node_events); i++)
		if ((node_events[i].is_amd ? cpu->is_amd : cpu->is_intel) &&
		    cpu->family == node_events[i].family &&
		    cpu->model >= node_events[i].first_model &&
		    cpu->model <= node_events[i].last_model)
			return node_events[i].events;
	return NULL;
}

bool quirks_is_core(const char *pmu_name)
{
	return !strcmp(pmu_name, "cpu") || !strcmp(pmu_name, "cpu_core") ||
	       !strcmp(pmu_name, "cpu_atom") || !strcmp(pmu_name, "cpu_lowpower");
}

const char *quirks_why_missing(struct evsrc_system *system, const char *name)
{
	bool has_core = system_has_core_pmu(system), is_virtual = system_cpu(system)->is_virtual;

	for (size_t i = 0; i < ARRAY_SIZE(node_event_names); i++) {
		if (!text_same(name, node_event_names[i]))
			continue;
		if (!has_core)
			return is_virtual ? "this VM has no PMU" : "this machine has no PMU";
		return node_events_of(system_cpu(system)) ?
			       "this CPU tells local from remote by socket, and its nodes are not its sockets" :
			       "evsrc knows no events for local and remote traffic on this CPU";
	}
	if (!has_core && (quirks_is_core(name) || text_same(name, IBS_OP) ||
			  text_same(name, "mem-loads") || text_same(name, "mem-stores")))
		return is_virtual ? "this VM has no PMU; " TRY_THE_TIMER :
				    "this machine has no PMU; " TRY_THE_TIMER;
	if (text_ends_with(name, "_page_allocs") && !system_find_pmu(system, "node_events"))
		return "this kernel lacks the PMU node_events, which the evsrc series adds";
	return dram_why_missing(system, name);
}

static bool is_patched(struct pmu *pmu)
{
	return pmu_entry(pmu, EVSRC_CAPS, "mem_access");
}

/* Otherwise it is not known whether the hardware's "local" means the node or the package. */
static bool nodes_are_packages(struct evsrc_system *system)
{
	const struct partition *packages = system_partition(system, SCOPE_PACKAGE, NULL);
	const struct partition *nodes = system_partition(system, SCOPE_NODE, NULL);

	if (!packages || !nodes)
		return false;
	/* A sysfs that does not tell shows no conflict. */
	if (!packages->parts.count || !nodes->parts.count)
		return true;
	array_for_each(package, &packages->parts) {
		int node = partition_find(system_topology(system, NULL), nodes, package->id[0]);

		if (node < 0 || ids_compare(package, &nodes->parts.at[node]))
			return false;
	}
	return true;
}

static void supply_node_events(struct pmu *core)
{
	const char *const *events = node_events_of(system_cpu(core->system));

	if (!events || system_find_pmu(core->system, "node_events") ||
	    !nodes_are_packages(core->system))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(node_event_names); i++) {
		struct entry *entry =
			pmu_supply(core, EVSRC_EVENTS, node_event_names[i], events[i]);

		if (entry)
			entry->node_sum = true;
	}
}

/* Intel's max_precise is 0 until the first event after boot, which is usually the watchdog's. */
bool quirks_lacks_precision(struct pmu *pmu)
{
	return pmu_entry(pmu, EVSRC_CAPS, "max_precise") && !pmu_cap(pmu, "max_precise") &&
	       !system_cpu(pmu->system)->has_pebs;
}

static void describe_pebs(struct pmu *core, enum evsrc_folder folder)
{
	bool loads = pmu_entry(core, EVSRC_EVENTS, "mem-loads");
	bool stores = pmu_entry(core, EVSRC_EVENTS, "mem-stores");

	/* A hybrid CPU shows these events even if it has no PEBS, as in a VM. */
	if (folder == EVSRC_CAPS && (loads || stores) && !quirks_lacks_precision(core))
		pmu_supply(core, folder, "mem_events",
			   !stores ? "loads=mem-loads" :
			   !loads  ? "stores=mem-stores" :
				     "loads=mem-loads stores=mem-stores");
	if (folder != EVSRC_REQUIRES)
		return;
	if (loads)
		pmu_supply(core, folder, "mem-loads.precise_ip", "1");
	if (stores)
		pmu_supply(core, folder, "mem-stores.precise_ip", "1");
	if (loads && pmu_entry(core, EVSRC_EVENTS, "mem-loads-aux"))
		pmu_supply(core, folder, "mem-loads.leader", "mem-loads-aux");
}

/* Nothing in sysfs tells. Red Hat's kernels keep an old number, and have the newer driver. */
static bool ibs_lacks_addresses(const struct evsrc_system *system)
{
	struct utsname kernel;

	return !strcmp(system->root, "/sys") && !uname(&kernel) &&
	       strverscmp(kernel.release, "6.1") < 0 && !strstr(kernel.release, ".el");
}

const char *quirks_why_no_memory_events(struct evsrc_system *system)
{
	if (system_find_pmu(system, IBS_OP) && ibs_lacks_addresses(system))
		return "IBS tells data addresses only from Linux 6.1 on";
	if (system_find_pmu(system, "arm_spe_0"))
		return "evsrc does not decode Arm SPE; record with \"perf mem record\", convert with \"perf inject --itrace\", and read that file with -i";
	return NULL;
}

bool quirks_may_refuse_tasks(const struct pmu *pmu)
{
	return text_after(pmu->pub.name, "ibs_");
}

void quirks_describe(struct pmu *pmu, enum evsrc_folder folder)
{
	for (const struct fact *fact = facts; fact < facts + ARRAY_SIZE(facts); fact++)
		if (fact->folder == folder && pmu_is_of_family(pmu, fact->pmu) && !is_patched(pmu))
			pmu_supply(pmu, folder, fact->name, fact->value);
	if (folder == EVSRC_CAPS && !strcmp(pmu->pub.name, IBS_OP) && !is_patched(pmu) &&
	    !ibs_lacks_addresses(pmu->system))
		pmu_supply(pmu, folder, "mem_events", "loads=ibs_op_uops stores=ibs_op_uops");
	if (folder == EVSRC_EVENTS)
		dram_supply_events(pmu);
	if (!quirks_is_core(pmu->pub.name))
		return;
	if (folder == EVSRC_EVENTS)
		supply_node_events(pmu);
	else if ((folder == EVSRC_CAPS || folder == EVSRC_REQUIRES) && !is_patched(pmu))
		describe_pebs(pmu, folder);
}

enum evsrc_origin quirks_origin(const char *pmu_name, const struct perf_event_attr *attr,
				const struct cpu_model *cpu)
{
	if (attr->type == PERF_TYPE_SOFTWARE)
		return attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
				       attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
				       attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ ?
			       EVSRC_ORIGIN_FAULT :
			       EVSRC_ORIGIN_OTHER;
	/* AMD's core PMU hands its precise events to IBS. */
	if ((pmu_name && !strcmp(pmu_name, IBS_OP)) || (attr->precise_ip && cpu->is_amd))
		return EVSRC_ORIGIN_IBS;
	return attr->precise_ip && cpu->is_intel ? EVSRC_ORIGIN_PEBS : EVSRC_ORIGIN_OTHER;
}

unsigned int quirks_data_src_faults(const char *pmu_name, const struct perf_event_attr *attr,
				    const struct cpu_model *cpu)
{
	switch (quirks_origin(pmu_name, attr, cpu)) {
	case EVSRC_ORIGIN_PEBS: /* until commit 89dc568e8c0b of Linux */
		return (attr->config & 0xffff) == ECORE_STORES ? DATA_SRC_STORE_AS_LOAD : 0;
	case EVSRC_ORIGIN_IBS: /* Zen 4 in Linux 6.1 */
		return DATA_SRC_NO_HOPS;
	default:
		return 0;
	}
}

/* Sapphire, Emerald and Granite Rapids. A sample of a hybrid CPU tells by its second weight. */
bool quirks_splits_latency(const struct cpu_model *cpu)
{
	return cpu->is_intel && cpu->family == 6 &&
	       (cpu->model == 0x8f || cpu->model == 0xcf || cpu->model == 0xad ||
		cpu->model == 0xae);
}

/* The term of later kernels is Zen 5's own filter, which starts at 128 cycles. */
bool quirks_ldlat_is_general(struct pmu *pmu)
{
	return is_patched(pmu) || strcmp(pmu->pub.name, IBS_OP) != 0;
}

const struct entry *quirks_exclude_term(struct pmu *pmu)
{
	/* An unpatched kernel that has such a term does not name it. */
	const char *name = pmu_text(pmu, EVSRC_CAPS, "exclude_term", NULL) ?: "swfilt";
	const struct entry *term = pmu_entry(pmu, EVSRC_FORMAT, name);

	return term && !term->pub.problem ? term : NULL;
}

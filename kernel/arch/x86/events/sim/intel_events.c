// SPDX-License-Identifier: GPL-2.0
/*
 * Register model of Intel's cores: which ops an event counts.
 *
 * The codes, the counters that can count each, and the offcore responses are
 * those of tools/perf/pmu-events/arch/x86. An event that is not modelled, or
 * that is on a counter which cannot count it, counts nothing.
 */
#include <linux/topology.h>

#include "intel.h"

#define ANY_COUNTER		0xff
#define ANY_UMASK		0xff00

#define RSP_DEMAND_READ		BIT_ULL(0)
#define RSP_DEMAND_RFO		BIT_ULL(1)
#define RSP_ANY_RESPONSE	BIT_ULL(16)

#define SUPPLIER_L3		GENMASK_ULL(20, 18)
#define SUPPLIER_LOCAL		BIT_ULL(26)
#define SUPPLIER_SNC		BIT_ULL(27)	/* another node of this socket */
#define SUPPLIER_REMOTE		BIT_ULL(28)

#define SNOOP_NOT_NEEDED	BIT_ULL(32)
#define SNOOP_MISS		BIT_ULL(33)
#define SNOOP_FORWARD		BIT_ULL(35)
#define SNOOP_HITM		BIT_ULL(36)

struct event_code {
	u16 code;	/* umask and event select */
	u16 ignored;	/* the bits of it that may be anything */
	u8 counters;
	enum sim_event event;
};

static const struct event_code architectural[] = {
	/* The model retires one instruction in each cycle. */
	{ 0x003c, 0x0100, ANY_COUNTER, SIM_EVERY_OP },
	{ 0x00c0, 0x0100, ANY_COUNTER, SIM_EVERY_OP },
	{ 0x00c4, 0, ANY_COUNTER, SIM_BRANCHES },
	{ }
};

/* The tables are for SMT, and do not say which events counters 4 to 7 take without it. */
static const struct event_code skylake[] = {
	{ 0x81d0, 0, 0x0f, SIM_LOADS },
	{ 0x82d0, 0, 0x0f, SIM_STORES },
	{ 0x83d0, 0, 0x0f, SIM_ACCESSES },
	{ 0x00d1, ANY_UMASK, 0x0f, SIM_LOADS_BY_LEVEL },
	{ 0x00d3, ANY_UMASK, ANY_COUNTER, SIM_LOADS_BY_HOME },
	{ 0x01cd, 0, 0x0f, SIM_SLOW_LOADS },
	{ 0x01b7, 0, ANY_COUNTER, SIM_OFFCORE_0 },
	{ 0x01bb, 0, ANY_COUNTER, SIM_OFFCORE_1 },
	{ }
};

static const struct event_code sunny_cove[] = {
	{ 0x81d0, 0, 0x0f, SIM_LOADS },
	{ 0x82d0, 0, 0x0f, SIM_STORES },
	{ 0x83d0, 0, 0x0f, SIM_ACCESSES },
	{ 0x00d1, ANY_UMASK, 0x0f, SIM_LOADS_BY_LEVEL },
	{ 0x00d3, ANY_UMASK, 0x0f, SIM_LOADS_BY_HOME },
	{ 0x01cd, 0, ANY_COUNTER, SIM_SLOW_LOADS },
	{ 0x01b7, 0, 0x0f, SIM_OFFCORE_0 },
	{ 0x01bb, 0, 0x0f, SIM_OFFCORE_1 },
	{ }
};

static const struct event_code golden_cove[] = {
	{ 0x81d0, 0, 0x0f, SIM_LOADS },
	{ 0x82d0, 0, 0x0f, SIM_STORES },
	{ 0x83d0, 0, 0x0f, SIM_ACCESSES },
	{ 0x00d1, ANY_UMASK, 0x0f, SIM_LOADS_BY_LEVEL },
	{ 0x00d3, ANY_UMASK, 0x0f, SIM_LOADS_BY_HOME },
	{ 0x01cd, 0, 0xfe, SIM_SLOW_LOADS },
	{ 0x02cd, 0, 0x01, SIM_TIMED_STORES },
	{ 0x012a, 0, 0x0f, SIM_OFFCORE_0 },
	{ 0x012b, 0, 0x0f, SIM_OFFCORE_1 },
	{ }
};

static const struct event_code gracemont[] = {
	{ 0x81d0, 0, 0x3f, SIM_LOADS },
	{ 0x82d0, 0, 0x3f, SIM_STORES },
	{ 0x83d0, 0, 0x3f, SIM_ACCESSES },
	{ 0x00d1, ANY_UMASK, 0x3f, SIM_LOADS_BY_LEVEL },
	{ 0x05d0, 0, 0x03, SIM_SLOW_LOADS },
	{ 0x06d0, 0, 0x3f, SIM_TIMED_STORES },
	{ 0x01b7, 0, 0x3f, SIM_OFFCORE_0 },
	{ 0x02b7, 0, 0x3f, SIM_OFFCORE_1 },
	{ }
};

/* There is no table for it yet, so any counter will do. */
static const struct event_code panther_cove[] = {
	{ 0x81d0, 0, ANY_COUNTER, SIM_LOADS },
	{ 0x82d0, 0, ANY_COUNTER, SIM_STORES },
	{ 0x83d0, 0, ANY_COUNTER, SIM_ACCESSES },
	{ 0x00d1, ANY_UMASK, ANY_COUNTER, SIM_LOADS_BY_LEVEL },
	{ 0x01cd, 0, ANY_COUNTER, SIM_SLOW_LOADS },
	{ 0x02cd, 0, ANY_COUNTER, SIM_TIMED_STORES },
	{ }
};

static const struct event_code * const core_events[] = {
	[SIM_SKYLAKE_CORE]	= skylake,
	[SIM_SUNNY_COVE]	= sunny_cove,
	[SIM_GOLDEN_COVE]	= golden_cove,
	[SIM_GRACEMONT]		= gracemont,
	[SIM_PANTHER_COVE]	= panther_cove,
};

static const struct {
	u8 level_umask;		/* MEM_LOAD_RETIRED */
	u8 e_core_umask;	/* MEM_LOAD_UOPS_RETIRED */
	u8 home_umask;		/* MEM_LOAD_L3_MISS_RETIRED */
	u64 supplier;
	u64 snoop;
} sources[SIM_NR_SOURCES] = {
	[SIM_L1]		= { 0x01, 0x01 },
	[SIM_FILL_BUFFER]	= { 0x40, 0x08 },
	[SIM_L2]		= { 0x0a, 0x0a },
	[SIM_L3]		= { 0x1c, 0x1c, 0, SUPPLIER_L3, SNOOP_NOT_NEEDED },
	[SIM_PEER]		= { 0x1c, 0x3c, 0, SUPPLIER_L3, SNOOP_HITM },
	[SIM_DRAM]		= { 0x38, 0x98, 0x01, SUPPLIER_LOCAL, SNOOP_NOT_NEEDED },
	[SIM_REMOTE_CACHE]	= { 0x38, 0x18, 0x08, SUPPLIER_REMOTE, SNOOP_FORWARD },
	[SIM_REMOTE_DRAM]	= { 0x38, 0x98, 0x02, SUPPLIER_REMOTE, SNOOP_MISS },
};

static enum sim_event find_event(const struct event_code *entry, u16 code, unsigned int counter)
{
	for (; entry->code; entry++)
		if ((code & ~entry->ignored) == entry->code && (entry->counters & BIT(counter)))
			return entry->event;
	return SIM_NOTHING;
}

enum sim_event sim_intel_event(enum sim_core core, u16 code, unsigned int counter)
{
	return find_event(architectural, code, counter) ?:
	       find_event(core_events[core], code, counter);
}

/* A response must match both a supplier and a snoop result, unless any response will do. */
static bool offcore_counts(const struct sim_counter *c, u64 rsp, const struct sim_op *op)
{
	u64 supplier = sources[op->source].supplier, snoop = sources[op->source].snoop;

	if (op->source < SIM_L3 ||
	    !(rsp & ((op->load ? RSP_DEMAND_READ : 0) | (op->store ? RSP_DEMAND_RFO : 0))))
		return false;

	if (op->source == SIM_DRAM && op->home != numa_node_id())
		supplier = SUPPLIER_SNC;
	if (op->source == SIM_DRAM && c->core == SIM_SKYLAKE_CORE)
		snoop = SNOOP_MISS;
	return (rsp & RSP_ANY_RESPONSE) || ((rsp & supplier) && (rsp & snoop));
}

/* Skylake has a second enable bit for the load-latency facility. */
static bool is_slow_load(const struct sim_counter *c, const struct sim_op *op)
{
	if (c->core == SIM_SKYLAKE_CORE && !(*sim_msr(PEBS_ENABLE) & BIT_ULL(32 + c->bit)))
		return false;
	return c->pebs && op->load && sim_instr_latency(c->core, op) > *sim_msr(PEBS_LD_LAT);
}

bool sim_intel_counts(const struct sim_counter *c, const struct sim_op *op)
{
	switch (c->event) {
	case SIM_NOTHING:
		return false;
	case SIM_EVERY_OP:
		return true;
	case SIM_BRANCHES:
		return op->branch;
	case SIM_LOADS:
		return op->load;
	case SIM_STORES:
	case SIM_TIMED_STORES:
		return op->store;
	case SIM_ACCESSES:
		return sim_is_access(op);
	case SIM_SLOW_LOADS:
		return is_slow_load(c, op);
	case SIM_LOADS_BY_LEVEL:
		return op->load &&
		       (c->umask & (c->core == SIM_GRACEMONT ? sources[op->source].e_core_umask :
							       sources[op->source].level_umask));
	case SIM_LOADS_BY_HOME:
		return op->load && (c->umask & sources[op->source].home_umask);
	case SIM_OFFCORE_0:
		return offcore_counts(c, *sim_msr(OFFCORE_RSP), op);
	case SIM_OFFCORE_1:
		return offcore_counts(c, *sim_msr(OFFCORE_RSP + 1), op);
	}
	return false;
}

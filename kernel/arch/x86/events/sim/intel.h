/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Register model of Intel's cores. intel.c has the registers, intel_events.c
 * says which ops an event counts, and intel_pebs.c writes the PEBS records.
 */
#ifndef _X86_EVENTS_SIM_INTEL_H
#define _X86_EVENTS_SIM_INTEL_H

#include "sim.h"

#define LEGACY_PMC		0x0c1
#define EVTSEL			0x186
#define MISC_ENABLE		0x1a0
#define OFFCORE_RSP		0x1a6
#define FIXED_CTR		0x309
#define METRICS			0x329
#define CAPABILITIES		0x345
#define FIXED_CTRL		0x38d
#define GLOBAL_STATUS		0x38e
#define GLOBAL_CTRL		0x38f
#define GLOBAL_STATUS_RESET	0x390
#define OMR			0x3e0
#define PEBS_ENABLE		0x3f1
#define PEBS_DATA_CFG		0x3f2
#define PEBS_BASE		0x3f4
#define PEBS_INDEX		0x3f5
#define PEBS_LD_LAT		0x3f6
#define PEBS_FRONTEND		0x3f7
#define PMC			0x4c1
#define DS_AREA			0x600

/* The bit of fixed counter 0 in the global registers */
#define FIRST_FIXED		32

#define EVTSEL_EVENT		GENMASK_ULL(15, 0)
#define EVTSEL_EN		BIT_ULL(22)

/* The groups have the same bits in a counter's PEBS register and in a record's first word. */
#define ARCH_RELOAD		GENMASK_ULL(31, 0)
#define ARCH_GPRS		BIT_ULL(61)
#define ARCH_MEMORY		BIT_ULL(62)
#define ARCH_ENABLE		BIT_ULL(63)

/* The first three are in Skylake, Ice Lake and Sapphire Rapids, the last in Diamond Rapids. */
enum sim_core {
	SIM_SKYLAKE_CORE,
	SIM_SUNNY_COVE,
	SIM_GOLDEN_COVE,	/* also Alder Lake's P-core */
	SIM_GRACEMONT,		/* Alder Lake's E-core */
	SIM_PANTHER_COVE,
};

/* What an event counts */
enum sim_event {
	SIM_NOTHING,
	SIM_EVERY_OP,
	SIM_BRANCHES,
	SIM_LOADS,
	SIM_STORES,
	SIM_ACCESSES,
	SIM_SLOW_LOADS,		/* those above the load-latency threshold */
	SIM_TIMED_STORES,
	SIM_LOADS_BY_LEVEL,
	SIM_LOADS_BY_HOME,
	SIM_OFFCORE_0,
	SIM_OFFCORE_1,
};

/**
 * struct sim_counter - one counter, general or fixed, as an op finds it
 * @value: its count
 * @arch_cfg: its own PEBS register, if PEBS is architectural
 * @bit: its place in the global registers
 * @core: the kind of core that it is in
 * @event: what it counts
 * @umask: the unit mask of that event
 * @interrupts: an overflow raises an NMI
 * @adaptive: its records have the groups of PEBS_DATA_CFG
 * @pebs: an overflow writes a record
 */
struct sim_counter {
	u64 *value;
	u64 arch_cfg;
	unsigned int bit;
	enum sim_core core;
	enum sim_event event;
	u8 umask;
	bool interrupts;
	bool adaptive;
	bool pebs;
};

/* intel_events.c */
enum sim_event sim_intel_event(enum sim_core core, u16 code, unsigned int counter);
bool sim_intel_counts(const struct sim_counter *c, const struct sim_op *op);

/* intel_pebs.c */
bool sim_pebs_assist(const struct sim_counter *c, const struct sim_op *op);

static inline bool sim_splits_latency(enum sim_core core)
{
	return core >= SIM_GOLDEN_COVE;
}

/*
 * From dispatch to completion, which is what the load-latency threshold is
 * compared with. From Golden Cove on, op->latency is the cache's part of it.
 */
static inline u16 sim_instr_latency(enum sim_core core, const struct sim_op *op)
{
	return op->latency + (sim_splits_latency(core) ? SIM_INSTR_CYCLES : 0);
}

#endif /* _X86_EVENTS_SIM_INTEL_H */

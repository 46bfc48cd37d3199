// SPDX-License-Identifier: GPL-2.0
/*
 * Register model of Zen 3, 4 and 5: core counters, IBS, and the L3, data
 * fabric and memory controller counters. A node is a socket, and has one of each
 * uncore unit.
 *
 * Event codes are those of tools/perf/pmu-events/arch/x86/amdzen{3,4}. A code
 * that is not modelled counts nothing. Zen 5 is modelled as Zen 4 with the
 * load-latency filter of IBS.
 */
#include <linux/atomic.h>
#include <linux/bitfield.h>
#include <linux/init.h>
#include <linux/topology.h>

#include <asm/apicdef.h>

#include "sim.h"

#define GLOBAL_STATUS		0xc0000300
#define GLOBAL_CTL		0xc0000301
#define GLOBAL_STATUS_CLR	0xc0000302
#define CORE_CTL		0xc0010200
#define L3_CTL			0xc0010230
#define DF_CTL			0xc0010240
#define UMC_CTL			0xc0010800
#define FETCH_CTL		0xc0011030
#define FETCH_LIN_ADDR		0xc0011031
#define FETCH_PHYS_ADDR		0xc0011032
#define OP_CTL			0xc0011033
#define OP_RIP			0xc0011034
#define OP_DATA			0xc0011035
#define OP_DATA2		0xc0011036
#define OP_DATA3		0xc0011037
#define DC_LIN_ADDR		0xc0011038
#define DC_PHYS_ADDR		0xc0011039
#define IBS_CTL			0xc001103a
#define BR_TARGET		0xc001103b
#define FETCH_CTL_EXTD		0xc001103c

#define NR_CORE			6
#define NR_L3			6
#define NR_DF			4
#define NR_UMC			4

#define CTL_INT			BIT_ULL(20)
#define CTL_EN			BIT_ULL(22)
#define UMC_EN			BIT_ULL(31)
#define UMC_NO_WRITES		BIT_ULL(8)
#define UMC_NO_READS		BIT_ULL(9)
#define UMC_OVERFLOW		BIT_ULL(48)

/* The fabric's event codes for one channel and the next are this far apart. */
#define CHANNEL_STEP		0x40

#define FETCH_MAX		GENMASK_ULL(15, 0)
#define FETCH_CUR		GENMASK_ULL(31, 16)
#define FETCH_EN		BIT_ULL(48)
#define FETCH_VAL		BIT_ULL(49)
#define FETCH_COMPLETE		BIT_ULL(50)
#define FETCH_L3_MISS_ONLY	BIT_ULL(59)

#define OP_MAX			GENMASK_ULL(15, 0)
#define OP_L3_MISS_ONLY		BIT_ULL(16)
#define OP_EN			BIT_ULL(17)
#define OP_VAL			BIT_ULL(18)
#define OP_MAX_EXT		GENMASK_ULL(26, 20)
#define OP_CUR			GENMASK_ULL(58, 32)
#define OP_LDLAT_THRESHOLD	GENMASK_ULL(62, 59)
#define OP_LDLAT_EN		BIT_ULL(63)

#define DATA_COMP_TO_RET	GENMASK_ULL(15, 0)
#define DATA_TAG_TO_RET		GENMASK_ULL(31, 16)
#define DATA_BRANCH		BIT_ULL(37)

#define DATA2_REMOTE		BIT_ULL(4)
#define DATA2_OWNED		BIT_ULL(5)

#define DATA3_LOAD		BIT_ULL(0)
#define DATA3_STORE		BIT_ULL(1)
#define DATA3_DC_MISS		BIT_ULL(7)
#define DATA3_UNCACHED		BIT_ULL(14)
#define DATA3_NO_MAB		BIT_ULL(16)
#define DATA3_LIN_VALID		BIT_ULL(17)
#define DATA3_PHYS_VALID	BIT_ULL(18)
#define DATA3_L2_MISS		BIT_ULL(20)
#define DATA3_MISS_LATENCY	GENMASK_ULL(47, 32)

#define BEYOND_L2		(DATA3_DC_MISS | DATA3_L2_MISS)

#define IBS_LVT_OFFSET		0

static const struct {
	u64 data3;
	u8 data2_zen3;
	u8 data2_zen4;
	u8 fill_umask;
} sources[SIM_NR_SOURCES] = {
	[SIM_L1]		= { 0 },
	[SIM_FILL_BUFFER]	= { BEYOND_L2 | DATA3_NO_MAB },
	[SIM_L2]		= { DATA3_DC_MISS, 0, 0, 0x01 },
	[SIM_L3]		= { BEYOND_L2, 2, 1 | DATA2_OWNED, 0x02 },
	[SIM_PEER]		= { BEYOND_L2, 2, 2, 0x04 },
	[SIM_DRAM]		= { BEYOND_L2, 3, 3, 0x08 },
	[SIM_REMOTE_CACHE]	= { BEYOND_L2, 4 | DATA2_REMOTE, 5 | DATA2_REMOTE, 0x10 },
	[SIM_REMOTE_DRAM]	= { BEYOND_L2, 3 | DATA2_REMOTE, 3 | DATA2_REMOTE, 0x40 },
	[SIM_IO]		= { BEYOND_L2, 7, 7, 0x08 },
	[SIM_UNCACHED]		= { BEYOND_L2 | DATA3_UNCACHED },
};

static const struct sim_msr common_msrs[] = {
	{ "PERF_CTL", CORE_CTL, NR_CORE, 2, 0x30fffd7ffffULL, CTL_EN },
	{ "PERF_CTR", CORE_CTL + 1, NR_CORE, 2, SIM_COUNTER_MASK },
	{ "L3_CTL", L3_CTL, NR_L3, 2, 0x0307dc000040ffffULL, CTL_EN, SIM_MSR_PER_NODE },
	{ "L3_CTR", L3_CTL + 1, NR_L3, 2, SIM_COUNTER_MASK, 0, SIM_MSR_PER_NODE },
	{ "DF_CTR", DF_CTL + 1, NR_DF, 2, SIM_COUNTER_MASK, 0, SIM_MSR_PER_NODE },
	{ "IBS_FETCH_LINADDR", FETCH_LIN_ADDR, 1, 1, ~0ULL },
	{ "IBS_FETCH_PHYSADDR", FETCH_PHYS_ADDR, 1, 1, ~0ULL },
	{ "IBS_OP_RIP", OP_RIP, 1, 1, ~0ULL },
	{ "IBS_OP_DATA", OP_DATA, 3, 1, ~0ULL },
	{ "IBS_DC_LINADDR", DC_LIN_ADDR, 1, 1, ~0ULL },
	{ "IBS_DC_PHYSADDR", DC_PHYS_ADDR, 1, 1, ~0ULL },
	{ "IBS_CTL", IBS_CTL, 1, 1, 0, 0, SIM_MSR_READ_ONLY, BIT(8) | IBS_LVT_OFFSET },
	{ "IBS_BR_TARGET", BR_TARGET, 1, 1, ~0ULL },
	{ "IBS_FETCH_CTL_EXTD", FETCH_CTL_EXTD, 1, 1, 0, 0, SIM_MSR_READ_ONLY },
	{ }
};

static const struct sim_msr zen3_msrs[] = {
	{ "DF_CTL", DF_CTL, NR_DF, 2, 0x1800000f0040ffffULL, CTL_EN, SIM_MSR_PER_NODE },
	{ "IBS_FETCH_CTL", FETCH_CTL, 1, 1, GENMASK_ULL(58, 0), FETCH_EN },
	{ "IBS_OP_CTL", OP_CTL, 1, 1, 0x07ffffff07feffffULL, OP_EN },
	{ }
};

/* sim_amd_init() expects IBS_OP_CTL to come first. */
static const struct sim_msr zen4_msrs[] = {
	{ "IBS_OP_CTL", OP_CTL, 1, 1, 0x07ffffff07ffffffULL, OP_EN },
	{ "DF_CTL", DF_CTL, NR_DF, 2, 0x3f0f40ffffULL, CTL_EN, SIM_MSR_PER_NODE },
	{ "IBS_FETCH_CTL", FETCH_CTL, 1, 1, GENMASK_ULL(61, 0), FETCH_EN },
	{ "UMC_CTL", UMC_CTL, NR_UMC, 2, UMC_EN | 0x3ff, UMC_EN, SIM_MSR_PER_NODE },
	{ "UMC_CTR", UMC_CTL + 1, NR_UMC, 2, GENMASK_ULL(48, 0), 0, SIM_MSR_PER_NODE },
	{ "GLOBAL_STATUS", GLOBAL_STATUS, 1, 1, 0, 0, SIM_MSR_READ_ONLY },
	{ "GLOBAL_CTL", GLOBAL_CTL, 1, 1, GENMASK_ULL(NR_CORE - 1, 0) },
	{ "GLOBAL_STATUS_CLR", GLOBAL_STATUS_CLR, 1, 1, ~0ULL },
	{ }
};

static bool has_zen4_pmu(void)
{
	return sim_type >= SIM_ZEN4;
}

static void amd_cpuid(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	switch (leaf) {
	case 0x80000000:
		*eax = has_zen4_pmu() ? 0x80000022 : 0x8000001e;
		break;
	case 0x80000001:
		/* IBS, topology extensions; core, fabric and L3 counters */
		*ecx |= BIT(10) | BIT(22) | BIT(23) | BIT(24) | BIT(28);
		break;
	case 0x8000001b:
		*eax = has_zen4_pmu() ? 0xbff : 0x3ff;
		if (sim_type == SIM_ZEN5)
			*eax |= BIT(12);	/* the load-latency filter */
		break;
	case 0x8000001f ... 0x80000022:
		*eax = 0;
		*ebx = 0;
		*ecx = 0;
		*edx = 0;
		if (leaf == 0x80000022 && has_zen4_pmu()) {
			*eax = BIT(0);	/* PerfMonV2 */
			*ebx = NR_CORE | NR_DF << 10 | NR_UMC << 16;
			*ecx = BIT(0);	/* the active memory controllers */
		}
		break;
	}
}

static void amd_written(u32 msr, u64 value)
{
	if (msr == GLOBAL_STATUS_CLR)
		*sim_msr(GLOBAL_STATUS) &= ~value;
}

static u32 amd_pmc_msr(u32 index)
{
	if (index < NR_CORE)
		return CORE_CTL + 2 * index + 1;
	if (index < NR_CORE + NR_DF)
		return DF_CTL + 2 * (index - NR_CORE) + 1;
	return L3_CTL + 2 * (index - NR_CORE - NR_DF) + 1;
}

static unsigned int event_code(u64 ctl)
{
	return (ctl & 0xff) | ((ctl >> 24) & 0x3f00);
}

static unsigned int unit_mask(u64 ctl)
{
	return (ctl >> 8) & 0xff;
}

static bool core_event(u64 ctl, const struct sim_op *op)
{
	switch (event_code(ctl)) {
	case 0x76:	/* cycles; the model retires one op in each */
	case 0xc0:	/* instructions */
	case 0xc1:	/* ops */
		return true;
	case 0xc2:
		return op->branch;
	case 0x29:	/* dispatched loads, stores, load-stores */
		return sim_is_access(op) &&
		       (unit_mask(ctl) & (op->load && op->store ? 4 : op->load ? 1 : 2));
	case 0x43:	/* demand fills, by source */
	case 0x44:	/* all fills */
		return sim_is_access(op) && (unit_mask(ctl) & sources[op->source].fill_umask);
	}
	return false;
}

static bool core_retire(const struct sim_op *op)
{
	bool interrupt = false;
	unsigned int i;

	for (i = 0; i < NR_CORE; i++) {
		u64 ctl = *sim_msr(CORE_CTL + 2 * i);

		if (!sim_select_counts(ctl, op) || !core_event(ctl, op))
			continue;
		if (has_zen4_pmu() && !(*sim_msr(GLOBAL_CTL) & BIT(i)))
			continue;
		if (!sim_count(sim_msr(CORE_CTL + 2 * i + 1), op->weight, op))
			continue;
		if (has_zen4_pmu())
			*sim_msr(GLOBAL_STATUS) |= BIT(i);
		interrupt |= !!(ctl & CTL_INT);
	}
	return interrupt && sim_lvt_fires(APIC_LVTPC);
}

static u64 l3_events(u64 ctl, const struct sim_op *op)
{
	bool counts = (ctl & CTL_EN) && event_code(ctl) == 0x04 &&
		      (unit_mask(ctl) & (op->source == SIM_L3 ? 0xfe : 0x01));

	return counts ? op->weight : 0;
}

/* The node's memory is interleaved over its channels. */
static u64 df_events(u64 ctl, const struct sim_op *op)
{
	unsigned int umask = unit_mask(ctl) | ((ctl >> 16) & 0xf00);
	unsigned int code = event_code(ctl) % CHANNEL_STEP;
	unsigned int channel = event_code(ctl) / CHANNEL_STEP;
	unsigned int channels = has_zen4_pmu() ? 12 : 8;
	u64 share;

	if (!(ctl & CTL_EN) || channel >= channels)
		return 0;

	share = sim_share(op, channel, channels);
	if (!has_zen4_pmu())
		return code == 0x07 && umask == 0x38 ? share * (op->load + op->store) : 0;

	/* Data beats of the local or the remote processor; bit 0 is for writes. */
	if (code != 0x1f || !(umask & (op->source == SIM_DRAM ? 0x400 : 0x800)))
		return 0;
	return (umask & 1 ? op->store : op->load) ? share : 0;
}

/* CAS commands */
static u64 umc_events(u64 ctl, const struct sim_op *op)
{
	if (!(ctl & UMC_EN) || (ctl & 0xff) != 0x0a)
		return 0;
	return (op->load && !(ctl & UMC_NO_READS) ? op->weight : 0) +
	       (op->store && !(ctl & UMC_NO_WRITES) ? op->weight : 0);
}

/* A memory controller's counter stops at its limit, and says so. The others wrap. */
static u64 uncore_sum(u32 base, u64 count, u64 events)
{
	if (base == UMC_CTL && count + events > SIM_COUNTER_MASK)
		return UMC_OVERFLOW | SIM_COUNTER_MASK;
	return (count + events) & SIM_COUNTER_MASK;
}

static void uncore_retire(int node, u32 base, unsigned int count, const struct sim_op *op,
			  u64 (*count_events)(u64 ctl, const struct sim_op *op))
{
	unsigned int i;

	for (i = 0; i < count; i++) {
		u64 events = count_events(READ_ONCE(*sim_node_msr(node, base + 2 * i)), op);
		u64 *counter = sim_node_msr(node, base + 2 * i + 1);
		u64 old = READ_ONCE(*counter);

		while (events && !try_cmpxchg(counter, &old, uncore_sum(base, old, events)))
			;
	}
}

/* Instruction fetches always hit, so the L3 miss filter drops them all. */
static bool fetch_retire(const struct sim_op *op)
{
	u64 *ctl = sim_msr(FETCH_CTL);
	u64 fetched = FIELD_GET(FETCH_CUR, *ctl) + DIV_ROUND_UP(op->weight, 64);
	u64 max = FIELD_GET(FETCH_MAX, *ctl);

	if ((*ctl & (FETCH_EN | FETCH_VAL | FETCH_L3_MISS_ONLY)) != FETCH_EN)
		return false;

	if (op->injected || fetched > max)
		fetched = max;
	*ctl = (*ctl & ~FETCH_CUR) | FIELD_PREP(FETCH_CUR, fetched);
	if (fetched < max)
		return false;

	*ctl |= FETCH_VAL | FETCH_COMPLETE;
	*sim_msr(FETCH_LIN_ADDR) = op->ip;
	return true;
}

static u64 op_data3(const struct sim_op *op)
{
	u64 data3 = sources[op->source].data3;

	if (!sim_is_access(op))
		return 0;
	if (data3 & DATA3_DC_MISS)
		data3 |= FIELD_PREP(DATA3_MISS_LATENCY, op->latency);

	return data3 | (op->load ? DATA3_LOAD : 0) | (op->store ? DATA3_STORE : 0) |
	       (op->has_addr ? DATA3_LIN_VALID : 0) | (op->phys ? DATA3_PHYS_VALID : 0);
}

/* An address register that is not valid keeps what an earlier op left there. */
static void op_record(const struct sim_op *op)
{
	u64 data = FIELD_PREP(DATA_COMP_TO_RET, 2) |
		   FIELD_PREP(DATA_TAG_TO_RET, op->latency + SIM_INSTR_CYCLES) |
		   (op->branch ? DATA_BRANCH : 0);
	u64 data2 = has_zen4_pmu() ? sources[op->source].data2_zen4 :
				     sources[op->source].data2_zen3;

	*sim_msr(OP_RIP) = op->ip;
	*sim_msr(OP_DATA) = sim_raw_or(op, SIM_RAW_DATA, data);
	*sim_msr(OP_DATA2) = sim_raw_or(op, SIM_RAW_DATA2, op->load ? data2 : 0);
	*sim_msr(OP_DATA3) = sim_raw_or(op, SIM_RAW_DATA3, op_data3(op));
	*sim_msr(BR_TARGET) = sim_raw_or(op, SIM_RAW_TARGET, op->branch ? op->regs.ip : 0);
	if (op->has_addr)
		*sim_msr(DC_LIN_ADDR) = op->addr;
	if (op->phys)
		*sim_msr(DC_PHYS_ADDR) = op->phys;
}

static bool op_retire(const struct sim_op *op)
{
	u64 *ctl = sim_msr(OP_CTL);
	u64 max = FIELD_GET(OP_MAX, *ctl) << 4 | FIELD_GET(OP_MAX_EXT, *ctl) << 20;
	u64 dispatched = FIELD_GET(OP_CUR, *ctl) + op->weight;

	if ((*ctl & (OP_EN | OP_VAL)) != OP_EN)
		return false;

	*ctl &= ~OP_CUR;
	if (!op->injected && dispatched < max) {
		*ctl |= FIELD_PREP(OP_CUR, dispatched);
		return false;
	}
	if ((*ctl & OP_L3_MISS_ONLY) && !sim_misses_l3(op) && op->source != SIM_PEER)
		return false;
	if ((*ctl & OP_LDLAT_EN) &&
	    (!op->load || op->latency <= 128 * (FIELD_GET(OP_LDLAT_THRESHOLD, *ctl) + 1)))
		return false;

	*ctl |= OP_VAL;
	op_record(op);
	return true;
}

static bool amd_retire(const struct sim_op *op)
{
	bool ibs = fetch_retire(op);

	if (op_retire(op))
		ibs = true;

	if (sim_is_access(op) && op->source >= SIM_L3)
		uncore_retire(numa_node_id(), L3_CTL, NR_L3, op, l3_events);
	if (sim_hits_dram(op)) {
		uncore_retire(op->home, DF_CTL, NR_DF, op, df_events);
		if (has_zen4_pmu())
			uncore_retire(op->home, UMC_CTL, NR_UMC, op, umc_events);
	}
	return core_retire(op) || (ibs && sim_lvt_fires(APIC_EILVTn(IBS_LVT_OFFSET)));
}

static const struct sim_vendor amd = {
	.cpuid		= amd_cpuid,
	.written	= amd_written,
	.pmc_msr	= amd_pmc_msr,
	.retire		= amd_retire,
};

const struct sim_vendor * __init sim_amd_init(void)
{
	struct sim_msr *own;

	sim_add_msrs(common_msrs);
	own = sim_add_msrs(has_zen4_pmu() ? zen4_msrs : zen3_msrs);
	if (sim_type == SIM_ZEN5)
		own->valid |= OP_LDLAT_THRESHOLD | OP_LDLAT_EN;
	return &amd;
}

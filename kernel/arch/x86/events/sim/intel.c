// SPDX-License-Identifier: GPL-2.0
/*
 * Register model of Intel's cores: what CPUID says, the registers, and the
 * counters that an op advances.
 *
 * Alder Lake has P-cores and E-cores in turn, so that each node has both.
 * The off-module response (OMR) registers of Diamond Rapids hold values and
 * select no events, and so does the register of the top-down metrics.
 */
#include <linux/bitops.h>
#include <linux/init.h>
#include <linux/processor.h>

#include <asm/apicdef.h>

#include "intel.h"

/* From version 6 on, each counter has a block of four registers. */
#define V6_GENERAL		0x1900
#define V6_FIXED		0x1980
#define V6_PEBS_CFG		3
#define ARCH_CFG_VALID		(ARCH_ENABLE | ARCH_MEMORY | ARCH_GPRS | ARCH_RELOAD)

#define EVTSEL_INT		BIT_ULL(20)
#define EVTSEL_ADAPTIVE		BIT_ULL(34)

#define FIXED_OS		BIT_ULL(0)
#define FIXED_USR		BIT_ULL(1)
#define FIXED_PMI		BIT_ULL(3)
#define FIXED_ADAPTIVE		BIT_ULL(32)

#define CTRL_METRICS		BIT_ULL(48)

#define STATUS_ARCH_PEBS	BIT_ULL(54)
#define STATUS_PEBS_BUFFER	BIT_ULL(62)

#define RDPMC_METRICS		BIT(29)
#define RDPMC_FIXED		BIT(30)

/* Fast strings and the PMU are there, BTS is not. */
#define MISC_ENABLE_RESET	(BIT_ULL(0) | BIT_ULL(7) | BIT_ULL(11))

/* A CPU's tables add up to the registers of its largest core. lacks_register() takes some away. */
static const struct sim_msr common_msrs[] = {
	{ "PMC", PMC, 8, 1, SIM_COUNTER_MASK },
	{ "GLOBAL_STATUS", GLOBAL_STATUS, 1, 1, 0, 0, SIM_MSR_READ_ONLY },
	{ "GLOBAL_STATUS_RESET", GLOBAL_STATUS_RESET, 1, 1, 0xfcc0000f000000ffULL },
	{ "PEBS_LD_LAT", PEBS_LD_LAT, 1, 1, 0xffff },
	{ "DS_AREA", DS_AREA, 1, 1, ~0ULL },
	{ "MISC_ENABLE", MISC_ENABLE, 1, 1, ~0ULL, 0, 0, MISC_ENABLE_RESET },
	{ }
};

/* CAPABILITIES: trap-like PEBS, all registers, format 4, full width, baseline */
static const struct sim_msr adaptive_msrs[] = {
	{ "FIXED_CTR", FIXED_CTR, 4, 1, SIM_COUNTER_MASK },
	{ "EVTSEL", EVTSEL, 8, 1, 0x7ffdfffffULL, EVTSEL_EN },
	{ "FIXED_CTRL", FIXED_CTRL, 1, 1, 0x11110000bbbbULL, 0x3333 },
	{ "PEBS_ENABLE", PEBS_ENABLE, 1, 1, 0xf000000ffULL },
	{ "PEBS_DATA_CFG", PEBS_DATA_CFG, 1, 1, 0xff00000f },
	{ "CAPABILITIES", CAPABILITIES, 1, 1, 0, 0, SIM_MSR_READ_ONLY, 0x64c0 },
	{ }
};

/* sim_intel_init() expects the offcore registers to come first. */
static const struct sim_msr skylake_msrs[] = {
	{ "OFFCORE_RSP", OFFCORE_RSP, 2, 1, 0x3fffff8fffULL },
	{ "PEBS_FRONTEND", PEBS_FRONTEND, 1, 1, 0x7fff17 },
	{ "FIXED_CTR", FIXED_CTR, 3, 1, SIM_COUNTER_MASK },
	{ "EVTSEL", EVTSEL, 8, 1, 0x3ffffffffULL, EVTSEL_EN },
	{ "FIXED_CTRL", FIXED_CTRL, 1, 1, 0xfff, 0x333 },
	{ "GLOBAL_CTRL", GLOBAL_CTRL, 1, 1, 0x7000000ffULL },
	{ "PEBS_ENABLE", PEBS_ENABLE, 1, 1, 0xf0000000fULL },
	{ "CAPABILITIES", CAPABILITIES, 1, 1, 0, 0, SIM_MSR_READ_ONLY, 0x23c0 },
	{ }
};

static const struct sim_msr icelake_msrs[] = {
	{ "OFFCORE_RSP", OFFCORE_RSP, 2, 1, 0x3fffffbfffULL },
	{ "PEBS_FRONTEND", PEBS_FRONTEND, 1, 1, 0x7fff17 },
	{ "GLOBAL_CTRL", GLOBAL_CTRL, 1, 1, 0xf000000ffULL },
	{ }
};

static const struct sim_msr sapphirerapids_msrs[] = {
	{ "OFFCORE_RSP", OFFCORE_RSP, 2, 1, 0x3fffffffffULL },
	{ "PEBS_FRONTEND", PEBS_FRONTEND, 1, 1, 0x7fff1f },
	{ "GLOBAL_CTRL", GLOBAL_CTRL, 1, 1, 0xf000000ffULL },
	{ }
};

static const struct sim_msr alderlake_msrs[] = {
	{ "OFFCORE_RSP", OFFCORE_RSP, 2, 1, 0x3fffffffffULL },
	{ "PEBS_FRONTEND", PEBS_FRONTEND, 1, 1, 0x7fff1f },
	{ "METRICS", METRICS, 1, 1, ~0ULL },
	{ "GLOBAL_CTRL", GLOBAL_CTRL, 1, 1, CTRL_METRICS | 0xf000000ffULL },
	{ }
};

/* CAPABILITIES: format 15, which stands for architectural PEBS, and full width */
static const struct sim_msr diamondrapids_msrs[] = {
	{ "OMR", OMR, 4, 1, 0x40ffffff0000ffffULL },
	{ "PEBS_FRONTEND", PEBS_FRONTEND, 1, 1, 0x7fff1f },
	{ "FIXED_CTR", FIXED_CTR, 4, 1, SIM_COUNTER_MASK },
	{ "EVTSEL", EVTSEL, 8, 1, 0x3ffdfffffULL, EVTSEL_EN },
	{ "FIXED_CTRL", FIXED_CTRL, 1, 1, 0xbbbb, 0x3333 },
	{ "GLOBAL_CTRL", GLOBAL_CTRL, 1, 1, 0xf000000ffULL },
	{ "PEBS_BASE", PEBS_BASE, 1, 1, ~0xff0ULL },
	{ "PEBS_INDEX", PEBS_INDEX, 1, 1, ~0ULL },
	{ "PMC_CFG_C", V6_GENERAL + V6_PEBS_CFG, 8, 4, ARCH_CFG_VALID },
	{ "FIXED_CFG_C", V6_FIXED + V6_PEBS_CFG, 4, 4, ARCH_CFG_VALID },
	{ "CAPABILITIES", CAPABILITIES, 1, 1, 0, 0, SIM_MSR_READ_ONLY, 0x2f00 },
	{ }
};

static const struct {
	const struct sim_msr *msrs;
	enum sim_core core;
	u32 leaf_a_eax, leaf_a_ecx, leaf_a_edx;
} cpus[] = {
	[SIM_SKYLAKE]		= { skylake_msrs, SIM_SKYLAKE_CORE, 0x07300804, 0, 0x0603 },
	[SIM_ICELAKE]		= { icelake_msrs, SIM_SUNNY_COVE, 0x08300805, 0xf, 0x8604 },
	[SIM_SAPPHIRERAPIDS]	= { sapphirerapids_msrs, SIM_GOLDEN_COVE, 0x08300805, 0xf, 0x8604 },
	/* A hybrid CPU lists the counters that all of its cores have. */
	[SIM_ALDERLAKE]		= { alderlake_msrs, SIM_GOLDEN_COVE, 0x07300605, 0x7, 0x8603 },
	[SIM_DIAMONDRAPIDS]	= { diamondrapids_msrs, SIM_PANTHER_COVE, 0x08300806, 0xf, 0x8604 },
};

static bool e_cores_first __ro_after_init;
static bool has_smt __ro_after_init;

/* By the APIC ID, since a CPU asks before it knows its own number. */
static enum sim_core this_core(void)
{
	if (sim_type == SIM_ALDERLAKE && !!(native_cpuid_ebx(1) & BIT(24)) != e_cores_first)
		return SIM_GRACEMONT;
	return cpus[sim_type].core;
}

static bool has_arch_pebs(void)
{
	return sim_type == SIM_DIAMONDRAPIDS;
}

/* Skylake's two threads have half of the core's counters each. */
static unsigned int nr_general(enum sim_core core)
{
	if (core == SIM_SKYLAKE_CORE && has_smt)
		return 4;
	return core == SIM_GRACEMONT ? 6 : 8;
}

static bool lacks_register(u32 msr, u64 value)
{
	enum sim_core core = this_core();
	u64 missing = GENMASK_ULL(FIRST_FIXED - 1, nr_general(core));

	if (core == SIM_GRACEMONT) {
		if (msr == FIXED_CTR + 3 || msr == PEBS_FRONTEND || msr == METRICS)
			return true;
		if (msr == FIXED_CTRL)
			return value & 0xf0000000f000ULL;
		missing |= BIT_ULL(FIRST_FIXED + 3) | CTRL_METRICS;
	}
	if (msr == GLOBAL_CTRL || msr == PEBS_ENABLE)
		return value & missing;
	if (msr - PMC < 8)
		return missing & BIT(msr - PMC);
	return msr - EVTSEL < 8 && (missing & BIT(msr - EVTSEL));
}

static void arch_pebs_cpuid(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx)
{
	if (leaf == 7 && subleaf == 0)
		*eax = max(*eax, 1);
	if (leaf == 7 && subleaf == 1)
		*eax |= BIT(8);		/* there is a leaf 0x23 */
	if (leaf != 0x23)
		return;

	switch (subleaf) {
	case 0:		/* the subleaves that follow */
		*eax = BIT(0) | BIT(1) | BIT(4) | BIT(5);
		break;
	case 1:		/* the general and the fixed counters */
		*eax = 0xff;
		*ebx = 0xf;
		break;
	case 4:		/* the groups that a record can have */
		*ebx = (ARCH_MEMORY | ARCH_GPRS) >> 32;
		break;
	case 5:		/* the general and the fixed counters that have PEBS */
		*eax = 0xff;
		*ecx = 0xf;
		break;
	}
}

static void hybrid_cpuid(u32 leaf, u32 subleaf, u32 *eax, u32 *edx)
{
	if (leaf == 7 && subleaf == 0)
		*edx |= BIT(15);
	if (leaf == 0x1a)
		*eax = (this_core() == SIM_GRACEMONT ? 0x20 : 0x40) << 24 | 1;
}

static void intel_cpuid(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	if (leaf == 1) {
		*ecx |= BIT(2) | BIT(15);	/* 64-bit debug store, CAPABILITIES */
		*edx |= BIT(21);		/* debug store */
	} else if (leaf == 0xa) {
		*eax = cpus[sim_type].leaf_a_eax;
		*ebx = 0;
		*ecx = cpus[sim_type].leaf_a_ecx;
		*edx = cpus[sim_type].leaf_a_edx;
		if (sim_type == SIM_SKYLAKE)
			*eax = (*eax & ~0xff00) | nr_general(SIM_SKYLAKE_CORE) << 8;
	}
	if (sim_type == SIM_ALDERLAKE)
		hybrid_cpuid(leaf, subleaf, eax, edx);
	if (has_arch_pebs())
		arch_pebs_cpuid(leaf, subleaf, eax, ebx, ecx);
}

static u32 v6_alias(u32 msr)
{
	u32 general = msr - V6_GENERAL, fixed = msr - V6_FIXED;

	if (general < 4 * 8 && general % 4 < 2)
		return (general % 4 ? EVTSEL : PMC) + general / 4;
	if (fixed < 4 * 4 && !(fixed % 4))
		return FIXED_CTR + fixed / 4;
	return msr;
}

static u32 intel_alias(u32 msr, u64 *value)
{
	if (msr - LEGACY_PMC >= 8)
		return has_arch_pebs() ? v6_alias(msr) : msr;

	/* A write to a counter's oldest number is sign-extended from 32 bits. */
	*value = sign_extend64(*value, 31) & SIM_COUNTER_MASK;
	return msr - LEGACY_PMC + PMC;
}

static void intel_written(u32 msr, u64 value)
{
	if (msr == GLOBAL_STATUS_RESET)
		*sim_msr(GLOBAL_STATUS) &= ~value;
}

static u32 intel_pmc_msr(u32 index)
{
	if (index & RDPMC_METRICS)
		return METRICS;
	return index & RDPMC_FIXED ? FIXED_CTR + (index & ~RDPMC_FIXED) : PMC + index;
}

/* Fill in the rest of @c; false if the counter is off in the op's privilege level. */
static bool get_counter(struct sim_counter *c, const struct sim_op *op)
{
	unsigned int bit = c->bit;
	u64 control;

	if (has_arch_pebs()) {
		c->arch_cfg = *sim_msr(V6_PEBS_CFG + (bit < FIRST_FIXED ? V6_GENERAL + 4 * bit :
						      V6_FIXED + 4 * (bit - FIRST_FIXED)));
		c->pebs = c->arch_cfg & ARCH_ENABLE;
	} else {
		c->pebs = (*sim_msr(PEBS_ENABLE) & BIT_ULL(bit)) &&
			  (c->core != SIM_SKYLAKE_CORE || bit < FIRST_FIXED);
	}

	if (bit < FIRST_FIXED) {
		control = *sim_msr(EVTSEL + bit);
		c->value = sim_msr(PMC + bit);
		c->event = sim_intel_event(c->core, control & EVTSEL_EVENT, bit);
		c->umask = control >> 8;
		c->interrupts = control & EVTSEL_INT;
		c->adaptive = control & EVTSEL_ADAPTIVE;
		return sim_select_counts(control, op);
	}

	control = *sim_msr(FIXED_CTRL) >> 4 * (bit - FIRST_FIXED);
	c->value = sim_msr(FIXED_CTR + bit - FIRST_FIXED);
	c->event = SIM_EVERY_OP;
	c->interrupts = control & FIXED_PMI;
	c->adaptive = control & FIXED_ADAPTIVE;
	return control & (op->user ? FIXED_USR : FIXED_OS);
}

static bool intel_retire(const struct sim_op *op)
{
	unsigned long enabled = *sim_msr(GLOBAL_CTRL) & ~CTRL_METRICS;
	struct sim_counter c = { .core = this_core() };
	bool interrupt = false;

	sim_uncore_retire(op);
	for_each_set_bit(c.bit, &enabled, BITS_PER_LONG) {
		if (!get_counter(&c, op) || !sim_intel_counts(&c, op) ||
		    !sim_count(c.value, op->weight, op))
			continue;

		if (!c.pebs) {
			*sim_msr(GLOBAL_STATUS) |= BIT_ULL(c.bit);
			interrupt |= c.interrupts;
		} else if (sim_pebs_assist(&c, op)) {
			*sim_msr(GLOBAL_STATUS) |= has_arch_pebs() ? STATUS_ARCH_PEBS :
								     STATUS_PEBS_BUFFER;
			interrupt = true;
		}
	}
	if (!interrupt || !sim_lvt_fires(APIC_LVTPC))
		return false;

	/* Delivery masks the entry, and the driver has to unmask it. */
	sim_lvt_mask(APIC_LVTPC);
	return true;
}

static const struct sim_vendor intel = {
	.cpuid		= intel_cpuid,
	.alias		= intel_alias,
	.lacks		= lacks_register,
	.written	= intel_written,
	.pmc_msr	= intel_pmc_msr,
	.retire		= intel_retire,
};

/* Level 0 of the extended topology leaf counts the threads of a core. */
static bool __init detect_smt(void)
{
	u32 eax = 0xb, ebx, ecx = 0, edx;

	native_cpuid(&eax, &ebx, &ecx, &edx);
	return (ebx & 0xffff) > 1;
}

const struct sim_vendor * __init sim_intel_init(enum sim_option option)
{
	struct sim_msr *offcore = sim_add_msrs(cpus[sim_type].msrs);

	sim_add_msrs(common_msrs);
	if (sim_type != SIM_SKYLAKE && !has_arch_pebs())
		sim_add_msrs(adaptive_msrs);

	/* The offcore registers fault under many hypervisors. */
	if (option == SIM_NO_OFFCORE)
		offcore->flags |= SIM_MSR_ABSENT;
	e_cores_first = option == SIM_E_CORES_FIRST;
	has_smt = detect_smt();
	return &intel;
}

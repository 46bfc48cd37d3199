// SPDX-License-Identifier: GPL-2.0
/*
 * Register model of the x86 PMUs: the part that sits beneath the drivers.
 *
 * CPUID, RDMSR, WRMSR and RDPMC are taken over through the paravirt
 * operations, and the PMU's local vector table entries through the APIC
 * callbacks. Without "pmusim" on the command line nothing is touched.
 */
#define pr_fmt(fmt) "pmusim: " fmt

#include <linux/atomic.h>
#include <linux/init.h>
#include <linux/kobject.h>
#include <linux/percpu.h>
#include <linux/string.h>
#include <linux/sysfs.h>
#include <linux/topology.h>

#include <asm/apic.h>
#include <asm/nmi.h>
#include <asm/paravirt.h>

#include "sim.h"

#define NR_REGS		96
#define NR_EXT_LVTS	4

/* Counting events start 2^47 from overflow; sampling events much closer. */
#define ARMED_DISTANCE	BIT_ULL(40)

struct sim_cpu {
	struct sim_reg regs[NR_REGS];
	u32 lvt[NR_EXT_LVTS + 1];
	const struct pt_regs *interrupted;
	struct pt_regs nmi_frame;
	bool nmi_pending;
	bool frame_swapped;
};

enum sim_cpu_type sim_type;
const struct sim_vendor *sim_vendor;

/* The registers of the modelled CPU. The entry after the last has no name. */
struct sim_msr sim_msrs[NR_REGS + 1] __ro_after_init;

static DEFINE_PER_CPU(struct sim_cpu, sim_cpu) = {
	.lvt = { [0 ... NR_EXT_LVTS] = APIC_LVT_MASKED },
};

static struct sim_reg node_regs[MAX_NUMNODES][NR_REGS];
static atomic64_t dram_lines[MAX_NUMNODES][2];
static u32 (*real_apic_read)(u32 reg);
static void (*real_apic_write)(u32 reg, u32 value);

static const char * const type_names[] = {
	[SIM_ZEN3]		= "zen3",
	[SIM_ZEN4]		= "zen4",
	[SIM_ZEN5]		= "zen5",
	[SIM_SKYLAKE]		= "skylake",
	[SIM_ICELAKE]		= "icelake",
	[SIM_SAPPHIRERAPIDS]	= "sapphirerapids",
	[SIM_ALDERLAKE]		= "alderlake",
	[SIM_DIAMONDRAPIDS]	= "diamondrapids",
};

static const char * const option_names[] __initconst = {
	[SIM_PLAIN]		= "",
	[SIM_NO_OFFCORE]	= "no-offcore",
	[SIM_E_CORES_FIRST]	= "e-cores-first",
};

/* Append a table that ends like sim_msrs, and return the copy of its first entry. */
struct sim_msr * __init sim_add_msrs(const struct sim_msr *runs)
{
	struct sim_msr *first = sim_msrs, *next;

	while (first->name)
		first++;
	for (next = first; runs->name && !WARN_ON(next == sim_msrs + NR_REGS); next++)
		*next = *runs++;
	return first;
}

static const struct sim_msr *find_msr(u32 msr, unsigned int *slot)
{
	const struct sim_msr *run;
	unsigned int first = 0;

	for (run = sim_msrs; run->name; first += run->count, run++) {
		u32 offset = msr - run->base;

		if (offset < run->count * run->stride && !(offset % run->stride)) {
			*slot = first + offset / run->stride;
			return run;
		}
	}
	return NULL;
}

static struct sim_reg *reg_at(int cpu, const struct sim_msr *run, unsigned int slot)
{
	if (run->flags & SIM_MSR_PER_NODE)
		return &node_regs[cpu_to_node(cpu)][slot];
	return &per_cpu(sim_cpu, cpu).regs[slot];
}

/* This and the next two take only registers that are in sim_msrs. */
struct sim_reg *sim_reg_of(int cpu, u32 msr)
{
	unsigned int slot = 0;
	const struct sim_msr *run = find_msr(msr, &slot);

	return reg_at(cpu, run, slot);
}

u64 *sim_msr(u32 msr)
{
	return &sim_reg_of(smp_processor_id(), msr)->value;
}

u64 *sim_node_msr(int node, u32 msr)
{
	unsigned int slot = 0;

	find_msr(msr, &slot);
	return &node_regs[node][slot].value;
}

static bool any_node_has(unsigned int slot, u64 bits)
{
	int node;

	for_each_online_node(node)
		if (READ_ONCE(node_regs[node][slot].value) & bits)
			return true;
	return false;
}

/* Is anything enabled that an op on this CPU could advance? */
bool sim_counting(void)
{
	struct sim_cpu *sim = this_cpu_ptr(&sim_cpu);
	const struct sim_msr *run;
	unsigned int slot = 0, i;

	for (run = sim_msrs; run->name; run++) {
		for (i = 0; i < run->count; i++, slot++) {
			if (sim->regs[slot].value & run->enable)
				return true;
			if ((run->flags & SIM_MSR_PER_NODE) && any_node_has(slot, run->enable))
				return true;
		}
	}
	return sim_uncore_counting();
}

/* The socket of a node's CPUs, or -1 if none of them has ever run. */
int sim_package_of(int node)
{
	int cpu;

	for_each_present_cpu(cpu)
		if (cpu_to_node(cpu) == node && cpu_data(cpu).initialized)
			return topology_physical_package_id(cpu);
	return -1;
}

/* The cache lines that ops have read from a node's memory, or have @written to it. */
u64 sim_dram_lines(int node, bool written)
{
	return atomic64_read(&dram_lines[node][written]);
}

/* Advance a counter; true if it overflows. It then stops at zero. */
bool sim_count(u64 *counter, u64 events, const struct sim_op *op)
{
	u64 distance = SIM_COUNTER_MASK - *counter + 1;

	if (!events)
		return false;
	if (events >= distance || (op->injected && distance <= ARMED_DISTANCE)) {
		*counter = 0;
		return true;
	}
	*counter += events;
	return false;
}

static void sim_cpuid(u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	u32 leaf = *eax, subleaf = *ecx;

	native_cpuid(eax, ebx, ecx, edx);
	sim_vendor->cpuid(leaf, subleaf, eax, ebx, ecx, edx);
}

static u32 resolve_alias(u32 msr, u64 *value)
{
	return sim_vendor->alias ? sim_vendor->alias(msr, value) : msr;
}

static bool is_absent(const struct sim_msr *run, u32 msr, u64 value)
{
	return (run->flags & SIM_MSR_ABSENT) ||
	       (sim_vendor->lacks && sim_vendor->lacks(msr, value));
}

/* Return -ENOENT for a register that is the emulator's, -EIO for a fault. */
static int model_read(u32 msr, u64 *value)
{
	const struct sim_msr *run;
	unsigned int slot;

	*value = 0;
	msr = resolve_alias(msr, value);
	run = find_msr(msr, &slot);
	if (!run)
		return sim_uncore_read_msr(msr, value) ? 0 : -ENOENT;
	if (is_absent(run, msr, 0))
		return -EIO;
	*value = READ_ONCE(reg_at(raw_smp_processor_id(), run, slot)->value);
	return 0;
}

static int model_write(u32 msr, u64 value)
{
	const struct sim_msr *run;
	struct sim_reg *reg;
	unsigned int slot;
	int cpu;

	msr = resolve_alias(msr, &value);
	run = find_msr(msr, &slot);
	if (!run)
		return sim_uncore_write_msr(msr, value);
	if (is_absent(run, msr, value) || (run->flags & SIM_MSR_READ_ONLY) || (value & ~run->valid))
		return -EIO;

	guard(irqsave)();
	cpu = raw_smp_processor_id();
	reg = reg_at(cpu, run, slot);
	WRITE_ONCE(reg->value, value);
	if (value)
		reg->last_set = value;
	sim_vendor->written(msr, value);

	if (!(value & run->enable))
		return 0;
	if (run->flags & SIM_MSR_PER_NODE)
		sim_clock_start_all();
	else
		sim_clock_start(cpu);
	return 0;
}

static u64 sim_read_msr(u32 msr)
{
	u64 value;
	int err = model_read(msr, &value);

	WARN_ONCE(err == -EIO, "RDMSR from %#x faults\n", msr);
	return err == -ENOENT ? native_read_msr(msr) : value;
}

/* Return false for a register that is the emulator's. */
static bool model_write_or_warn(u32 msr, u64 value)
{
	int err = model_write(msr, value);

	WARN_ONCE(err == -EIO, "WRMSR of 0x%016llx to %#x faults\n", value, msr);
	return err != -ENOENT;
}

#if SIM_ON_LINUX_6_12

static u64 sim_read_msr_safe(u32 msr, int *err)
{
	u64 value;

	*err = model_read(msr, &value);
	return *err == -ENOENT ? native_read_msr_safe(msr, err) : value;
}

static int sim_write_msr_safe(u32 msr, u32 low, u32 high)
{
	int err = model_write(msr, (u64)high << 32 | low);

	return err == -ENOENT ? native_write_msr_safe(msr, low, high) : err;
}

static void sim_write_msr(u32 msr, u32 low, u32 high)
{
	if (!model_write_or_warn(msr, (u64)high << 32 | low))
		native_write_msr(msr, low, high);
}

#else

static int sim_read_msr_safe(u32 msr, u64 *value)
{
	int err = model_read(msr, value);

	return err == -ENOENT ? native_read_msr_safe(msr, value) : err;
}

static int sim_write_msr_safe(u32 msr, u64 value)
{
	int err = model_write(msr, value);

	return err == -ENOENT ? native_write_msr_safe(msr, value) : err;
}

static void sim_write_msr(u32 msr, u64 value)
{
	if (!model_write_or_warn(msr, value))
		native_write_msr(msr, value);
}

#endif /* SIM_ON_LINUX_6_12 */

static u64 sim_read_pmc(int index)
{
	u64 value;

	WARN_ONCE(model_read(sim_vendor->pmc_msr(index), &value), "RDPMC %#x faults\n", index);
	return value;
}

static u32 *shadow_lvt(u32 reg)
{
	u32 *lvt = raw_cpu_ptr(&sim_cpu)->lvt;

	if (reg == APIC_LVTPC)
		return &lvt[NR_EXT_LVTS];
	if (reg >= APIC_EILVTn(0) && reg < APIC_EILVTn(NR_EXT_LVTS))
		return &lvt[(reg - APIC_EILVTn(0)) / 16];
	return NULL;
}

static u32 sim_apic_read(u32 reg)
{
	u32 *lvt = shadow_lvt(reg);

	return lvt ? *lvt : real_apic_read(reg);
}

static void sim_apic_write(u32 reg, u32 value)
{
	u32 *lvt = shadow_lvt(reg);

	if (lvt)
		*lvt = value;
	else
		real_apic_write(reg, value);
}

bool sim_lvt_fires(u32 lvt)
{
	return (*shadow_lvt(lvt) & (APIC_LVT_MASKED | APIC_MODE_MASK)) == APIC_DM_NMI;
}

void sim_lvt_mask(u32 lvt)
{
	*shadow_lvt(lvt) |= APIC_LVT_MASKED;
}

/*
 * An NMI that a CPU sends to itself interrupts the model, and the drivers
 * would sample that. These two handlers run before and after theirs, and lend
 * them the registers of the code that the model interrupted. Neither claims
 * the NMI, so one that no driver wants is reported as usual.
 */
static int nmi_before_drivers(unsigned int type, struct pt_regs *regs)
{
	struct sim_cpu *sim = this_cpu_ptr(&sim_cpu);

	if (sim->nmi_pending && sim->interrupted) {
		sim->nmi_frame = *regs;
		*regs = *sim->interrupted;
		sim->frame_swapped = true;
	}
	return NMI_DONE;
}

static int nmi_after_drivers(unsigned int type, struct pt_regs *regs)
{
	struct sim_cpu *sim = this_cpu_ptr(&sim_cpu);

	if (sim->frame_swapped)
		*regs = sim->nmi_frame;
	sim->frame_swapped = false;
	WRITE_ONCE(sim->nmi_pending, false);
	return NMI_DONE;
}

/*
 * Apply @op to this CPU. If that raises an NMI, return once the drivers have
 * handled it; they see @interrupted, unless that is NULL.
 */
void sim_retire(const struct sim_op *op, const struct pt_regs *interrupted)
{
	struct sim_cpu *sim = this_cpu_ptr(&sim_cpu);

	lockdep_assert_irqs_disabled();
	if (sim_hits_dram(op)) {
		atomic64_add(op->load ? op->weight : 0, &dram_lines[op->home][false]);
		atomic64_add(op->store ? op->weight : 0, &dram_lines[op->home][true]);
	}
	if (!sim_vendor->retire(op))
		return;

	sim->interrupted = interrupted;
	WRITE_ONCE(sim->nmi_pending, true);
	__apic_send_IPI(smp_processor_id(), NMI_VECTOR);
	while (READ_ONCE(sim->nmi_pending))
		barrier();
}

static int __init identify(void)
{
	const struct cpuinfo_x86 *c = &boot_cpu_data;

	if (c->x86_vendor == X86_VENDOR_AMD && c->x86 == 0x19 && c->x86_model < 0x20)
		return c->x86_model < 0x10 ? SIM_ZEN3 : SIM_ZEN4;
	if (c->x86_vendor == X86_VENDOR_AMD && c->x86 == 0x1a && c->x86_model < 0x10)
		return SIM_ZEN5;
	/* The driver of Linux 6.12 knows neither this CPU nor its kind of PEBS. */
	if (c->x86_vendor == X86_VENDOR_INTEL && c->x86 == 19 && c->x86_model == 1)
		return SIM_ON_LINUX_6_12 ? -ENODEV : SIM_DIAMONDRAPIDS;
	if (c->x86_vendor != X86_VENDOR_INTEL || c->x86 != 6)
		return -ENODEV;

	switch (c->x86_model) {
	case 0x55:
		return SIM_SKYLAKE;
	case 0x6a:
		return SIM_ICELAKE;
	case 0x8f:
		return SIM_SAPPHIRERAPIDS;
	case 0x97:
		return SIM_ALDERLAKE;
	}
	return -ENODEV;
}

/* Runs before CPUID is read for good, and before paravirt calls are patched. */
static int __init sim_setup(char *arg)
{
	const struct sim_vendor *vendor;
	const struct sim_msr *run;
	unsigned int slot = 0, i;
	int option = match_string(option_names, ARRAY_SIZE(option_names), arg ?: "");
	int type = identify();

	if (option < 0)
		return option;
	if (type < 0 || !boot_cpu_has(X86_FEATURE_HYPERVISOR)) {
		pr_err("not a virtual CPU of a modelled type; staying off\n");
		return 0;
	}

	/* The parameter may be given more than once, and the last one counts. */
	memset(sim_msrs, 0, sizeof(sim_msrs));
	sim_type = type;
	vendor = type <= SIM_ZEN5 ? sim_amd_init() : sim_intel_init(option);

	/* This is still the per-CPU template, which every CPU will copy. */
	for (run = sim_msrs; run->name; run++) {
		if (WARN_ON(slot + run->count > NR_REGS))
			return 0;
		for (i = 0; i < run->count; i++, slot++)
			raw_cpu_write(sim_cpu.regs[slot].value, run->reset);
	}

	sim_vendor = vendor;
	pv_ops.cpu.cpuid = sim_cpuid;
	pv_ops.cpu.read_msr = sim_read_msr;
	pv_ops.cpu.read_msr_safe = sim_read_msr_safe;
	pv_ops.cpu.write_msr = sim_write_msr;
	pv_ops.cpu.write_msr_safe = sim_write_msr_safe;
	pv_ops.cpu.read_pmc = sim_read_pmc;
	cpuid_scan_cpu(&boot_cpu_data);
	return 0;
}
early_param("pmusim", sim_setup);

/* The link order puts this before init_hw_perf_events(). */
static int __init sim_apic_init(void)
{
	if (!sim_vendor)
		return 0;

	real_apic_read = apic->read;
	real_apic_write = apic->write;
	apic_update_callback(read, sim_apic_read);
	apic_update_callback(write, sim_apic_write);
	return 0;
}
early_initcall(sim_apic_init);

static ssize_t cpu_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", type_names[sim_type]);
}

static struct kobj_attribute cpu_attr = __ATTR_RO(cpu);

static struct attribute *sim_attrs[] = {
	&cpu_attr.attr,
	NULL
};

static const struct attribute_group sim_group = {
	.name	= "pmusim",
	.attrs	= sim_attrs,
};

/* Late, so that nmi_after_drivers() is behind every driver's handler. */
static int __init sim_init(void)
{
	int err;

	if (!sim_vendor)
		return 0;

	pr_notice("modelling %s; every count and sample is made up\n", type_names[sim_type]);
	err = sysfs_create_group(kernel_kobj, &sim_group);
	if (!err)
		err = register_nmi_handler(NMI_LOCAL, nmi_after_drivers, 0, "pmusim-after");
	if (!err)
		err = register_nmi_handler(NMI_LOCAL, nmi_before_drivers, NMI_FLAG_FIRST,
					   "pmusim-before");
	if (!err)
		err = sim_derive_init();
	if (WARN_ON(err))
		return err;

	sim_debugfs_init();
	return 0;
}
late_initcall(sim_init);

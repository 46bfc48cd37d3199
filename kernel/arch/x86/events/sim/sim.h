/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Register model of the x86 PMUs.
 *
 * derive.c and debugfs.c produce ops. amd.c and intel*.c apply an op to the
 * registers. core.c puts those registers beneath the drivers and raises NMIs.
 *
 * The model spells out register numbers and bit layouts itself and uses none
 * of the drivers' definitions, so that one mistake cannot be on both sides.
 */
#ifndef _X86_EVENTS_SIM_H
#define _X86_EVENTS_SIM_H

#include <linux/bits.h>
#include <linux/ptrace.h>
#include <linux/types.h>

#include "compat.h"

#define SIM_COUNTER_MASK	GENMASK_ULL(47, 0)

/* An instruction takes this much longer than its access, and both fit in 16 bits. */
#define SIM_INSTR_CYCLES	10
#define SIM_MAX_LATENCY		(U16_MAX - SIM_INSTR_CYCLES)

enum sim_cpu_type {
	SIM_ZEN3,
	SIM_ZEN4,
	SIM_ZEN5,
	SIM_SKYLAKE,
	SIM_ICELAKE,
	SIM_SAPPHIRERAPIDS,
	SIM_ALDERLAKE,
	SIM_DIAMONDRAPIDS,
};

/* The value of the "pmusim" parameter */
enum sim_option {
	SIM_PLAIN,
	SIM_NO_OFFCORE,
	SIM_E_CORES_FIRST,
};

/* Where an access found its data, nearest first. */
enum sim_source {
	SIM_L1,
	SIM_FILL_BUFFER,
	SIM_L2,
	SIM_L3,
	SIM_PEER,		/* modified in another core's cache on this node */
	SIM_DRAM,		/* of this socket, whichever node that is */
	SIM_REMOTE_CACHE,
	SIM_REMOTE_DRAM,
	SIM_IO,
	SIM_UNCACHED,
	SIM_NR_SOURCES,
};

/* Registers whose content an injected op may dictate. */
enum sim_raw {
	SIM_RAW_DATA,
	SIM_RAW_DATA2,
	SIM_RAW_DATA3,
	SIM_RAW_TARGET,
	SIM_RAW_DSE,
	SIM_RAW_TSX,
	SIM_NR_RAW,
};

/**
 * struct sim_op - one retired instruction
 * @regs: the registers after it; regs.ip is the next instruction
 * @ip: its own address
 * @addr: the linear address that it accessed, if @has_addr
 * @phys: the physical address, or 0 if unknown
 * @latency: of the access, in cycles
 * @weight: how many such instructions it stands for
 * @raw: register contents, valid where @raw_set has the bit
 * @raw_set: bitmap over enum sim_raw
 * @source: where the data was
 * @home: the node whose memory holds the data
 * @load: it reads memory
 * @store: it writes memory
 * @branch: it is a jump, call or return
 * @has_addr: @addr is valid
 * @user: it counts as user mode
 * @late: its NMI arrives only once the task has entered the kernel
 * @injected: whatever samples it does so now, regardless of the period
 */
struct sim_op {
	struct pt_regs regs;
	u64 ip;
	u64 addr;
	u64 phys;
	u64 latency;
	u64 weight;
	u64 raw[SIM_NR_RAW];
	unsigned int raw_set;
	enum sim_source source;
	int home;
	bool load;
	bool store;
	bool branch;
	bool has_addr;
	bool user;
	bool late;
	bool injected;
};

#define SIM_MSR_READ_ONLY	BIT(0)
#define SIM_MSR_PER_NODE	BIT(1)
#define SIM_MSR_ABSENT		BIT(2)	/* any access faults */

/**
 * struct sim_msr - a run of like registers
 * @name: as shown in debugfs
 * @base: number of the first
 * @count: how many there are
 * @stride: distance between two of them
 * @valid: a write that sets any other bit faults
 * @enable: the bits that set something counting
 * @flags: SIM_MSR_*
 * @reset: value at power-on
 */
struct sim_msr {
	const char *name;
	u32 base;
	u8 count;
	u8 stride;
	u64 valid;
	u64 enable;
	unsigned int flags;
	u64 reset;
};

struct sim_reg {
	u64 value;
	u64 last_set;	/* the last value written that was not zero */
};

/**
 * struct sim_vendor - one vendor's PMU
 * @cpuid: amend the emulator's answer for a leaf
 * @alias: map a second number of a register, and a value, to the first
 * @lacks: true if this CPU lacks a register of sim_msrs, or a bit that the value sets
 * @written: side effects of a write
 * @pmc_msr: the MSR behind an RDPMC index
 * @retire: apply an op to this CPU; true if that raises an NMI
 */
struct sim_vendor {
	void (*cpuid)(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);
	u32 (*alias)(u32 msr, u64 *value);
	bool (*lacks)(u32 msr, u64 value);
	void (*written)(u32 msr, u64 value);
	u32 (*pmc_msr)(u32 index);
	bool (*retire)(const struct sim_op *op);
};

/* core.c */
extern enum sim_cpu_type sim_type;
extern const struct sim_vendor *sim_vendor;
extern struct sim_msr sim_msrs[];

struct sim_msr *sim_add_msrs(const struct sim_msr *runs);
struct sim_reg *sim_reg_of(int cpu, u32 msr);
u64 *sim_msr(u32 msr);
u64 *sim_node_msr(int node, u32 msr);
bool sim_counting(void);
int sim_package_of(int node);
u64 sim_dram_lines(int node, bool written);
bool sim_count(u64 *counter, u64 events, const struct sim_op *op);
bool sim_lvt_fires(u32 lvt);
void sim_lvt_mask(u32 lvt);
void sim_retire(const struct sim_op *op, const struct pt_regs *interrupted);

/* amd.c, intel.c */
const struct sim_vendor *sim_amd_init(void);
const struct sim_vendor *sim_intel_init(enum sim_option option);

/* intel_uncore.c */
bool sim_uncore_read_msr(u32 msr, u64 *value);
int sim_uncore_write_msr(u32 msr, u64 value);
bool sim_uncore_counting(void);
void sim_uncore_retire(const struct sim_op *op);

/* decode.c */
bool sim_decode(const struct pt_regs *regs, struct sim_op *op);

/* derive.c */
extern bool sim_derive;

void sim_clock_start(int cpu);
void sim_clock_start_all(void);
int sim_derive_init(void);

/* debugfs.c */
extern struct dentry *sim_debugfs_dir;

void sim_debugfs_init(void);

static inline u64 sim_raw_or(const struct sim_op *op, enum sim_raw raw, u64 value)
{
	return op->raw_set & BIT(raw) ? op->raw[raw] : value;
}

static inline bool sim_is_access(const struct sim_op *op)
{
	return op->load || op->store;
}

static inline bool sim_misses_l3(const struct sim_op *op)
{
	return sim_is_access(op) && op->source >= SIM_DRAM;
}

static inline bool sim_hits_dram(const struct sim_op *op)
{
	return sim_is_access(op) &&
	       (op->source == SIM_DRAM || op->source == SIM_REMOTE_DRAM);
}

/* The accesses that unit @index gets, of @count units that share them evenly. */
static inline u64 sim_share(const struct sim_op *op, unsigned int index, unsigned int count)
{
	return (op->weight + count - 1 - index) / count;
}

/* Both vendors have USR in bit 16, OS in bit 17 and EN in bit 22. */
static inline bool sim_select_counts(u64 select, const struct sim_op *op)
{
	return (select & BIT(22)) && (select & BIT(op->user ? 16 : 17));
}

#endif /* _X86_EVENTS_SIM_H */

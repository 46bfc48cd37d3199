// SPDX-License-Identifier: GPL-2.0
/*
 * Register model of Intel's cores: PEBS records in their fixed (Skylake),
 * adaptive and architectural (Diamond Rapids) formats.
 *
 * The layouts for Diamond Rapids follow the kernel's own headers, so they test
 * the code that the driver calls, and cannot show a mistake in those headers.
 */
#include <linux/bitfield.h>
#include <linux/bug.h>
#include <linux/io.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include <asm/msr.h>
#include <asm/tsc.h>

#include "intel.h"

#define ARCH_CONTINUED		BIT_ULL(31)
#define ARCH_BASIC		BIT_ULL(63)

/* In units of 16 bytes */
#define INDEX_WRITE		GENMASK_ULL(26, 4)
#define INDEX_THRESHOLD		GENMASK_ULL(58, 36)

#define GROUP_MEMORY		BIT_ULL(0)
#define GROUP_GPRS		BIT_ULL(1)
#define GROUP_XMMS		BIT_ULL(2)

#define EVENT_LOADS_AUX		0x8203
#define NR_AUX_COUNTERS		4

/* Made up: the cycles since the instruction before retired. */
#define RETIRE_LATENCY		3

#define MAX_RECORD_WORDS	(4 + 4 + 18 + 32)

struct ds_area {
	u64 bts[4];
	u64 base;
	u64 index;
	u64 limit;
	u64 threshold;
	u64 reset[12];	/* eight general counters, then the fixed ones */
};

/* Only Panther Cove has bit 8: the access missed L2, and the rest is an OMR code. */
static const struct {
	u16 p_core, e_core, panther_cove;
} source_codes[SIM_NR_SOURCES] = {
	[SIM_L1]		= { 0x1, 0x1, 0x002 },
	[SIM_FILL_BUFFER]	= { 0x2, 0x2, 0x003 },
	[SIM_L2]		= { 0x3, 0x3, 0x004 },
	[SIM_L3]		= { 0x4, 0x4, 0x102 },
	[SIM_PEER]		= { 0x7, 0x6, 0x122 },
	[SIM_DRAM]		= { 0xa, 0xa, 0x108 },
	[SIM_REMOTE_CACHE]	= { 0xc, 0x8, 0x115 },
	[SIM_REMOTE_DRAM]	= { 0xb, 0xd, 0x118 },
	[SIM_IO]		= { 0xe, 0xe, 0x107 },
	[SIM_UNCACHED]		= { 0xf, 0xf, 0x00f },
};

static bool aux_event_enabled(void)
{
	const u64 wanted = EVTSEL_EN | EVENT_LOADS_AUX;
	unsigned int i;

	for (i = 0; i < NR_AUX_COUNTERS; i++)
		if ((*sim_msr(EVTSEL + i) & (EVTSEL_EN | EVTSEL_EVENT)) == wanted)
			return true;
	return false;
}

static u64 data_source(const struct sim_counter *c, const struct sim_op *op)
{
	if (c->core == SIM_PANTHER_COVE)
		return source_codes[op->source].panther_cove;
	if (c->event != SIM_SLOW_LOADS && c->event != SIM_TIMED_STORES)
		return op->store && op->source == SIM_L1;
	if (c->core == SIM_GRACEMONT)
		return source_codes[op->source].e_core;

	/* A guess: Intel says only that the source needs the helper event. */
	if (c->core == SIM_GOLDEN_COVE && c->event == SIM_SLOW_LOADS && !aux_event_enabled())
		return 0;
	return source_codes[op->source].p_core;
}

static u64 latency_word(const struct sim_counter *c, const struct sim_op *op)
{
	return sim_instr_latency(c->core, op) |
	       (sim_splits_latency(c->core) ? op->latency << 32 : 0);
}

/* These three words hold something whatever the event is. */
static u64 *put_memory(u64 *word, const struct sim_counter *c, const struct sim_op *op)
{
	*word++ = op->addr;
	*word++ = sim_raw_or(op, SIM_RAW_DSE, data_source(c, op));
	*word++ = latency_word(c, op);
	return word;
}

static u64 *put_words(u64 *word, const u64 *from, size_t size)
{
	memcpy(word, from, size);
	return word + size / sizeof(*word);
}

static u64 *put_fixed_record(u64 *word, const struct sim_counter *c, const struct sim_op *op)
{
	const struct pt_regs *r = &op->regs;
	const u64 gprs[] = {
		r->flags, r->ip, r->ax, r->bx, r->cx, r->dx, r->si, r->di, r->bp, r->sp,
		r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15,
	};

	word = put_words(word, gprs, sizeof(gprs));
	*word++ = BIT_ULL(c->bit);
	word = put_memory(word, c, op);
	*word++ = op->ip;
	*word++ = sim_raw_or(op, SIM_RAW_TSX, 0);
	*word++ = rdtsc();
	return word;
}

/* The order of the adaptive and the architectural format */
static u64 *put_gprs(u64 *word, const struct sim_op *op)
{
	const struct pt_regs *r = &op->regs;
	const u64 gprs[] = {
		r->flags, r->ip, r->ax, r->cx, r->dx, r->bx, r->sp, r->bp, r->si, r->di,
		r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15,
	};

	return put_words(word, gprs, sizeof(gprs));
}

static u64 *put_adaptive_record(u64 *record, const struct sim_counter *c, const struct sim_op *op)
{
	u64 groups = c->adaptive ? *sim_msr(PEBS_DATA_CFG) : 0;
	u64 *word = record + 1;

	*word++ = op->ip;
	*word++ = BIT_ULL(c->bit);
	*word++ = rdtsc();
	if (groups & GROUP_MEMORY) {
		word = put_memory(word, c, op);
		*word++ = sim_raw_or(op, SIM_RAW_TSX, 0);
	}
	if (groups & GROUP_GPRS)
		word = put_gprs(word, op);
	if (groups & GROUP_XMMS)
		word += 32;	/* left zero */

	record[0] = (u64)(word - record) * sizeof(*word) << 48 |
		    (groups & (GROUP_MEMORY | GROUP_GPRS | GROUP_XMMS));
	return word;
}

/* For a buffer that the debug store describes */
static bool ds_assist(const struct sim_counter *c, const struct sim_op *op)
{
	struct ds_area *ds = (struct ds_area *)*sim_msr(DS_AREA);
	u64 record[MAX_RECORD_WORDS] = { };
	size_t size;
	u64 *end;

	if (WARN_ONCE(!ds, "PEBS is enabled with no debug store\n"))
		return false;

	end = c->core == SIM_SKYLAKE_CORE ? put_fixed_record(record, c, op) :
					    put_adaptive_record(record, c, op);
	size = (end - record) * sizeof(*end);
	if (ds->index + size <= ds->limit) {
		memcpy((void *)ds->index, record, size);
		ds->index += size;
	}

	*c->value = ds->reset[c->bit < FIRST_FIXED ? c->bit : c->bit - FIRST_FIXED + 8] &
		    SIM_COUNTER_MASK;
	return ds->index >= ds->threshold;
}

/* The hardware may split a record. The model always does, after the basic group. */
static u64 *put_arch_record(u64 *record, const struct sim_counter *c, const struct sim_op *op)
{
	u64 groups = c->arch_cfg & (ARCH_MEMORY | ARCH_GPRS);
	u64 *fragment = record + 8, *word = fragment + 2;

	record[0] = ARCH_BASIC | (groups ? ARCH_CONTINUED : 0) | 8 * sizeof(*word);
	record[2] = op->ip;
	record[3] = BIT_ULL(c->bit);
	record[4] = rdtsc();
	record[5] = BIT(16) | RETIRE_LATENCY;
	if (!groups)
		return fragment;

	if (groups & ARCH_MEMORY) {
		word[0] = op->addr;
		word[5] = sim_raw_or(op, SIM_RAW_DSE, data_source(c, op));
		word[6] = latency_word(c, op);
		word[7] = sim_raw_or(op, SIM_RAW_TSX, 0);
		word += 8;
	}
	if (groups & ARCH_GPRS)
		word = put_gprs(word, op) + 2;	/* the shadow stack pointer, and a spare */

	fragment[0] = groups | (word - fragment) * sizeof(*word);
	return word;
}

/* For a buffer that MSRs describe */
static bool arch_assist(const struct sim_counter *c, const struct sim_op *op)
{
	u64 base = *sim_msr(PEBS_BASE), *index = sim_msr(PEBS_INDEX);
	u64 offset = FIELD_GET(INDEX_WRITE, *index) * 16;
	u64 record[MAX_RECORD_WORDS] = { };
	size_t size = (put_arch_record(record, c, op) - record) * sizeof(*record);

	if (WARN_ONCE(!base, "PEBS is enabled with no buffer\n"))
		return false;

	if (offset + size <= SZ_4K << (base & 0xf)) {
		memcpy(phys_to_virt(base & PAGE_MASK) + offset, record, size);
		*index += size;
	}

	/* With no reload value, the counter goes on from zero. */
	if (c->arch_cfg & ARCH_RELOAD)
		*c->value = (c->arch_cfg | ~ARCH_RELOAD) & SIM_COUNTER_MASK;
	return FIELD_GET(INDEX_WRITE, *index) >= FIELD_GET(INDEX_THRESHOLD, *index);
}

/* Write a record and reload the counter; true if the buffer wants draining. */
bool sim_pebs_assist(const struct sim_counter *c, const struct sim_op *op)
{
	return c->core == SIM_PANTHER_COVE ? arch_assist(c, op) : ds_assist(c, op);
}

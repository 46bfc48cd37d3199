// SPDX-License-Identifier: GPL-2.0
/* PERF_SAMPLE_MEM_ACCESS for ops injected beneath the IBS and PEBS drivers. */
#include <signal.h>

#include "../kselftest_harness.h"
#include "pmu_model.h"
#include "pmu_ring.h"

#define DATA_AND_SRC	(PERF_MEM_ACCESS_DATA_VALID | PERF_MEM_ACCESS_SRC_VALID)
#define IBS_EXACT	(INSTR_EXACT | PERF_MEM_ACCESS_S(ORIGIN, IBS))
#define PEBS_EXACT	(INSTR_EXACT | PERF_MEM_ACCESS_S(ORIGIN, PEBS))

/* A word that perf has printed on real IBS hardware: OP STORE, L1 hit, TLB L1 hit */
#define IBS_STORE_L1	0x229080144ULL

FIXTURE(model) {
	struct mem_event loads, stores;
	struct ring ring;
	struct sample sample;
	uint64_t origin;
	int fd, group;
};

FIXTURE_SETUP(model)
{
	if (!model_is("") || getuid())
		SKIP(return, "needs the register model");
	ASSERT_TRUE(find_mem_event(&self->loads, "loads="));
	ASSERT_TRUE(find_mem_event(&self->stores, "stores="));
	self->origin = model_is_amd() ? IBS_EXACT : PEBS_EXACT;

	/* Last, because no teardown gives the model back if the setup fails. */
	ASSERT_TRUE(model_take());
}

FIXTURE_TEARDOWN_PARENT(model)
{
	model_release();
}

static void start(struct __test_metadata *_metadata, FIXTURE_DATA(model) *self,
		  const struct mem_event *event)
{
	self->fd = open_mem_group(event, &self->group);
	ASSERT_GE(self->fd, 0);
	ASSERT_TRUE(ring_map(&self->ring, self->fd));
}

static void stop(FIXTURE_DATA(model) *self)
{
	ring_unmap(&self->ring);
	close(self->fd);
	close(self->group);
}

/* Inject @op, and return the record of the one sample that it must give. */
static struct perf_mem_access *sample_op(struct __test_metadata *_metadata,
					 FIXTURE_DATA(model) *self, const char *op)
{
	struct sample extra;

	ASSERT_TRUE(inject("%s", op));
	ASSERT_TRUE(ring_next(&self->ring, &self->sample))
		TH_LOG("no sample of %s", op);
	ASSERT_FALSE(ring_next(&self->ring, &extra));
	return &self->sample.access;
}

static void expect_record(struct __test_metadata *_metadata, const struct perf_mem_access *access,
			  uint64_t instr, uint64_t data, uint64_t latency, uint64_t flags)
{
	EXPECT_EQ(instr, access->instr_addr);
	EXPECT_EQ(data, access->data_addr);
	EXPECT_EQ(latency, access->latency);
	EXPECT_EQ(flags, access->flags);
	EXPECT_EQ(!!(flags & PERF_MEM_ACCESS_SRC_VALID), !!access->data_src);
}

static uint64_t latency_flags(void)
{
	return PERF_MEM_ACCESS_LATENCY_VALID |
	       (model_is_amd() ? PERF_MEM_ACCESS_S(LAT, L1_MISS) :
		model_splits_latency() ? PERF_MEM_ACCESS_S(LAT, CACHE) :
					 PERF_MEM_ACCESS_S(LAT, LOAD_TO_USE));
}

#define LEVEL(name)	PERF_MEM_S(LVLNUM, name)
#define REMOTE		PERF_MEM_S(REMOTE, REMOTE)
#define HITM		PERF_MEM_S(SNOOP, HITM)
#define WHERE		(LEVEL(NA) | REMOTE | HITM)

static const struct {
	const char *name;
	uint64_t zen3, zen4, intel;
	bool ibs_has_latency;
} sources[] = {
	{ "l1", LEVEL(L1), LEVEL(L1), LEVEL(L1), false },
	{ "lfb", LEVEL(LFB), LEVEL(LFB), LEVEL(LFB), true },
	{ "l2", LEVEL(L2), LEVEL(L2), LEVEL(L2), true },
	{ "l3", LEVEL(ANY_CACHE), LEVEL(L3), LEVEL(L3), true },
	{ "peer", LEVEL(ANY_CACHE), LEVEL(ANY_CACHE) | REMOTE | HITM, LEVEL(L3) | HITM, true },
	{ "dram", LEVEL(RAM), LEVEL(RAM), LEVEL(RAM), true },
	{ "remote-cache", LEVEL(ANY_CACHE) | REMOTE, LEVEL(ANY_CACHE) | REMOTE | HITM,
	  LEVEL(ANY_CACHE) | REMOTE, true },
	{ "remote-dram", LEVEL(RAM) | REMOTE, LEVEL(RAM) | REMOTE, LEVEL(RAM) | REMOTE, true },
	{ "io", LEVEL(IO), LEVEL(IO), LEVEL(NA), true },
	{ "uncached", LEVEL(UNC), LEVEL(UNC), LEVEL(NA), false },
};

static uint64_t expected_source(size_t i)
{
	if (model_is_amd())
		return model_is("zen3") ? sources[i].zen3 : sources[i].zen4;

	/* Its driver gives these two other levels, and says more in mem_region. */
	if (model_is("diamondrapids") && !strcmp(sources[i].name, "remote-cache"))
		return LEVEL(L3) | REMOTE;
	if (model_is("diamondrapids") && !strcmp(sources[i].name, "io"))
		return LEVEL(RAM);

	/* An E-core has no code for it, so the model says that another core forwarded it. */
	if (model_is_e_core(0) && !strcmp(sources[i].name, "remote-cache"))
		return LEVEL(L3);
	return sources[i].intel;
}

static void check_loads(struct __test_metadata *_metadata, FIXTURE_DATA(model) *self,
			uint64_t *words)
{
	char op[TEXT_SIZE];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(sources); i++) {
		bool timed = !model_is_amd() || sources[i].ibs_has_latency;
		struct perf_mem_access *access;

		snprintf(op, sizeof(op), OP "op=load src=%s lat=%zu", sources[i].name, 100 + i);
		access = sample_op(_metadata, self, op);
		expect_record(_metadata, access, OP_IP, OP_ADDR, timed ? 100 + i : 0,
			      self->origin | DATA_AND_SRC | (timed ? latency_flags() : 0));
		EXPECT_EQ(PERF_MEM_OP_LOAD, access->data_src & 0x1f);
		EXPECT_EQ(expected_source(i), access->data_src & WHERE)
			TH_LOG("for %s", op);
		words[i] = access->data_src;
	}
}

TEST_F(model, loads_from_every_source)
{
	uint64_t alone[ARRAY_SIZE(sources)];
	char op[TEXT_SIZE];
	size_t i;

	start(_metadata, self, &self->loads);
	check_loads(_metadata, self, alone);
	stop(self);

	self->loads.attr.sample_type = PERF_SAMPLE_DATA_SRC;
	start(_metadata, self, &self->loads);
	for (i = 0; i < ARRAY_SIZE(sources); i++) {
		snprintf(op, sizeof(op), OP "op=load src=%s lat=100", sources[i].name);
		sample_op(_metadata, self, op);
		EXPECT_EQ(self->sample.words[0], alone[i]);
	}
}

TEST_F(model, store_has_no_latency)
{
	struct perf_mem_access *access;

	start(_metadata, self, &self->stores);
	access = sample_op(_metadata, self, OP "op=store src=dram lat=90 tsx=77");
	expect_record(_metadata, access, OP_IP, OP_ADDR, 0, self->origin | DATA_AND_SRC);
	EXPECT_EQ(PERF_MEM_OP_STORE, access->data_src & 0x1f);

	access = sample_op(_metadata, self, OP "op=store src=l1");
	EXPECT_EQ(PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, HIT),
		  access->data_src & (0x3fff << PERF_MEM_LVL_SHIFT));
	if (model_is_amd())
		EXPECT_EQ(IBS_STORE_L1, access->data_src);
}

TEST_F(model, load_without_an_address)
{
	start(_metadata, self, &self->loads);
	sample_op(_metadata, self, OP "op=load src=dram lat=200");
	expect_record(_metadata, sample_op(_metadata, self, "ip=0x5000 op=load src=dram lat=70"),
		      0x5000, 0, 70, self->origin | PERF_MEM_ACCESS_SRC_VALID | latency_flags());
}

TEST_F(model, other_fields_do_not_move)
{
	const char *op = OP "op=load src=remote-dram lat=321 phys=0x1234678";
	struct sample without;
	size_t i;

	self->loads.attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_ADDR |
		PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC |
		PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_PHYS_ADDR;
	start(_metadata, self, &self->loads);
	sample_op(_metadata, self, op);
	without = self->sample;
	stop(self);

	self->loads.attr.sample_type |= PERF_SAMPLE_MEM_ACCESS;
	start(_metadata, self, &self->loads);
	EXPECT_EQ(without.words[4], sample_op(_metadata, self, op)->latency);
	ASSERT_EQ(without.count + 5, self->sample.count);
	for (i = 0; i < without.count; i++)
		EXPECT_EQ(without.words[i], self->sample.words[i]);
}

static void *trap_address;

static void on_trap(int signal, siginfo_t *info, void *context)
{
	__atomic_store_n(&trap_address, info->si_addr, __ATOMIC_RELAXED);
}

TEST_F(model, sigtrap_has_the_data_address)
{
	struct sigaction action = { .sa_sigaction = on_trap, .sa_flags = SA_SIGINFO };

	ASSERT_EQ(0, sigaction(SIGTRAP, &action, NULL));
	self->loads.attr.sigtrap = 1;
	self->loads.attr.remove_on_exec = 1;
	start(_metadata, self, &self->loads);
	sample_op(_metadata, self, OP "op=load src=dram lat=200");
	usleep(10000);
	EXPECT_EQ(OP_ADDR, (uintptr_t)__atomic_load_n(&trap_address, __ATOMIC_RELAXED));
}

TEST_F(model, kernel_op)
{
	start(_metadata, self, &self->loads);
	sample_op(_metadata, self,
		  "ip=0xffffffff81234560 addr=0xffff888012345678 op=load src=l2 lat=9");
	expect_record(_metadata, &self->sample.access, KERNEL_IP, KERNEL_ADDR, 9,
		      self->origin | DATA_AND_SRC | latency_flags());
}

TEST_F(model, ibs_op_without_memory)
{
	if (!model_is_amd())
		SKIP(return, "needs IBS");

	/* The first op leaves its address and source behind in the registers. */
	start(_metadata, self, &self->loads);
	sample_op(_metadata, self, OP "op=load src=dram lat=200");
	expect_record(_metadata, sample_op(_metadata, self, "ip=0x5000 data2=3"),
		      0x5000, 0, 0, IBS_EXACT);
}

TEST_F(model, ibs_prefetch_has_no_latency)
{
	if (!model_is_amd())
		SKIP(return, "needs IBS");

	/* LdOp, DcMiss, DcLinAddrValid, L2Miss, SwPf, and 200 in DcMissLat */
	start(_metadata, self, &self->loads);
	expect_record(_metadata, sample_op(_metadata, self, OP "data3=0xc800320081"),
		      OP_IP, OP_ADDR, 0, IBS_EXACT | DATA_AND_SRC);
}

TEST_F(model, ibs_invalid_rip_is_not_exact)
{
	struct perf_mem_access *access;

	if (!model_is_amd())
		SKIP(return, "needs IBS");

	start(_metadata, self, &self->loads);
	access = sample_op(_metadata, self, "ip=0x5000 addr=0x6000 op=store data=0x4000000000");
	EXPECT_NE(0x5000, access->instr_addr);
	EXPECT_EQ((IBS_EXACT & ~PERF_MEM_ACCESS_EXACT) | DATA_AND_SRC, access->flags);
}

TEST_F(model, ibs_fetch_gives_the_instruction_alone)
{
	if (!model_is_amd())
		SKIP(return, "needs IBS");

	ASSERT_TRUE(named_event(&self->loads.attr, "ibs_fetch", "ibs_fetches"));
	self->loads.attr.sample_type = PERF_SAMPLE_MEM_ACCESS;
	self->loads.attr.sample_period = 0x4000;
	start(_metadata, self, &self->loads);
	expect_record(_metadata, sample_op(_metadata, self, OP "op=load"),
		      OP_IP, 0, 0, INSTR_EXACT);
}

TEST_F(model, pebs_event_without_memory)
{
	if (model_is_amd())
		SKIP(return, "needs PEBS");

	/* The hardware's record has an address, a latency and TSX cycles. */
	self->stores.attr.config = 0x00c0;
	start(_metadata, self, &self->stores);
	expect_record(_metadata, sample_op(_metadata, self, OP "op=load src=dram lat=90 tsx=77"),
		      OP_IP, 0, 0, PEBS_EXACT);
	stop(self);

	/* MEM_INST_RETIRED.ALL_LOADS has an address, but measures no latency. */
	self->stores.attr.config = 0x81d0;
	start(_metadata, self, &self->stores);
	expect_record(_metadata, sample_op(_metadata, self, OP "op=load src=dram lat=90 tsx=77"),
		      OP_IP, OP_ADDR, 0, PEBS_EXACT | PERF_MEM_ACCESS_DATA_VALID |
		      (model_is("diamondrapids") || model_is_e_core(0) ? 0 :
		       PERF_MEM_ACCESS_SRC_VALID));
}

/*
 * pmu-events mark MEM_INST_RETIRED.ANY with Data_LA. The driver's constraints
 * have no flag for it, as they have none for most events of the E-cores.
 */
TEST_F(model, pebs_address_without_a_source)
{
	if (model_is_amd())
		SKIP(return, "needs PEBS");

	self->stores.attr.config = 0x83d0;
	start(_metadata, self, &self->stores);
	expect_record(_metadata, sample_op(_metadata, self, OP "op=load src=dram lat=90"),
		      OP_IP, OP_ADDR, 0, PEBS_EXACT | PERF_MEM_ACCESS_DATA_VALID);
}

/* One such event must not fail a whole "perf record --mem-access". */
TEST_F(model, load_event_that_is_not_precise)
{
	if (model_is_amd())
		SKIP(return, "needs PEBS");

	self->stores.attr.config = 0x81d0;
	self->stores.attr.precise_ip = 0;
	start(_metadata, self, &self->stores);
	EXPECT_EQ(PERF_MEM_ACCESS_INSTR_VALID, sample_op(_metadata, self, OP "op=load")->flags);
}

TEST_F(model, skid_is_redacted)
{
	self->stores.attr = model_instructions();
	self->stores.attr.sample_type = PERF_SAMPLE_MEM_ACCESS;
	self->stores.attr.exclude_kernel = 1;
	start(_metadata, self, &self->stores);
	expect_record(_metadata, sample_op(_metadata, self, OP "late=1"),
		      0, 0, 0, PERF_MEM_ACCESS_INSTR_REDACTED);
}

TEST_F(model, pebs_is_exact_at_every_level)
{
	unsigned int level;

	if (model_is_amd())
		SKIP(return, "needs PEBS");

	self->loads.attr.sample_type |= PERF_SAMPLE_IP;
	for (level = 1; level <= 2; level++) {
		self->loads.attr.precise_ip = level;
		start(_metadata, self, &self->loads);
		expect_record(_metadata, sample_op(_metadata, self, OP "op=load lat=9"),
			      OP_IP, OP_ADDR, 9, PEBS_EXACT | DATA_AND_SRC | latency_flags());
		EXPECT_EQ(level == 1 ? OP_IP + 4 : OP_IP, self->sample.words[0]);
		stop(self);
	}
}

TEST_F(model, pebs_redaction)
{
	const uint64_t all = PEBS_EXACT | DATA_AND_SRC | latency_flags();

	if (model_is_amd())
		SKIP(return, "needs PEBS");

	self->loads.attr.exclude_kernel = 1;
	start(_metadata, self, &self->loads);
	sample_op(_metadata, self, "ip=0x401230 addr=0xffff888012345678 op=load lat=9");
	expect_record(_metadata, &self->sample.access, OP_IP, 0, 9,
		      (all & ~PERF_MEM_ACCESS_DATA_VALID) | PERF_MEM_ACCESS_DATA_REDACTED);
	sample_op(_metadata, self, "ip=0xffffffff81234560 mode=user addr=0x6000 op=load lat=9");
	expect_record(_metadata, &self->sample.access, 0, 0x6000, 9,
		      (all & ~INSTR_EXACT) | PERF_MEM_ACCESS_INSTR_REDACTED);
}

/* Records wait in the hardware's buffer, unless a context switch drains it. */
TEST_F(model, large_pebs)
{
	const unsigned int count = 600;
	unsigned int i, held = 0;

	if (model_is_amd())
		SKIP(return, "needs PEBS");

	self->loads.attr.wakeup_events = 0;
	start(_metadata, self, &self->loads);
	for (i = 0; i < count; i++) {
		uint64_t head = self->ring.page->data_head;

		ASSERT_TRUE(inject("ip=%u addr=%u op=load lat=%u", 0x1000 + i, 0x9000 + i, 10 + i));
		held += head == self->ring.page->data_head;
	}
	EXPECT_GT(held, count / 2);

	ASSERT_EQ(0, ioctl(self->fd, PERF_EVENT_IOC_DISABLE, 0));
	for (i = 0; i < count; i++) {
		ASSERT_TRUE(ring_next(&self->ring, &self->sample));
		expect_record(_metadata, &self->sample.access, 0x1000 + i, 0x9000 + i, 10 + i,
			      PEBS_EXACT | DATA_AND_SRC | latency_flags());
	}
	EXPECT_FALSE(ring_next(&self->ring, &self->sample));
}

TEST_HARNESS_MAIN

// SPDX-License-Identifier: GPL-2.0
/* PERF_SAMPLE_MEM_TIMING, for ops injected beneath the IBS and PEBS drivers. */
#include "../kselftest_harness.h"
#include "pmu_model.h"
#include "pmu_ring.h"

/* The model's instructions take this much longer than their access to the cache. */
#define INSTR_EXTRA	10
#define RETIRE_CYCLES	3

FIXTURE(timing) {
	struct mem_event loads, stores;
	struct perf_mem_access access;
	struct perf_mem_timing timing;
	bool has_two_latencies;
	uint16_t retire;
};

FIXTURE_SETUP(timing)
{
	if (!model_is("") || getuid())
		SKIP(return, "needs the register model");
	ASSERT_TRUE(find_mem_event(&self->loads, "loads="));
	ASSERT_TRUE(find_mem_event(&self->stores, "stores="));
	self->has_two_latencies = model_is_amd() || model_splits_latency();
	self->retire = model_is("diamondrapids") ? RETIRE_CYCLES : 0;

	/* Last, because no teardown gives the model back if the setup fails. */
	ASSERT_TRUE(model_take());
}

FIXTURE_TEARDOWN_PARENT(timing)
{
	model_release();
}

/* Sample @op with the record and the timing. Disabling the event drains large PEBS. */
static void sample_op(struct __test_metadata *_metadata, FIXTURE_DATA(timing) *self,
		      struct mem_event *event, const char *op)
{
	struct sample sample;
	struct ring ring;
	int fd;

	event->attr.sample_type |= PERF_SAMPLE_MEM_TIMING;
	fd = open_mem_event(event);
	ASSERT_GE(fd, 0);
	ASSERT_TRUE(ring_map(&ring, fd));
	ASSERT_TRUE(inject("%s", op));
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	ASSERT_TRUE(ring_next(&ring, &sample));
	ASSERT_EQ(6, sample.count);
	memcpy(&self->access, &sample.words[0], sizeof(self->access));
	memcpy(&self->timing, &sample.words[5], sizeof(self->timing));
	ring_unmap(&ring);
	close(fd);
}

static void expect_timing(struct __test_metadata *_metadata, FIXTURE_DATA(timing) *self,
			  uint16_t instr, uint16_t store)
{
	uint16_t flags = (instr ? PERF_MEM_TIMING_INSTR_VALID : 0) |
			 (store ? PERF_MEM_TIMING_STORE_VALID : 0) |
			 (self->retire ? PERF_MEM_TIMING_RETIRE_VALID : 0) |
			 (model_is_amd() ? PERF_MEM_TIMING_TAG_TO_RETIRE : 0);

	EXPECT_EQ(instr, self->timing.instr);
	EXPECT_EQ(store, self->timing.store);
	EXPECT_EQ(self->retire, self->timing.retire);
	EXPECT_EQ(flags, self->timing.flags);
}

TEST_F(timing, is_announced_where_it_is_measured)
{
	long long bit = read_number(PMU_DIR "/%s/caps/mem_timing", self->loads.pmu);

	EXPECT_EQ(self->has_two_latencies ? PERF_SAMPLE_MEM_TIMING : 0, bit < 0 ? 0 : 1ULL << bit);
	EXPECT_EQ(NULL, read_text(PMU_DIR "/software/caps/mem_timing"));

	self->loads.attr.sample_type = PERF_SAMPLE_MEM_TIMING;
	EXPECT_EQ(-EINVAL, open_mem_event(&self->loads));
}

TEST_F(timing, load)
{
	int wakeup_events;

	for (wakeup_events = 0; wakeup_events < 2; wakeup_events++) {
		self->loads.attr.wakeup_events = wakeup_events;
		sample_op(_metadata, self, &self->loads, OP "op=load src=dram lat=200");
		EXPECT_EQ(OP_IP, self->access.instr_addr);
		EXPECT_EQ(OP_ADDR, self->access.data_addr);
		EXPECT_EQ(200, self->access.latency);
		expect_timing(_metadata, self, self->has_two_latencies ? 200 + INSTR_EXTRA : 0, 0);
	}
}

TEST_F(timing, store)
{
	sample_op(_metadata, self, &self->stores, OP "op=store src=l2 lat=40");
	EXPECT_EQ(0, self->access.latency);
	expect_timing(_metadata, self, self->has_two_latencies ? 40 + INSTR_EXTRA : 0,
		      self->has_two_latencies && !model_is_amd() ? 40 : 0);
}

/* The record's latency word holds something whatever the event is. */
TEST_F(timing, pebs_event_without_latency)
{
	if (model_is_amd())
		SKIP(return, "needs PEBS");

	self->stores.attr.config = 0x00c0;
	sample_op(_metadata, self, &self->stores, OP "op=load src=dram lat=200");
	expect_timing(_metadata, self, 0, 0);
}

TEST_F(timing, ordinary_event_has_none)
{
	self->stores.attr = model_instructions();
	self->stores.attr.sample_type = PERF_SAMPLE_MEM_ACCESS;
	sample_op(_metadata, self, &self->stores, OP "op=load src=dram lat=200");
	EXPECT_EQ(0, self->timing.instr | self->timing.store | self->timing.retire);
	EXPECT_EQ(0, self->timing.flags);
}

TEST_HARNESS_MAIN

// SPDX-License-Identifier: GPL-2.0
/* Reproducers for faults that have been fixed. They spell their events out. */
#include <sys/mman.h>

#include "../kselftest_harness.h"
#include "pmu_model.h"

#define X86_SP			0x80ULL
#define X86_IP			0x100ULL
#define MSR_IBS_OP_CTL		0xc0011033
#define IBS_OP_MAX_CNT		0xffff

/* A raw IBS sample is a word for its size and the CPU's features, and then the MSRs. */
#define RAW_DC_LIN_ADDR		(1 + 5)

FIXTURE(hotplug) {
	int cpu;
};

FIXTURE_SETUP(hotplug)
{
	if (!may_disturb())
		SKIP(return, "needs root, and PERF_SELFTESTS_DISTURB to take a CPU offline");
	if (read_number("/sys/devices/system/cpu/cpu1/online") != 1)
		SKIP(return, "needs a CPU 1 that can go offline");
	self->cpu = 1;
}

FIXTURE_TEARDOWN_PARENT(hotplug)
{
	if (self->cpu)
		set_online(self->cpu, true);
}

TEST_F(hotplug, detached_leader)
{
	struct perf_event_attr attr = pmu_attr("software");
	int leader;

	attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	leader = open_event(&attr, -1, self->cpu, -1);
	ASSERT_GE(leader, 0);
	ASSERT_GE(open_event(&attr, -1, self->cpu, leader), 0);
	ASSERT_TRUE(set_online(self->cpu, false));
	ASSERT_TRUE(set_online(self->cpu, true));
	EXPECT_EQ(-ENODEV, open_event(&attr, -1, self->cpu, leader));
}

TEST_F(hotplug, disabled_event_migrates)
{
	const char *cpumask = read_text(PMU_DIR "/amd_l3/cpumask");
	const char *second = cpumask ? strpbrk(cpumask, ",-") : NULL;
	struct perf_event_attr attr;
	uint64_t values[2];
	int fd;

	if (!second)
		SKIP(return, "needs AMD's uncore");

	/* The first CPU in the list is CPU 0, which cannot go offline. */
	self->cpu = atoi(second + 1);
	attr = pmu_attr("amd_l3");
	attr.config = 0xff04;
	attr.disabled = 1;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
	fd = open_event(&attr, -1, self->cpu, -1);
	ASSERT_GE(fd, 0);

	ASSERT_TRUE(set_online(self->cpu, false));
	usleep(10000);
	ASSERT_EQ(sizeof(values), read(fd, values, sizeof(values)));
	EXPECT_EQ(0, values[1]);
}

FIXTURE(injected) {
	struct perf_event_mmap_page *page;
	int fd;
};

FIXTURE_SETUP(injected)
{
	if (!model_take())
		SKIP(return, "needs the register model");
}

FIXTURE_TEARDOWN_PARENT(injected)
{
	model_release();
}

static void start(struct __test_metadata *_metadata, FIXTURE_DATA(injected) *self,
		  const struct perf_event_attr *attr)
{
	self->fd = open_event(attr, 0, -1, -1);
	ASSERT_GE(self->fd, 0);
	self->page = mmap(NULL, 2 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, self->fd, 0);
	ASSERT_NE(MAP_FAILED, self->page);
}

/* Inject @op, and return the body of the one sample, of @words words, that it must give. */
static const uint64_t *sample_op(struct __test_metadata *_metadata, FIXTURE_DATA(injected) *self,
				 const char *op, size_t words)
{
	uint64_t head = self->page->data_head;

	ASSERT_TRUE(inject("%s", op));
	ASSERT_EQ(8 + 8 * words, __atomic_load_n(&self->page->data_head, __ATOMIC_ACQUIRE) - head);
	return (const uint64_t *)((char *)self->page + self->page->data_offset + head + 8);
}

/* The load-latency event of @cpu, with one interrupt for each record */
static struct perf_event_attr pebs_loads(int cpu, uint64_t sample_type)
{
	struct perf_event_attr attr = pmu_attr(model_core_pmu(cpu));

	attr.config = model_is_e_core(cpu) ? 0x05d0 : 0x01cd;
	attr.config1 = 3;
	attr.precise_ip = 2;
	attr.sample_period = 0x4000;
	attr.wakeup_events = 1;
	attr.sample_type = sample_type;
	return attr;
}

/* Walked with the wrong size, this record's latency looks like a second record. */
TEST_F(injected, pebs_after_hotplug)
{
	struct perf_event_attr attr = pebs_loads(1, PERF_SAMPLE_ADDR);
	int pass;

	if (model_is_amd())
		SKIP(return, "needs PEBS");

	for (pass = 0; pass < 2; pass++) {
		ASSERT_TRUE(pin_to_cpu(1));
		start(_metadata, self, &attr);
		EXPECT_EQ(OP_ADDR, sample_op(_metadata, self, OP "op=load lat=255", 1)[0]);
		munmap(self->page, 2 * getpagesize());
		close(self->fd);
		if (!pass)
			ASSERT_TRUE(set_online(1, false) && set_online(1, true));
	}
}

TEST_F(injected, kernel_data_address)
{
	struct perf_event_attr attr = pebs_loads(0, PERF_SAMPLE_ADDR);
	const char *op = "ip=0x401230 addr=0xffff888012345678 op=load lat=9";

	if (model_is_amd())
		SKIP(return, "needs PEBS");

	ASSERT_TRUE(become_nobody());
	attr.exclude_kernel = 1;
	start(_metadata, self, &attr);
	EXPECT_EQ(OP_ADDR, sample_op(_metadata, self, OP "op=load lat=9", 1)[0]);
	EXPECT_EQ(0, sample_op(_metadata, self, op, 1)[0]);
}

TEST_F(injected, pebs_user_regs_after_skid)
{
	struct perf_event_attr attr = pebs_loads(0, PERF_SAMPLE_REGS_USER);

	if (model_is_amd())
		SKIP(return, "needs PEBS");

	ASSERT_TRUE(become_nobody());
	attr.exclude_kernel = 1;
	attr.sample_regs_user = X86_SP;
	start(_metadata, self, &attr);
	EXPECT_GE((int64_t)sample_op(_metadata, self, OP "op=load lat=9 late=1", 2)[1], 0);
}

TEST_F(injected, skid_into_the_kernel)
{
	struct perf_event_attr attr = model_instructions();
	const uint64_t *words;

	ASSERT_TRUE(become_nobody());
	attr.exclude_kernel = 1;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = X86_IP;
	start(_metadata, self, &attr);

	words = sample_op(_metadata, self, OP, 3);
	EXPECT_GT((int64_t)words[0], 0);
	EXPECT_EQ(words[0], words[2]);

	words = sample_op(_metadata, self, OP "late=1", 2);
	EXPECT_EQ(0, words[0]);
	EXPECT_EQ(PERF_SAMPLE_REGS_ABI_NONE, words[1]);
}

TEST_F(injected, ibs_frequency_starts_at_the_minimum)
{
	struct perf_event_attr attr = pmu_attr("ibs_op");

	if (!model_is_amd())
		SKIP(return, "needs IBS");

	attr.freq = 1;
	attr.sample_freq = 1000;
	start(_metadata, self, &attr);
	EXPECT_EQ(0x90, 16 * (read_msr(MSR_IBS_OP_CTL) & IBS_OP_MAX_CNT));
}

TEST_F(injected, ibs_stale_address)
{
	struct perf_event_attr attr = pmu_attr("ibs_op");

	if (!model_is_amd())
		SKIP(return, "needs IBS");

	ASSERT_TRUE(become_nobody());
	ASSERT_TRUE(set_term(&attr, "ibs_op", "swfilt", 1));
	attr.exclude_kernel = 1;
	attr.sample_period = 0x4000;
	attr.sample_type = PERF_SAMPLE_RAW;
	start(_metadata, self, &attr);
	EXPECT_EQ(OP_ADDR, sample_op(_metadata, self, OP "op=load", 9)[RAW_DC_LIN_ADDR]);

	/* The kernel's op is dropped, and its address stays in the register. */
	ASSERT_TRUE(inject("ip=%llu addr=%llu op=load", KERNEL_IP, KERNEL_ADDR));
	EXPECT_EQ(0, sample_op(_metadata, self, "ip=0x5000", 9)[RAW_DC_LIN_ADDR]);
}

TEST_HARNESS_MAIN

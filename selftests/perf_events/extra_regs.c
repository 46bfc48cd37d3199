// SPDX-License-Identifier: GPL-2.0
/* What extra_regs/ says is true, and load-latency thresholds take effect. */
#include "../kselftest_harness.h"
#include "pmu_model.h"
#include "pmu_ring.h"

#define MSR_OFFCORE_RSP_0	0x1a6
#define MSR_OFFCORE_RSP_1	0x1a7
#define MSR_OMR_0		0x3e0
#define MSR_PEBS_LD_LAT		0x3f6

#define MAX_SLOTS		8
#define SAMPLE_RATE		"/proc/sys/kernel/perf_event_max_sample_rate"
#define CPU_TIME_PERCENT	"/proc/sys/kernel/perf_cpu_time_max_percent"

struct code {
	const char *pmu;
	uint64_t config, mask, valid, slots;
	char pool[TEXT_SIZE];
};

/* The codes of every PMU */
FIXTURE(table) {
	struct code *codes;
	size_t count;
};

static void read_code(struct code *code, const char *valid_file)
{
	int stem = strrchr(valid_file, '.') - valid_file;

	code->pmu = pmu_of_path(valid_file);
	code->config = strtoull(strrchr(valid_file, '/') + 1, NULL, 16);
	code->valid = read_number("%s", valid_file);
	code->mask = read_number("%.*s.mask", stem, valid_file);
	code->slots = read_number("%.*s.slots", stem, valid_file);
	snprintf(code->pool, sizeof(code->pool), "%s", read_text("%.*s.pool", stem, valid_file));
}

FIXTURE_SETUP(table)
{
	glob_t found;
	size_t i;

	if (glob(PMU_DIR "/*/extra_regs/*.valid", 0, NULL, &found))
		SKIP(return, "needs a PMU with extra_regs/");
	if (getuid())
		SKIP(return, "needs root");

	self->codes = calloc(found.gl_pathc, sizeof(*self->codes));
	ASSERT_NE(NULL, self->codes);
	for (i = 0; i < found.gl_pathc; i++) {
		struct code *code = &self->codes[self->count];

		read_code(code, found.gl_pathv[i]);
		self->count += pmu_serves(code->pmu, pmu_cpu(code->pmu));
	}
	globfree(&found);
}

FIXTURE_TEARDOWN(table)
{
	free(self->codes);
}

static int open_code(const struct code *code, uint64_t value, int group)
{
	struct perf_event_attr attr = pmu_attr(code->pmu);

	attr.config = code->config;
	attr.config1 = value;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return open_event(&attr, -1, pmu_cpu(code->pmu), group);
}

/* The first code of @pmu that draws on @pool, or NULL. */
static const struct code *find_pool(FIXTURE_DATA(table) *self, const char *pmu, const char *pool)
{
	size_t i;

	for (i = 0; i < self->count; i++)
		if (!strcmp(self->codes[i].pmu, pmu) && !strcmp(self->codes[i].pool, pool))
			return &self->codes[i];
	return NULL;
}

/* Is @code the one that stands for @pool on its PMU? */
static bool leads_pool(FIXTURE_DATA(table) *self, const struct code *code, const char *pool)
{
	return code == find_pool(self, code->pmu, pool);
}

/* About a thousand opens, each of which may wait for the other CPUs. */
TEST_F_TIMEOUT(table, valid_bits, 300)
{
	unsigned int bit;
	size_t i;

	for (i = 0; i < self->count; i++) {
		const struct code *code = &self->codes[i];

		EXPECT_EQ(code->config, code->config & code->mask);
		for (bit = 0; bit < 64; bit++) {
			int fd = open_code(code, 1ULL << bit, -1);

			EXPECT_EQ(code->valid >> bit & 1 ? 0 : -EINVAL, fd < 0 ? fd : close(fd))
				TH_LOG("%s, code %#llx, bit %u", code->pmu,
				       (unsigned long long)code->config, bit);
		}
	}
}

/* A group takes as many values as there are slots, each any number of times. */
static void check_sharing(struct __test_metadata *_metadata, const struct code *code)
{
	int fds[MAX_SLOTS + 1] = { -1 };
	uint64_t n;

	ASSERT_LE(code->slots, MAX_SLOTS);
	for (n = 0; n < code->slots; n++) {
		fds[n] = open_code(code, n + 1, fds[0]);
		ASSERT_GE(fds[n], 0);
	}
	EXPECT_EQ(-EINVAL, open_code(code, n + 1, fds[0]));
	fds[n] = open_code(code, 1, fds[0]);
	EXPECT_GE(fds[n], 0);
	do
		close(fds[n]);
	while (n--);
}

TEST_F(table, sharing_and_conflicts)
{
	static const char * const pools[] = { "offcore_rsp", "offmodule_rsp", "ldlat" };
	size_t i, pool;

	for (i = 0; i < self->count; i++)
		for (pool = 0; pool < ARRAY_SIZE(pools); pool++)
			if (leads_pool(self, &self->codes[i], pools[pool]))
				check_sharing(_metadata, &self->codes[i]);
}

static void check_multiplexing(struct __test_metadata *_metadata, const struct code *code)
{
	uint64_t values[3];
	int fds[2], i;

	for (i = 0; i < 2; i++)
		fds[i] = open_code(code, 10 + i, -1);
	usleep(200000);
	for (i = 0; i < 2; i++) {
		ASSERT_EQ(sizeof(values), read(fds[i], values, sizeof(values)));
		EXPECT_GT(values[2], 0);
		EXPECT_LT(values[2], values[1]);
	}
	close(fds[0]);
	close(fds[1]);
}

TEST_F(table, separate_events_are_multiplexed)
{
	bool checked = false;
	size_t i;

	for (i = 0; i < self->count; i++) {
		if (!leads_pool(self, &self->codes[i], "ldlat"))
			continue;
		check_multiplexing(_metadata, &self->codes[i]);
		checked = true;
	}
	if (!checked)
		SKIP(return, "needs a load-latency register");
}

TEST_F(table, offcore_values_reach_the_msrs)
{
	const struct code *code = find_pool(self, model_core_pmu(0), "offcore_rsp");
	struct perf_event_attr attr;
	int first, second;

	if (!model_is(""))
		SKIP(return, "needs the register model");

	/* Diamond Rapids, or pmusim=no-offcore: nothing may advertise the registers. */
	if (model_is("diamondrapids") || read_msr(MSR_OFFCORE_RSP_0) == ~0ULL) {
		EXPECT_EQ(NULL, code);
		EXPECT_FALSE(named_event(&attr, "cpu", "offcore_local_dram"));
		return;
	}

	ASSERT_NE(NULL, code);
	EXPECT_EQ(2, code->slots);
	EXPECT_EQ(model_splits_latency() && !model_is_e_core(0) ? 0x12a : 0x1b7, code->config);
	first = open_code(code, 0x104000001, -1);
	second = open_code(code, 0x730000001, first);
	ASSERT_GE(second, 0);
	EXPECT_EQ(0x104000001, read_msr(MSR_OFFCORE_RSP_0));
	EXPECT_EQ(0x730000001, read_msr(MSR_OFFCORE_RSP_1));
}

/* Each of the twelve codes can use any of the four registers. */
TEST_F(table, offmodule_values_reach_the_msrs)
{
	const struct code *code = find_pool(self, model_core_pmu(0), "offmodule_rsp");
	unsigned int i, codes = 0;
	int group = -1, fd;

	if (!model_is("diamondrapids"))
		SKIP(return, "needs the model of Diamond Rapids");

	for (i = 0; i < self->count; i++)
		codes += !strcmp(self->codes[i].pool, "offmodule_rsp") && self->codes[i].slots == 4;
	ASSERT_EQ(12, codes);

	for (i = 0; i < 4; i++) {
		fd = open_code(code, 0x10 + i, group);
		ASSERT_GE(fd, 0);
		group = i ? group : fd;
	}
	for (i = 0; i < 4; i++)
		EXPECT_EQ(0x10 + i, read_msr(MSR_OMR_0 + i));
}

static void expect_msr_takes(struct __test_metadata *_metadata, uint32_t msr, uint64_t valid)
{
	uint64_t next = ~valid & (valid + 1);
	int fd = open("/dev/cpu/0/msr", O_WRONLY);

	EXPECT_EQ(sizeof(valid), pwrite(fd, &valid, sizeof(valid), msr));
	EXPECT_EQ(-EIO, pwrite(fd, &next, sizeof(next), msr) < 0 ? -errno : 0);
	close(fd);
}

/* The model has its own masks, and faults on any other bit. */
TEST_F(table, masks_match_the_registers)
{
	const struct code *offcore = find_pool(self, model_core_pmu(0), "offcore_rsp");

	if (!model_is(""))
		SKIP(return, "needs the register model");

	expect_msr_takes(_metadata, MSR_PEBS_LD_LAT,
			 find_pool(self, model_core_pmu(0), "ldlat")->valid);
	if (offcore)
		expect_msr_takes(_metadata, MSR_OFFCORE_RSP_0, offcore->valid);
}

FIXTURE(threshold) {
	struct mem_event loads;
	char rate[TEXT_SIZE], percent[TEXT_SIZE];
};

FIXTURE_SETUP(threshold)
{
	if (!model_is("") || getuid())
		SKIP(return, "needs the register model");
	snprintf(self->rate, sizeof(self->rate), "%s", read_text(SAMPLE_RATE));
	snprintf(self->percent, sizeof(self->percent), "%s", read_text(CPU_TIME_PERCENT));
	ASSERT_TRUE(find_mem_event(&self->loads, "loads="));
	ASSERT_TRUE(set_term(&self->loads.attr, self->loads.pmu, "ldlat", 30));

	/* Last, because no teardown gives the model back if the setup fails. */
	ASSERT_TRUE(model_take());
}

/* The rate can be written only while the percentage is neither 0 nor 100. */
static bool set_sample_rate(const char *rate, const char *percent)
{
	return write_text(CPU_TIME_PERCENT, "99") && write_text(SAMPLE_RATE, rate) &&
	       write_text(CPU_TIME_PERCENT, percent);
}

FIXTURE_TEARDOWN_PARENT(threshold)
{
	if (model_is("") && strcmp(self->rate, read_text(SAMPLE_RATE)))
		set_sample_rate(self->rate, self->percent);
	model_release();
}

TEST_F(threshold, only_slower_loads_are_reported)
{
	/* Where there are two latencies, it is the instruction's that counts. */
	int at_threshold = model_splits_latency() ? 30 - 10 : 30;
	int fd = open_mem_event(&self->loads);
	struct sample sample;
	struct ring ring;

	ASSERT_GE(fd, 0);
	ASSERT_TRUE(ring_map(&ring, fd));
	if (!model_is_amd())
		EXPECT_EQ(30, read_msr(MSR_PEBS_LD_LAT));

	ASSERT_TRUE(inject(OP "op=load src=l2 lat=%d", at_threshold - 1));
	ASSERT_TRUE(inject(OP "op=load src=l2 lat=%d", at_threshold));
	ASSERT_TRUE(inject(OP "op=store src=dram lat=200"));
	ASSERT_TRUE(inject("ip=0x5000"));
	ASSERT_TRUE(inject(OP "op=load src=l2 lat=%d", at_threshold + 1));

	ASSERT_TRUE(ring_next(&ring, &sample));
	EXPECT_EQ(at_threshold + 1, sample.access.latency);
	EXPECT_FALSE(ring_next(&ring, &sample));
}

TEST_F(threshold, ibs_filters_whatever_is_sampled)
{
	struct sample sample;
	struct ring ring;

	if (!model_is_amd())
		SKIP(return, "needs IBS");

	self->loads.attr.sample_type = PERF_SAMPLE_IP;
	ASSERT_TRUE(ring_map(&ring, open_mem_event(&self->loads)));
	ASSERT_TRUE(inject("ip=0x5000 op=load src=l2 lat=30"));
	ASSERT_TRUE(inject("ip=0x6000 op=load src=l2 lat=31"));
	ASSERT_TRUE(ring_next(&ring, &sample));
	EXPECT_EQ(0x6000, sample.words[0]);
}

TEST_F(threshold, ibs_throttles_dropped_ops)
{
	struct sample sample;
	struct ring ring;
	int i;

	if (!model_is_amd())
		SKIP(return, "needs IBS");

	ASSERT_TRUE(set_sample_rate("500", self->percent));
	ASSERT_TRUE(ring_map(&ring, open_mem_event(&self->loads)));
	for (i = 0; i < 200; i++)
		ASSERT_TRUE(inject("ip=0x5000"));
	EXPECT_FALSE(ring_next(&ring, &sample));
	EXPECT_GT(ring.throttles, 0);
}

TEST_HARNESS_MAIN

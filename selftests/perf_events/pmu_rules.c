// SPDX-License-Identifier: GPL-2.0
/* Each rule in caps/ and requires/ is true: obeying it opens, breaking it fails. */
#include "../kselftest_harness.h"
#include "pmu_model.h"

/* A PMU that states the rule, and an event that obeys all of its rules. */
struct subject {
	const char *pmu;
	struct perf_event_attr attr;
	long long value;
	int cpu;
};

static void first_event(struct perf_event_attr *attr, const char *pmu)
{
	char pattern[PATH_MAX];
	glob_t found;
	size_t i;

	*attr = pmu_attr(pmu);
	snprintf(pattern, sizeof(pattern), PMU_DIR "/%s/events/*", pmu);
	if (glob(pattern, 0, NULL, &found))
		return;
	for (i = 0; i < found.gl_pathc; i++) {
		const char *name = strrchr(found.gl_pathv[i], '/') + 1;

		if (!strchr(name, '.') && named_event(attr, pmu, name))
			break;
	}
	globfree(&found);
}

static int try_subject(const struct subject *subject)
{
	return try_event(&subject->attr, -1, subject->cpu, -1);
}

static void test_on_pmus_with(struct __test_metadata *_metadata, const char *cap,
			      void (*check)(struct __test_metadata *_metadata,
					    struct subject *subject))
{
	char pattern[PATH_MAX];
	unsigned int checked = 0;
	glob_t found;
	size_t i;

	if (getuid())
		SKIP(return, "needs root");
	snprintf(pattern, sizeof(pattern), PMU_DIR "/*/caps/%s", cap);
	if (glob(pattern, 0, NULL, &found))
		SKIP(return, "needs a PMU with caps/%s", cap);

	for (i = 0; i < found.gl_pathc; i++) {
		struct subject subject = { .pmu = pmu_of_path(found.gl_pathv[i]) };
		long long period = read_number(PMU_DIR "/%s/caps/min_period", subject.pmu);
		int err;

		subject.value = read_number("%s", found.gl_pathv[i]);
		subject.cpu = pmu_cpu(subject.pmu);
		first_event(&subject.attr, subject.pmu);
		subject.attr.sample_period = period > 0 ? period : 0;
		subject.attr.disabled = 1;

		/* Real machines have PMUs for which no event can be guessed. */
		err = try_subject(&subject);
		if (err)
			TH_LOG("%s: %s", subject.pmu, strerror(-err));
		if (err && !model_is(""))
			continue;
		ASSERT_EQ(0, err);
		check(_metadata, &subject);
		checked++;
	}
	EXPECT_GT(checked, 0);
}

static void check_no_exclude(struct __test_metadata *_metadata, struct subject *subject)
{
	subject->attr.exclude_guest = 1;
	EXPECT_EQ(-EINVAL, try_subject(subject));
	subject->attr.exclude_guest = 0;
	subject->attr.exclude_kernel = 1;
	EXPECT_EQ(-EINVAL, try_subject(subject));
}

TEST(no_exclude)
{
	test_on_pmus_with(_metadata, "no_exclude", check_no_exclude);
}

static void check_no_sampling(struct __test_metadata *_metadata, struct subject *subject)
{
	subject->attr.sample_period = 0x10000;
	EXPECT_LT(try_subject(subject), 0);
}

TEST(no_sampling)
{
	test_on_pmus_with(_metadata, "no_sampling", check_no_sampling);
}

static void check_system_wide_only(struct __test_metadata *_metadata, struct subject *subject)
{
	EXPECT_LT(try_event(&subject->attr, 0, -1, -1), 0);
	EXPECT_LT(try_event(&subject->attr, 0, subject->cpu, -1), 0);
}

TEST(system_wide_only)
{
	test_on_pmus_with(_metadata, "system_wide_only", check_system_wide_only);
}

static void expect_period(struct __test_metadata *_metadata, struct subject *subject,
			  uint64_t period, int at_open, int by_ioctl)
{
	struct subject changed = *subject;
	int fd = open_event(&subject->attr, -1, subject->cpu, -1);

	changed.attr.sample_period = period;
	EXPECT_EQ(at_open, try_subject(&changed));
	EXPECT_EQ(by_ioctl, ioctl(fd, PERF_EVENT_IOC_PERIOD, &period) ? -errno : 0);
	close(fd);
}

static void check_min_period(struct __test_metadata *_metadata, struct subject *subject)
{
	long long step = read_number(PMU_DIR "/%s/caps/period_align", subject->pmu);

	expect_period(_metadata, subject, subject->value, 0, 0);
	expect_period(_metadata, subject, subject->value - (step > 0 ? step : 1), -EINVAL, -EINVAL);
}

TEST(min_period)
{
	test_on_pmus_with(_metadata, "min_period", check_min_period);
}

static void check_period_align(struct __test_metadata *_metadata, struct subject *subject)
{
	expect_period(_metadata, subject, subject->value * 1001, 0, 0);
	/* The open rounds it down, as it always has. */
	expect_period(_metadata, subject, subject->value * 1001 + subject->value / 2, 0, -EINVAL);
}

TEST(period_align)
{
	test_on_pmus_with(_metadata, "period_align", check_period_align);
}

/* The converse, for the PMUs that a tool samples memory with. */
static void check_unstated(struct __test_metadata *_metadata, struct subject *subject)
{
	const char *pmu = subject->pmu;

	EXPECT_EQ(PERF_SAMPLE_MEM_ACCESS, 1ULL << subject->value);
	subject->attr.sample_type = PERF_SAMPLE_MEM_ACCESS;
	subject->attr.sample_period = 4099;
	subject->attr.exclude_kernel = !read_text(PMU_DIR "/%s/caps/no_exclude", pmu);
	EXPECT_EQ(0, try_event(&subject->attr, 0, -1, -1));
}

TEST(unstated_rules_do_not_apply)
{
	test_on_pmus_with(_metadata, "mem_access", check_unstated);
}

static void check_requirements(struct __test_metadata *_metadata, const struct mem_event *event,
			       bool loads)
{
	struct mem_event broken = *event;

	EXPECT_GE(open_mem_event(event), 0);

	broken.attr.precise_ip--;
	if (event->attr.precise_ip)
		EXPECT_EQ(-EINVAL, open_mem_event(&broken));

	broken = *event;
	broken.has_leader = false;
	if (event->has_leader)
		EXPECT_EQ(-ENODATA, open_mem_event(&broken));

	if (model_is("")) {
		EXPECT_EQ(!model_is_amd(), (int)event->attr.precise_ip);
		EXPECT_EQ((model_is("sapphirerapids") || !strcmp(event->pmu, "cpu_core")) && loads,
			  event->has_leader);
	}
}

TEST(requirements_of_memory_events)
{
	struct mem_event events[2 * MAX_MEM_PMUS];
	size_t nr_loads, count, i;

	if (getuid())
		SKIP(return, "needs root");
	nr_loads = find_mem_events(events, "loads=");
	count = nr_loads + find_mem_events(events + nr_loads, "stores=");
	if (!count)
		SKIP(return, "needs a PMU with caps/mem_events (PEBS or IBS)");

	for (i = 0; i < count; i++)
		check_requirements(_metadata, &events[i], i < nr_loads);
}

TEST_HARNESS_MAIN

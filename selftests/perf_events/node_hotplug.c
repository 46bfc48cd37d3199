// SPDX-License-Identifier: GPL-2.0
/* The node PMU loses no count when CPUs go offline and come back. */
#include "../kselftest_harness.h"
#include "pmu_model.h"
#include "pmu_node.h"

#define PAGES	pages_above_noise()
#define ROUNDS	2

/* Under lockdep, a CPU of a large machine can take a second to go or to return. */
#define TIMEOUT_SECONDS	(30 + 4 * sysconf(_SC_NPROCESSORS_ONLN))

FIXTURE(hotplug) {
	struct node nodes[2];
	struct node *node;
};

static bool set_node_online(const struct node *node, bool online)
{
	bool done = true;
	int i;

	for (i = 0; i < node->nr_cpus; i++)
		done &= set_online(node->cpus[i], online);
	return done;
}

FIXTURE_SETUP(hotplug)
{
	if (!read_text(PMU_DIR "/node_events/type"))
		SKIP(return, "needs the node_events PMU");
	if (!may_disturb())
		SKIP(return, "needs root, and PERF_SELFTESTS_DISTURB to take CPUs offline");
	if (find_nodes(self->nodes) < 2 || self->nodes[1].nr_cpus < 2)
		SKIP(return, "needs two nodes with memory, the second with two CPUs");
	self->node = &self->nodes[1];
}

FIXTURE_TEARDOWN_PARENT(hotplug)
{
	set_node_online(&self->nodes[1], true);
	model_release();
}

/* Add 1 to the node's local misses on each of its online CPUs; return how many. */
static int miss_everywhere(const struct node *node)
{
	int i, done = 0;

	for (i = 0; i < node->nr_cpus; i++)
		done += pin_to_cpu(node->cpus[i]) && inject(OP "op=load src=dram");
	pin_to_cpu(0);
	return done;
}

/* No read in between: what a dying CPU has counted must be kept for later. */
TEST_F_TIMEOUT(hotplug, hardware_count_is_exact, TIMEOUT_SECONDS)
{
	struct node *node = self->node;
	struct perf_event_attr attr;
	int first, last, round, i;
	int64_t expected = 0;
	uint64_t values[3];

	if (!model_take())
		SKIP(return, "needs the register model");
	if (!read_text(PMU_DIR "/node_events/events/local_misses"))
		SKIP(return, "needs a PMU and a CPU model that the driver knows");

	/* One event is on the CPU that cpumask lists, and one is not. */
	ASSERT_TRUE(node_attr(&attr, node->id, "local_misses"));
	first = open_event(&attr, -1, node->cpus[0], -1);
	last = open_event(&attr, -1, last_cpu(node), -1);

	for (round = 0; round < ROUNDS; round++) {
		for (i = 0; i < 2 * node->nr_cpus; i++) {
			int n = i % node->nr_cpus;

			expected += miss_everywhere(node);
			ASSERT_TRUE(set_online(node->cpus[round % 2 ? n : node->nr_cpus - 1 - n],
					       i >= node->nr_cpus));
		}
	}
	expected += miss_everywhere(node);

	EXPECT_GT(expected, ROUNDS * node->nr_cpus);
	EXPECT_EQ(expected, read_count(first));
	ASSERT_EQ(sizeof(values), read(last, values, sizeof(values)));
	EXPECT_EQ(expected, values[0]);
	EXPECT_EQ(values[1], values[2]);
}

TEST_F_TIMEOUT(hotplug, node_without_cpus_keeps_counting, TIMEOUT_SECONDS)
{
	int fd = open_node_event(self->node, "remote_page_allocs");
	struct perf_event_attr attr, gone;

	ASSERT_TRUE(node_attr(&attr, self->node->id, "remote_page_allocs"));
	ASSERT_TRUE(set_node_online(self->node, false));
	EXPECT_FALSE(node_attr(&gone, self->node->id, "remote_page_allocs"));
	EXPECT_EQ(-ENODEV, try_event(&attr, -1, self->node->cpus[0], -1));

	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_RESET, 0));
	ASSERT_NE(NULL, populate_on_node(self->node->id, PAGES));
	EXPECT_GE(read_count(fd), PAGES);
	EXPECT_LE(read_count(fd), PAGES + PAGES / 8);

	ASSERT_TRUE(set_node_online(self->node, true));
	EXPECT_GE(open_node_event(self->node, "remote_page_allocs"), 0);
}

TEST_F_TIMEOUT(hotplug, disabled_event_stays_disabled, TIMEOUT_SECONDS)
{
	int fd = open_node_event(self->node, "remote_page_allocs");
	uint64_t before[3], after[3];

	ASSERT_TRUE(pin_to_cpu(self->nodes[0].cpus[0]));
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	ASSERT_EQ(sizeof(before), read(fd, before, sizeof(before)));

	ASSERT_TRUE(set_online(self->node->cpus[0], false));
	EXPECT_GE(read_count(fd), 0);
	populate_on_node(self->node->id, PAGES);
	ASSERT_EQ(sizeof(after), read(fd, after, sizeof(after)));
	EXPECT_EQ(before[0], after[0]);
	EXPECT_EQ(before[1], after[1]);

	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	populate_on_node(self->node->id, PAGES);
	EXPECT_GE(read_count(fd), before[0] + PAGES);
}

/* A later pinned event must not push the node's counter off the PMU. */
TEST_F_TIMEOUT(hotplug, returned_cpu_holds_its_counter, TIMEOUT_SECONDS)
{
	struct perf_event_attr hog = { .size = sizeof(hog), .type = PERF_TYPE_RAW, .pinned = 1 };
	struct node *node = self->node;
	int fd, other;

	fd = open_node_event(node, "local_misses");
	if (fd == -ENOENT)
		SKIP(return, "needs a PMU and a CPU model that the driver knows");
	ASSERT_TRUE(set_online(node->cpus[1], false));
	ASSERT_TRUE(set_online(node->cpus[1], true));

	hog.exclusive = 1;
	other = open_event(&hog, -1, node->cpus[1], -1);
	EXPECT_EQ(-ENODATA, read_count(other));
	EXPECT_GE(read_count(fd), 0);
}

TEST_HARNESS_MAIN

// SPDX-License-Identifier: GPL-2.0
/* Which counters the node PMU takes, on which topologies, and for which nodes. */
#include "../kselftest_harness.h"
#include "pmu_model.h"
#include "pmu_node.h"
#include "pmu_ring.h"

#define PAGES	2048

static const char * const core_events[] = {
	"local_hits", "local_misses", "remote_hits", "remote_misses",
};

FIXTURE(counters) {
};

FIXTURE_SETUP(counters)
{
	if (!read_text(PMU_DIR "/node_events/type"))
		SKIP(return, "needs the node_events PMU");
	if (getuid())
		SKIP(return, "needs root");
}

FIXTURE_TEARDOWN_PARENT(counters)
{
	model_release();
}

static int open_disabled(const char *name, int cpu)
{
	struct perf_event_attr attr;

	if (!named_event(&attr, "node_events", name))
		return -ENOENT;
	attr.disabled = 1;
	return open_event(&attr, -1, cpu, -1);
}

static void expect_sample(struct __test_metadata *_metadata, const char *kind, const char *op)
{
	struct mem_event event;
	struct sample sample;
	struct ring ring;
	int fd, leader;

	ASSERT_TRUE(find_mem_event(&event, kind));
	fd = open_mem_group(&event, &leader);
	ASSERT_GE(fd, 0);
	ASSERT_TRUE(ring_map(&ring, fd));
	ASSERT_TRUE(inject("%s", op));
	EXPECT_TRUE(ring_next(&ring, &sample))
		TH_LOG("no sample of %s", op);
	ring_unmap(&ring);
	close(fd);
	close(leader);
}

/* On Intel, the four events take all the counters that mem-stores can use. */
TEST_F(counters, disabled_events_leave_room_for_sampling)
{
	int fds[ARRAY_SIZE(core_events)], round;
	size_t i;

	if (!model_take())
		SKIP(return, "needs the register model");
	if (!read_text(PMU_DIR "/node_events/events/local_hits"))
		SKIP(return, "needs a PMU and a CPU model that the driver knows");

	for (i = 0; i < ARRAY_SIZE(fds); i++) {
		fds[i] = open_disabled(core_events[i], 1);
		ASSERT_GE(fds[i], 0);
	}

	for (round = 1; round <= 2; round++) {
		expect_sample(_metadata, "loads=", OP "op=load src=dram lat=200");
		expect_sample(_metadata, "stores=", OP "op=store src=dram");

		for (i = 0; i < ARRAY_SIZE(fds); i++)
			ASSERT_EQ(0, ioctl(fds[i], PERF_EVENT_IOC_ENABLE, 0));
		ASSERT_TRUE(inject(OP "op=load src=dram count=7"));
		for (i = 0; i < ARRAY_SIZE(fds); i++)
			ASSERT_EQ(0, ioctl(fds[i], PERF_EVENT_IOC_DISABLE, 0));
		EXPECT_EQ(7 * round, read_count(fds[1]));
	}
}

TEST_F(counters, enabling_without_a_counter_is_an_error)
{
	struct perf_event_attr hog = {
		.size		= sizeof(hog),
		.type		= PERF_TYPE_HARDWARE,
		.config		= PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
		.pinned		= 1,
		.exclusive	= 1,
		.disabled	= 1,
	};
	/* Of two pinned events, the older gets the counter. */
	int hog_fd = open_event(&hog, -1, 0, -1);
	int fd = open_disabled("local_misses", 0);

	if (fd == -ENOENT)
		SKIP(return, "needs a PMU and a CPU model that the driver knows");
	ASSERT_GE(fd, 0);

	/* This one runs only if nothing else holds a counter. */
	ASSERT_EQ(0, ioctl(hog_fd, PERF_EVENT_IOC_ENABLE, 0));
	if (read_count(hog_fd) < 0 && !model_is(""))
		SKIP(return, "needs a PMU that nothing else uses, not even the watchdog");
	ASSERT_GE(read_count(hog_fd), 0);
	EXPECT_EQ(-EBUSY, open_disabled("local_misses", 0));

	EXPECT_EQ(0, read_count(fd));
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_EQ(-EBUSY, read_count(fd));
}

static long long socket_of(int cpu)
{
	return read_number(CPU_DIR "/cpu%d/topology/physical_package_id", cpu);
}

/* Is each node with CPUs one whole socket? */
static bool nodes_are_sockets(void)
{
	struct node node, other;
	int id, other_id, i;

	for (id = 0; id < MAX_NODES; id++) {
		if (!read_node(&node, id) || !node.nr_cpus)
			continue;
		for (i = 1; i < node.nr_cpus; i++)
			if (socket_of(node.cpus[i]) != socket_of(node.cpus[0]))
				return false;
		for (other_id = 0; other_id < id; other_id++)
			if (read_node(&other, other_id) && other.nr_cpus &&
			    socket_of(other.cpus[0]) == socket_of(node.cpus[0]))
				return false;
	}
	return true;
}

TEST_F(counters, core_events_need_one_node_in_each_socket)
{
	struct perf_event_attr attr = pmu_attr("node_events");
	bool expected = nodes_are_sockets();
	size_t i;

	/* The driver knows every server that is modelled, but the newest. */
	if (expected && (!model_is("") || model_is("alderlake") || model_is("diamondrapids")))
		SKIP(return, "needs a PMU and a CPU model that the driver knows");

	for (i = 0; i < ARRAY_SIZE(core_events); i++) {
		attr.config = i;
		EXPECT_EQ(expected, !!read_text(PMU_DIR "/node_events/events/%s", core_events[i]));
		EXPECT_EQ(expected ? 0 : -EINVAL, try_event(&attr, -1, 0, -1));
	}
	EXPECT_NE(NULL, read_text(PMU_DIR "/node_events/events/local_page_allocs"));
}

static int open_by_id(const char *name, int node_id, bool use_node_id)
{
	struct perf_event_attr attr;

	if (!named_event(&attr, "node_events", name) ||
	    !set_term(&attr, "node_events", "node_id", node_id) ||
	    !set_term(&attr, "node_events", "use_node_id", use_node_id))
		return -ENOENT;
	return open_event(&attr, -1, 0, -1);
}

/* All from CPU 0. A node without CPUs, where there is one, can be counted in no other way. */
TEST_F(counters, every_node_with_memory_can_be_named)
{
	struct node node;
	int id;

	ASSERT_TRUE(pin_to_cpu(0));
	for (id = 0; id < MAX_NODES; id++) {
		int local, remote;
		bool is_home;

		if (!read_node(&node, id) || !node_memory(id))
			continue;

		is_home = node.nr_cpus && node.cpus[0] == 0;
		local = open_by_id("local_page_allocs", id, true);
		remote = open_by_id("remote_page_allocs", id, true);
		ASSERT_NE(NULL, populate_on_node(id, PAGES));
		EXPECT_GE(read_count(is_home ? local : remote), PAGES);
		if (!node.nr_cpus)
			EXPECT_EQ(0, read_count(local));
		if (model_is(""))
			EXPECT_LT(read_count(is_home ? remote : local), PAGES / 8);
		close(local);
		close(remote);
	}

	EXPECT_EQ(-ENODEV, open_by_id("remote_page_allocs", 0xffff, true));
	EXPECT_EQ(-EINVAL, open_by_id("remote_page_allocs", 1, false));
}

#ifdef PERF_ATTR_SIZE_VER9
TEST_F(counters, config4_is_refused)
{
	struct perf_event_attr attr;

	ASSERT_TRUE(named_event(&attr, "node_events", "local_page_allocs"));
	attr.config4 = 1;
	EXPECT_EQ(-EINVAL, try_event(&attr, -1, 0, -1));
}
#endif

/* What the core does for the node PMU must not trip over an event that has lost its PMU. */
TEST_F(counters, event_of_an_unregistered_pmu)
{
	struct perf_event_attr attr;
	int fd;

	if (!write_text(MODEL_DIR "/removable", "1"))
		SKIP(return, "needs a PMU that can be unregistered while in use");

	attr = pmu_attr("pmusim_removable");
	fd = open_event(&attr, -1, 0, -1);
	ASSERT_TRUE(write_text(MODEL_DIR "/removable", "0"));
	ASSERT_GE(fd, 0);

	EXPECT_EQ(0, read_count(fd));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0));
	EXPECT_EQ(ENODEV, errno);
	EXPECT_EQ(0, close(fd));
}

TEST_HARNESS_MAIN

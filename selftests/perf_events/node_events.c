// SPDX-License-Identifier: GPL-2.0
/* The node PMU counts whole nodes. */
#include <pthread.h>
#include <sys/prctl.h>
#include <time.h>

#include "../kselftest_harness.h"
#include "pmu_chase.h"
#include "pmu_model.h"
#include "pmu_node.h"

#define PAGES		pages_above_noise()
/* Page tables, and whatever else the machine does meanwhile */
#define PAGE_NOISE	(PAGES / 8)

#define BALANCING	"/proc/sys/kernel/numa_balancing"

FIXTURE(node) {
	struct node nodes[2];
	int nr_nodes;
	/* The node for tests that need only one */
	struct node *last;
	char balancing[TEXT_SIZE];
};

FIXTURE_SETUP(node)
{
	if (!read_text(PMU_DIR "/node_events/type"))
		SKIP(return, "needs the node_events PMU");
	if (getuid())
		SKIP(return, "needs root");
	self->nr_nodes = find_nodes(self->nodes);
	if (!self->nr_nodes)
		SKIP(return, "needs a node with CPUs and memory");
	self->last = &self->nodes[self->nr_nodes - 1];
}

FIXTURE_TEARDOWN_PARENT(node)
{
	if (self->balancing[0])
		write_text(BALANCING, self->balancing);
	model_release();
}

TEST_F(node, describes_itself)
{
	struct perf_event_attr by_node, by_name;
	cpu_set_t cpumask;
	struct node node;
	int id;

	EXPECT_STREQ("node", read_text(PMU_DIR "/node_events/caps/scope"));
	ASSERT_TRUE(read_cpu_list(&cpumask, PMU_DIR "/node_events/cpumask"));

	for (id = 0; id < MAX_NODES; id++) {
		int listed = 0, i;

		if (!read_node(&node, id))
			continue;
		for (i = 0; i < node.nr_cpus; i++)
			listed += !!CPU_ISSET(node.cpus[i], &cpumask);
		EXPECT_EQ(node.nr_cpus > 0, listed);
		ASSERT_EQ(node.nr_cpus > 0, node_attr(&by_node, id, "remote_page_allocs"));
		if (!node.nr_cpus)
			continue;
		ASSERT_TRUE(named_event(&by_name, "node_events", "remote_page_allocs"));
		EXPECT_EQ(by_name.type, by_node.type);
		EXPECT_EQ(by_name.config, by_node.config);
	}
}

static void expect_pages(struct __test_metadata *_metadata, int fd, int64_t pages)
{
	int64_t count = read_count(fd);

	EXPECT_GE(count, pages);
	EXPECT_LE(count, pages + PAGE_NOISE);
}

TEST_F(node, local_page_allocations)
{
	int local, remote;

	ASSERT_TRUE(pin_to_cpu(last_cpu(self->last)));
	local = open_node_event(self->last, "local_page_allocs");
	remote = open_node_event(self->last, "remote_page_allocs");

	ASSERT_NE(NULL, populate_on_node(self->last->id, PAGES));
	expect_pages(_metadata, local, PAGES);
	expect_pages(_metadata, remote, 0);
}

TEST_F(node, page_allocations)
{
	struct node *here = &self->nodes[0], *there = &self->nodes[1];
	int fds[4];

	if (self->nr_nodes < 2)
		SKIP(return, "needs two nodes with CPUs and memory");

	ASSERT_TRUE(pin_to_cpu(last_cpu(here)));
	fds[0] = open_node_event(here, "local_page_allocs");
	fds[1] = open_node_event(here, "remote_page_allocs");
	fds[2] = open_node_event(there, "local_page_allocs");
	fds[3] = open_node_event(there, "remote_page_allocs");

	ASSERT_NE(NULL, populate_on_node(here->id, PAGES));
	ASSERT_NE(NULL, populate_on_node(there->id, 2 * PAGES));

	expect_pages(_metadata, fds[0], PAGES);
	expect_pages(_metadata, fds[1], 0);
	expect_pages(_metadata, fds[2], 0);
	expect_pages(_metadata, fds[3], 2 * PAGES);
}

TEST_F(node, enable_disable_reset)
{
	struct node *node = self->last;
	struct perf_event_attr attr;
	int64_t before;
	int fd;

	ASSERT_TRUE(pin_to_cpu(last_cpu(node)));
	ASSERT_TRUE(node_attr(&attr, node->id, "local_page_allocs"));
	attr.disabled = 1;
	fd = open_event(&attr, -1, node->cpus[0], -1);
	populate_on_node(node->id, PAGES);
	EXPECT_EQ(0, read_count(fd));

	populate_on_node(node->id, PAGES);
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	populate_on_node(node->id, PAGES);
	ASSERT_EQ(0, prctl(PR_TASK_PERF_EVENTS_DISABLE));
	expect_pages(_metadata, fd, PAGES);

	before = read_count(fd);
	populate_on_node(node->id, PAGES);
	EXPECT_EQ(before, read_count(fd));

	ASSERT_EQ(0, prctl(PR_TASK_PERF_EVENTS_ENABLE));
	populate_on_node(node->id, PAGES);
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_RESET, 0));
	expect_pages(_metadata, fd, 0);
}

static int64_t read_vm_event(const char *name)
{
	FILE *file = fopen("/proc/vmstat", "r");
	char line[TEXT_SIZE];
	int64_t value = -1;

	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, name, strlen(name)))
			value = strtoll(line + strlen(name), NULL, 10);
	fclose(file);
	return value;
}

static void touch_pages(char *map)
{
	size_t page, pages = PAGES;

	for (page = 0; page < pages; page++)
		__atomic_fetch_add(&map[page * getpagesize()], 1, __ATOMIC_RELAXED);
}

static void *sleep_forever(void *unused)
{
	pause();
	return NULL;
}

TEST_F(node, hinting_faults)
{
	struct node *here = &self->nodes[0];
	int64_t all, local, counts[2];
	time_t deadline = time(NULL) + 20;
	struct perf_event_attr attr;
	pthread_t thread;
	char *maps[2];
	int fds[2], i;

	if (self->nr_nodes < 2)
		SKIP(return, "needs two nodes with CPUs and memory");
	if (!node_attr(&attr, here->id, "local_hint_faults") || !may_disturb())
		SKIP(return, "needs NUMA balancing, and PERF_SELFTESTS_DISTURB to turn it on");

	/* A process with one thread takes no hinting faults on its local pages. */
	ASSERT_TRUE(pin_to_cpu(last_cpu(here)));
	ASSERT_EQ(0, pthread_create(&thread, NULL, sleep_forever, NULL));
	for (i = 0; i < 2; i++) {
		maps[i] = populate_on_node(self->nodes[i].id, PAGES);
		ASSERT_EQ(0, syscall(__NR_mbind, maps[i], PAGES * getpagesize(), MPOL_DEFAULT,
				     NULL, 0, 0));
	}
	snprintf(self->balancing, sizeof(self->balancing), "%s", read_text(BALANCING));
	ASSERT_TRUE(write_text(BALANCING, "0"));

	all = read_vm_event("numa_hint_faults ");
	local = read_vm_event("numa_hint_faults_local ");
	fds[0] = open_node_event(here, "local_hint_faults");
	fds[1] = open_node_event(here, "remote_hint_faults");
	ASSERT_TRUE(write_text(BALANCING, "1"));
	while ((read_count(fds[0]) < PAGES / 2 || read_count(fds[1]) < PAGES / 2) &&
	       time(NULL) < deadline) {
		touch_pages(maps[0]);
		touch_pages(maps[1]);
	}
	ASSERT_TRUE(write_text(BALANCING, "0"));
	touch_pages(maps[0]);

	counts[0] = read_count(fds[0]);
	counts[1] = read_count(fds[1]);
	all = read_vm_event("numa_hint_faults ") - all;
	local = read_vm_event("numa_hint_faults_local ") - local;
	TH_LOG("%lld local, %lld remote", (long long)counts[0], (long long)counts[1]);
	EXPECT_GE(counts[0], PAGES / 2);
	EXPECT_GE(counts[1], PAGES / 2);
	EXPECT_LE(llabs(counts[0] - local), PAGES / 32);
	EXPECT_LE(llabs(counts[1] - (all - local)), PAGES / 32);
}

/* Loads from memory, as perf's pmu-events spell them. 0 if not known here. */
static uint64_t raw_local_misses(void)
{
#ifdef __x86_64__
	if (__builtin_cpu_is("amd"))
		return 0x0843;
	if (__builtin_cpu_is("intel"))
		return 0x01d3;
#endif
	return 0;
}

TEST_F_TIMEOUT(node, equals_the_sum_of_its_cpus, 120)
{
	struct perf_event_attr raw = { .size = sizeof(raw), .type = PERF_TYPE_RAW };
	struct node *busy = self->last, *idle = &self->nodes[0];
	int fds[MAX_CPUS], on_busy, on_idle, i;
	int64_t sum = 0, count;
	struct chase chase;
	size_t size;
	clock_t end;

	if (!read_text(PMU_DIR "/node_events/events/local_misses"))
		SKIP(return, "needs a PMU and a CPU model that the driver knows");
	if (!HAVE_CHASE_LOOPS)
		SKIP(return, "needs x86-64");

	raw.config = raw_local_misses();
	ASSERT_TRUE(pin_to_cpu(last_cpu(busy)));
	size = uncacheable_size(last_cpu(busy));
	if (!fits_on_node(busy->id, size))
		SKIP(return, "needs %zu MiB to spare on a node", size >> 20);
	ASSERT_TRUE(chase_create(&chase, busy->id, size));

	on_busy = open_node_event(busy, "local_misses");
	on_idle = open_node_event(idle, "local_misses");
	ASSERT_GE(on_busy, 0);
	for (i = 0; i < busy->nr_cpus; i++)
		fds[i] = open_event(&raw, -1, busy->cpus[i], -1);

	for (end = clock() + CLOCKS_PER_SEC; clock() < end; )
		chase_loads(&chase);

	count = read_count(on_busy);
	for (i = 0; i < busy->nr_cpus; i++) {
		ASSERT_GE(fds[i], 0);
		sum += read_count(fds[i]);
	}
	TH_LOG("node %lld, its CPUs %lld", (long long)count, (long long)sum);
	EXPECT_GT(sum, 0);
	EXPECT_LE(llabs(count - sum), sum / 20);
	if (idle != busy) {
		ASSERT_GE(on_idle, 0);
		EXPECT_LE(read_count(on_idle), sum / 20);
	}
}

TEST_F(node, each_event_counts_its_source)
{
	static const char * const names[] = {
		"local_hits", "local_misses", "remote_hits", "remote_misses",
	};
	static const char * const sources[] = {
		"l1", "l2", "l3", "peer", "dram", "remote-cache", "remote-dram",
	};
	static const int64_t expected[] = { 4 | 8, 16, 32, 64 };
	struct node *node = self->last;
	int fds[2][ARRAY_SIZE(names)], cpu;
	size_t i;

	if (!model_take())
		SKIP(return, "needs the register model");
	if (!read_text(PMU_DIR "/node_events/events/local_misses"))
		SKIP(return, "needs a PMU and a CPU model that the driver knows");

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		if (self->nr_nodes > 1)
			fds[0][i] = open_node_event(&self->nodes[0], names[i]);
		fds[1][i] = open_node_event(node, names[i]);
	}
	for (cpu = 0; cpu < node->nr_cpus; cpu++) {
		ASSERT_TRUE(pin_to_cpu(node->cpus[cpu]));
		for (i = 0; i < ARRAY_SIZE(sources); i++)
			ASSERT_TRUE(inject(OP "op=load src=%s count=%d", sources[i], 1 << i));

		/* Current at once, with no time for any timer. */
		for (i = 0; i < ARRAY_SIZE(names); i++) {
			if (self->nr_nodes > 1)
				EXPECT_EQ(0, read_count(fds[0][i]));
			EXPECT_EQ((cpu + 1) * expected[i], read_count(fds[1][i]));
		}
	}
}

TEST_F(node, too_few_counters_is_an_error)
{
	struct perf_event_attr hog = { .size = sizeof(hog), .type = PERF_TYPE_RAW, .pinned = 1 };
	struct node *node = self->last;
	int fd, last = -1;

	fd = open_node_event(node, "local_misses");
	if (fd == -ENOENT)
		SKIP(return, "needs a PMU and a CPU model that the driver knows");
	ASSERT_EQ(0, close(fd));

	/* Fill a CPU other than the one that the event is opened on. */
	hog.config = raw_local_misses();
	for (;;) {
		fd = open_event(&hog, -1, last_cpu(node), -1);
		ASSERT_GE(fd, 0);
		if (read_count(fd) == -ENODATA)
			break;
		last = fd;
	}
	EXPECT_EQ(-EBUSY, open_node_event(node, "local_misses"));

	ASSERT_EQ(0, close(last));
	EXPECT_GE(read_count(open_node_event(node, "local_misses")), 0);
}

TEST_F(node, refusals)
{
	struct perf_event_attr good, bad, software = pmu_attr("software");
	int cpu = self->nodes[0].cpus[0], fd;

	ASSERT_TRUE(node_attr(&good, self->nodes[0].id, "local_page_allocs"));
	fd = open_event(&good, -1, cpu, -1);
	ASSERT_GE(fd, 0);

	EXPECT_EQ(-EINVAL, try_event(&good, -1, cpu, fd));
	EXPECT_EQ(-EINVAL, try_event(&software, -1, cpu, fd));
	EXPECT_EQ(-EINVAL, try_event(&good, -1, cpu, open_event(&software, -1, cpu, -1)));
	EXPECT_EQ(-EINVAL, try_event(&good, 0, -1, -1));
	EXPECT_EQ(-EINVAL, try_event(&good, 0, cpu, -1));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0));

	bad = good;
	bad.sample_period = 1000;
	EXPECT_EQ(-EOPNOTSUPP, try_event(&bad, -1, cpu, -1));
	bad = good;
	bad.exclusive = 1;
	EXPECT_EQ(-EINVAL, try_event(&bad, -1, cpu, -1));
	bad = good;
	bad.config = 8;
	EXPECT_EQ(-EINVAL, try_event(&bad, -1, cpu, -1));

	/* An event that sysfs hides cannot be opened by its number either. */
	bad.config = 0;
	EXPECT_EQ(read_text(PMU_DIR "/node_events/events/local_hits") ? 0 : -EINVAL,
		  try_event(&bad, -1, cpu, -1));

	/* Whoever may not open a CPU-wide event may not open this one. */
	ASSERT_TRUE(become_nobody());
	EXPECT_EQ(try_event(&software, -1, cpu, -1), try_event(&good, -1, cpu, -1));
	good.exclude_kernel = 1;
	if (read_number("/proc/sys/kernel/perf_event_paranoid") > 0)
		EXPECT_EQ(-EACCES, try_event(&good, -1, cpu, -1));
}

TEST_HARNESS_MAIN

// SPDX-License-Identifier: GPL-2.0
/* The dram_* events count each byte once, on the socket whose memory holds it. */
#include <time.h>

#include "../kselftest_harness.h"
#include "pmu_chase.h"

#define MAX_COUNTERS	1024
#define CHASE_SECONDS	2

struct counter {
	const char *pmu;
	struct perf_event_attr attr;
	double scale;
	int cpu;
	int fd;
};

struct counters {
	struct counter at[MAX_COUNTERS];
	size_t count;
};

FIXTURE(dram) {
	struct counters reads, writes;
	bool apart;	/* If not, dram_bytes stands for both. */
	struct node nodes[2];
	int nr_nodes;
};

static int socket_of(int cpu)
{
	return read_number(CPU_DIR "/cpu%d/topology/physical_package_id", cpu);
}

static void add_event(struct __test_metadata *_metadata, struct counters *counters,
		      const char *path)
{
	const char *pmu = pmu_of_path(path), *scale = read_text("%s.scale", path);
	struct counter counter = { .pmu = pmu, .scale = scale ? atof(scale) : 0 };
	const char *unit = read_text("%s.unit", path);
	cpu_set_t cpus;

	ASSERT_TRUE(unit && !strcmp(unit, "B"));
	ASSERT_TRUE(named_event(&counter.attr, pmu, strrchr(path, '/') + 1));
	ASSERT_TRUE(read_cpu_list(&cpus, PMU_DIR "/%s/cpumask", pmu));
	counter.attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

	for (; counter.cpu < MAX_CPUS; counter.cpu++) {
		if (!CPU_ISSET(counter.cpu, &cpus))
			continue;
		ASSERT_LT(counters->count, MAX_COUNTERS);
		counters->at[counters->count++] = counter;
	}
}

/* The recipe: the event or its parts, on every PMU, on each CPU of its cpumask. */
static void find_counters(struct __test_metadata *_metadata, struct counters *counters,
			  const char *name)
{
	char pattern[PATH_MAX];
	glob_t found;
	size_t i;

	snprintf(pattern, sizeof(pattern), PMU_DIR "/*/events/%s{,.part*[0-9]}", name);
	if (glob(pattern, GLOB_BRACE, NULL, &found))
		return;
	for (i = 0; i < found.gl_pathc; i++)
		add_event(_metadata, counters, found.gl_pathv[i]);
	globfree(&found);
}

FIXTURE_SETUP(dram)
{
	find_counters(_metadata, &self->reads, "dram_read_bytes");
	self->apart = self->reads.count;
	if (!self->apart)
		find_counters(_metadata, &self->reads, "dram_bytes");
	find_counters(_metadata, &self->writes, self->apart ? "dram_write_bytes" : "dram_bytes");

	if (!self->reads.count)
		SKIP(return, "needs a PMU that counts DRAM traffic");
	if (getuid())
		SKIP(return, "needs root");
	ASSERT_EQ(self->reads.count, self->writes.count);

	self->nr_nodes = find_nodes(self->nodes);
	if (!self->nr_nodes)
		SKIP(return, "needs a node with CPUs and memory");
}

FIXTURE_TEARDOWN_PARENT(dram)
{
	if (model_is(""))
		model_release();
}

/* The length of a PMU's name without its number */
static size_t family_length(const char *pmu)
{
	return strcspn(pmu, "0123456789");
}

/* Two kinds of PMU for one controller would count its traffic twice. */
TEST_F(dram, one_kind_of_pmu_has_them)
{
	const char *first = self->reads.at[0].pmu;
	size_t i;

	for (i = 0; i < self->reads.count; i++) {
		EXPECT_EQ(0, strncmp(first, self->reads.at[i].pmu, family_length(first)));
		EXPECT_STREQ(self->reads.at[i].pmu, self->writes.at[i].pmu);
	}
}

static void start(struct __test_metadata *_metadata, struct counter *counter)
{
	counter->fd = open_event(&counter->attr, -1, counter->cpu, -1);
	ASSERT_GE(counter->fd, 0);
}

/* The bytes that it has counted, or would have if it had run all the time. */
static double finish(struct __test_metadata *_metadata, struct counter *counter)
{
	struct {
		uint64_t count, enabled, running;
	} value;

	ASSERT_EQ(sizeof(value), read(counter->fd, &value, sizeof(value)));
	ASSERT_GT(value.running, 0);
	close(counter->fd);
	return value.count * counter->scale * ((double)value.enabled / value.running);
}

/* The lines that @socket counts of @op. With one counter at a time, none is multiplexed. */
static int64_t count_op(struct __test_metadata *_metadata, struct counters *counters, int socket,
			const char *op)
{
	struct counter *counter;
	int64_t bytes = 0;

	for (counter = counters->at; counter < counters->at + counters->count; counter++) {
		if (socket_of(counter->cpu) != socket)
			continue;
		start(_metadata, counter);
		ASSERT_TRUE(inject(OP "%s", op));
		bytes += finish(_metadata, counter);
	}
	EXPECT_EQ(0, bytes % LINE_BYTES);
	return bytes / LINE_BYTES;
}

TEST_F(dram, injected_ops)
{
	static const struct {
		const char *op;
		int home, reads, writes;
	} ops[] = {
		{ "op=load src=l3 count=101", 0, 0, 0 },
		{ "op=load src=dram count=103", 0, 103, 0 },
		{ "op=store src=dram count=107", 0, 0, 107 },
		{ "op=load src=remote-dram count=109", 1, 109, 0 },
		{ "op=update src=remote-dram count=113", 1, 113, 113 },
	};
	size_t i;
	int node;

	if (!model_take())
		SKIP(return, "needs the register model");

	for (i = 0; i < ARRAY_SIZE(ops); i++) {
		for (node = 0; node < self->nr_nodes; node++) {
			int socket = socket_of(self->nodes[node].cpus[0]);
			bool at_home = socket == socket_of(self->nodes[ops[i].home].cpus[0]);
			int reads = at_home * ops[i].reads, writes = at_home * ops[i].writes;

			EXPECT_EQ(self->apart ? reads : reads + writes,
				  count_op(_metadata, &self->reads, socket, ops[i].op))
				TH_LOG("reads of node %d, for %s", node, ops[i].op);
			EXPECT_EQ(self->apart ? writes : reads + writes,
				  count_op(_metadata, &self->writes, socket, ops[i].op))
				TH_LOG("writes of node %d, for %s", node, ops[i].op);
		}
	}
}

/* The model's ops do not stand for the program's one to one, so it keeps its own count. */
static double bytes_read_on_model(int wanted)
{
	FILE *file = fopen(MODEL_DIR "/dram_bytes", "r");
	double bytes = 0;
	int node = -1;

	while (file && node != wanted && fscanf(file, "%d %lf %*f", &node, &bytes) == 2)
		;
	if (file)
		fclose(file);
	return bytes;
}

/* The first node's CPU reads the second node's memory, if there is one, a line a load. */
TEST_F_TIMEOUT(dram, pointer_chase, 600)
{
	const struct node *home = &self->nodes[self->nr_nodes - 1];
	size_t size = uncacheable_size(self->nodes[0].cpus[0]), i;
	double expected = 0, at_home = 0, elsewhere = 0, before;
	struct counters *reads = &self->reads;
	struct chase chase;
	time_t end;

	if (!HAVE_CHASE_LOOPS)
		SKIP(return, "needs x86-64");
	if (!fits_on_node(home->id, size))
		SKIP(return, "needs more memory on node %d", home->id);
	ASSERT_TRUE(pin_to_cpu(self->nodes[0].cpus[0]));
	ASSERT_TRUE(chase_create(&chase, home->id, size));

	for (i = 0; i < reads->count; i++)
		start(_metadata, &reads->at[i]);
	before = bytes_read_on_model(home->id);
	end = time(NULL) + CHASE_SECONDS;
	for (; time(NULL) < end; expected += CHASE_STEPS * LINE_BYTES)
		chase_loads(&chase);
	if (model_is(""))
		expected = bytes_read_on_model(home->id) - before;
	for (i = 0; i < reads->count; i++) {
		bool is_home = socket_of(reads->at[i].cpu) == socket_of(home->cpus[0]);

		*(is_home ? &at_home : &elsewhere) += finish(_metadata, &reads->at[i]);
	}

	TH_LOG("the loads read %.0f bytes; their socket counted %.0f, and the others %.0f",
	       expected, at_home, elsewhere);
	ASSERT_GT(expected, 0);
	EXPECT_TRUE(elsewhere < expected / 4);

	/* Caches serve some loads. A prefetcher may add a line, and a directory a write. */
	EXPECT_TRUE(at_home > expected / 2 && at_home < 4 * expected);

	/* The model has none of that, but its dram_bytes is multiplexed. */
	if (model_is("") && self->apart)
		EXPECT_TRUE(at_home > 0.98 * expected && at_home < 1.02 * expected);
}

TEST_HARNESS_MAIN

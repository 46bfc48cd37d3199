// SPDX-License-Identifier: GPL-2.0
/*
 * usage: open_attrs SEED COUNT
 *
 * Open COUNT seeded perf_event_attrs on every PMU, first as root and then as an
 * ordinary user, and print what the kernel says to each. A line is the request
 * as KEY=VALUE words, a tab, and "accepted" or the name of the error.
 *
 * The requests depend only on the seed and on the PMU's name, and not on what
 * else sysfs shows, so that the lines of two kernels can be compared.
 */
#include <err.h>

#include <linux/hw_breakpoint.h>

#include "../perf_events/pmu_sysfs.h"

#define PICK(array) ((array)[random() % ARRAY_SIZE(array)])
#define MAX_CONFIGS 16

/* Events that are worth trying on the PMUs whose names start with @prefix */
struct known_configs {
	const char *prefix;
	size_t count;
	uint64_t configs[MAX_CONFIGS];
};

static const struct known_configs known_configs[] = {
	/* Cycles, instructions, ops; loads, stores, fills and offcore requests of both vendors */
	{ "cpu",
	  16,
	  { 0x003c, 0x0076, 0x00c0, 0x00c1, 0x01cd, 0x02cd, 0x81d0, 0x82d0, 0x04d1, 0x01d3, 0x0843,
	    0x01b7, 0x012a, 0x8203, 0x05d0, 0x06d0 } },
	/* No option, cnt_ctl, l3missonly, and two periods in the event's own bits */
	{ "ibs_op", 6, { 0, 0, 1 << 19, 1 << 16, 0x1, 0x1000 } },
	{ "ibs_fetch", 5, { 0, 0, 1ULL << 57, 1ULL << 59, 0x1000 } },
	{ "hardware",
	  6,
	  { PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
	    PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
	    PERF_COUNT_HW_REF_CPU_CYCLES } },
	/* Reads and read misses of L1D, the last-level cache and the node */
	{ "hw_cache", 6, { 0x0, 0x10000, 0x2, 0x10002, 0x6, 0x10006 } },
	{ "uncore_iio_free_running", 2, { 0x10ff, 0x20ff } },
	{ "", 12, { 0, 1, 2, 3, 4, 5, 6, 7, 9, 0x0a, 0x3807, 0xff04 } },
};

/* Aligned to 16 or not, around the limits of IBS, and as people type them */
static const uint64_t periods[] = {
	1,	    2,	  15,	16,    17,     128,    143,	144,	    145,
	1000,	    4096, 5000, 65536, 100000, 100003, 2000003, 1ULL << 27, (1ULL << 31) + 1,
	1ULL << 48,
};

struct request {
	struct perf_event_attr attr;
	bool on_task;
	bool in_group;
	uint64_t new_period;
};

static bool one_in(unsigned int n)
{
	return !(random() % n);
}

static void pick_event(struct perf_event_attr *attr, const char *pmu)
{
	static const uint64_t values[] = { 1, 3, 30, 128, 0xfff, 0x1000, 0x10001, 1ULL << 63 };
	static uint64_t watched;
	const struct known_configs *known = known_configs;

	while (strncmp(pmu, known->prefix, strlen(known->prefix)))
		known++;
	attr->config = known->configs[random() % known->count];

	if (attr->type == PERF_TYPE_BREAKPOINT) {
		attr->bp_type = HW_BREAKPOINT_W;
		attr->bp_addr = (uintptr_t)&watched;
		attr->bp_len = sizeof(watched);
		return;
	}
	if (one_in(5))
		attr->config1 = PICK(values);
	if (one_in(20))
		attr->config2 = PICK(values);
}

static void pick_sampling(struct perf_event_attr *attr)
{
	static const uint64_t frequencies[] = { 1, 99, 1000, 4000 };
	static const uint64_t fields[] = {
		PERF_SAMPLE_IP,
		PERF_SAMPLE_TID,
		PERF_SAMPLE_TIME,
		PERF_SAMPLE_ADDR,
		PERF_SAMPLE_READ,
		PERF_SAMPLE_CALLCHAIN,
		PERF_SAMPLE_ID,
		PERF_SAMPLE_CPU,
		PERF_SAMPLE_PERIOD,
		PERF_SAMPLE_RAW,
		PERF_SAMPLE_REGS_USER,
		PERF_SAMPLE_STACK_USER,
		PERF_SAMPLE_WEIGHT,
		PERF_SAMPLE_DATA_SRC,
		PERF_SAMPLE_TRANSACTION,
		PERF_SAMPLE_REGS_INTR,
		PERF_SAMPLE_PHYS_ADDR,
		PERF_SAMPLE_DATA_PAGE_SIZE,
		PERF_SAMPLE_CODE_PAGE_SIZE,
		PERF_SAMPLE_WEIGHT_STRUCT,
	};
	/* AX; SP and IP; all the general registers; XMM0 */
	static const uint64_t regs[] = { 0x1, 0x180, 0xff0fff, 3ULL << 32 };

	attr->freq = one_in(4);
	attr->sample_period = attr->freq ? PICK(frequencies) : PICK(periods);
	attr->precise_ip = one_in(2) ? 1 + random() % 3 : 0;
	attr->wakeup_events = random() % 2;

	while (!one_in(3))
		attr->sample_type |= PICK(fields);
	if (attr->sample_type & PERF_SAMPLE_REGS_INTR)
		attr->sample_regs_intr = PICK(regs);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		attr->sample_regs_user = PICK(regs);
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		attr->sample_stack_user = one_in(2) ? 8192 : 65528;
}

/* Every event stays disabled, since a short period would flood the guest with NMIs. */
static void pick_request(struct request *request, const char *pmu, uint32_t type, bool root)
{
	struct perf_event_attr *attr = &request->attr;

	*request = (struct request){
		.attr = { .size = sizeof(*attr), .type = type, .disabled = 1 },
	};
	pick_event(attr, pmu);
	if (!one_in(4))
		pick_sampling(attr);

	/* An ordinary user can open little without exclude_kernel, or on a whole CPU. */
	attr->exclude_kernel = one_in(8) == root;
	request->on_task = root ? one_in(2) : !one_in(8);
	attr->exclude_user = one_in(16);
	attr->exclude_hv = one_in(16);
	attr->exclude_idle = one_in(16);
	attr->exclude_host = one_in(16);
	attr->exclude_guest = one_in(8);
	attr->inherit = one_in(4);
	attr->pinned = one_in(10);
	attr->exclusive = one_in(20);
	request->in_group = one_in(8);
	request->new_period = attr->sample_period && one_in(3) ? PICK(periods) : 0;
}

static void report(const char *call, const char *pmu, const struct request *request, int err)
{
	const struct perf_event_attr *attr = &request->attr;
	bool breakpoint = attr->type == PERF_TYPE_BREAKPOINT;

	printf("call=%s pmu=%s uid=%u on_task=%d in_group=%d", call, pmu, getuid(),
	       request->on_task, request->in_group);
	/* A breakpoint's config1 is an address, which differs from run to run. */
	printf(" config=%#llx config1=%#llx config2=%#llx", attr->config,
	       breakpoint ? 0 : attr->config1, attr->config2);
	printf(" freq=%d period=%llu new_period=%llu precise_ip=%d wakeup_events=%u", attr->freq,
	       attr->sample_period, (unsigned long long)request->new_period, attr->precise_ip,
	       attr->wakeup_events);
	printf(" sample_type=%#llx regs_intr=%#llx regs_user=%#llx stack_user=%u",
	       attr->sample_type, attr->sample_regs_intr, attr->sample_regs_user,
	       attr->sample_stack_user);
	printf(" exclude=%s%s%s%s%s%s", attr->exclude_user ? "u" : "",
	       attr->exclude_kernel ? "k" : "", attr->exclude_hv ? "h" : "",
	       attr->exclude_idle ? "I" : "", attr->exclude_host ? "H" : "",
	       attr->exclude_guest ? "G" : "");
	printf(" inherit=%d pinned=%d exclusive=%d\t%s\n", attr->inherit, attr->pinned,
	       attr->exclusive, err ? strerrorname_np(err) : "accepted");
}

static void try_request(const char *pmu, const struct request *request)
{
	struct perf_event_attr leader = {
		.size = sizeof(leader),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
		.inherit = request->attr.inherit,
	};
	int cpu = request->on_task ? -1 : pmu_cpu(pmu);
	pid_t pid = request->on_task ? 0 : -1;
	int group = request->in_group ? open_event(&leader, pid, cpu, -1) : -1;
	int fd = open_event(&request->attr, pid, cpu, group < 0 ? -1 : group);

	report("open", pmu, request, fd < 0 ? -fd : 0);
	if (fd >= 0 && request->new_period)
		report("ioctl", pmu, request,
		       ioctl(fd, PERF_EVENT_IOC_PERIOD, &request->new_period) ? errno : 0);
	close(fd);
	close(group);
}

static void try_pmu(const char *pmu, uint32_t type, unsigned int seed, unsigned int count)
{
	struct request request;
	const char *letter;

	for (letter = pmu; *letter; letter++)
		seed = 31 * seed + *letter;
	srandom(seed);

	while (count--) {
		pick_request(&request, pmu, type, !getuid());
		try_request(pmu, &request);
	}
}

/* What "perf record -e cycles:p -c PERIOD" asks for, whatever the seed is. */
static void try_precise_cycles(void)
{
	struct request request = {
		.attr = {
			.size		= sizeof(request.attr),
			.type		= PERF_TYPE_HARDWARE,
			.config		= PERF_COUNT_HW_CPU_CYCLES,
			.sample_type	= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
			.precise_ip	= 1,
			.disabled	= 1,
		},
		.on_task = true,
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(periods); i++) {
		request.attr.sample_period = periods[i];
		try_request("hardware", &request);
	}
}

static void try_all_pmus(unsigned int seed, unsigned int count)
{
	glob_t found;
	size_t i;

	try_precise_cycles();
	try_pmu("hardware", PERF_TYPE_HARDWARE, seed, count);
	try_pmu("hw_cache", PERF_TYPE_HW_CACHE, seed, count);

	if (glob(PMU_DIR "/*/type", 0, NULL, &found))
		errx(1, "there is no PMU under %s", PMU_DIR);
	for (i = 0; i < found.gl_pathc; i++) {
		char *pmu = pmu_of_path(found.gl_pathv[i]);
		const char *number = strrchr(pmu, '_');

		/* The first of several like PMUs stands for all. */
		if (!number || atoi(number + 1) == 0)
			try_pmu(pmu, read_number("%s", found.gl_pathv[i]), seed, count);
		free(pmu);
	}
	globfree(&found);
}

static unsigned int parse_number(const char *text)
{
	char *end;
	unsigned long number = strtoul(text, &end, 0);

	if (end == text || *end || number > UINT_MAX)
		errx(2, "\"%s\" is not a number", text);
	return number;
}

int main(int argc, char **argv)
{
	unsigned int seed, count;

	if (argc != 3)
		errx(2, "usage: open_attrs SEED COUNT");
	seed = parse_number(argv[1]);
	count = parse_number(argv[2]);
	if (getuid())
		errx(1, "needs root");

	try_all_pmus(seed, count);
	if (!become_nobody())
		err(1, "cannot become an ordinary user");
	try_all_pmus(seed, count);
	return 0;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * usage: forge [EVENT...]
 *
 * Writes a perf.data stream with the records that standard input lists, one a line:
 *
 *   TID INSTRUCTION ADDRESS LATENCY DATA_SRC FLAGS [KEY=NUMBER...]
 *   map START SIZE OFFSET PATH [KEY=NUMBER...]
 *   comm NAME [KEY=NUMBER...]
 *   exec NAME [KEY=NUMBER...]
 *   fork PARENT [KEY=NUMBER...]
 *   exit [KEY=NUMBER...]
 *   deferred COOKIE chain=WORD,... [KEY=NUMBER...]
 *   round
 *
 * The first form is a sample. The keys are pid (default 1), tid (the pid), period (1), event (0,
 * the first argument), cpu (0) and time (a millisecond after the line before). Process 1 starts
 * with anonymous memory from 0x1000000 to 2^40.
 *
 * With FORGE_NODES=N, the machine has N nodes of one CPU each. FORGE_BIT is what the file says
 * of the software PMU's caps/mem_access; "none" leaves that out. With FORGE_CHAINS set, samples
 * have the call chain that their key chain lists, whose user part may be deferred. With
 * FORGE_STOCK set, samples have the fields of an unpatched kernel, which perf reads too. They are
 * then exact, and FLAGS is not used.
 */
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE_MEM_ACCESS (1 << 25)
#define DEFER_CALLCHAIN_BIT 38
#define RECORD_CALLCHAIN_DEFERRED 22
#define RECORD_ATTR 64
#define RECORD_ROUND 68
#define RECORD_FEATURE 80
#define FEATURE_EVENT_NAMES 12
#define FEATURE_NUMA 14
#define FEATURE_PMU_CAPS 31
#define ROUND_LINES 4096
#define MILLISECOND 1000000

static struct {
	size_t size;
	char bytes[8192];
} body;

static struct perf_event_attr attr = {
	.type = PERF_TYPE_RAW,
	.size = sizeof(attr),
	.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
		       PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | SAMPLE_MEM_ACCESS,
	.sample_id_all = 1,
};

struct keys {
	uint64_t pid, tid, period, event, cpu, time;
};

static void add(const void *bytes, size_t size)
{
	if (size > sizeof(body.bytes) - body.size)
		abort();
	memcpy(body.bytes + body.size, bytes, size);
	body.size += size;
}

static void add_u32(uint64_t value)
{
	add(&(uint32_t){ (uint32_t)value }, sizeof(uint32_t));
}

static void add_u64(uint64_t value)
{
	add(&value, sizeof(value));
}

/* A text in a record of the kernel's ends with one to eight zeros. */
static void add_text(const char *text)
{
	add(text, strlen(text));
	add("\0\0\0\0\0\0\0", 8 - strlen(text) % 8);
}

/* A text in a header feature has its size before it. */
static void add_string(const char *text)
{
	add_u32(strlen(text) / 8 * 8 + 8);
	add_text(text);
}

static void end_record(uint32_t type, uint16_t misc)
{
	struct perf_event_header header = { .type = type, .misc = PERF_RECORD_MISC_USER | misc };

	add("\0\0\0\0\0\0\0", -body.size % 8);
	header.size = (uint16_t)(sizeof(header) + body.size);
	fwrite(&header, sizeof(header), 1, stdout);
	fwrite(body.bytes, body.size, 1, stdout);
	body.size = 0;
}

static void add_task(const struct keys *keys)
{
	add_u32(keys->pid);
	add_u32(keys->tid);
}

static void add_task_time_and_cpu(const struct keys *keys)
{
	add_task(keys);
	add_u64(keys->time);
	add_u64(keys->cpu);
}

static void end_with_trailer(uint32_t type, uint16_t misc, const struct keys *keys)
{
	add_task_time_and_cpu(keys);
	add_u64(1);
	end_record(type, misc);
}

static void write_events(size_t count, char *const *names)
{
	for (size_t i = 0; i < count; i++) {
		add(&attr, sizeof(attr));
		add_u64(i + 1);
		end_record(RECORD_ATTR, 0);
	}
	add_u64(FEATURE_EVENT_NAMES);
	add_u32(count);
	add_u32(sizeof(attr));
	for (size_t i = 0; i < count; i++) {
		add(&attr, sizeof(attr));
		add_u32(1);
		add_string(names[i]);
		add_u64(i + 1);
	}
	end_record(RECORD_FEATURE, 0);
}

static void write_nodes(unsigned long count)
{
	char cpus[24];

	add_u64(FEATURE_NUMA);
	add_u32(count);
	for (unsigned long node = 0; node < count; node++) {
		snprintf(cpus, sizeof(cpus), "%lu", node);
		add_u32(node);
		add_u64(0);
		add_u64(0);
		add_string(cpus);
	}
	end_record(RECORD_FEATURE, 0);
}

static void write_caps(const char *bit)
{
	add_u64(FEATURE_PMU_CAPS);
	add_u32(1);
	add_u32(1);
	add_string("mem_access");
	add_string(bit);
	add_string("software");
	end_record(RECORD_FEATURE, 0);
}

static uint64_t key_or(const char *line, const char *key, uint64_t otherwise)
{
	const char *at = strstr(line, key);

	return at ? strtoull(at + strlen(key), NULL, 0) : otherwise;
}

static const char *next_word(void)
{
	return strtok(NULL, "\n ") ?: "";
}

static uint64_t next_number(void)
{
	return strtoull(next_word(), NULL, 0);
}

static void write_task_record(uint32_t type, uint64_t parent, const struct keys *keys)
{
	add_u32(keys->pid);
	add_u32(parent);
	add_u32(keys->tid);
	add_u32(parent);
	add_u64(keys->time);
	end_with_trailer(type, 0, keys);
}

static void add_chain(char *list)
{
	size_t count_at = body.size;
	uint64_t count = 0;

	add_u64(count);
	for (; list && strchr("=,", *list) && *list; count++)
		add_u64(strtoull(list + 1, &list, 0));
	memcpy(body.bytes + count_at, &count, sizeof(count));
}

static void write_sample(const struct keys *keys, char *chain)
{
	bool is_stock = !(attr.sample_type & SAMPLE_MEM_ACCESS);

	add_u64(keys->event + 1);
	if (is_stock)
		add_u64(next_number());
	add_task(keys);
	add_u64(keys->time);
	if (is_stock)
		add_u64(next_number());
	add_u64(keys->cpu);
	add_u64(keys->period);
	if (attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		add_chain(chain);
	for (int i = 0; i < (is_stock ? 2 : 5); i++)
		add_u64(next_number());
	end_record(PERF_RECORD_SAMPLE, is_stock ? PERF_RECORD_MISC_EXACT_IP : 0);
}

static void write_line(char *line, struct keys *keys)
{
	char *chain = strstr(line, " chain=");
	const char *word;

	chain = chain ? strchr(chain, '=') : NULL;
	keys->pid = key_or(line, " pid=", 1);
	keys->tid = key_or(line, " tid=", keys->pid);
	keys->period = key_or(line, " period=", 1);
	keys->event = key_or(line, " event=", 0);
	keys->cpu = key_or(line, " cpu=", 0);
	keys->time = key_or(line, " time=", keys->time + MILLISECOND);
	word = strtok(line, "\n ");
	if (!word || *word == '#')
		return;
	if (!strcmp(word, "map")) {
		add_task(keys);
		for (int i = 0; i < 3; i++)
			add_u64(next_number());
		add_text(next_word());
		end_with_trailer(PERF_RECORD_MMAP, 0, keys);
	} else if (!strcmp(word, "comm") || !strcmp(word, "exec")) {
		add_task(keys);
		add_text(next_word());
		end_with_trailer(PERF_RECORD_COMM, *word == 'e' ? PERF_RECORD_MISC_COMM_EXEC : 0,
				 keys);
	} else if (!strcmp(word, "fork")) {
		write_task_record(PERF_RECORD_FORK, next_number(), keys);
	} else if (!strcmp(word, "exit")) {
		write_task_record(PERF_RECORD_EXIT, keys->pid, keys);
	} else if (!strcmp(word, "deferred")) {
		add_u64(next_number());
		add_chain(chain);
		end_with_trailer(RECORD_CALLCHAIN_DEFERRED, 0, keys);
	} else if (!strcmp(word, "round")) {
		end_record(RECORD_ROUND, 0);
	} else {
		keys->tid = strtoull(word, NULL, 0);
		write_sample(keys, chain);
	}
}

int main(int argc, char **argv)
{
	const char *nodes = getenv("FORGE_NODES"), *bit = getenv("FORGE_BIT") ?: "25";
	char line[4096] = "map 0x1000000 0xffff000000 0 //anon";
	struct keys keys = { 0 };
	size_t count = 0;

	if (getenv("FORGE_STOCK")) {
		attr.sample_type ^= SAMPLE_MEM_ACCESS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR |
				    PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
		attr.precise_ip = 2;
	}
	if (getenv("FORGE_CHAINS")) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		/* The flags follow read_format. */
		((uint8_t *)(&attr.read_format + 1))[DEFER_CALLCHAIN_BIT / 8] |=
			1 << DEFER_CALLCHAIN_BIT % 8;
	}
	fwrite("PERFILE2\20\0\0\0\0\0\0", 16, 1, stdout);
	if (argc > 1)
		write_events((size_t)argc - 1, argv + 1);
	else
		write_events(1, (char *[]){ "forged" });
	if (nodes)
		write_nodes(strtoul(nodes, NULL, 0));
	if (strcmp(bit, "none") != 0)
		write_caps(bit);
	do {
		write_line(line, &keys);
		if (++count % ROUND_LINES == 0)
			end_record(RECORD_ROUND, 0);
	} while (fgets(line, sizeof(line), stdin));
	return fflush(stdout) != 0;
}

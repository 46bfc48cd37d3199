// SPDX-License-Identifier: GPL-2.0
/*
 * Register model of the x86 PMUs: injected ops and register read-back.
 * See Documentation/ABI/testing/debugfs-pmusim.
 */
#include <linux/debugfs.h>
#include <linux/nodemask.h>
#include <linux/sched/task_stack.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/topology.h>

#include "sim.h"

#define MAX_LINE	512
#define LINE_BYTES	64

struct dentry *sim_debugfs_dir;

/* The index is a bitmap: 1 loads, 2 stores. */
static const char * const op_names[] = { "none", "load", "store", "update" };
static const char * const mode_names[] = { "kernel", "user" };

static const char * const source_names[SIM_NR_SOURCES] = {
	[SIM_L1]		= "l1",
	[SIM_FILL_BUFFER]	= "lfb",
	[SIM_L2]		= "l2",
	[SIM_L3]		= "l3",
	[SIM_PEER]		= "peer",
	[SIM_DRAM]		= "dram",
	[SIM_REMOTE_CACHE]	= "remote-cache",
	[SIM_REMOTE_DRAM]	= "remote-dram",
	[SIM_IO]		= "io",
	[SIM_UNCACHED]		= "uncached",
};

enum inject_key {
	KEY_IP = SIM_NR_RAW,
	KEY_ADDR,
	KEY_PHYS,
	KEY_LAT,
	KEY_COUNT,
	KEY_AX,
	KEY_DX,
	KEY_LATE,
	KEY_HOME,
	KEY_OP,
	KEY_SRC,
	KEY_MODE,
	NR_KEYS,
};

static const char * const key_names[NR_KEYS] = {
	[SIM_RAW_DATA]		= "data",
	[SIM_RAW_DATA2]		= "data2",
	[SIM_RAW_DATA3]		= "data3",
	[SIM_RAW_TARGET]	= "target",
	[SIM_RAW_DSE]		= "dse",
	[SIM_RAW_TSX]		= "tsx",
	[KEY_IP]		= "ip",
	[KEY_ADDR]		= "addr",
	[KEY_PHYS]		= "phys",
	[KEY_LAT]		= "lat",
	[KEY_COUNT]		= "count",
	[KEY_AX]		= "ax",
	[KEY_DX]		= "dx",
	[KEY_LATE]		= "late",
	[KEY_HOME]		= "home",
	[KEY_OP]		= "op",
	[KEY_SRC]		= "src",
	[KEY_MODE]		= "mode",
};

struct request {
	u64 values[NR_KEYS];
	unsigned int given;
};

static int parse_word(char *word, struct request *request)
{
	int key = match_string(key_names, NR_KEYS, strsep(&word, "="));
	int choice;

	if (key < 0 || !word || (request->given & BIT(key)))
		return -EINVAL;
	request->given |= BIT(key);

	switch (key) {
	case KEY_OP:
		choice = match_string(op_names, ARRAY_SIZE(op_names), word);
		break;
	case KEY_SRC:
		choice = match_string(source_names, ARRAY_SIZE(source_names), word);
		break;
	case KEY_MODE:
		choice = match_string(mode_names, ARRAY_SIZE(mode_names), word);
		break;
	default:
		return kstrtou64(word, 0, &request->values[key]);
	}

	request->values[key] = choice;
	return choice < 0 ? choice : 0;
}

static int parse_line(char *line, struct request *request)
{
	char *word;
	int err;

	while ((word = strsep(&line, " \t\n"))) {
		err = *word ? parse_word(word, request) : 0;
		if (err)
			return err;
	}
	if (!(request->given & BIT(KEY_IP)) || request->values[KEY_LAT] > SIM_MAX_LATENCY ||
	    request->values[KEY_COUNT] > U32_MAX ||
	    ((request->given & BIT(KEY_COUNT)) && !request->values[KEY_COUNT]))
		return -EINVAL;
	if (request->values[KEY_HOME] >= nr_node_ids || !node_online(request->values[KEY_HOME]))
		return -EINVAL;
	return 0;
}

static u64 value_or(const struct request *request, enum inject_key key, u64 otherwise)
{
	return request->given & BIT(key) ? request->values[key] : otherwise;
}

static void inject(const struct request *request)
{
	const u64 *values = request->values;
	struct sim_op op = {
		.regs		= *task_pt_regs(current),
		.ip		= values[KEY_IP],
		.addr		= values[KEY_ADDR],
		.phys		= values[KEY_PHYS],
		.latency	= values[KEY_LAT],
		.weight		= value_or(request, KEY_COUNT, 1),
		.raw_set	= request->given & GENMASK(SIM_NR_RAW - 1, 0),
		.source		= values[KEY_SRC],
		.load		= values[KEY_OP] & 1,
		.store		= values[KEY_OP] & 2,
		.has_addr	= request->given & BIT(KEY_ADDR),
		.user		= value_or(request, KEY_MODE, (s64)values[KEY_IP] >= 0),
		.late		= values[KEY_LATE],
		.injected	= true,
	};

	memcpy(op.raw, values, sizeof(op.raw));
	op.regs.ip = op.ip + 4;
	op.regs.ax = value_or(request, KEY_AX, op.regs.ax);
	op.regs.dx = value_or(request, KEY_DX, op.regs.dx);

	guard(irqsave)();
	op.home = numa_node_id();
	if (op.source == SIM_REMOTE_DRAM)
		op.home = next_node_in(op.home, node_online_map);
	op.home = value_or(request, KEY_HOME, op.home);
	sim_retire(&op, op.user && !op.late ? task_pt_regs(current) : NULL);
}

static ssize_t inject_write(struct file *file, const char __user *buf, size_t size, loff_t *pos)
{
	struct request request = { };
	char *line;
	int err;

	if (size > MAX_LINE)
		return -EINVAL;

	line = memdup_user_nul(buf, size);
	if (IS_ERR(line))
		return PTR_ERR(line);
	err = parse_line(line, &request);
	kfree(line);
	if (err)
		return err;

	inject(&request);
	return size;
}

static const struct file_operations inject_fops = {
	.write	= inject_write,
	.llseek	= noop_llseek,
};

static int msrs_show(struct seq_file *file, void *unused)
{
	const struct sim_msr *run;
	unsigned int i;
	int cpu;

	for_each_online_cpu(cpu) {
		for (run = sim_msrs; run->name; run++) {
			if (run->flags & SIM_MSR_ABSENT)
				continue;

			for (i = 0; i < run->count; i++) {
				u32 msr = run->base + i * run->stride;
				const struct sim_reg *reg = sim_reg_of(cpu, msr);

				seq_printf(file, "%d 0x%x 0x%llx 0x%llx %s\n", cpu, msr,
					   READ_ONCE(reg->value), READ_ONCE(reg->last_set),
					   run->name);
			}
		}
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(msrs);

static int dram_bytes_show(struct seq_file *file, void *unused)
{
	int node;

	for_each_online_node(node)
		seq_printf(file, "%d %llu %llu\n", node, sim_dram_lines(node, false) * LINE_BYTES,
			   sim_dram_lines(node, true) * LINE_BYTES);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(dram_bytes);

void __init sim_debugfs_init(void)
{
	struct dentry *dir = debugfs_create_dir("pmusim", NULL);

	sim_debugfs_dir = dir;
	debugfs_create_bool("derive", 0600, dir, &sim_derive);
	debugfs_create_file("dram_bytes", 0400, dir, NULL, &dram_bytes_fops);
	debugfs_create_file("inject", 0200, dir, NULL, &inject_fops);
	debugfs_create_file("msrs", 0400, dir, NULL, &msrs_fops);
}

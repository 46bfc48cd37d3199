/* SPDX-License-Identifier: GPL-2.0 */
/* Drive the register model; see Documentation/ABI/testing/debugfs-pmusim. */
#ifndef PMU_MODEL_H
#define PMU_MODEL_H

#include "pmu_sysfs.h"

#define MODEL_DIR	"/sys/kernel/debug/pmusim"

/* The instruction and the data of most injected ops. */
#define OP_IP		0x401230ULL
#define OP_ADDR		0x7f0012345678ULL
#define OP		"ip=0x401230 addr=0x7f0012345678 "
#define KERNEL_IP	0xffffffff81234560ULL
#define KERNEL_ADDR	0xffff888012345678ULL

static int model_fd = -1;

static inline bool model_is(const char *prefix)
{
	const char *cpu = read_text("/sys/kernel/pmusim/cpu");

	return cpu && !strncmp(cpu, prefix, strlen(prefix));
}

static inline bool model_is_amd(void)
{
	return model_is("zen");
}

/* From Golden Cove on, PEBS has the latency of the instruction and of the cache. */
static inline bool model_splits_latency(void)
{
	return model_is("sapphirerapids") || model_is("alderlake") || model_is("diamondrapids");
}

static inline bool model_is_e_core(int cpu)
{
	return model_is("alderlake") && pmu_serves("cpu_atom", cpu);
}

static inline const char *model_core_pmu(int cpu)
{
	if (!model_is("alderlake"))
		return "cpu";
	return model_is_e_core(cpu) ? "cpu_atom" : "cpu_core";
}

/* An ordinary sampling event for CPU 0. Both vendors have this code for instructions. */
static inline struct perf_event_attr model_instructions(void)
{
	struct perf_event_attr attr = pmu_attr(model_core_pmu(0));

	attr.config = 0xc0;
	attr.sample_period = 0x4000;
	return attr;
}

/* Leave only injected ops, on CPU 0. False if there is no model, or no root. */
static inline bool model_take(void)
{
	model_fd = open(MODEL_DIR "/inject", O_WRONLY);
	return model_fd >= 0 && write_text(MODEL_DIR "/derive", "0") && pin_to_cpu(0);
}

static inline void model_release(void)
{
	write_text(MODEL_DIR "/derive", "1");
}

static inline bool inject(const char *format, ...)
{
	char line[512];
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	return write(model_fd, line, length) == length;
}

/* A register of CPU 0, by the way that works on hardware too. ~0 if it faults. */
static inline uint64_t read_msr(uint32_t msr)
{
	int fd = open("/dev/cpu/0/msr", O_RDONLY);
	uint64_t value;

	if (pread(fd, &value, sizeof(value), msr) != sizeof(value))
		value = ~0ULL;
	close(fd);
	return value;
}

/* May the tests change sysctls and take CPUs offline? */
static inline bool may_disturb(void)
{
	return !getuid() && (model_is("") || getenv("PERF_SELFTESTS_DISTURB"));
}

static inline bool set_online(int cpu, bool online)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), CPU_DIR "/cpu%d/online", cpu);
	return write_text(path, online ? "1" : "0");
}

#endif /* PMU_MODEL_H */

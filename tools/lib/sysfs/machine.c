// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* What sysfs says of the machine outside its PMUs: the CPU, the register model, tracepoints. */
#include <stdio.h>
#include <string.h>

#include "common/text.h"
#include "sysfs/file.h"

const char *evsrc_system_simulated(struct evsrc_system *system)
{
	struct sysfs_file file;

	if (!system->model_read && !sysfs_read(system, &file, "kernel/pmusim/cpu"))
		system->model = file.text;
	system->model_read = true;
	return system->model;
}

static unsigned int hex_after(const char *text, const char *key)
{
	const char *at = strstr(text, key);
	char digits[5] = "";
	uint64_t value;

	if (at)
		snprintf(digits, sizeof(digits), "%.4s", at + strlen(key));
	return text_to_u64(digits, 16, &value) ? 0 : (unsigned int)value;
}

/* The file reads "cpu:type:x86,ven0002fam0019mod0011:feature:,0000,0001". */
const struct cpu_model *system_cpu(struct evsrc_system *system)
{
	struct sysfs_file file;

	if (!system->cpu_read && !sysfs_read(system, &file, "devices/system/cpu/modalias"))
		system->cpu = (struct cpu_model){
			.is_intel = strstr(file.text, "x86,ven0000"),
			.is_amd = strstr(file.text, "x86,ven0002"),
			.is_virtual = strstr(file.text, "x86,") && strstr(file.text, ",009F"),
			.has_pebs = strstr(file.text, "x86,") && strstr(file.text, ",006C"),
			.family = hex_after(file.text, "fam"),
			.model = hex_after(file.text, "mod"),
		};
	system->cpu_read = true;
	return &system->cpu;
}

int system_tracepoint(struct evsrc_system *system, const char *group, const char *name,
		      uint64_t *id)
{
	struct sysfs_file file;
	int ret = sysfs_read(system, &file, "kernel/tracing/events/%s/%s/id", group, name);

	if (ret == -ENOENT)
		ret = sysfs_read(system, &file, "kernel/debug/tracing/events/%s/%s/id", group,
				 name);
	return ret ? ret : text_to_u64(file.text, 10, id);
}

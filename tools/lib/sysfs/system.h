/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
#ifndef SYSFS_SYSTEM_H
#define SYSFS_SYSTEM_H

#include "common/error.h"
#include "common/array.h"

struct pmu;
struct topology;
struct translator;

/* All zero on a CPU that is not x86. */
struct cpu_model {
	bool is_intel;
	bool is_amd;
	bool is_virtual;
	bool has_pebs;
	unsigned int family;
	unsigned int model;
};

struct evsrc_system {
	struct pool pool;
	const char *root;
	void (*on_notice)(enum evsrc_level level, const char *text, void *ctx);
	void *ctx;
	unsigned int users;
	ARRAY(uint64_t) noticed;
	bool pmus_listed;
	ARRAY(struct pmu *) pmus;
	struct topology *topology;
	bool cpu_read;
	struct cpu_model cpu;
	bool model_read;
	const char *model;
	struct translator *translator;
};

/* Takes a reference to @system, or opens a default one. evsrc_system_close() drops it. */
struct evsrc_system *system_get(struct evsrc_system *system, struct evsrc_error *err);

/* The same notice is given once. */
void system_notice(struct evsrc_system *system, enum evsrc_level level, const char *format, ...)
	__printf(3, 4);

const struct cpu_model *system_cpu(struct evsrc_system *system);

/* A tracepoint's config. Returns 0 or a negative errno. */
int system_tracepoint(struct evsrc_system *system, const char *group, const char *name,
		      uint64_t *id);

#endif

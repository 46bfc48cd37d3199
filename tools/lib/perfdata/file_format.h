/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* perf.data, as tools/perf/Documentation/perf.data-file-format.txt describes it. */
#ifndef PERFDATA_FILE_FORMAT_H
#define PERFDATA_FILE_FORMAT_H

#include "records/task_records.h"

#define FILE_MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" */
#define FILE_FEATURES 256
#define PIPE_HEADER_SIZE 16

struct file_section {
	uint64_t offset;
	uint64_t size;
};

/* After the data comes a section for each bit of features, and then what those point to. */
struct file_header {
	uint64_t magic;
	uint64_t size;
	uint64_t attr_size; /* of an attr and the section of its ids */
	struct file_section attrs;
	struct file_section data;
	struct file_section unused;
	uint64_t features[FILE_FEATURES / 64];
};

enum file_feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_ARCH = 6,
	FEATURE_NR_CPUS = 7,
	FEATURE_CPU_DESCRIPTION = 8,
	FEATURE_CPU_ID = 9,
	FEATURE_EVENT_NAMES = 12,
	FEATURE_NUMA = 14,
	FEATURE_PMU_TYPES = 16,
	FEATURE_AUX_TRACE = 18,
	FEATURE_STAT = 19,
	FEATURE_DIRECTORY = 24,
	FEATURE_CORE_PMU_CAPS = 28,
	FEATURE_CLOCK_DATA = 29,
	FEATURE_PMU_CAPS = 31,
	FEATURE_EVSRC_CPU_TIME = 240, /* ours; perf passes over it */
};

/* FEATURE_BUILD_ID is a list of these, each with a path after it. */
struct build_id_entry {
	struct perf_event_header header;
	int32_t pid;
	uint8_t id[BUILD_ID_SIZE], size, reserved[3];
} __attribute__((packed));

/* In its misc field. */
#define BUILD_ID_HAS_SIZE (1 << 15)

/* The records that perf makes itself. */
enum file_record {
	RECORD_FIRST_OF_PERF = 64,
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_ROUND = 68,
	RECORD_AUX_TRACE = 71,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

/*
 * The attrs of our files have this in sig_data, which means nothing without
 * sigtrap: a mark, the version of our use of the format, and the samples' origin.
 */
#define STORED_MARK UINT64_C(0x6576737263000000) /* "evsrc" */
#define STORED_MARK_MASK UINT64_C(0xffffffffff000000)
#define STORED_VERSION 1
#define STORED_VERSION_SHIFT 16
#define STORED_SIMULATED BIT_ULL(8)
#define STORED_ORIGIN_MASK 0xff
/* In the misc field of PERF_RECORD_LOST: these were changes, and not samples. */
#define STORED_LOST_CHANGES PERF_RECORD_MISC_MMAP_DATA
#define SIMULATED_PREFIX "simulated "

#endif

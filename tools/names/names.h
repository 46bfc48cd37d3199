/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The object behind the public calls. */
#ifndef NAMES_NAMES_H
#define NAMES_NAMES_H

#include "names/code.h"
#include "names/heap/preload.h"
#include "names/heap/sites.h"
#include "names/objects/lookup.h"

#define CACHED_INSTRUCTIONS 16384

/* It holds until a task or a mapping changes. */
struct cached_instruction {
	uint64_t address;
	uint64_t generation; /* 0 in an unused entry */
	pid_t pid;
	enum {
		ROUTINE_UNKNOWN,
		ROUTINE_NONE,
		ROUTINE_LEAF,
		ROUTINE_WITH_FRAME
	} routine;
	const struct evsrc_pc *code; /* or NULL */
	struct extent extent; /* of its last data address */
};

/* What evsrc_names_code() and evsrc_names_data() have worked out. Its memory is that of the codes. */
struct descriptions {
	struct hash codes; /* by pc */
	struct hash paths; /* by variable and offset */
	struct evsrc_data data; /* the last answer */
	uint64_t jit_read_at;
};

struct evsrc_names {
	struct modules modules;
	struct code_table codes;
	struct object_table objects;
	struct regions regions;
	struct descriptions descriptions;
	struct preload preload;
	struct heap *heap; /* or NULL */
	struct sites sites;
	struct jit jit;
	struct evsrc_sampler_opts
		handlers; /* the caller's, of which only the functions and ctx count */
	struct evsrc_naming_status status;
	bool has_sampler;
	struct evsrc_sampling_info info; /* the sampler's, which outlives it here */
	const struct evsrc_sampler *sampler; /* to be used only from its handlers */
	uint64_t generation;
	struct cached_instruction cache[CACHED_INSTRUCTIONS];
};

#endif

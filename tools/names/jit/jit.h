/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Names for the code that processes compile while they run. */
#ifndef NAMES_JIT_JIT_H
#define NAMES_JIT_JIT_H

#include "names/modules/modules.h"

struct jit_process;

/* Zeroed but for modules, it is empty. Its memory is theirs. */
struct jit {
	struct modules *modules;
	struct hash by_pid; /* the latest process of each */
	struct hash start_times; /* by pid, where we saw the process start */
	ARRAY(struct jit_process *) processes;
};

/* Whether @mapping is code that may have been made at run time. */
bool mapping_is_generated(const struct evsrc_mapping *mapping);

void jit_change(struct jit *jit, const struct evsrc_change *change);

/* The module for such code at @address, at the time of @sample. NULL if out of memory. */
struct module *jit_module(struct jit *jit, const struct evsrc_sample *sample, uint64_t address);

/* As evsrc_names_is_ambiguous(). */
bool jit_is_ambiguous(const struct jit *jit, const struct evsrc_sample *sample);

/* As evsrc_names_update(). */
void jit_update(struct jit *jit);

/* Ends all processes, since the next recording may have others with their ids. */
void jit_end_recording(struct jit *jit);

void jit_release(struct jit *jit);

#endif

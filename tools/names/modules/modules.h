/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* From a mapping of a process to its module. NULL always means that memory ran out. */
#ifndef NAMES_MODULES_MODULES_H
#define NAMES_MODULES_MODULES_H

#include "names/modules/module.h"

/* Zeroed, it is empty. Fill in its context before use. */
struct modules {
	struct module_context context;
	ARRAY(struct module *) list;
	struct hash paths;
	struct hash identities; /* lists of them, by the address of a path */
	struct hash by_mapping; /* a cache, by the mapping's id */
	struct hash roots; /* of containers: their paths, by device and inode */
	struct hash roots_by_pid;
	ARRAY(int) folder_fds;
	struct module *kernel; /* of the current recording */
	size_t recording; /* how many have ended */
};

/* @mapping is one of the process of @sample. */
struct module *modules_of_mapping(struct modules *modules, const struct evsrc_mapping *mapping,
				  const struct evsrc_sample *sample);
struct module *modules_kernel(struct modules *modules);

/* For code that has no file. @name is in brackets. */
struct module *modules_placeholder(struct modules *modules, const char *name);

void modules_change(struct modules *modules, const struct evsrc_change *change);

/* A module that has no file yet. @path must outlive it. */
struct module *modules_add(struct modules *modules, enum evsrc_module_kind kind, const char *path);

/* Opens a folder until the release. Returns its descriptor, or -1 with errno set. */
int modules_hold_folder(struct modules *modules, const char *path);

/* Call it between two recordings. False if memory ran out. */
bool modules_end_recording(struct modules *modules);

void modules_release(struct modules *modules);

/* Whether @mapping is private or shared memory with no file behind it. */
bool mapping_is_anonymous(const struct evsrc_mapping *mapping);

#endif

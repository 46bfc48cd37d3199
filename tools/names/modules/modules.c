// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * One file may be known by several identities: /proc/PID/maps gives an inode, and the kernel's
 * records give a build id. Each identity is verified once, and all that lead to the same file
 * share one module.
 */
#include "names/modules/modules.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "allocs/log.h"
#include "common/text.h"
#include "names/modules/binary_files.h"

#define MAX_CACHED_MAPPINGS 16384

struct identity {
	struct evsrc_mapping mapping; /* the first that had it */
	struct module *module;
	size_t recording; /* in which it was verified */
	struct identity *next; /* of the same path */
};

bool mapping_is_anonymous(const struct evsrc_mapping *mapping)
{
	const char *path = mapping->path;

	return !*path || !strcmp(path, "//anon") || text_after(path, "[anon") ||
	       text_after(path, "/anon_hugepage") || text_after(path, "/dev/zero");
}

struct module *modules_add(struct modules *modules, enum evsrc_module_kind kind, const char *path)
{
	struct module *module = pool_alloc(&modules->context.pool, sizeof(*module));
	const char *slash = strrchr(path, '/');

	if (!module || !array_add(&modules->context.pool, &modules->list, module))
		return NULL;
	module->pub = (struct evsrc_module){ .kind = kind,
					     .path = path,
					     .name = slash ? slash + 1 : path };
	module->pub.is_ours = !strcmp(module->pub.name, ALLOCS_LIBRARY);
	module->context = &modules->context;
	module->root = modules->context.symfs ?: "";
	return module;
}

int modules_hold_folder(struct modules *modules, const char *path)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || array_add(&modules->context.pool, &modules->folder_fds, fd))
		return fd;
	close(fd);
	return -1;
}

static bool has_same_file(struct module *module, const struct mapped_file *file)
{
	uint8_t ours[BUILD_ID_SIZE] = { 0 }, theirs[BUILD_ID_SIZE] = { 0 };
	const struct watched_file *own = &module->files[0];

	if (!module->elf || !module_is_intact(module))
		return false;
	if (elf_read_build_id(own->fd, ours) && elf_read_build_id(file->fd, theirs))
		return !memcmp(ours, theirs, sizeof(ours));
	return own->status.st_dev == file->status.st_dev &&
	       own->status.st_ino == file->status.st_ino;
}

/* A container's files may be needed after its processes have gone, so its root is held open. */
static void note_root(struct modules *modules, pid_t pid, pid_t tid)
{
	struct pool *pool = &modules->context.pool;
	struct stat ours, theirs;
	char path[32], *root;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/root", (int)tid);
	if (stat(path, &theirs) || stat("/", &ours))
		return;
	hash_remove(&modules->roots_by_pid, (uint64_t)pid, 0);
	if (ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino)
		return;
	root = hash_get(&modules->roots, theirs.st_dev, theirs.st_ino);
	if (!root) {
		fd = modules_hold_folder(modules, path);
		root = fd < 0 ? NULL : pool_printf(pool, "/proc/self/fd/%d", fd);
	}
	if (root && hash_put(pool, &modules->roots, theirs.st_dev, theirs.st_ino, root))
		hash_put(pool, &modules->roots_by_pid, (uint64_t)pid, 0, root);
}

void modules_change(struct modules *modules, const struct evsrc_change *change)
{
	char *inherited = hash_get(&modules->roots_by_pid, (uint64_t)change->parent_pid, 0);
	/* The mappings of a process that was there first have no time. */
	bool is_first = change->kind == EVSRC_CHANGE_MAP && !change->time &&
			change->mapping->prot & PROT_EXEC;

	if (modules->context.recorded_at)
		return;
	if (is_first || change->kind == EVSRC_CHANGE_EXEC)
		note_root(modules, change->pid, change->tid);
	else if (change->kind == EVSRC_CHANGE_FORK && inherited)
		hash_put(&modules->context.pool, &modules->roots_by_pid, (uint64_t)change->pid, 0,
			 inherited);
	else if (change->kind == EVSRC_CHANGE_FORK)
		hash_remove(&modules->roots_by_pid, (uint64_t)change->pid, 0);
}

/* @others are the identities that the mapping's path has had so far. */
static struct module *open_module(struct modules *modules, const struct evsrc_mapping *mapping,
				  const struct evsrc_sample *sample, const struct identity *others)
{
	struct file_query query = { .mapping = mapping, .mapped_at = modules->context.recorded_at };
	bool is_vdso = !strcmp(mapping->path, "[vdso]");
	struct mapped_file file;
	struct module *module;
	const char *problem, *doubt = NULL, *root = NULL;

	if (mapping->path[0] != '/' && !is_vdso)
		return modules_add(modules, EVSRC_MODULE_PLACEHOLDER, mapping->path);
	if (!query.mapped_at) {
		query.pid = sample->pid;
		query.tid = sample->tid;
		query.mapped_at = clock_to_realtime(sample->time);
		note_root(modules, sample->pid, sample->tid);
		root = hash_get(&modules->roots_by_pid, (uint64_t)sample->pid, 0);
	} else if (mapping->inode && sample->time) {
		/* A copy of a recording has a later time than the recording had. */
		query.mapped_at =
			min(query.mapped_at, sample->time + modules->context.info->realtime_offset);
	}
	problem = open_binary(&modules->context, root, &file, &query, &doubt);
	for (; !problem && others; others = others->next) {
		if (has_same_file(others->module, &file)) {
			close(file.fd);
			return others->module;
		}
	}
	module = modules_add(modules, EVSRC_MODULE_FILE, mapping->path);
	if (problem) {
		if (module)
			module->pub.problem = pool_strdup(&modules->context.pool, problem) ?:
						      "out of memory";
		return module;
	}
	if (module)
		module->pub.doubt = doubt;
	if (module && root && !*module->root)
		module->root = root;
	if (module)
		return module_set_file(module, file.fd, &file.status) ? module : NULL;
	close(file.fd);
	return NULL;
}

static bool is_same_identity(const struct evsrc_mapping *a, const struct evsrc_mapping *b)
{
	return a->inode == b->inode && a->dev_major == b->dev_major &&
	       a->dev_minor == b->dev_minor && a->build_id_size == b->build_id_size &&
	       !memcmp(a->build_id, b->build_id, a->build_id_size);
}

/* With no build id, a file is verified by its age, and each recording has a date of its own. */
static bool is_verified(const struct modules *modules, const struct identity *identity)
{
	return identity->recording == modules->recording || identity->mapping.build_id_size ||
	       identity->module->pub.kind != EVSRC_MODULE_FILE;
}

static struct module *find_by_identity(struct modules *modules, const struct evsrc_mapping *mapping,
				       const struct evsrc_sample *sample)
{
	struct pool *pool = &modules->context.pool;
	const char *path = hash_intern(pool, &modules->paths, mapping->path);
	struct identity *first = hash_get(&modules->identities, (uintptr_t)path, 0), *identity;
	struct module *earlier = NULL;

	for (identity = first; identity && !earlier; identity = identity->next) {
		if (!is_same_identity(&identity->mapping, mapping))
			continue;
		if (is_verified(modules, identity))
			return identity->module;
		earlier = identity->module;
	}
	identity = pool_alloc(pool, sizeof(*identity));
	if (!path || !identity)
		return NULL;
	*identity = (struct identity){ .mapping = *mapping,
				       .recording = modules->recording,
				       .next = first };
	identity->mapping.path = path;
	identity->module = open_module(modules, &identity->mapping, sample, first);
	if (earlier && earlier->pub.problem && identity->module && identity->module->pub.problem)
		identity->module = earlier;
	if (!identity->module ||
	    !hash_put(pool, &modules->identities, (uintptr_t)path, 0, identity))
		return NULL;
	return identity->module;
}

struct module *modules_of_mapping(struct modules *modules, const struct evsrc_mapping *mapping,
				  const struct evsrc_sample *sample)
{
	struct pool *pool = &modules->context.pool;
	struct hash *cache = &modules->by_mapping;
	struct module *module = hash_get(cache, mapping->id, 0);

	if (module)
		return module;
	if (cache->count >= MAX_CACHED_MAPPINGS)
		hash_clear(pool, cache);
	module = find_by_identity(modules, mapping, sample);
	return module && hash_put(pool, cache, mapping->id, 0, module) ? module : NULL;
}

struct module *modules_placeholder(struct modules *modules, const char *name)
{
	return find_by_identity(modules, &(struct evsrc_mapping){ .path = name },
				&(struct evsrc_sample){ 0 });
}

static bool is_same_kernel(const struct evsrc_sampling_info *a, const struct evsrc_sampling_info *b)
{
	return a->kernel_text == b->kernel_text &&
	       !strcmp(a->kernel_build_id ?: "", b->kernel_build_id ?: "");
}

struct module *modules_kernel(struct modules *modules)
{
	for (size_t i = 0; !modules->kernel && i < modules->list.count; i++) {
		struct module *module = modules->list.at[i];

		if (module->kernel_info &&
		    is_same_kernel(module->kernel_info, modules->context.info))
			modules->kernel = module;
	}
	if (modules->kernel)
		return modules->kernel;
	modules->kernel = modules_add(modules, EVSRC_MODULE_KERNEL, "[kernel]");
	if (modules->kernel)
		modules->kernel->kernel_info = modules->context.info;
	return modules->kernel;
}

bool modules_end_recording(struct modules *modules)
{
	struct pool *pool = &modules->context.pool;

	/* The kernel's symbols may be read only later, when the context tells of another one. */
	if (modules->kernel) {
		const struct evsrc_sampling_info *copy =
			pool_memdup(pool, modules->kernel->kernel_info, sizeof(*copy));

		if (!copy)
			return false;
		modules->kernel->kernel_info = copy;
	}
	modules->kernel = NULL;
	modules->recording++;
	hash_clear(pool, &modules->by_mapping);
	return true;
}

void modules_release(struct modules *modules)
{
	array_for_each(module, &modules->list)
		module_close(*module);
	array_for_each(fd, &modules->folder_fds)
		close(*fd);
	pool_release(&modules->context.pool);
}

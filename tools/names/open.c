// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Opening the names, and joining them to a sampler. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/error.h"
#include "common/opts.h"
#include "names/names.h"
#include "names/unwind/unwind.h"

/* The log of allocations is read often, while it is still in cache. */
#define LOG_EVERY_MS 5

/* libdwfl takes only an absolute path with no colon, and a descriptor gives any folder one. */
static int set_folder(struct modules *modules, const char **path, const char *folder,
		      struct evsrc_error *err)
{
	int fd;

	if (!folder)
		return 0;
	fd = modules_hold_folder(modules, folder);
	if (fd < 0)
		return fail(err, last_error(), "cannot open the folder %s: %s", folder,
			    strerror(errno));
	*path = pool_printf(&modules->context.pool, "/proc/self/fd/%d", fd);
	return *path ? 0 : fail_memory(err);
}

static int follow_allocations(struct evsrc_names *names, const struct evsrc_names_opts *opts,
			      struct evsrc_error *err)
{
	struct pool *pool = &names->modules.context.pool;
	const char **allocators = pool_calloc(pool, opts->nr_allocators, sizeof(*allocators));
	int ret = allocators ? preload_open(&names->preload, err) : fail_memory(err);

	for (size_t i = 0; !ret && i < opts->nr_allocators; i++) {
		allocators[i] = pool_strdup(pool, opts->allocators[i]);
		ret = allocators[i] ? 0 : fail_memory(err);
	}
	if (ret)
		return ret;
	names->heap = heap_open(names->preload.log);
	names->sites =
		(struct sites){ .modules = &names->modules,
				.heap = names->heap,
				.named = { .names = allocators, .count = opts->nr_allocators } };
	return names->heap ? 0 : fail_memory(err);
}

static int set_up(struct evsrc_names *names, const struct evsrc_names_opts *user_opts,
		  struct evsrc_error *err)
{
	struct module_context *context = &names->modules.context;
	struct evsrc_names_opts opts;
	int ret = opts_copy(&opts, sizeof(opts), user_opts, err);

	names->jit.modules = &names->modules;
	context->debug_dir = SYSTEM_DEBUG_DIR;
	context->info = &names->info;
	context->use_debuginfod = opts.debuginfod;
	evsrc_names_clear(names);
	if (!ret)
		ret = set_folder(&names->modules, &context->debug_dir, opts.debug_dir, err);
	if (!ret)
		ret = set_folder(&names->modules, &context->symfs, opts.symfs, err);
	return ret || !opts.allocs ? ret : follow_allocations(names, &opts, err);
}

struct evsrc_names *evsrc_names_open(const struct evsrc_names_opts *opts, struct evsrc_error *err)
{
	struct evsrc_names *names = calloc(1, sizeof(*names));
	int ret = names ? set_up(names, opts, err) : fail_memory(err);

	if (!ret)
		return names;
	evsrc_names_close(names);
	errno = -ret;
	return NULL;
}

void evsrc_names_close(struct evsrc_names *names)
{
	if (!names)
		return;
	evsrc_names_clear(names);
	heap_close(names->heap);
	preload_close(&names->preload);
	jit_release(&names->jit);
	modules_release(&names->modules);
	free(names);
}

/* A file tells of its kernel in records, which come before the samples that need them. */
static void note_kernel(struct evsrc_names *names)
{
	const struct evsrc_sampling_info *info = evsrc_sampler_info(names->sampler);

	names->info.kernel_text = info->kernel_text;
	names->info.kernel_is_running = info->kernel_is_running;
	names->info.realtime_offset = info->realtime_offset;
	names->info.realtime_error_ns = info->realtime_error_ns;
	if (info->kernel_build_id && !names->info.kernel_build_id)
		names->info.kernel_build_id =
			pool_strdup(&names->modules.context.pool, info->kernel_build_id);
}

static int on_sample(const struct evsrc_sample *sample, void *state)
{
	struct evsrc_names *names = state;

	if (names->sampler)
		note_kernel(names);
	return names->handlers.on_sample(sample, names->handlers.ctx);
}

static void on_loss(enum evsrc_loss kind, uint64_t count, void *state)
{
	const struct evsrc_names *names = state;

	names->handlers.on_loss(kind, count, names->handlers.ctx);
}

static void on_change(const struct evsrc_change *change, void *state)
{
	struct evsrc_names *names = state;

	if (names->sampler)
		note_kernel(names);
	names->generation++;
	if (change->kind == EVSRC_CHANGE_EXEC ||
	    (change->kind == EVSRC_CHANGE_FORK && change->pid != change->parent_pid))
		regions_forget_process(&names->regions, change->pid);
	modules_change(&names->modules, change);
	jit_change(&names->jit, change);
	if (names->heap)
		heap_on_change(names->heap, change);
	if (names->handlers.on_change)
		names->handlers.on_change(change, names->handlers.ctx);
}

static void unwind(const struct evsrc_sample *sample, const struct evsrc_user_state *user,
		   struct evsrc_chain *chain, void *names)
{
	unwind_chain(&((struct evsrc_names *)names)->codes, sample, user, chain);
}

static bool find_block(const struct evsrc_sample *sample, uint64_t address,
		       struct evsrc_block *block, void *names)
{
	return sites_find_block(&((struct evsrc_names *)names)->sites, sample, address, block);
}

static void after_poll(uint64_t time, void *state)
{
	struct evsrc_names *names = state;

	if (names->heap)
		heap_advance(names->heap, time);
	if (names->handlers.after_poll)
		names->handlers.after_poll(time, names->handlers.ctx);
}

/* In nanoseconds of CLOCK_REALTIME, and never 0. A pipe may be written for as long as we read it. */
static uint64_t time_written(const char *path)
{
	struct stat status;
	int error = strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status);

	if (error || !S_ISREG(status.st_mode))
		return UINT64_MAX;
	return timespec_ns(status.st_mtim) ?: 1;
}

static int check_opts(const struct evsrc_names *names, const struct evsrc_sampler_opts *opts,
		      struct evsrc_error *err)
{
	if (names->has_sampler && !(opts->input && names->modules.context.recorded_at))
		return refuse(err, "these names have a sampler already; open others for this one");
	if (opts->delivery == EVSRC_IN_THREAD)
		return refuse(
			err, "names cannot be looked up in a signal handler; use EVSRC_BACKGROUND");
	if (opts->unwind || opts->find_block)
		return refuse(err, "the names supply unwind and find_block themselves");
	if (names->heap &&
	    (opts->input || (opts->target != EVSRC_TARGET_COMMAND &&
			     opts->target != EVSRC_TARGET_SYSTEM && !opts->cpus && !opts->nodes)))
		return refuse(
			err,
			"allocations can be followed only in a command that is opened after the names");
	return 0;
}

/* Process ids, mapping ids and the kernel's address mean something else in the next file. */
static int end_recording(struct evsrc_names *names, struct evsrc_error *err)
{
	jit_end_recording(&names->jit);
	regions_end_recording(&names->regions);
	if (!modules_end_recording(&names->modules))
		return fail_memory(err);
	names->info = (struct evsrc_sampling_info){ 0 };
	names->sampler = NULL;
	names->generation++;
	return 0;
}

struct evsrc_sampler *evsrc_names_open_sampler(struct evsrc_names *names,
					       const struct evsrc_sampler_opts *user_opts,
					       struct evsrc_error *err)
{
	struct evsrc_sampler *sampler;
	struct evsrc_sampler_opts opts;

	if (opts_copy(&opts, sizeof(opts), user_opts, err) || check_opts(names, &opts, err))
		return NULL;
	if (names->has_sampler && end_recording(names, err))
		return NULL;
	names->handlers = opts;
	names->modules.context.recorded_at = opts.input ? time_written(opts.input) : 0;
	opts.size = sizeof(opts);
	opts.ctx = names;
	opts.on_sample = opts.on_sample ? on_sample : NULL;
	opts.on_loss = opts.on_loss ? on_loss : NULL;
	opts.on_change = on_change;
	opts.unwind = opts.call_chains ? unwind : NULL;
	opts.find_block = names->heap ? find_block : NULL;
	opts.after_poll = names->heap || opts.after_poll ? after_poll : NULL;
	if (names->heap && (!opts.max_delay_ms || opts.max_delay_ms > LOG_EVERY_MS))
		opts.max_delay_ms = LOG_EVERY_MS;
	sampler = evsrc_sampler_open(&opts, err);
	names->has_sampler |= !!sampler;
	if (sampler && opts.input) {
		names->sampler = sampler;
		note_kernel(names);
	}
	return sampler;
}

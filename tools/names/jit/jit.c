// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A jitdump has the time of each function, so it is asked first. A perf map has none. While the
 * process runs we read the map at each poll, and so know when each line came. Java writes its map
 * only at its end, so all files are read once more before names are shown.
 */
#include "names/jit/jit.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"
#include "names/jit/formats.h"
#include "names/jit/start_time.h"

/* A file's time comes from a clock that lags by up to a tick. */
#define FILE_CLOCK_LAG_NS (10 * NSEC_PER_MSEC)
/* A map that was written this long after a recording may be that of a later process. */
#define LATE_MAP_NS (60 * NSEC_PER_SEC)

struct jit_process {
	pid_t pid;
	pid_t own_pid; /* as it knows itself, in its container */
	uint64_t started_at; /* on CLOCK_REALTIME; 0 if unknown */
	const char *advice;
	int tmp_fd; /* its own /tmp while it runs; else -1 */
	int dump_fd; /* or -1 */
	bool has_dump;
	bool has_map;
	bool map_is_late;
	int map_error; /* of the last try to open it; ESTALE if it is older than the process */
	uint64_t read_at; /* when its files were last read, or 0 */
	struct jit_cursor map, dump;
	struct jit_functions functions;
};

bool mapping_is_generated(const struct evsrc_mapping *mapping)
{
	if (!(mapping->prot & PROT_EXEC) || mapping->build_id_size)
		return false;
	return mapping_is_anonymous(mapping) || !strcmp(mapping->path, "[heap]") ||
	       (text_after(mapping->path, "/memfd:") && mapping->is_shared);
}

static bool is_live(const struct jit *jit)
{
	return !jit->modules->context.recorded_at;
}

/* The last number of "NSpid:" in its status. */
static pid_t find_own_pid(pid_t pid)
{
	char path[32], line[256];
	FILE *status;

	snprintf(path, sizeof(path), "/proc/%d/status", (int)pid);
	status = fopen(path, "re");
	while (status && fgets(line, sizeof(line), status))
		if (text_after(line, "NSpid:\t"))
			pid = (pid_t)strtol(strrchr(line, '\t'), NULL, 10);
	if (status)
		fclose(status);
	return pid;
}

static struct jit_process *get_process(struct jit *jit, pid_t pid, pid_t tid)
{
	struct jit_process *process = hash_get(&jit->by_pid, (uint64_t)pid, 0);
	struct pool *pool = &jit->modules->context.pool;
	char path[48];

	if (process)
		return process;
	process = pool_alloc(pool, sizeof(*process));
	if (!process)
		return NULL;
	*process = (struct jit_process){ .pid = pid,
					 .own_pid = pid,
					 .tmp_fd = -1,
					 .dump_fd = -1,
					 .functions.modules = jit->modules };
	if (!array_add(pool, &jit->processes, process) ||
	    !hash_put(pool, &jit->by_pid, (uint64_t)pid, 0, process))
		return NULL;
	process->map.is_final = !is_live(jit);
	if (is_live(jit)) {
		snprintf(path, sizeof(path), "/proc/%d/root/tmp", (int)tid);
		process->tmp_fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
		process->own_pid = find_own_pid(pid);
	}
	process->started_at =
		process_start_time(&jit->modules->context, pid,
				   (uintptr_t)hash_get(&jit->start_times, (uint64_t)pid, 0));
	return process;
}

/* Looks below @root, which may be NULL, and then at @path itself. */
static int open_below(const char *root, const char *path, struct stat *status)
{
	char whole[PATH_MAX] = "";
	int fd;

	text_append(whole, sizeof(whole), "%s%s", root ?: "", path);
	fd = file_open_regular(whole, status);
	return fd < 0 && root ? file_open_regular(path, status) : fd;
}

/* Nothing removes these files, so a map may be that of another process with the same pid. */
static int check_age(const struct jit *jit, struct jit_process *process, int fd,
		     const struct stat *status)
{
	uint64_t modified_at, recorded_at = jit->modules->context.recorded_at;

	if (fd < 0)
		return fd;
	modified_at = timespec_ns(status->st_mtim);
	process->map_is_late = recorded_at && modified_at > recorded_at &&
			       modified_at - recorded_at > LATE_MAP_NS;
	if (modified_at + FILE_CLOCK_LAG_NS >= process->started_at)
		return fd;
	close(fd);
	return -ESTALE;
}

/* Returns a descriptor or a negative errno. */
static int open_map(const struct jit *jit, struct jit_process *process)
{
	const char *symfs = jit->modules->context.symfs;
	struct stat status;
	char path[64];
	int fd = -1;

	if (process->tmp_fd >= 0) {
		snprintf(path, sizeof(path), "/proc/self/fd/%d/perf-%d.map", process->tmp_fd,
			 (int)process->own_pid);
		fd = file_open_regular(path, &status);
	}
	if (fd < 0 && symfs) {
		snprintf(path, sizeof(path), "%s/tmp/perf-%d.map", symfs, (int)process->pid);
		fd = file_open_regular(path, &status);
		/* The date of a copy says nothing. */
		if (fd >= 0 && !is_live(jit))
			return fd;
	}
	if (fd < 0) {
		snprintf(path, sizeof(path), "/tmp/perf-%d.map", (int)process->pid);
		fd = file_open_regular(path, &status);
	}
	return check_age(jit, process, fd, &status);
}

/* What is new came after the last reading, and the last line came when the file was modified. */
static struct jit_window window_of(const struct jit *jit, const struct jit_process *process, int fd)
{
	struct jit_window window = { .latest = UINT64_MAX };
	uint64_t modified_at;
	struct stat status;

	if (fstat(fd, &status))
		return window;
	window.size = status.st_size;
	if (!is_live(jit))
		return window;
	window.earliest = window.modified_at = process->read_at;
	window.latest = clock_now();
	modified_at = timespec_ns(status.st_mtim) -
		      min(timespec_ns(status.st_mtim), clock_to_realtime(0));
	/* Any other date was set by hand, or by another clock. */
	if (modified_at + FILE_CLOCK_LAG_NS >= window.earliest && modified_at <= window.latest) {
		window.modified_at = max(modified_at, window.earliest);
		window.latest = min(window.latest, modified_at + FILE_CLOCK_LAG_NS);
	}
	return window;
}

/* Takes over @fd, which may be negative. */
static void read_file(const struct jit *jit, struct jit_process *process, int fd, bool is_dump)
{
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	struct jit_window window;

	if (!file) {
		if (fd >= 0)
			close(fd);
		return;
	}
	window = window_of(jit, process, fd);
	rewind(file);
	if (is_dump)
		jitdump_read(file, &process->dump, &window, &process->functions);
	else
		perf_map_read(file, &process->map, &window, &process->functions);
	fclose(file);
}

static void read_files(const struct jit *jit, struct jit_process *process)
{
	uint64_t now = is_live(jit) ? clock_now() : UINT64_MAX;

	if (process->has_dump)
		read_file(jit, process, fcntl(process->dump_fd, F_DUPFD_CLOEXEC, 0), true);
	if (!process->dump.has_functions || (process->dump.is_cut && process->map.is_final)) {
		int fd = open_map(jit, process);

		process->has_map |= fd >= 0;
		process->map_error = fd < 0 ? -fd : 0;
		process->functions.only_fills_gaps = process->dump.has_functions;
		read_file(jit, process, fd, false);
	}
	process->read_at = now;
}

/* A runtime maps its jitdump, so that profilers learn of it. */
static void take_dump(struct jit *jit, const struct evsrc_change *change)
{
	struct jit_process *process = get_process(jit, change->pid, change->tid);
	struct stat status;
	char root[32];

	if (!process || process->has_dump)
		return;
	snprintf(root, sizeof(root), "/proc/%d/root", (int)change->tid);
	process->dump_fd = open_below(is_live(jit) ? root : jit->modules->context.symfs,
				      change->mapping->path, &status);
	process->has_dump = process->dump_fd >= 0;
}

static void close_files(struct jit_process *process)
{
	if (process->tmp_fd >= 0)
		close(process->tmp_fd);
	if (process->dump_fd >= 0)
		close(process->dump_fd);
	process->tmp_fd = -1;
	process->dump_fd = -1;
}

static void end_process(struct jit *jit, pid_t pid)
{
	struct jit_process *process = hash_remove(&jit->by_pid, (uint64_t)pid, 0);

	if (!process)
		return;
	process->map.is_final = true;
	if (process->functions.module)
		read_files(jit, process);
	close_files(process);
	process->read_at = UINT64_MAX;
}

void jit_change(struct jit *jit, const struct evsrc_change *change)
{
	bool is_start = change->kind == EVSRC_CHANGE_EXEC ||
			(change->kind == EVSRC_CHANGE_FORK && change->pid != change->parent_pid);

	if (change->kind == EVSRC_CHANGE_MAP &&
	    !fnmatch("*/jit-[0-9]*.dump", change->mapping->path, 0))
		take_dump(jit, change);
	if (is_start || (change->kind == EVSRC_CHANGE_EXIT && change->tid == change->pid)) {
		end_process(jit, change->pid);
		hash_remove(&jit->start_times, (uint64_t)change->pid, 0);
	}
	if (is_start && change->time)
		hash_put(&jit->modules->context.pool, &jit->start_times, (uint64_t)change->pid, 0,
			 (void *)(uintptr_t)change->time);
}

static const char *advice_for(const struct evsrc_sample *sample)
{
	struct evsrc_sample main_thread = *sample;
	const char *comm;

	main_thread.tid = main_thread.pid;
	comm = evsrc_sample_comm(&main_thread) ?: "";
	if (text_after(comm, "node"))
		return "start node with --perf-basic-prof";
	if (text_after(comm, "java"))
		return "start java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or run \"jcmd PID Compiler.perfmap\"";
	return "node writes one with --perf-basic-prof, Java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, and .NET with DOTNET_PerfMapEnabled=1";
}

struct module *jit_module(struct jit *jit, const struct evsrc_sample *sample, uint64_t address)
{
	struct jit_process *process = get_process(jit, sample->pid, sample->tid);
	struct jit_function *function;

	if (!process)
		return NULL;
	if (!process->advice)
		process->advice = advice_for(sample);
	if (!process->read_at || sample->time > process->read_at)
		read_files(jit, process);
	function = jit_functions_find(&process->functions, address, sample->time);
	return jit_functions_module(&process->functions, function);
}

bool jit_is_ambiguous(const struct jit *jit, const struct evsrc_sample *sample)
{
	const struct jit_process *process = hash_get(&jit->by_pid, (uint64_t)sample->pid, 0);

	return process &&
	       jit_functions_are_ambiguous(&process->functions, sample->instr_addr, sample->time);
}

static const char *fault_of(const struct jit_cursor *cursor)
{
	if (cursor->has_bad_entry)
		return "is damaged, or of another format";
	if (cursor->is_cut)
		return "is cut short";
	return cursor->has_functions ? "has no function at their addresses" : "is empty";
}

static void explain_unnamed(const struct jit_process *process, char *text, size_t size)
{
	int pid = (int)process->own_pid;

	if (process->functions.is_capped)
		text_append(text, size, "process %d has compiled more functions than evsrc keeps",
			    pid);
	else if (process->has_dump && (process->dump.has_functions || !process->has_map))
		text_append(text, size, "the jitdump of process %d %s", pid,
			    fault_of(&process->dump));
	else if (process->has_map)
		text_append(text, size, "/tmp/perf-%d.map %s", pid, fault_of(&process->map));
	else if (process->map_error == ESTALE)
		text_append(text, size,
			    "/tmp/perf-%d.map is older than the process, and so is not its own; %s",
			    pid, process->advice);
	else if (process->map_error != ENOENT)
		text_append(text, size, "cannot read /tmp/perf-%d.map: %s", pid,
			    process->map_error == ENODEV ? "it is no regular file" :
							   strerror(process->map_error));
	else
		text_append(text, size, "there is no /tmp/perf-%d.map; %s", pid, process->advice);
}

static void set_caveats(const struct jit_process *process, struct module *module)
{
	struct pool *pool = &module->context->pool;
	char problem[512] = "";

	explain_unnamed(process, problem, sizeof(problem));
	if (!module->pub.problem || strcmp(module->pub.problem, problem) != 0)
		module->pub.problem = pool_strdup(pool, problem);
	if (process->map_is_late && !module->pub.doubt)
		module->pub.doubt = pool_printf(
			pool,
			"/tmp/perf-%d.map was written long after the recording, perhaps by a later process",
			(int)process->pid);
}

void jit_update(struct jit *jit)
{
	array_for_each(each, &jit->processes) {
		struct jit_process *process = *each;
		struct module *module = process->functions.module;

		if (!module)
			continue;
		if (process->read_at != UINT64_MAX)
			read_files(jit, process);
		jit_functions_publish(&process->functions);
		set_caveats(process, module);
	}
}

void jit_end_recording(struct jit *jit)
{
	array_for_each(process, &jit->processes)
		end_process(jit, (*process)->pid);
	hash_clear(&jit->modules->context.pool, &jit->start_times);
}

void jit_release(struct jit *jit)
{
	array_for_each(process, &jit->processes)
		close_files(*process);
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "os/descriptors.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"
#include "os/explain.h"
#include "os/processes.h"
#include "planning/sampling.h"

/* How often to start over when the target makes threads while we attach. */
#define ATTACH_ATTEMPTS 8
/* The kernel's clock for events may lag ours by this and a hundredth. */
#define OFFLINE_SLACK_NS (100 * NSEC_PER_MSEC)

static void close_from(struct descriptors *set, size_t first)
{
	while (set->list.count > first)
		close(set->list.at[--set->list.count].fd);
}

void descriptors_close(struct descriptors *set)
{
	close_from(set, 0);
	pool_release(&set->pool);
	memset(&set->list, 0, sizeof(set->list));
	set->failures = NULL;
	set->enabled_at = 0;
	set->enabled_before = 0;
}

/* These happen in the kernel alone, so without it they would read as a false zero. */
static bool is_kernel_only(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT ||
	       (attr->type == PERF_TYPE_SOFTWARE &&
		(attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		 attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		 attr->config == ABI_SW_CGROUP_SWITCHES));
}

static int open_attr(const union attr *attr, pid_t tid, int cpu, int group_fd)
{
	long fd = syscall(SYS_perf_event_open, attr, tid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

/* Asks with a software event, which no PMU's own rules can refuse. */
static bool kernel_lacks(uint64_t read_format, uint64_t sample_type, bool build_id)
{
	union attr attr = { .perf = { .read_format = read_format, .sample_type = sample_type } };
	int fd;

	attr.perf.size = ATTR_SIZE;
	attr.perf.type = PERF_TYPE_SOFTWARE;
	attr.perf.config = PERF_COUNT_SW_DUMMY;
	attr.perf.exclude_kernel = 1;
	attr.build_id = build_id;
	fd = open_attr(&attr, 0, -1, -1);
	if (fd >= 0)
		close(fd);
	return fd == -EINVAL;
}

/* Gives up one thing that the user did not ask for. False if nothing is left. */
static bool fall_back(struct event *event, pid_t tid, int cpu, int code)
{
	struct perf_event_attr *attr = &event->attr.perf;
	bool invalid = code == -EINVAL || code == -EOPNOTSUPP;

	if (code == -EACCES && tid >= 0 && !event->privilege_given && !attr->exclude_kernel &&
	    !is_kernel_only(attr))
		return plan_exclude_kernel(event);
	/* Before Linux 6.6, Arm's cores take no PMU in a generic event. The CPU implies it. */
	if (code == -ENOENT && cpu >= 0 && attr->config >> ABI_PMU_TYPE_SHIFT &&
	    (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE)) {
		attr->config = (uint32_t)attr->config;
		return true;
	}
	if (!invalid)
		return false;
	if (attr->read_format & ABI_FORMAT_LOST && kernel_lacks(ABI_FORMAT_LOST, 0, false))
		attr->read_format &= ~ABI_FORMAT_LOST;
	else if (event->attr.build_id && kernel_lacks(0, 0, true))
		event->attr.build_id = 0;
	else if (attr->sample_type & ABI_SAMPLE_WEIGHT_STRUCT &&
		 kernel_lacks(0, ABI_SAMPLE_WEIGHT_STRUCT, false))
		attr->sample_type ^= ABI_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
	else if (attr->sample_type & ABI_SAMPLE_DATA_PAGE_SIZE &&
		 kernel_lacks(0, ABI_SAMPLE_DATA_PAGE_SIZE, false))
		attr->sample_type &= ~ABI_SAMPLE_DATA_PAGE_SIZE;
	else if (attr->exclude_guest && !event->guest_given &&
		 (!event->most_precise || attr->precise_ip < 3))
		attr->exclude_guest = 0;
	else if (event->most_precise && attr->precise_ip)
		attr->precise_ip--;
	else
		return false;
	return true;
}

/* The first descriptor of an event settles its attr. Returns the descriptor or an error. */
static int open_first(struct evsrc_system *system, struct event *event, pid_t tid, int cpu,
		      int group_fd)
{
	struct event tried = *event;
	int first = open_attr(&tried.attr, tid, cpu, group_fd), fd = first;

	while (fd < 0 && fall_back(&tried, tid, cpu, fd))
		fd = open_attr(&tried.attr, tid, cpu, group_fd);
	if (fd < 0) {
		/* Denied even without the kernel: that is what to explain. */
		if (fd == -EACCES)
			event->attr.perf.exclude_kernel = tried.attr.perf.exclude_kernel;
		return fd == -EINVAL ? first : fd;
	}
	tried.user_only |= tried.attr.perf.exclude_kernel && !event->attr.perf.exclude_kernel;
	if (tried.user_only)
		system_notice(
			system, tried.kernel_is_optional ? EVSRC_VERBOSE : EVSRC_NOTICE,
			"user space only: perf_event_paranoid keeps this user out of the kernel");
	*event = tried;
	return fd;
}

static size_t count_needed(const struct evsrc_plan *plan, const struct tasks *tasks)
{
	size_t needed = 0;

	for (size_t i = 0; i < plan->events.list.count; i++)
		needed += plan->places[i].list.count *
			  (plan->places[i].cpu_wide ? 1 : tasks->ids.count);
	return needed;
}

/* Opens a group for one task in one place. On failure, *@failed is the member. */
static int open_members(struct descriptors *set, struct descriptor at, bool settled, size_t *failed)
{
	struct events *events = &set->plan->events;
	const struct cpu_slot *slot = &set->plan->places[at.event].list.at[at.place];
	int cpu = slot->cpu, group_fd = -1;

	for (size_t end = events_group_end(events, at.event); at.event < end; at.event++) {
		struct event *event = &events->list.at[at.event];
		union attr attr = plan_attr_in_slot(event, slot);

		*failed = at.event;
		/* An attr that names its node is this slot's alone, so it settles nothing. */
		at.fd = settled || slot->names_node ?
				open_attr(&attr, at.tid, cpu, group_fd) :
				open_first(events->system, event, at.tid, cpu, group_fd);
		if (at.fd < 0)
			return at.fd;
		if (!array_add(&set->pool, &set->list, at)) {
			close(at.fd);
			return -ENOMEM;
		}
		if (group_fd < 0)
			group_fd = at.fd;
	}
	return 0;
}

static int open_group(struct descriptors *set, size_t leader, const struct tasks *tasks,
		      struct evsrc_error *err)
{
	struct evsrc_plan *plan = set->plan;
	const struct cpu_slots *places = &plan->places[leader];
	size_t first = set->list.count, failed = leader;
	struct descriptor at = { .event = leader };
	int ret = 0;

	for (size_t task = 0; task < (places->cpu_wide ? 1 : tasks->ids.count); task++) {
		size_t before = set->list.count;

		at.tid = places->cpu_wide ? -1 : tasks->ids.at[task];
		if (at.tid && at.tid == set->except_tid)
			continue;
		for (at.place = 0, ret = 0; !ret && at.place < places->list.count; at.place++)
			ret = open_members(set, at, set->list.count > first, &failed);
		if (ret != -ESRCH && ret)
			break;
		/* A thread may exit at any time. */
		if (ret)
			close_from(set, before);
	}
	if (!ret || (ret == -ESRCH && set->list.count > first))
		return 0;
	close_from(set, first);
	if (ret == -EMFILE || ret == -ENFILE)
		return explain_descriptors(count_needed(plan, tasks), ret, err);
	if (ret == -ESRCH && plan->target.nr_pids)
		at.tid = *plan->target.pids;
	return explain_open(plan->system, &plan->events.list.at[failed], at.tid,
			    places->list.at[at.place - 1].cpu, ret, err);
}

static int open_groups(struct descriptors *set, const struct tasks *tasks, struct evsrc_error *err)
{
	const struct events *events = &set->plan->events;
	size_t end;

	for (size_t leader = 0; leader < events->list.count; leader = end) {
		struct evsrc_error cause;
		const char *failure = events->list.at[leader].problem;
		int ret = failure ? 0 : open_group(set, leader, tasks, &cause);

		if (ret && (!set->keep_going || ret == -EMFILE || ret == -ENFILE || ret == -ESRCH))
			return error_pass(err, &cause);
		if (ret) {
			failure = pool_strdup(&set->pool, cause.message);
			if (!failure)
				return fail_memory(err);
		}
		end = events_group_end(events, leader);
		for (size_t i = leader; i < end; i++)
			set->failures[i] = failure;
	}
	return 0;
}

static int list_tasks(struct descriptors *set, struct tasks *tasks, struct evsrc_error *err)
{
	const struct target *target = &set->plan->target;
	bool has_threads = target->kind == EVSRC_TARGET_PROCESS ||
			   (target->kind == EVSRC_TARGET_COMMAND && set->running);
	pid_t first = target->nr_pids ? *target->pids : 0;
	struct tasks family = { 0 };
	int ret;

	*tasks = (struct tasks){ 0 };
	if (!has_threads)
		return array_add(&set->pool, &tasks->ids, first) ? 0 : fail_memory(err);
	ret = target_processes(&set->pool, target, set->whole_family || target->children, &family);
	array_for_each(pid, &set->known.ids)
		if (!ret && !tasks_have(&family, *pid) && !array_add(&set->pool, &family.ids, *pid))
			ret = -ENOMEM;
	for (size_t i = 0; (!ret || ret == -ESRCH) && i < family.ids.count; i++)
		ret = proc_threads(&set->pool, family.ids.at[i], tasks);
	if (ret && ret != -ESRCH)
		return fail(err, ret, "cannot list the threads of process %d: %s", (int)first,
			    strerror(-ret));
	if (!tasks->ids.count)
		return fail(err, -ESRCH, "process %d does not exist, or has just exited",
			    (int)first);
	return 0;
}

int descriptors_try_again(const struct descriptors *set, size_t most)
{
	struct descriptors trial = { .plan = set->plan,
				     .whole_family = set->whole_family,
				     .known = set->known,
				     .running = set->running,
				     .except_tid = set->except_tid };
	struct evsrc_error ignored;
	struct tasks tasks;
	int ret = list_tasks(&trial, &tasks, &ignored);

	if (!ret)
		ret = count_needed(set->plan, &tasks) > most ?
			      -EMFILE :
			      descriptors_open(&trial, false, &ignored);
	descriptors_close(&trial);
	return ret;
}

static bool has_new(const struct tasks *now, const struct tasks *before)
{
	array_for_each(tid, &now->ids)
		if (!tasks_have(before, *tid))
			return true;
	return false;
}

int descriptors_open(struct descriptors *set, bool on_exec, struct evsrc_error *err)
{
	struct evsrc_plan *plan = set->plan;
	enum evsrc_target kind = plan->target.kind;
	struct tasks tasks, again;
	int ret;

	for (size_t i = 0; i < plan->events.list.count; i++) {
		struct perf_event_attr *attr = &plan->events.list.at[i].attr.perf;
		bool follows = !plan->places[i].cpu_wide;

		attr->disabled = plan->events.list.at[i].leader == i;
		attr->inherit = follows && kind != EVSRC_TARGET_THREAD;
		attr->enable_on_exec = attr->disabled && follows && on_exec &&
				       kind == EVSRC_TARGET_COMMAND && !set->running;
	}
	set->failures = pool_calloc(&set->pool, plan->events.list.count, sizeof(*set->failures));
	ret = set->failures ? list_tasks(set, &tasks, err) : fail_memory(err);

	/*
	 * A thread that is born meanwhile may or may not have inherited the events.
	 * Attaching to it could count it twice, so start over.
	 */
	for (int attempt = 1; !ret; attempt++) {
		ret = open_groups(set, &tasks, err);
		if (ret || list_tasks(set, &again, NULL) || !has_new(&again, &tasks))
			break;
		if (attempt == ATTACH_ATTEMPTS) {
			system_notice(
				plan->system, EVSRC_NOTICE,
				"the target keeps starting threads or processes; one that started just now may be missed");
			break;
		}
		close_from(set, 0);
		tasks = again;
	}
	if (ret)
		descriptors_close(set);
	return ret;
}

/* Disabling goes in the opposite order, so that a later group is never on without an earlier. */
int descriptors_enable(struct descriptors *set, bool enable)
{
	int ret = 0;

	set->enabled_before = descriptors_enabled_ns(set);
	set->enabled_at = 0;
	for (size_t i = 0; i < set->list.count; i++) {
		const struct descriptor *at = &set->list.at[enable ? i : set->list.count - 1 - i];
		const struct event *event = &set->plan->events.list.at[at->event];

		if (event->leader != at->event ||
		    (enable && event->attr.perf.enable_on_exec && !set->running))
			continue;
		if (ioctl(at->fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0))
			ret = -errno;
	}
	if (enable)
		set->enabled_at = clock_now();
	return ret;
}

uint64_t descriptors_enabled_ns(const struct descriptors *set)
{
	return set->enabled_before + (set->enabled_at ? clock_now() - set->enabled_at : 0);
}

void descriptors_check_online(const struct descriptors *set, const struct descriptor *at,
			      uint64_t enabled_ns, uint64_t expected_ns)
{
	const struct event *event = &set->plan->events.list.at[at->event];
	int cpu = set->plan->places[at->event].list.at[at->place].cpu;

	if (at->tid >= 0 || enabled_ns + OFFLINE_SLACK_NS + expected_ns / 100 >= expected_ns)
		return;
	/* The kernel moves such an event to another CPU of its unit, while there is one. */
	if (event->pmu && event->pmu->has_cpumask)
		system_notice(
			set->plan->system, EVSRC_NOTICE,
			"CPU %d went offline with all that share its counters of %s; their counts since are missing",
			cpu, event->name);
	else
		system_notice(set->plan->system, EVSRC_NOTICE,
			      "CPU %d went offline; what it has done since is missing", cpu);
}

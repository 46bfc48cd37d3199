// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "os/explain.h"

#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/proc.h"
#include "sysfs/quirks.h"

#define PARANOID "perf_event_paranoid"

struct attempt {
	struct evsrc_system *system;
	const struct event *event;
	pid_t pid;
	int code;
	struct evsrc_error *err;
};

#define because(a, format, ...) \
	fail((a)->err, (a)->code, "cannot open %s: " format, (a)->event->name, ##__VA_ARGS__)

/* The kernel itself answers a call with no attr and unknown flags with EINVAL. */
static bool seccomp_blocks_perf(void)
{
	return proc_status(getpid(), "Seccomp", 0) == 2 &&
	       syscall(SYS_perf_event_open, NULL, 0, -1, -1, ~0UL) < 0 && errno != EINVAL;
}

static int needs_level(const struct attempt *a, const char *what, int level)
{
	return because(a,
		       "%s needs root or " PARANOID
		       " at most %d, and it is %ld; run: sudo sysctl kernel." PARANOID "=%d",
		       what, level, proc_setting(PARANOID, 2), level);
}

static int explain_denied(const struct attempt *a)
{
	const struct perf_event_attr *attr = &a->event->attr.perf;
	long paranoid = proc_setting(PARANOID, 2);

	if (geteuid()) {
		if (a->pid < 0 && paranoid > 0)
			return needs_level(a, "watching whole CPUs", 0);
		if (!attr->exclude_kernel && paranoid > 1)
			return needs_level(a, "an event that includes the kernel", 1);
		if (paranoid > 2)
			return needs_level(a, "any use of perf events", 2);
		if (a->pid > 0 && proc_status(a->pid, "Uid", getuid()) != getuid())
			return because(a, "task %d belongs to another user; run this with sudo",
				       (int)a->pid);
		if (attr->sample_regs_intr && paranoid > 1)
			return needs_level(a, "a register with a physical address", 1);
	}
	return because(
		a,
		"permission denied, although " PARANOID
		" is %ld; this takes CAP_PERFMON, which a container gets with --cap-add PERFMON, and a security module may forbid it",
		paranoid);
}

static bool opens_for_counting(const struct attempt *a)
{
	const struct perf_event_attr *attr = &a->event->attr.perf;
	struct perf_event_attr plain = { .type = attr->type,
					 .size = sizeof(plain),
					 .config = attr->config };
	long fd = !a->event->pmu || attr->type < PERF_TYPE_MAX || pmu_is_core(a->event->pmu) ?
			  -1 :
			  syscall(SYS_perf_event_open, &plain, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd >= 0 && !close((int)fd);
}

static bool refuses_tasks(const struct pmu *pmu)
{
	struct perf_event_attr plain = { .type = pmu->pub.type,
					 .size = sizeof(plain),
					 .sample_period = 1 << 16,
					 .disabled = 1 };
	long fd;

	if (!quirks_may_refuse_tasks(pmu))
		return false;
	fd = syscall(SYS_perf_event_open, &plain, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0)
		close((int)fd);
	return fd < 0 && errno == EINVAL;
}

static int explain_invalid(const struct attempt *a)
{
	const struct event *event = a->event;
	const struct perf_event_attr *attr = &event->attr.perf;
	const char *pmu = event_pmu_name(event);

	if (a->pid >= 0 && event->pmu && refuses_tasks(event->pmu))
		return because(
			a, "%s can follow a task only from Linux 6.2 on; watch whole CPUs with -a",
			pmu);
	if (event->attr.sigtrap)
		return because(
			a,
			"delivery in the sampled thread needs Linux 5.18 and a PMU that allows it");
	if (event->pmu && event->privilege_given && !pmu_is_core(event->pmu) &&
	    attr->type >= PERF_TYPE_MAX)
		return because(a, "%s may be unable to tell user from kernel; drop the modifier",
			       pmu);
	if (event->alias && !attr->precise_ip &&
	    pmu_number(event->pmu, EVSRC_REQUIRES, event->alias, "precise_ip"))
		return because(a, "it exists for precise sampling only; try \"evsrc trace\"");
	if (attr->precise_ip && event->pmu && quirks_lacks_precision(event->pmu))
		return because(a, "%s has no precise sampling on this %s", pmu,
			       system_cpu(a->system)->is_virtual ? "VM" : "machine");
	if (attr->precise_ip)
		return because(a, "%s cannot sample it at precise level %d; try fewer p modifiers",
			       pmu, (int)attr->precise_ip);
	if (attr->sample_period && (a->code == -EOPNOTSUPP || opens_for_counting(a)))
		return because(a, "%s counts and cannot sample; try \"evsrc stat\"", pmu);
	return because(
		a,
		"%s refuses it (%s): a term is wrong for this CPU, or its group does not fit the counters",
		pmu, strerror(-a->code));
}

int explain_open(struct evsrc_system *system, const struct event *event, pid_t pid, int cpu,
		 int code, struct evsrc_error *err)
{
	const struct attempt *a = &(struct attempt){
		.system = system, .event = event, .pid = pid, .code = code, .err = err
	};
	uint64_t fastest = (uint64_t)proc_setting("perf_event_max_sample_rate", INT32_MAX);
	const struct perf_event_attr *attr = &event->attr.perf;
	uint32_t type = attr->type;

	if (seccomp_blocks_perf())
		return because(
			a,
			"a seccomp policy forbids perf_event_open; run the container with --cap-add PERFMON, or allow that call in its profile");
	if ((type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW) &&
	    code != -ENOSYS && !system_has_core_pmu(system))
		return because(
			a,
			"this %s has no PMU; software events such as task-clock and page-faults work",
			system_cpu(system)->is_virtual ? "VM" : "machine");
	/* For an ordinary user, the kernel's first objection is to something that we can give up. */
	if ((code == -EINVAL || code == -EACCES) && attr->freq && attr->sample_freq > fastest)
		return because(
			a,
			"the kernel allows %" PRIu64
			" samples a second; ask for fewer, or run: sudo sysctl kernel.perf_event_max_sample_rate=%" PRIu64,
			fastest, (uint64_t)attr->sample_freq);
	switch (code) {
	case -EACCES:
	case -EPERM:
		return explain_denied(a);
	case -EINVAL:
	case -EOPNOTSUPP:
		return explain_invalid(a);
	case -ENOSYS:
		return because(a, "this kernel was built without CONFIG_PERF_EVENTS");
	case -ENOENT:
		return because(a, "%s does not have this event", event_pmu_name(event));
	case -ESRCH:
		return fail(err, code, "process %d does not exist, or has just exited", (int)pid);
	case -ENODEV:
		return because(a, "CPU %d is offline, or lacks the feature", cpu);
	case -ENXIO:
		return because(a, "its extra register does not work here, as is usual in a VM");
	case -ENODATA:
		return because(
			a, "it needs another event as its group's leader; see \"evsrc list %s\"",
			event_pmu_name(event));
	case -EBUSY:
	case -ENOSPC:
		return because(
			a,
			"the counters that it needs are taken; stop other profilers, or the NMI watchdog");
	case -E2BIG:
		if (event->attr.sigtrap)
			return because(a, "delivery in the sampled thread needs Linux 5.18");
		return because(a, "this kernel is too old for one of its fields");
	default:
		return because(a, "%s", strerror(-code));
	}
}

int explain_descriptors(size_t needed, int code, struct evsrc_error *err)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	return fail(err, code,
		    "these events need %zu descriptors, and the limit is %ju; run: ulimit -n %zu",
		    needed, (uintmax_t)limit.rlim_cur, max(needed, (size_t)limit.rlim_cur) + 64);
}

int explain_mmap(size_t needed_bytes, int code, struct evsrc_error *err)
{
	struct rlimit limit = { 0 };

	if (code != -EPERM)
		return fail(err, code, "cannot map a sample ring: %s", strerror(-code));
	getrlimit(RLIMIT_MEMLOCK, &limit);
	return fail(
		err, code,
		"the rings need %zu KiB of locked memory, and this user's %ld KiB for each CPU and this process's %ju KiB are used up; stop other profilers, or run: ulimit -l %ju",
		needed_bytes / 1024, proc_setting("perf_event_mlock_kb", 0),
		(uintmax_t)limit.rlim_cur / 1024,
		((uintmax_t)limit.rlim_cur + needed_bytes) / 1024);
}

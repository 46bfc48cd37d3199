// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Preloaded, it makes perf_event_open() refuse what some kernels do, and opens a dummy event in
 * place of any other hardware event:
 *
 * - a task's event of the PMU type 11, as IBS before Linux 6.2;
 * - a generic event that names its PMU, as Arm's cores before Linux 6.6;
 * - a precise event, as a CPU with no PEBS;
 * - PERF_FORMAT_LOST, as Linux before 6.0.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

#define IBS_TYPE 11
#define NR_ARGUMENTS 6
#define FORMAT_LOST (1U << 4)

static int refusal(const struct perf_event_attr *attr, pid_t pid)
{
	if (attr->type == IBS_TYPE && pid >= 0)
		return EINVAL;
	if (attr->type == PERF_TYPE_HARDWARE && attr->config >> 32)
		return ENOENT;
	return attr->precise_ip ? EOPNOTSUPP : 0;
}

long syscall(long number, ...)
{
	long (*real)(long number, ...) = dlsym(RTLD_NEXT, "syscall");
	struct perf_event_attr attr;
	long args[NR_ARGUMENTS];
	va_list list;

	va_start(list, number);
	for (int i = 0; i < NR_ARGUMENTS; i++)
		args[i] = va_arg(list, long);
	va_end(list);
	if (number == SYS_perf_event_open && args[0] &&
	    ((struct perf_event_attr *)args[0])->read_format & FORMAT_LOST) {
		errno = EINVAL;
		return -1;
	}
	if (number == SYS_perf_event_open && args[0] &&
	    ((struct perf_event_attr *)args[0])->type != PERF_TYPE_SOFTWARE) {
		attr = *(struct perf_event_attr *)args[0];
		errno = refusal(&attr, (pid_t)args[1]);
		if (errno)
			return -1;
		attr.size = sizeof(attr);
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_DUMMY;
		args[0] = (long)&attr;
	}
	return real(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}

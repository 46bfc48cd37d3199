// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "support.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/text.h"

void need_data(const char *path)
{
	char whole[PATH_MAX];

	snprintf(whole, sizeof(whole), SHARED_DATA "%s", path);
	if (access(whole, R_OK)) {
		print_message("# no %s beside the checkout\n", whole);
		skip();
	}
}

void need_linux(const char *release)
{
	struct utsname kernel;

	if (!uname(&kernel) && strverscmp(kernel.release, release) < 0) {
		print_message("# this needs Linux %s\n", release);
		skip();
	}
}

int machine_setup(void **state)
{
	struct machine *machine = calloc(1, sizeof(*machine));

	*state = machine;
	if (!machine)
		return -1;
	snprintf(machine->root, sizeof(machine->root), "/tmp/evsrc-sysfs.XXXXXX");
	return mkdtemp(machine->root) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *st, int kind, struct FTW *where)
{
	return remove(path);
}

int machine_teardown(void **state)
{
	struct machine *machine = *state;
	int ret = nftw(machine->root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

	evsrc_plan_close(machine->plan);
	evsrc_system_close(machine->system);
	free(machine);
	return ret;
}

void machine_copy(struct machine *machine, const char *name)
{
	char command[PATH_MAX];

	need_data(name);
	snprintf(command, sizeof(command), "cp -r --no-preserve=mode " SHARED_DATA "%s/sys/. %s",
		 name, machine->root);
	assert_int_equal(system(command), 0);
}

void machine_file(struct machine *machine, const char *text, const char *format, ...)
{
	char path[PATH_MAX];
	int root = snprintf(path, sizeof(path), "%s/", machine->root);
	va_list args;
	FILE *file;

	va_start(args, format);
	vsnprintf(path + root, sizeof(path) - root, format, args);
	va_end(args);
	for (char *slash = strchr(path + root, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
	file = fopen(path, "w");
	assert_non_null(file);
	fprintf(file, "%s\n", text);
	assert_int_equal(fclose(file), 0);
}

void machine_pmu_files(struct machine *machine, const char *name, const char *const *files)
{
	for (; *files; files++) {
		int length = (int)strcspn(*files, "=");

		machine_file(machine, *files + length + 1, "bus/event_source/devices/%s/%.*s", name,
			     length, *files);
	}
}

static void keep_notice(enum evsrc_level level, const char *text, void *ctx)
{
	struct machine *machine = ctx;

	if (level == EVSRC_NOTICE)
		text_append(machine->notices, sizeof(machine->notices), "%s\n", text);
}

struct evsrc_system *machine_system(struct machine *machine)
{
	struct evsrc_system_opts opts = { .size = sizeof(opts),
					  .sysfs_path = machine->root,
					  .on_notice = keep_notice,
					  .ctx = machine };

	evsrc_system_close(machine->system);
	machine->notices[0] = '\0';
	machine->system = evsrc_system_open(&opts, &machine->err);
	assert_non_null(machine->system);
	return machine->system;
}

const struct evsrc_event *machine_plan_with(struct machine *machine, struct evsrc_plan_opts opts)
{
	evsrc_plan_close(machine->plan);
	opts.size = sizeof(opts);
	opts.system = machine_system(machine);
	machine->plan = evsrc_plan_open(&opts, &machine->err);
	return machine->plan ? evsrc_plan_event(machine->plan, 0) : NULL;
}

const char *ids_string(const struct evsrc_ids *ids)
{
	static char text[1024];

	evsrc_ids_format(ids, text, sizeof(text));
	return text;
}

char *fresh_pages(size_t count)
{
	char *pages = mmap(NULL, count * PAGE, PROT_READ,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	assert_ptr_not_equal(pages, MAP_FAILED);
	madvise(pages, count * PAGE, MADV_NOHUGEPAGE);
	return pages;
}

/* A read maps the zero page, so that a million faults take no memory. */
__attribute__((noinline, no_sanitize("address", "undefined"))) void touch_pages(char *pages,
										size_t count)
{
	for (size_t i = 0; i < count; i++)
		(void)*(volatile char *)(pages + i * PAGE);
}

size_t count_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	size_t count = 0;

	assert_non_null(folder);
	while (folder && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	return count;
}

uint64_t next_random(uint64_t *state)
{
	*state ^= *state << 13;
	*state ^= *state >> 7;
	*state ^= *state << 17;
	return *state;
}

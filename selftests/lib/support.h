/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What the library's tests share. They run from the root of the checkout. */
#ifndef SELFTESTS_SUPPORT_H
#define SELFTESTS_SUPPORT_H

#include <evsrc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "common/compiler.h"

#include <cmocka.h>

/* The library has a macro of this name. */
#undef fail
#undef fail_msg
#define fail_msg(format, ...) (print_error(format "\n", __VA_ARGS__), _fail(__FILE__, __LINE__))

#define SHARED_DATA "../shared/data/"
#define PAGE ((size_t)4096)

/* Skips the test unless SHARED_DATA has @path. */
void need_data(const char *path);

/* Skips the test on a kernel that is older than @release. */
void need_linux(const char *release);

/* A made-up machine: a sysfs tree in a scratch folder, and the notices given about it. */
struct machine {
	char root[64];
	struct evsrc_system *system;
	struct evsrc_plan *plan;
	struct evsrc_error err;
	char notices[8192];
	bool is_real; /* see machines.h */
};

/* cmocka's setup and teardown; *state is the machine. */
int machine_setup(void **state);
int machine_teardown(void **state);
#define machine_test(test) cmocka_unit_test_setup_teardown(test, machine_setup, machine_teardown)

/* Copies in the tree SHARED_DATA/@name/sys, or skips the test. */
void machine_copy(struct machine *machine, const char *name);

/* Writes a line to a file under the root. */
void machine_file(struct machine *machine, const char *text, const char *format, ...)
	__printf(3, 4);

/* Adds to a PMU. The arguments are "PATH=TEXT", such as "type=4" or "format/event=config:0-7". */
#define machine_pmu(machine, name, ...) \
	machine_pmu_files(machine, name, (const char *const[]){ __VA_ARGS__, NULL })
void machine_pmu_files(struct machine *machine, const char *name, const char *const *files);

/* Reads the tree as it is now. */
struct evsrc_system *machine_system(struct machine *machine);

/* Plans on the tree as it is now. Returns the first event, or NULL with machine->err filled. */
#define machine_plan(machine, ...) \
	machine_plan_with(machine, (struct evsrc_plan_opts){ __VA_ARGS__ })
const struct evsrc_event *machine_plan_with(struct machine *machine, struct evsrc_plan_opts opts);

/* "0-3,8", valid until the next call. */
const char *ids_string(const struct evsrc_ids *ids);

#define assert_contains(text, part)                                  \
	do {                                                         \
		if (!strstr(text, part))                             \
			fail_msg("no \"%s\" in \"%s\"", part, text); \
	} while (0)

/* Pages that fault once each, when they are first touched. */
char *fresh_pages(size_t count);
void touch_pages(char *pages, size_t count);

size_t count_descriptors(void);

/* xorshift: the same numbers in every run. */
uint64_t next_random(uint64_t *state);

#endif

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Delivery in the sampled thread, as an ordinary user. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "watch.h"

#define FIRST_LINUX "5.18"

static volatile sig_atomic_t own_traps, own_ticks;

static void on_own_signal(int signal)
{
	if (signal == SIGTRAP)
		own_traps++;
	else
		own_ticks++;
}

static void the_handler_runs_before_the_next_instruction(void **state)
{
	struct watch watch = { 0 };

	need_linux(FIRST_LINUX);
	watch_open(&watch, 100, .delivery = EVSRC_IN_THREAD, .target = EVSRC_TARGET_THREAD);
	for (size_t i = 0; i < 100; i++) {
		touch_pages(watch.pages + i * PAGE, 1);
		assert_int_equal(*(volatile size_t *)&watch.hits, i + 1);
	}
	watch_close(&watch);
}

static void each_thread_gets_its_own_samples(void **state)
{
	struct watch watch = { 0 };

	need_linux(FIRST_LINUX);
	watch_open(&watch, 80000, .delivery = EVSRC_IN_THREAD, .track_tasks = true);
	watch_touch_in_threads(&watch, 4);
	watch_close(&watch);
	assert_int_equal(watch.nr_tids, 4);
	assert_int_equal(watch.hits_in_own_thread, watch.hits);
	assert_in_range(watch.hits + watch.lost, 80000, 80010);
	assert_in_range(watch.lost, 0, 100);
}

static void signals_go_to_their_owners(void **state)
{
	struct watch first = { 0 }, second = { 0 };

	need_linux(FIRST_LINUX);
	signal(SIGTRAP, on_own_signal);
	signal(SIGPROF, on_own_signal);
	watch_open(&first, 300, .delivery = EVSRC_IN_THREAD);
	second.pages = first.pages;
	watch_open(&second, 300, .delivery = EVSRC_IN_THREAD, .period = 3,
		   .target = EVSRC_TARGET_THREAD);
	for (size_t i = 0; i < 3; i++) {
		touch_pages(first.pages + i * 100 * PAGE, 100);
		raise(SIGTRAP);
		raise(SIGPROF);
	}
	assert_int_equal(first.hits, 300);
	assert_in_range(second.hits, 90, 110);
	watch_close(&first);
	watch_close(&second);
	raise(SIGTRAP);
	assert_int_equal(own_traps, 4);
	assert_int_equal(own_ticks, 3);
}

static void a_trap_with_no_handler_still_kills(void **state)
{
	pid_t child;
	int status;

	need_linux(FIRST_LINUX);
	child = fork();
	if (!child) {
		struct watch watch = { 0 };

		signal(SIGTRAP, SIG_DFL);
		watch_open(&watch, 1, .delivery = EVSRC_IN_THREAD);
		touch_pages(watch.pages, 1);
		if (watch.hits == 1)
			raise(SIGTRAP);
		_exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTRAP);
}

static void a_child_is_not_signalled(void **state)
{
	struct watch watch = { 0 };
	int status;
	pid_t child;

	need_linux(FIRST_LINUX);
	watch_open(&watch, 10, .delivery = EVSRC_IN_THREAD);
	child = fork();
	if (!child) {
		touch_pages(watch.pages, 5);
		evsrc_sampler_close(watch.sampler);
		execlp("true", "true", NULL);
		_exit(1);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
	touch_pages(watch.pages, 10);
	watch_close(&watch);
	assert_int_equal(watch.hits, 10);
}

static void the_handler_can_stop(void **state)
{
	for (int by_call = 0; by_call < 2; by_call++) {
		struct watch watch = { .stop_at = 7, .stop_by_call = by_call };

		need_linux(FIRST_LINUX);
		watch_open(&watch, 50, .delivery = EVSRC_IN_THREAD);
		touch_pages(watch.pages, 50);
		assert_int_equal(evsrc_sampler_poll(watch.sampler, -1), -ECANCELED);
		watch_close(&watch);
		assert_int_equal(watch.hits, 7);
	}
}

static void a_blocked_signal_loses_nothing(void **state)
{
	struct watch watch = { 0 };
	sigset_t trap;

	need_linux(FIRST_LINUX);
	sigemptyset(&trap);
	sigaddset(&trap, SIGTRAP);
	watch_open(&watch, 50, .delivery = EVSRC_IN_THREAD);
	sigprocmask(SIG_BLOCK, &trap, NULL);
	touch_pages(watch.pages, 50);
	assert_int_equal(watch.hits, 0);
	sigprocmask(SIG_UNBLOCK, &trap, NULL);
	assert_int_equal(*(volatile size_t *)&watch.hits, 50);
	watch_close(&watch);
}

#ifdef __x86_64__
#include <cpuid.h>

static long contended;
static char cleared[4096];
static size_t timer_hits, timer_strays;

static int on_timer_sample(const struct evsrc_sample *sample, void *ctx)
{
	timer_hits += sample->data_addr == (uintptr_t)&contended ||
		      sample->data_addr - (uintptr_t)cleared < sizeof(cleared);
	timer_strays += sample->tid != gettid();
	return 0;
}

static bool is_emulated(void)
{
	uint32_t words[4];

	__cpuid(0x40000000, words[0], words[1], words[2], words[3]);
	return !memcmp(&words[1], "TCGTCGTCGTCG", 3 * sizeof(*words));
}

/* An emulated CPU takes interrupts only at jumps, and between the rounds of such an instruction. */
static void clear_in_one_instruction(void)
{
	char *next = cleared;
	size_t left = sizeof(cleared);

	asm volatile("rep stosb" : "+D"(next), "+c"(left) : "a"(0) : "memory");
}

static void the_timer_source_works_in_a_signal_handler(void **state)
{
	struct evsrc_sampler_opts opts = { .size = sizeof(opts),
					   .on_sample = on_timer_sample,
					   .source = EVSRC_SOURCE_TIMER,
					   .delivery = EVSRC_IN_THREAD };
	struct evsrc_sampler *sampler;
	bool emulated = is_emulated();

	need_linux(FIRST_LINUX);
	sampler = evsrc_sampler_open(&opts, NULL);
	assert_non_null(sampler);
	for (long i = 0; i < 2000000000 && *(volatile size_t *)&timer_hits < 20; i++) {
		if (emulated)
			clear_in_one_instruction();
		__atomic_fetch_add(&contended, 1, __ATOMIC_SEQ_CST);
		/* The signal must be able to land inside the allocator. */
		if (i % 16 == 0)
			free(*(void *volatile *)&(void *){ malloc(5000) });
	}
	assert_in_range(timer_hits, 20, 1000);
	evsrc_sampler_close(sampler);
	assert_int_equal(timer_strays, 0);
}
#endif

static int ignore_sample(const struct evsrc_sample *sample, void *ctx)
{
	return 0;
}

static void another_process_is_refused(void **state)
{
	struct evsrc_sampler_opts opts = { .size = sizeof(opts),
					   .on_sample = ignore_sample,
					   .delivery = EVSRC_IN_THREAD,
					   .pid = getppid() };
	struct evsrc_error err;

	assert_null(evsrc_sampler_open(&opts, &err));
	assert_contains(err.message, "the caller's own process");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_handler_runs_before_the_next_instruction),
		cmocka_unit_test(each_thread_gets_its_own_samples),
		cmocka_unit_test(signals_go_to_their_owners),
		cmocka_unit_test(a_trap_with_no_handler_still_kills),
		cmocka_unit_test(a_child_is_not_signalled),
		cmocka_unit_test(the_handler_can_stop),
		cmocka_unit_test(a_blocked_signal_loses_nothing),
#ifdef __x86_64__
		cmocka_unit_test(the_timer_source_works_in_a_signal_handler),
#endif
		cmocka_unit_test(another_process_is_refused),
	};

	return cmocka_run_group_tests(tests, become_ordinary_user, NULL);
}

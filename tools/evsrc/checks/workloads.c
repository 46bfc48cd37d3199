// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "checks/workloads.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "common/clock.h"

#define WORK_NS (300 * NSEC_PER_MSEC)
#define LONGEST_WORK_NS (1500 * NSEC_PER_MSEC)
#define ENOUGH_SAMPLES 200
/* An emulator's clock goes on while a busy host does not run it. */
#define LONGEST_EMULATED_WORK_NS (15000 * NSEC_PER_MSEC)
#define ENOUGH_EMULATED_SAMPLES 50
#define STEPS_PER_ROUND 65536
#define LINE_WORDS 8

/* A sanitizer's own loads would be what the loops wait for. */
#define LOOP static __attribute__((noinline, no_sanitize("address", "undefined"))) uint64_t

/* This generator visits every line of a buffer whose size is a power of two. */
LOOP chase(const volatile uint64_t *words, uint64_t mask, const volatile uint64_t *decoy,
	   uint64_t line)
{
	for (int step = 0; step < STEPS_PER_ROUND; step++) {
		line = (line * 1664525 + 1013904223 + words[line * LINE_WORDS]) & mask;
		if (decoy)
			(void)*decoy;
	}
	return line;
}

LOOP stream(const volatile uint64_t *words, uint64_t mask, uint64_t line)
{
	for (int step = 0; step < STEPS_PER_ROUND; step++, line++)
		(void)words[(line & mask) * LINE_WORDS];
	return line;
}

/* The register model has no snoops and no locks, and shows a write only for a plain store. */
LOOP add(volatile uint64_t *word)
{
	for (int step = 0; step < STEPS_PER_ROUND; step++)
		*word = __atomic_add_fetch(word, 1, __ATOMIC_RELAXED);
	return 0;
}

LOOP spin(void)
{
	uint64_t left = STEPS_PER_ROUND;

#ifdef __x86_64__
	asm volatile("1: dec %0; jnz 1b" : "+r"(left));
#endif
	return left;
}

LOOP touch(volatile char *bytes, size_t size, size_t page)
{
	for (size_t at = 0; at < size; at += page)
		bytes[at] = 1;
	return size / page;
}

static bool lacks_samples(const struct worker *worker)
{
	uint64_t samples;

	if (!worker->samples)
		return false;
	samples = __atomic_load_n(worker->samples, __ATOMIC_RELAXED);
	if (worker->is_emulated && samples < ENOUGH_EMULATED_SAMPLES)
		return worker->cpu_ns < LONGEST_EMULATED_WORK_NS;
	return worker->cpu_ns < LONGEST_WORK_NS && samples < ENOUGH_SAMPLES;
}

static void *work(void *state)
{
	struct worker *worker = state;
	uint64_t mask = worker->size / (LINE_WORDS * sizeof(uint64_t)) - 1, line = 0;

	if (worker->work == WORK_TOUCH) {
		worker->steps = touch((char *)worker->words, worker->size, (size_t)getpagesize());
		return NULL;
	}
	do {
		if (worker->work == WORK_CHASE)
			line = chase(worker->words, mask, worker->decoy, line);
		else if (worker->work == WORK_STREAM)
			line = stream(worker->words, mask, line);
		else if (worker->work == WORK_ADD)
			add(worker->words);
		else
			spin();
		worker->steps += STEPS_PER_ROUND;
		worker->cpu_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
	} while (worker->cpu_ns < WORK_NS || lacks_samples(worker));
	return NULL;
}

static int start(pthread_t *thread, struct worker *worker)
{
	cpu_set_t cpus = { 0 };
	pthread_attr_t attributes;
	int error = pthread_attr_init(&attributes);

	if (error)
		return error;
	CPU_SET((size_t)worker->cpu, &cpus);
	error = pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
	if (!error)
		error = pthread_create(thread, &attributes, work, worker);
	pthread_attr_destroy(&attributes);
	return error;
}

uint64_t workers_run(struct worker *workers, size_t count)
{
	uint64_t began_at = clock_now();
	pthread_t threads[MAX_WORKERS];
	size_t started = 0;
	int error = 0;

	while (!error && started < count) {
		error = start(&threads[started], &workers[started]);
		started += !error;
	}
	while (started)
		pthread_join(threads[--started], NULL);
	errno = error;
	return error ? 0 : clock_now() - began_at;
}

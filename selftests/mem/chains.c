// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * usage: chains pages|time|thread|signal|deep|copy|scatter
 *
 * One function that is reached in several ways. This is built without frame pointers.
 */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "pages.h"

#define noinline __attribute__((noinline, used))

static char pages[400 * PAGE] PAGE_ALIGNED, source[PAGE] PAGE_ALIGNED;
static size_t used;
static int by_time, scatters;
static unsigned char scattered[1 << 23];
static volatile unsigned char cached[64];

/* The timer's samples land on the load, which stays in cache, and are blamed on the store. */
static noinline void scatter(size_t count)
{
	for (size_t i = 0; i < count; i++)
		((volatile unsigned char *)scattered)[i * 2654435761U % sizeof(scattered)] =
			cached[i % sizeof(cached)];
}

static noinline void work(size_t count)
{
	if (scatters) {
		scatter(count * 10000);
		return;
	}
	if (by_time) {
		for (volatile size_t i = 0; i < count * 100; i++)
			;
		return;
	}
	write_pages(pages + used * PAGE, count);
	used += count;
}

static noinline void heavy(void)
{
	work(300); /* @heavy */
}

static inline __attribute__((always_inline)) void light(void)
{
	work(100); /* @light */
}

static void *in_thread(void *unused)
{
	heavy();
	return unused;
}

static void on_signal(int number)
{
	work((size_t)number);
}

/*
 * Each level takes a KiB of stack. The last one only touches the stack that work() will use: the
 * kernel copies no stack if the stack pointer is in a page that was never touched.
 */
static noinline void descend(int levels)
{
	volatile char frame[1024];

	frame[0] = 0;
	if (levels)
		descend(levels - 1 + frame[0]);
	if (levels == 1)
		work(10);
}

static noinline void copy_many(void)
{
	for (int i = 0; i < 300; i++)
		memcpy(pages + used++ * PAGE, source, 256); /* @many */
}

static noinline void copy_few(void)
{
	for (int i = 0; i < 100; i++)
		memcpy(pages + used++ * PAGE, source, 256); /* @few */
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 2)
		return 2;
	scatters = !strcmp(argv[1], "scatter");
	by_time = scatters || !strcmp(argv[1], "time");
	if (!strcmp(argv[1], "thread")) {
		light();
		return pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL);
	} else if (!strcmp(argv[1], "signal")) {
		return signal(SIGUSR1, on_signal) == SIG_ERR || raise(SIGUSR1);
	} else if (!strcmp(argv[1], "deep")) {
		descend(40);
	} else if (!strcmp(argv[1], "copy")) {
		copy_many();
		copy_few();
	} else {
		do {
			heavy();
			light();
		} while (by_time && clock() < CLOCKS_PER_SEC / (scatters ? 5 : 1));
	}
	return 0;
}

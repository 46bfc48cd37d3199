// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* heap pairs | forks | blocks COUNT: the workloads that --allocs finds hardest. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NR_PAIRS 5000000
#define NR_LIVE_BLOCKS 1000000
#define NR_FORKS 50
#define BLOCK_BYTES 64

static void *volatile seen;

static int pairs(void)
{
	for (int i = 0; i < NR_PAIRS; i++) {
		seen = malloc(BLOCK_BYTES);
		free(seen);
	}
	return 0;
}

static int forks(void)
{
	for (int i = 0; i < NR_LIVE_BLOCKS; i++)
		seen = malloc(BLOCK_BYTES);
	for (int i = 0; i < NR_FORKS; i++) {
		pid_t child = fork();

		if (!child) {
			free(seen);
			_exit(0);
		}
		if (child < 0 || waitpid(child, NULL, 0) < 0)
			return 1;
	}
	return 0;
}

/* All blocks stay alive, and each is written, so that their pages fault. */
static int blocks(long count)
{
	for (long i = 0; i < count; i++) {
		seen = malloc(BLOCK_BYTES);
		if (!seen)
			return 1;
		memset(seen, 1, BLOCK_BYTES);
	}
	return 0;
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "pairs"))
		return pairs();
	if (argc == 2 && !strcmp(argv[1], "forks"))
		return forks();
	if (argc == 3 && !strcmp(argv[1], "blocks"))
		return blocks(atol(argv[2]));
	fputs("usage: heap pairs | forks | blocks COUNT\n", stderr);
	return 2;
}

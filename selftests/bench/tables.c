// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * usage: tables PERCENT
 *
 * Reads two large tables at random, and computes for a while. The first table gets PERCENT of its
 * usual reads, so 150 makes that object 50% slower.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ENTRIES (1 << 23)
#define READS 30000000
#define ROUNDS 50

static uint64_t orders[ENTRIES], prices[ENTRIES];
static volatile uint64_t result;

static uint64_t read_at_random(const volatile uint64_t *table, uint64_t count, uint64_t seed)
{
	uint64_t sum = 0;

	for (uint64_t i = 0; i < count; i++)
		sum += table[((seed << 32) + i) * UINT64_C(0x9e3779b97f4a7c15) >> 41];
	return sum;
}

static __attribute__((noinline)) void compute(void)
{
	uint64_t value = result;

	for (int i = 0; i < 4 * READS / ROUNDS; i++)
		value = value * value + 1;
	result = value;
}

int main(int argc, char **argv)
{
	uint64_t percent = argc > 1 ? strtoull(argv[1], NULL, 10) : 100;

	memset(orders, 1, sizeof(orders));
	memset(prices, 1, sizeof(prices));
	for (uint64_t round = 0; round < ROUNDS; round++) {
		result += read_at_random(orders, READS / ROUNDS * percent / 100, round);
		result += read_at_random(prices, READS / ROUNDS, round);
		compute();
	}
	return 0;
}

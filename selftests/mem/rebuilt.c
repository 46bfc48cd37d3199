// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Touches a known number of pages in two heap blocks and in a variable. The tests of evsrc diff
 * build it with other numbers, and with its lines moved.
 */
#include <stdlib.h>

#include "pages.h"

#ifndef FIRST
#define FIRST 400
#endif
#ifndef SECOND
#define SECOND 400
#endif
#define MOST 1000

struct page {
	char used;
	char rest[PAGE - 1];
};

static struct page table[MOST] PAGE_ALIGNED;

static __attribute__((noinline)) void touch(volatile struct page *pages, int count)
{
	for (int i = 1; i <= count; i++)
		pages[i].used = 1;
}

int main(void)
{
	struct page *first = malloc(MOST * sizeof(*first)); /* @first */
	struct page *second = malloc(MOST * sizeof(*second)); /* @second */

	touch(first, FIRST);
	touch(second, SECOND);
	touch(table, 300);
	free(first);
	free(second);
	return 0;
}

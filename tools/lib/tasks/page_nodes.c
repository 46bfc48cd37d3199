// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "tasks/page_nodes.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/abi.h"

#define CACHED_PAGES 16384
#define PAGE_SHIFT 12
/* Pages migrate, so an answer is asked for again after this. */
#define CACHE_LIFE_NS NSEC_PER_SEC

struct page_node {
	uint64_t page;
	uint64_t time;
	pid_t pid;
	int node;
};

bool page_nodes_add(struct page_nodes *nodes, struct pool *pool, const struct evsrc_node *node)
{
	for (size_t i = 0; i < node->cpus.count; i++) {
		while (nodes->by_cpu.count <= (size_t)node->cpus.id[i])
			if (!array_add(pool, &nodes->by_cpu, -1))
				return false;
		nodes->by_cpu.at[node->cpus.id[i]] = node->id;
	}
	return array_add(pool, &nodes->ids, node->id);
}

bool page_nodes_ask_kernel(struct page_nodes *nodes, struct pool *pool)
{
	if (nodes->ids.count < 2)
		return true;
	nodes->pages = pool_calloc(pool, CACHED_PAGES, sizeof(*nodes->pages));
	return nodes->pages;
}

static int ask_kernel(struct page_nodes *nodes, const struct evsrc_sample *sample)
{
	uint64_t page = sample->data_addr >> PAGE_SHIFT;
	struct page_node *cached =
		&nodes->pages[(page ^ page >> 14 ^ (uint64_t)sample->pid) % CACHED_PAGES];
	bool known = cached->page == page && cached->pid == sample->pid;
	uintptr_t address = (uintptr_t)sample->data_addr;
	int node = -1;

	if (known && sample->time - cached->time < CACHE_LIFE_NS)
		return cached->node;
	/* With no target node, move_pages() moves nothing and tells where the page is. */
	if (syscall(SYS_move_pages, sample->tid, 1UL, &address, NULL, &node, 0) || node < 0)
		return -1;
	*cached = (struct page_node){
		.page = page, .time = sample->time, .pid = sample->pid, .node = node
	};
	return node;
}

/* What came from local RAM is on the CPU's node; of two nodes, remote RAM is the other. */
static int infer(const struct page_nodes *nodes, const struct evsrc_sample *sample)
{
	struct evsrc_data_src src;

	if (sample->cpu_node < 0)
		return -1;
	src = evsrc_data_src_decode(sample->data_src);
	if (src.level != EVSRC_LEVEL_RAM)
		return -1;
	if (src.locality == EVSRC_LOCAL)
		return sample->cpu_node;
	if (src.locality == EVSRC_REMOTE && nodes->ids.count == 2)
		return nodes->ids.at[nodes->ids.at[0] == sample->cpu_node];
	return -1;
}

void page_nodes_locate(struct page_nodes *nodes, struct evsrc_sample *sample)
{
	if ((size_t)sample->cpu < nodes->by_cpu.count)
		sample->cpu_node = nodes->by_cpu.at[sample->cpu];
	else
		sample->cpu_node = nodes->ids.count == 1 ? nodes->ids.at[0] : -1;
	if (!nodes->find_data || sample->data_node >= 0 || !(sample->flags & EVSRC_DATA_VALID))
		return;
	if (nodes->ids.count == 1)
		sample->data_node = nodes->ids.at[0];
	else if (nodes->pages && sample->tid > 0 && !is_kernel_address(sample->data_addr))
		sample->data_node = ask_kernel(nodes, sample);
	if (sample->data_node < 0)
		sample->data_node = infer(nodes, sample);
}

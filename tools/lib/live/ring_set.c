// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "live/ring_set.h"

#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "os/explain.h"
#include "planning/sampling.h"
#include "stream/feed.h"

#define SMALLEST_RING 16384

struct event_ring *event_ring_of(const struct ring_set *rings, const struct descriptor *at)
{
	if (rings->descriptors.plan->events.list.at[at->event].only_leads)
		return NULL;
	return &rings->list.at[rings->first_of_event[at->event] + at->place];
}

void ring_set_close(struct ring_set *rings)
{
	array_for_each(ring, &rings->list)
		ring_unmap(&ring->buffer);
	memset(&rings->list, 0, sizeof(rings->list));
	descriptors_close(&rings->descriptors);
	rings->nr_alive = 0;
}

static int add_rings(struct ring_set *rings)
{
	const struct evsrc_plan *plan = rings->descriptors.plan;
	struct pool *pool = &rings->descriptors.pool;

	rings->first_of_event = pool_calloc(pool, plan->events.list.count, sizeof(size_t));
	if (!rings->first_of_event)
		return -ENOMEM;
	for (size_t i = 0; i < plan->events.list.count; i++) {
		rings->first_of_event[i] = rings->list.count;
		if (plan->events.list.at[i].only_leads)
			continue;
		rings->layouts[i].attr = plan->events.list.at[i].attr.perf;
		if (plan->events.list.at[i].most_precise)
			rings->layouts[i].plan.source =
				plan_source_of(plan, &plan->events.list.at[i]);
		for (size_t place = 0; place < plan->places[i].list.count; place++) {
			struct event_ring ring = { .layout = &rings->layouts[i] };

			if (!array_add(pool, &rings->list, ring))
				return -ENOMEM;
		}
	}
	return 0;
}

static int map_rings(struct ring_set *rings, int epoll_fd, uint32_t tag)
{
	array_for_each(at, &rings->descriptors.list) {
		struct epoll_event watch = {
			.events = EPOLLIN, .data = { .u64 = (uint64_t)tag << 32 | (uint32_t)at->fd }
		};
		struct event_ring *ring = event_ring_of(rings, at);
		int ret;

		if (!ring)
			continue;
		if (ring->buffer.page) {
			ret = ioctl(at->fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) ? -errno : 0;
		} else {
			ret = ring_map(&ring->buffer, at->fd, rings->ring_bytes);
			ring->fd = at->fd;
		}
		/* A task that has exited since the open takes no ring, and needs none. */
		if (ret == -ENODEV || ret == -ESRCH)
			continue;
		if (ret)
			return ret;
		if (epoll_ctl(epoll_fd, EPOLL_CTL_ADD, at->fd, &watch))
			return -errno;
		rings->nr_alive++;
	}
	return 0;
}

bool ring_set_shrink(struct ring_set *rings)
{
	if (!rings->may_shrink || rings->ring_bytes / 2 < rings->least_ring_bytes ||
	    rings->ring_bytes <= max((size_t)SMALLEST_RING, (size_t)getpagesize()))
		return false;
	rings->ring_bytes /= 2;
	system_notice(rings->descriptors.plan->system, EVSRC_VERBOSE,
		      "locked memory is short; trying rings of %zu KiB", rings->ring_bytes / 1024);
	return true;
}

int ring_set_open(struct ring_set *rings, bool on_exec, int epoll_fd, uint32_t tag,
		  struct evsrc_error *err)
{
	size_t page_size = (size_t)getpagesize();
	struct evsrc_plan *plan = rings->descriptors.plan;

	for (;;) {
		size_t needed;
		int ret;

		array_for_each(event, &plan->events.list)
			if (event->attr.perf.watermark)
				event->attr.perf.wakeup_watermark =
					rings->wakes_at_once ? 1 :
							       (uint32_t)(rings->ring_bytes / 4);
		ret = descriptors_open(&rings->descriptors, on_exec, err);
		if (ret)
			return ret;
		ret = add_rings(rings);
		if (!ret)
			ret = map_rings(rings, epoll_fd, tag);
		if (!ret)
			return 0;
		needed = rings->list.count * (rings->ring_bytes + page_size);
		ring_set_close(rings);
		if (ret != -EPERM || !ring_set_shrink(rings))
			return explain_mmap(needed, ret, err);
	}
}

/* The records and the counter tell of the same losses, each at its own time. */
static void report_losses(struct event_ring *ring, struct stream *stream)
{
	uint64_t lost = max(ring->lost_in_records, ring->lost_in_all), told = ring->lost_told;

	if (lost <= told)
		return;
	ring->lost_told = lost;
	stream_loss(stream, ring->layout->changes_only ? EVSRC_LOST_CHANGES : EVSRC_LOST_SAMPLES,
		    lost - told);
}

void event_ring_feed(struct event_ring *ring, struct stream *stream, uint64_t position, void *spare)
{
	const struct perf_event_header *record = ring_record(&ring->buffer, position, spare);

	ring->nr_records++;
	if (record->type == PERF_RECORD_LOST) {
		ring->lost_in_records += ((const uint64_t *)record)[2];
		report_losses(ring, stream);
	} else if (!stream_feed(stream, ring->layout, record)) {
		stream_loss(stream, EVSRC_LOST_SAMPLES, 1);
	}
}

/* Before Linux 6.0, only a later record tells of a loss. Call this before a record is released. */
static void note_if_full(struct event_ring *ring, uint64_t record_size)
{
	uint64_t head;

	if (ring->layout->attr.read_format & ABI_FORMAT_LOST)
		return;
	head = ring_head(&ring->buffer);
	if (head - ring->buffer.tail + record_size >= ring->buffer.size)
		ring->head_when_full = head;
}

static void notice_untold_losses(const struct ring_set *rings, struct event_ring *ring)
{
	if (!ring->head_when_full || ring->head_when_full != ring_head(&ring->buffer))
		return;
	ring->head_when_full = 0;
	system_notice(
		rings->descriptors.plan->system, EVSRC_NOTICE,
		"a ring was full when sampling stopped, so more may have been lost than is counted; Linux tells that only from 6.0 on");
}

void ring_set_settle(struct ring_set *rings, struct stream *stream)
{
	uint64_t expected = descriptors_enabled_ns(&rings->descriptors);

	array_for_each(ring, &rings->list)
		ring->lost_in_all = 0;
	array_for_each(at, &rings->descriptors.list) {
		struct event_ring *ring = event_ring_of(rings, at);
		struct sampling_reading reading = { 0 };

		if (!ring || read(at->fd, &reading, sizeof(reading)) <= 0)
			continue;
		ring->lost_in_all += reading.lost;
		descriptors_check_online(&rings->descriptors, at, reading.enabled_ns, expected);
	}
	array_for_each(ring, &rings->list) {
		report_losses(ring, stream);
		notice_untold_losses(rings, ring);
	}
}

static void note_time(struct event_ring *ring)
{
	size_t offset = decode_time_offset(ring->layout, ring_at(&ring->buffer, ring->buffer.tail));

	ring->time =
		offset ? *(const uint64_t *)ring_at(&ring->buffer, ring->buffer.tail + offset) : 0;
}

/* Moves order[@at] down a heap whose root has the oldest record. */
static void sift(struct event_ring **order, size_t count, size_t at)
{
	for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
		struct event_ring *parent = order[at];

		child += child + 1 < count && order[child + 1]->time < order[child]->time;
		if (parent->time <= order[child]->time)
			break;
		order[at] = order[child];
		order[child] = parent;
	}
}

/*
 * The heads cannot be read at one instant, so they are read twice. What the first
 * reading shows is due. Whatever came before any of that, on any CPU, such as the
 * mmap that a sample lies in, is there by the second.
 */
bool ring_set_drain(struct ring_set *sets, size_t nr_sets, struct event_ring **order,
		    struct stream *stream, void *spare)
{
	size_t count = 0, nr_due = 0;

	for (struct ring_set *rings = sets; rings < sets + nr_sets; rings++) {
		array_for_each(ring, &rings->list) {
			ring->due = ring->buffer.page ? ring_head(&ring->buffer) :
							ring->buffer.tail;
			nr_due += ring->due != ring->buffer.tail;
		}
	}
	if (!nr_due)
		return false;
	for (struct ring_set *rings = sets; rings < sets + nr_sets; rings++) {
		array_for_each(ring, &rings->list) {
			ring->head = ring->buffer.page ? ring_head(&ring->buffer) :
							 ring->buffer.tail;
			if (ring->head != ring->buffer.tail) {
				note_time(ring);
				order[count++] = ring;
			}
		}
	}
	for (size_t i = count / 2; i--;)
		sift(order, count, i);
	while (nr_due && count && !stream->halted) {
		struct event_ring *ring = order[0];
		uint64_t tail = ring->buffer.tail;
		uint64_t next =
			tail +
			((const struct perf_event_header *)ring_at(&ring->buffer, tail))->size;

		/* In a ring that threads take from, some records have been fed already. */
		if (!event_ring_is_taken(ring, tail))
			event_ring_feed(ring, stream, tail, spare);
		note_if_full(ring, next - tail);
		event_ring_release(ring, next);
		nr_due -= next == ring->due;
		if (next == ring->head)
			order[0] = order[--count];
		else
			note_time(ring);
		sift(order, count, 0);
	}
	return true;
}

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The open events of one plan, with a ring for each event and CPU. Events never
 * share a ring, so a ring tells whose records it holds: kernels exist that put
 * the wrong id in the samples of two software events.
 */
#ifndef LIVE_RING_SET_H
#define LIVE_RING_SET_H

#include "live/ring.h"
#include "os/descriptors.h"
#include "stream/stream.h"

/* What read() gives of a sampling event. */
#define SAMPLING_READ_FORMAT \
	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | ABI_FORMAT_LOST)

struct sampling_reading {
	uint64_t value;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t lost; /* not filled before Linux 6.0 */
};

/* What the descriptors of one ring have done so far. */
struct ring_progress {
	uint64_t events;
	uint64_t running_ns;
	uint64_t samples;
};

struct event_ring {
	struct ring buffer;
	const struct record_layout *layout;
	int fd; /* the descriptor that the ring is mapped from */
	uint64_t nr_records; /* that were fed */
	struct ring_progress last_look, this_look; /* for stuck_period.c */
	uint64_t lost_in_records;
	uint64_t lost_in_all; /* by the kernel's counter, when it was last read */
	uint64_t lost_told;
	uint64_t head_when_full; /* or 0; only where the kernel has no such counter */
	uint64_t *taken; /* delivery in the thread: a bit for each word of the ring */
	/* For a drain: */
	uint64_t due;
	uint64_t head;
	uint64_t time;
};

/* The caller sets descriptors.plan, layouts and ring_bytes. The rest must start as zero. */
struct ring_set {
	struct descriptors descriptors;
	struct record_layout *layouts; /* by event */
	size_t ring_bytes;
	size_t least_ring_bytes; /* that the records need; may be 0 */
	bool may_shrink; /* take smaller rings if locked memory is short */
	bool wakes_at_once; /* for each record, and not when a ring is a quarter full */
	bool was_starved; /* a notice has said that an event lacked a counter */
	ARRAY(struct event_ring) list;
	size_t *first_of_event;
	size_t nr_alive; /* descriptors whose tasks have not all exited */
};

/* Opens the events, maps their rings and adds them to @epoll_fd, with @tag in the data's top half. */
int ring_set_open(struct ring_set *rings, bool on_exec, int epoll_fd, uint32_t tag,
		  struct evsrc_error *err);

/* The ring that a descriptor writes to, or NULL if it takes no samples. */
struct event_ring *event_ring_of(const struct ring_set *rings, const struct descriptor *at);

/* Halves the size of the rings for the next open. False if that is not allowed. */
bool ring_set_shrink(struct ring_set *rings);

/* The set can be opened again. */
void ring_set_close(struct ring_set *rings);

static inline bool event_ring_is_taken(const struct event_ring *ring, uint64_t position)
{
	size_t word = (size_t)(position & (ring->buffer.size - 1)) / 8;

	return ring->taken && ring->taken[word / 64] & BIT_ULL(word % 64);
}

static inline void event_ring_set_taken(struct event_ring *ring, uint64_t position, bool taken)
{
	size_t word = (size_t)(position & (ring->buffer.size - 1)) / 8;

	if (ring->taken && event_ring_is_taken(ring, position) != taken)
		ring->taken[word / 64] ^= BIT_ULL(word % 64);
}

/* Gives the record at the tail, which ends at @next, back to the kernel. */
static inline void event_ring_release(struct event_ring *ring, uint64_t next)
{
	event_ring_set_taken(ring, ring->buffer.tail, false);
	ring_release(&ring->buffer, next);
}

/* Feeds the record at @position. @spare holds MAX_RECORD bytes. */
void event_ring_feed(struct event_ring *ring, struct stream *stream, uint64_t position,
		     void *spare);

/*
 * Feeds what the rings of several sets hold, in time order. @order has room for each ring. Returns
 * whether they held anything.
 */
bool ring_set_drain(struct ring_set *sets, size_t nr_sets, struct event_ring **order,
		    struct stream *stream, void *spare);

/* Tells of losses that no record has reported, since none follows the last one lost. */
void ring_set_settle(struct ring_set *rings, struct stream *stream);

#endif

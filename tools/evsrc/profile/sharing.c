// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Most lines are never shared, and there are too many to follow them all. So only the last access
 * to a line is remembered, in a table of fixed size. Once another thread meets it there from
 * another CPU, and one of the two writes, the line gets a record of its own.
 *
 * The samples of threads that contend for a line are mixed like shuffled cards. Those of threads
 * that use it one after the other come in long runs, and never return to an earlier thread.
 * Turns of a few milliseconds look mixed too. The timer tells them by its clocks: neither thread
 * ran during the other's access, and their CPU times add up to no more than the time that passed.
 * On a busy machine, threads that contend run alone for most of the time. Then it is enough that
 * one often comes back to the line within a few periods, in which it has run without a break.
 * Threads that sleep on a mutex all the time cannot be told from that, but for the kernel's share.
 */
#include "profile/sharing.h"

#include "common/address.h"

#define WATCHED_LINES 32768
#define MIN_HANDOVERS 2
/* Not counting the busiest thread's, a contended line has at most this many samples a handover. */
#define MAX_SAMPLES_PER_HANDOVER 4
/* Threads ran at once if one handover in this many shows it. On a busy machine few do. */
#define SIMULTANEOUS_DIVISOR 100
/* A thread keeps writing a line if one of so many of its samples there is a write. */
#define WRITER_DIVISOR 50
#define QUICK_RETURN_PERIODS 3
/* So many quick returns are proof, if one sample in this many of the less busy threads is one. */
#define MIN_QUICK_RETURNS 16
#define QUICK_RETURN_DIVISOR 30
/* The CPU time of threads that take turns, as a percentage of the time that passed. */
#define TURNS_MAX_PERCENT 108
#define RECENT_COMPANY_NS (50 * NSEC_PER_MSEC)
/* No process has this bit in its id. */
#define SHARED_SPACE BIT_ULL(63)

/* The same for every address that leads to one line of memory. */
struct line_key {
	uint64_t line;
	uint64_t space;
};

struct sighting {
	struct line_access access;
	uint64_t time;
	uint64_t cpu_ns; /* this and running_since are 0 but for the timer */
	uint64_t running_since;
	uint64_t period;
	pid_t pid;
	int cpu;
	bool is_in_company;
};

struct watched_line {
	struct line_key key;
	struct sighting last;
	pid_t earlier_tid; /* the thread before that of last */
};

static bool accesses_conflict(const struct line_access *a, const struct line_access *b)
{
	return a->tid != b->tid && (a->kind | b->kind) & (ACCESS_WRITE | ACCESS_MODIFIED);
}

static bool is_one_cpu(int a, int b)
{
	return a == b && a != ANY_CPU;
}

/* A load that found the line modified in another core is proof by itself. */
static bool is_handover(const struct line_access *last, int last_cpu, const struct sighting *next)
{
	return accesses_conflict(last, &next->access) &&
	       (!is_one_cpu(last_cpu, next->cpu) || next->access.kind & ACCESS_MODIFIED);
}

static bool is_same(const struct line_access *a, const struct line_access *b)
{
	return a->tid == b->tid && a->cell == b->cell && a->byte == b->byte &&
	       a->measure == b->measure;
}

static void merge(struct line_access *into, const struct line_access *from)
{
	into->samples += from->samples;
	into->weight = add_saturating(into->weight, from->weight);
	into->kind |= from->kind;
}

static struct line_user *user_of(const struct shared_line *line, pid_t tid)
{
	return hash_get(&line->users, (uint64_t)tid, 0);
}

/* NULL if memory ran out. */
static struct line_user *add_user(struct pool *pool, struct shared_line *line,
				  const struct sighting *seen)
{
	struct line_user *user = pool_alloc(pool, sizeof(*user));

	if (!user || !hash_put(pool, &line->users, (uint64_t)seen->access.tid, 0, user))
		return NULL;
	*user = (struct line_user){ .tid = seen->access.tid,
				    .cpu = seen->cpu,
				    .first_time = seen->time,
				    .first_cpu_ns = seen->cpu_ns };
	return user;
}

/* Only the thread's own accesses are searched, so the time does not grow with the threads. */
static bool count_for_user(struct pool *pool, struct shared_line *line, struct line_user *user,
			   const struct sighting *seen)
{
	struct line_access access = seen->access;

	user->cpu = user->cpu == seen->cpu ? user->cpu : ANY_CPU;
	user->last_time = seen->time;
	user->last_cpu_ns = seen->cpu_ns;
	user->samples += access.samples;
	user->writes += access.kind & ACCESS_WRITE ? access.samples : 0;
	for (size_t number = user->newest_access; number;) {
		struct line_access *known = &line->accesses.at[number - 1];

		if (is_same(known, &access)) {
			merge(known, &access);
			return true;
		}
		number = known->earlier_of_thread;
	}
	if (line->accesses.count == MAX_LINE_ACCESSES)
		return true;
	access.earlier_of_thread = user->newest_access;
	if (!array_add(pool, &line->accesses, access))
		return false;
	user->newest_access = (uint16_t)line->accesses.count;
	return true;
}

static bool keeps_writing(const struct line_user *user)
{
	return user && user->writes > 1 && user->writes * WRITER_DIVISOR >= user->samples;
}

/* Of a load and the store that follows it, the load may get nearly all of the timer's samples. */
static bool changes_hands(const struct shared_line *line, const struct line_user *user,
			  const struct sighting *seen)
{
	struct line_access last = line->last;

	if (keeps_writing(line->last_user) || keeps_writing(user))
		last.kind |= ACCESS_WRITE;
	return line->cost.samples && is_handover(&last, line->last_cpu, seen);
}

static bool is_quick_return(const struct line_user *user, const struct sighting *seen)
{
	return user && seen->cpu_ns && seen->running_since <= user->last_time &&
	       (seen->cpu_ns - user->last_cpu_ns) / QUICK_RETURN_PERIODS <= seen->period;
}

static bool add_access(struct pool *pool, struct shared_line *line, const struct sighting *seen)
{
	const struct line_access *access = &seen->access;
	struct line_user *user = user_of(line, access->tid);

	if (changes_hands(line, user, seen)) {
		line->handovers++;
		line->met_in_company |= seen->is_in_company;
		line->simultaneous += seen->cpu_ns && seen->running_since < line->last_time;
		line->quick_returns += is_quick_return(user, seen);
		line->came_back |= !!user;
	}
	cost_add_access(&line->cost, access);
	line->modified += access->kind & ACCESS_MODIFIED ? access->samples : 0;
	line->last = *access;
	line->last_time = seen->time;
	line->last_cpu = seen->cpu;
	line->spans_processes |= line->pid && seen->pid != line->pid;
	if (!user && line->users.count < MAX_LINE_ACCESSES) {
		user = add_user(pool, line, seen);
		if (!user)
			return false;
	}
	line->last_user = user;
	return !user || count_for_user(pool, line, user, seen);
}

static void free_line(struct pool *pool, struct shared_line *line)
{
	const struct hash_slot *slot;

	for (size_t index = 0; (slot = hash_next(&line->users, &index));)
		pool_free(pool, slot->value);
	pool_free(pool, line->users.slots);
	pool_free(pool, line->accesses.at);
	pool_free(pool, line);
}

static void forget_cold_lines(struct sharing *sharing, struct pool *pool)
{
	for (uint64_t few = 2; sharing->lines.count > MAX_SHARED_LINES / 2; few *= 2) {
		const struct hash_slot *slot;

		for (size_t index = 0; (slot = hash_next(&sharing->lines, &index));) {
			struct shared_line *line = slot->value;

			if (line->cost.samples > few)
				continue;
			/* A later entry may move into this slot. */
			hash_remove(&sharing->lines, slot->a, slot->b);
			index--;
			free_line(pool, line);
			sharing->forgotten++;
		}
	}
}

static bool add_line(struct sharing *sharing, struct pool *pool, const struct evsrc_sample *sample,
		     const struct watched_line *watched, const struct sighting *seen)
{
	struct shared_line *line = pool_alloc(pool, sizeof(*line));

	if (!line)
		return false;
	if (sharing->lines.count >= MAX_SHARED_LINES)
		forget_cold_lines(sharing, pool);
	line->address = sample->data_addr - seen->access.byte;
	line->pid = is_kernel_address(sample->data_addr) ? 0 : sample->pid;
	return add_access(pool, line, &watched->last) && add_access(pool, line, seen) &&
	       hash_put(pool, &sharing->lines, watched->key.line, watched->key.space, line);
}

static struct line_key private_key(const struct sharing *sharing, const struct evsrc_sample *sample)
{
	uint64_t space = is_kernel_address(sample->data_addr) ? 0 : (uint64_t)sample->pid;

	return (struct line_key){
		.line = sample->data_addr / CACHE_LINE_BYTES,
		.space = space ^ sharing->recording_salt,
	};
}

/* Shared anonymous memory has an inode too. Where a record lacks it, only forks can share. */
static struct line_key key_of(const struct sharing *sharing, const struct evsrc_sample *sample)
{
	const struct evsrc_mapping *mapping =
		sharing->has_processes ? evsrc_sample_mapping(sample, sample->data_addr) : NULL;
	uint64_t device;

	if (!mapping || !mapping->is_shared)
		return private_key(sharing, sample);
	device = (uint64_t)mapping->dev_major << 12 | mapping->dev_minor;
	return (struct line_key){
		.line = (sample->data_addr - mapping->start + mapping->offset) / CACHE_LINE_BYTES,
		.space = (SHARED_SPACE | (device ? device << 39 ^ mapping->inode : mapping->id)) ^
			 sharing->recording_salt,
	};
}

static struct watched_line *watched_slot(const struct sharing *sharing, struct line_key key)
{
	return &sharing->watched[hash_index(key.line, key.space, WATCHED_LINES)];
}

void sharing_prefetch(const struct sharing *sharing, const struct evsrc_sample *sample)
{
	if (sharing->watched)
		__builtin_prefetch(watched_slot(sharing, private_key(sharing, sample)), 1);
}

/* While there is one thread, nothing is shared. False if memory ran out. */
static bool note_task(struct sharing *sharing, struct pool *pool, const struct evsrc_sample *sample)
{
	if (!sharing->first_tid) {
		sharing->first_tid = sample->tid;
		sharing->first_pid = sample->pid;
	}
	sharing->has_processes |= sample->pid != sharing->first_pid;
	if (sharing->watched || sample->tid == sharing->first_tid)
		return true;
	sharing->watched = pool_calloc(pool, WATCHED_LINES, sizeof(*sharing->watched));
	return sharing->watched;
}

bool sharing_add(struct sharing *sharing, struct pool *pool, const struct evsrc_sample *sample,
		 const struct thread_clock *clock, const struct line_access *access)
{
	struct sighting seen = {
		.access = *access, .time = sample->time, .pid = sample->pid, .cpu = sample->cpu
	};
	struct watched_line *watched;
	struct shared_line *line;
	pid_t earlier_tid = 0;
	struct line_key key;

	if (!note_task(sharing, pool, sample))
		return false;
	if (!sharing->watched)
		return true;
	if (clock) {
		seen.cpu_ns = clock->cpu_ns;
		seen.period = sample->period;
		seen.running_since = clock->running_since;
		seen.is_in_company = clock->in_company_at &&
				     sample->time - clock->in_company_at < RECENT_COMPANY_NS;
	}
	key = key_of(sharing, sample);
	line = hash_get(&sharing->lines, key.line, key.space);
	if (line)
		return add_access(pool, line, &seen);
	watched = watched_slot(sharing, key);
	if (watched->key.line == key.line && watched->key.space == key.space &&
	    watched->last.access.samples) {
		const struct line_access *last = &watched->last.access;

		if (is_handover(last, watched->last.cpu, &seen))
			return add_line(sharing, pool, sample, watched, &seen);
		sharing->met_on_one_cpu += accesses_conflict(last, access) &&
					   access->tid == watched->earlier_tid;
		earlier_tid = last->tid == access->tid ? watched->earlier_tid : last->tid;
		if (is_same(last, access) && last->kind == access->kind)
			merge(&seen.access, last);
	}
	*watched = (struct watched_line){ .key = key, .last = seen, .earlier_tid = earlier_tid };
	return true;
}

void sharing_next_recording(struct sharing *sharing)
{
	sharing->recording_salt += UINT64_C(0x9e3779b97f4a7c15);
}

enum contention line_contention(const struct shared_line *line, bool sleeps_often)
{
	uint64_t busiest = 0, cpu_ns = 0, first_time = UINT64_MAX, passed;
	const struct hash_slot *slot;

	if (line->handovers < MIN_HANDOVERS)
		return CONTENTION_NONE;
	if (line->modified >= MIN_HANDOVERS)
		return CONTENTION_SEEN;
	for (size_t index = 0; (slot = hash_next(&line->users, &index));) {
		const struct line_user *user = slot->value;

		busiest = max(busiest, user->samples);
		first_time = min(first_time, user->first_time);
		cpu_ns += user->last_cpu_ns - user->first_cpu_ns;
	}
	if (line->quick_returns >= MIN_QUICK_RETURNS &&
	    line->quick_returns * QUICK_RETURN_DIVISOR >= line->cost.samples - busiest)
		return CONTENTION_SEEN;
	if (!line->came_back ||
	    line->handovers * MAX_SAMPLES_PER_HANDOVER < line->cost.samples - busiest)
		return CONTENTION_NONE;
	passed = (line->last_time - first_time) / 100;
	if (!cpu_ns || cpu_ns > passed * TURNS_MAX_PERCENT ||
	    line->simultaneous * SIMULTANEOUS_DIVISOR >= line->handovers)
		return CONTENTION_SEEN;
	return sleeps_often ? CONTENTION_LIKELY : CONTENTION_BY_TURNS;
}

bool accesses_contend(const struct shared_line *line, const struct line_access *a,
		      const struct line_access *b)
{
	const struct line_user *one = user_of(line, a->tid), *other = user_of(line, b->tid);

	if (!accesses_conflict(a, b))
		return false;
	return !one || !other || line->modified ||
	       (one->first_time <= other->last_time && other->first_time <= one->last_time &&
		!is_one_cpu(one->cpu, other->cpu));
}

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A hash table in a pool, from a pair of words to a pointer. A zeroed table is empty. */
#ifndef COMMON_HASH_H
#define COMMON_HASH_H

#include "common/pool.h"

struct hash_slot {
	uint64_t a, b;
	void *value; /* NULL in a free slot */
};

struct hash {
	struct hash_slot *slots;
	size_t count;
	size_t capacity; /* zero or a power of two */
};

/* Mixes two words into an index below @size, which is a power of two of at most 2^32. */
static inline size_t hash_index(uint64_t a, uint64_t b, size_t size)
{
	uint64_t mixed = a * UINT64_C(0x9e3779b97f4a7c15) + b * UINT64_C(0xc2b2ae3d27d4eb4f);

	mixed = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
	return (size_t)(mixed >> 32) & (size - 1);
}

/* A quicker and worse mix, for a cache in which a collision only costs a miss. */
static inline size_t cache_index(uint64_t key, size_t size)
{
	return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 40) & (size - 1);
}

/* The key's slot, or the free one where it belongs. The capacity is not zero. */
static inline struct hash_slot *hash_probe(const struct hash *hash, uint64_t a, uint64_t b)
{
	size_t i = hash_index(a, b, hash->capacity);

	while (hash->slots[i].value && (hash->slots[i].a != a || hash->slots[i].b != b))
		i = (i + 1) & (hash->capacity - 1);
	return &hash->slots[i];
}

static inline void *hash_get(const struct hash *hash, uint64_t a, uint64_t b)
{
	return hash->capacity ? hash_probe(hash, a, b)->value : NULL;
}

/* Sets or replaces a key's value, which is not NULL; false if out of memory. */
bool hash_put(struct pool *pool, struct hash *hash, uint64_t a, uint64_t b, void *value);

/* Makes the empty table @to a copy of @from; false if out of memory. */
bool hash_copy(struct pool *pool, struct hash *to, const struct hash *from);

/* Empties the table, and gives its memory back. */
static inline void hash_clear(struct pool *pool, struct hash *hash)
{
	pool_free(pool, hash->slots);
	*hash = (struct hash){ 0 };
}

/* Returns the value that the key had, or NULL. */
void *hash_remove(struct hash *hash, uint64_t a, uint64_t b);

/* The first used slot at or after *@index, which it moves past that; NULL at the end. */
struct hash_slot *hash_next(const struct hash *hash, size_t *index);

/* A word for a string, to use in a key. Different strings may give the same word. */
uint64_t hash_string(const char *text);

/*
 * Returns the one copy of @text that @strings keeps, so that equal texts have equal addresses and
 * can be keys. NULL if out of memory.
 */
const char *hash_intern(struct pool *pool, struct hash *strings, const char *text);

#endif

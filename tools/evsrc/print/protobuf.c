// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "print/protobuf.h"

#include <string.h>

enum wire_type {
	WIRE_NUMBER = 0,
	WIRE_BYTES = 2,
};

/* Seven bits go into each byte, the lowest first. The top bit says that more follow. */
void message_add_element(struct message *list, uint64_t value)
{
	for (; value > 0x7f; value >>= 7)
		array_append(list->pool, &list->bytes, (uint8_t)(value | 0x80));
	array_append(list->pool, &list->bytes, (uint8_t)value);
}

void message_add_number(struct message *message, unsigned int field, uint64_t value)
{
	message_add_element(message, field << 3 | WIRE_NUMBER);
	message_add_element(message, value);
}

static void add_bytes(struct message *message, unsigned int field, const void *bytes, size_t size)
{
	message_add_element(message, field << 3 | WIRE_BYTES);
	message_add_element(message, size);
	if (size)
		memcpy(array_splice(message->pool, &message->bytes, message->bytes.count, 0, size),
		       bytes, size);
}

void message_add_text(struct message *message, unsigned int field, const char *text)
{
	add_bytes(message, field, text, strlen(text));
}

void message_add_message(struct message *message, unsigned int field, struct message *inner)
{
	add_bytes(message, field, inner->bytes.at, inner->bytes.count);
	pool_free(inner->pool, inner->bytes.at);
	*inner = (struct message){ .pool = inner->pool };
}

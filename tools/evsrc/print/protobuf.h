/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The wire format of protocol buffers, as far as a writer of pprof files needs it. */
#ifndef PRINT_PROTOBUF_H
#define PRINT_PROTOBUF_H

#include "common/array.h"

/* Zeroed but for the pool, which must have on_failure, it is empty. */
struct message {
	struct pool *pool;
	ARRAY(uint8_t) bytes;
};

/* An element of a packed list, which is then added to its field like a message. */
void message_add_element(struct message *list, uint64_t value);

void message_add_number(struct message *message, unsigned int field, uint64_t value);
void message_add_text(struct message *message, unsigned int field, const char *text);

/* Frees @inner, which can then be used again. */
void message_add_message(struct message *message, unsigned int field, struct message *inner);

#endif

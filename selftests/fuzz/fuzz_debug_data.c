// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A damaged program, whose accesses all have samples in a prepared recording. An input that grew or
 * shrank would be no ELF file any more, so it is a list of changes to the original instead. Each
 * has three bytes for an offset, and one for the value to put there.
 */
#include <stdio.h>

#include "fuzz.h"

#define CHANGE_BYTES 4

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint8_t program[1 << 20];
	FILE *original = fopen(prepared_path("original"), "re");
	size_t length = original ? fread(program, 1, sizeof(program), original) : 0;

	require(length && length < sizeof(program) && !fclose(original));
	for (; size >= CHANGE_BYTES; data += CHANGE_BYTES, size -= CHANGE_BYTES)
		program[((size_t)data[2] << 16 | (size_t)data[1] << 8 | data[0]) % length] =
			data[3];
	prepared_write("program", program, length);
	analyse("perf.data");
	return 0;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Each input is both the jitdump and the perf map of the process in a prepared recording. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	prepared_write("jit-1.dump", data, size);
	prepared_write("tmp/perf-1.map", data, size);
	analyse("perf.data");
	return 0;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* perf.data files with call chains, copies of the stack and heap blocks, through to every output. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	prepared_write("perf.data", data, size);
	analyse("perf.data");
	return 0;
}

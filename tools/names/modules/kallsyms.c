// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "names/modules/kallsyms.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/address.h"

/* kallsyms has no sizes. Code that is further than this from a symbol is not taken for it. */
#define MAX_FUNCTION_BYTES (128 * UINT64_C(1024))

struct kallsyms_reader {
	struct module *kernel;
	uint64_t text;
	uint64_t end;
};

/* "ffffffff81000000 T _text", and for a module "\t[name]" after that. */
static bool take_line(struct kallsyms_reader *reader, char *line)
{
	struct module *kernel = reader->kernel;
	struct symbol symbol = { .pub.start = strtoull(line, &line, 16) };
	bool is_code, in_module;

	if (!is_kernel_address(symbol.pub.start) || strlen(line) < 4)
		return true;
	is_code = strchr("tTwW", line[1]);
	in_module = strchr(line, '\t');
	/* Nothing in a recording says that the same modules are still at the same places. */
	if (in_module ? kernel->context->recorded_at || !is_code : !strchr("tTwWdDbBrR", line[1]))
		return true;
	symbol.rank = line[1] < 'a' && line[1] != 'W';
	symbol.pub.end = symbol.pub.start + min(MAX_FUNCTION_BYTES, UINT64_MAX - symbol.pub.start);
	symbol.pub.name = pool_strndup(&kernel->context->pool, line + 3, strcspn(line + 3, "\t\n"));
	if (!symbol.pub.name)
		return false;
	if (!strcmp(symbol.pub.name, "_text"))
		reader->text = symbol.pub.start;
	if (!in_module)
		reader->end = max(reader->end, symbol.pub.start);
	return array_add(&kernel->context->pool,
			 is_code ? &kernel->functions.list : &kernel->variables.list, symbol);
}

static const char *read_kallsyms(struct kallsyms_reader *reader)
{
	const struct module_context *context = reader->kernel->context;
	const struct evsrc_sampling_info *info = reader->kernel->kernel_info;
	bool fits = true;
	char line[1024];
	FILE *list;

	if (context->recorded_at && (!info->kernel_build_id || !info->kernel_text))
		return "the recording does not say which kernel ran, or at what address";
	if (context->recorded_at && !info->kernel_is_running)
		return "the recording is of another kernel than this one";
	list = fopen("/proc/kallsyms", "re");
	while (list && fits && fgets(line, sizeof(line), list))
		fits = take_line(reader, line);
	if (list)
		fclose(list);
	if (!fits)
		return "out of memory";
	return reader->text ? NULL : "/proc/kallsyms hides its addresses; see kernel.kptr_restrict";
}

void kernel_read_symbols(struct module *kernel)
{
	struct kallsyms_reader reader = { .kernel = kernel };
	uint64_t moved;

	kernel->pub.problem = read_kallsyms(&reader);
	if (kernel->pub.problem) {
		kernel->functions.list.count = 0;
		kernel->variables.list.count = 0;
		return;
	}
	moved = kernel->context->recorded_at ? kernel->kernel_info->kernel_text - reader.text : 0;
	array_for_each(symbol, &kernel->functions.list) {
		symbol->pub.start += moved;
		symbol->pub.end += moved;
	}
	array_for_each(symbol, &kernel->variables.list) {
		symbol->pub.start += moved;
		symbol->pub.end = reader.end + moved;
	}
}

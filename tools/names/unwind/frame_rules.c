// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * libdw runs the programs of .eh_frame and .debug_frame, and gives a short expression for each
 * register. We keep those for each address, since a profile meets the same ones again and again.
 */
#include "names/unwind/frame_rules.h"

#include <dwarf.h>
#include <string.h>

#include "common/text.h"
#include "names/modules/debug_files.h"

/* Code this near to the dynamic loader's entry point starts the process. It has no table. */
#define ENTRY_CODE_BYTES 128

static const struct frame_rule no_rule, outermost = { .is_outermost = true };

static bool keep(struct pool *pool, struct expression *expression, const Dwarf_Op *ops,
		 size_t count)
{
	*expression = (struct expression){ .ops = pool_memdup(pool, ops, count * sizeof(*ops)),
					   .count = count };
	return expression->ops;
}

static const struct frame_rule *copy_frame(struct pool *pool, Dwarf_Frame *frame)
{
	struct saved_register saved[NR_DWARF_REGS];
	struct frame_rule head = { 0 }, *rule;
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_info(frame, &head.start, &head.end, &head.is_signal_frame) !=
		    DWARF_REG_RETURN ||
	    dwarf_frame_cfa(frame, &ops, &count) || !count || !keep(pool, &head.cfa, ops, count))
		return NULL;
	for (unsigned int reg = 0; reg < NR_DWARF_REGS; reg++) {
		if (dwarf_frame_register(frame, (int)reg, room, &ops, &count))
			return NULL;
		head.is_outermost = !count;
		if (!count || reg == DWARF_REG_SP)
			continue;
		saved[head.nr_saved].number = reg;
		if (!keep(pool, &saved[head.nr_saved++].place, ops, count))
			return NULL;
	}
	rule = pool_alloc(pool, sizeof(*rule) + head.nr_saved * sizeof(*saved));
	if (rule)
		memcpy(mempcpy(rule, &head, sizeof(head)), saved, head.nr_saved * sizeof(*saved));
	return rule;
}

static const struct frame_rule *read_cfi(struct module *module, Dwarf_CFI *cfi, uint64_t address)
{
	const struct frame_rule *rule = NULL;
	Dwarf_Frame *frame = NULL;

	if (cfi && !dwarf_cfi_addrframe(cfi, address, &frame))
		rule = copy_frame(&module->context->pool, frame);
	free(frame);
	return rule;
}

static const struct frame_rule *rule_of_go(struct pool *pool, const struct go_place *place)
{
	static const Dwarf_Op below_cfa[] = { { .atom = DW_OP_call_frame_cfa },
					      { .atom = DW_OP_plus_uconst,
						.number = (Dwarf_Word)-8 } };
	Dwarf_Op cfa = { .atom = DW_OP_bregx,
			 .number = DWARF_REG_SP,
			 .number2 = (Dwarf_Word)place->frame_size + 8 };
	struct frame_rule *rule;

	if (place->is_outermost || place->frame_size < 0)
		return place->is_outermost ? &outermost : NULL;
	rule = pool_alloc(pool, sizeof(*rule) + sizeof(*rule->saved));
	if (!rule || !keep(pool, &rule->cfa, &cfa, 1))
		return NULL;
	rule->saved[rule->nr_saved++] = (struct saved_register){
		.number = DWARF_REG_RETURN,
		.place = { .ops = below_cfa, .count = ARRAY_SIZE(below_cfa) }
	};
	return rule;
}

/* .debug_frame comes last, since reading it means unpacking all of the debug data. */
static const struct frame_rule *read_rule(struct module *module, uint64_t address)
{
	const struct frame_rule *rule;
	struct go_place place;
	GElf_Ehdr header;
	Dwarf_Addr bias;

	if (!module->elf || !module_is_intact(module) || !gelf_getehdr(module->elf, &header) ||
	    header.e_machine != EM_X86_64)
		return NULL;
	if (go_table_place(&module->go, address, &place))
		return rule_of_go(&module->context->pool, &place);
	if (!module->has_read_eh_frame)
		module->eh_frame = dwarf_getcfi_elf(module->elf);
	module->has_read_eh_frame = true;
	rule = read_cfi(module, module->eh_frame, address);
	if (rule)
		return rule;
	if (header.e_entry && address - header.e_entry < ENTRY_CODE_BYTES &&
	    text_after(module->pub.name, "ld-"))
		return &outermost;
	return module_dwfl(module) ?
		       read_cfi(module, dwfl_module_dwarf_cfi(module->dwfl_module, &bias),
				address) :
		       NULL;
}

const struct frame_rule *module_frame_rule(struct module *module, uint64_t address)
{
	const struct frame_rule *rule = hash_get(&module->frame_rules, address, 0);

	if (!rule && module->elf) {
		rule = read_rule(module, address) ?: &no_rule;
		if (!hash_put(&module->context->pool, &module->frame_rules, address, 0,
			      (void *)rule))
			module_out_of_memory(module);
	}
	return rule == &no_rule ? NULL : rule;
}

bool frame_rule_cfa(const struct frame_rule *rule, unsigned int *reg, int64_t *offset)
{
	if (!rule || rule->cfa.count != 1 || rule->cfa.ops->atom != DW_OP_bregx)
		return false;
	*reg = (unsigned int)rule->cfa.ops->number;
	*offset = (int64_t)rule->cfa.ops->number2;
	return true;
}

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* How to get from an instruction to the registers of its caller. It is for x86-64 alone. */
#ifndef NAMES_UNWIND_FRAME_RULES_H
#define NAMES_UNWIND_FRAME_RULES_H

#include "names/modules/module.h"

/* Registers have DWARF's numbers. */
enum {
	DWARF_REG_BP = 6,
	DWARF_REG_SP = 7,
	DWARF_REG_RETURN = 16,
	NR_DWARF_REGS,
};

struct expression {
	const Dwarf_Op *ops;
	size_t count;
};

struct saved_register {
	unsigned int number;
	struct expression place;
};

struct frame_rule {
	/* The canonical frame address, which is the stack pointer before the call. */
	struct expression cfa;
	uint64_t start, end; /* of the code that has this rule; both are 0 if that is not known */
	bool is_outermost;
	bool is_signal_frame; /* its caller was interrupted, and made no call */
	size_t nr_saved;
	struct saved_register
		saved[]; /* the return address is among them; the others are unchanged */
};

/* NULL if no table covers @address. */
const struct frame_rule *module_frame_rule(struct module *module, uint64_t address);

/* Whether the canonical frame address is a register plus a constant. */
bool frame_rule_cfa(const struct frame_rule *rule, unsigned int *reg, int64_t *offset);

#endif

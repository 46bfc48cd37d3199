/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The instructions of one function of x86-64, cut down to what they do to the registers. */
#ifndef NAMES_X86_FUNCTION_H
#define NAMES_X86_FUNCTION_H

#include "names/modules/module.h"

/* Registers have DWARF's numbers. */
enum {
	GPR_AX = 0,
	GPR_DX = 1,
	GPR_BP = 6,
	GPR_SP = 7,
	NR_GPRS = 16,
	NO_GPR = NR_GPRS,
};

/* ax, dx, cx, si, di, and r8 to r11 */
#define CALLER_SAVED_GPRS 0x0f37

enum operation {
	OP_OTHER,
	OP_NOP,
	OP_MOVE, /* with or without extension */
	OP_SELECT,
	OP_EXCHANGE,
	OP_ADDRESS,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY, /* the second operand by the third; also a shift to the left */
	OP_DIVIDE,
	OP_SHIFT_RIGHT, /* by a constant */
	OP_MULTIPLY_WIDE,
	OP_CARRY, /* adds or subtracts with the carry flag */
	OP_SET, /* to 0 or 1, by a flag */
	OP_AND,
	OP_OR,
	OP_PUSH,
	OP_POP,
	OP_CALL,
	OP_BRANCH,
	OP_JUMP,
	OP_END, /* a return or a trap */
};

enum operand_kind {
	OPERAND_OTHER,
	OPERAND_REGISTER,
	OPERAND_MEMORY,
	OPERAND_NUMBER, /* or the target of a branch */
};

struct operand {
	enum operand_kind kind;
	uint16_t size;
	uint8_t reg; /* or the base, which may be NO_GPR */
	uint8_t index;
	uint8_t scale;
	bool is_in_image; /* relative to rip, and number is the address */
	bool is_in_thread; /* relative to fs */
	int64_t number;
};

#define NO_INSTRUCTION UINT32_MAX

struct instruction {
	uint64_t address;
	uint8_t length;
	enum operation operation;
	uint16_t read; /* a bit for each register */
	uint16_t written;
	uint32_t vectors_read; /* a bit for each vector register */
	uint32_t vectors_written;
	uint32_t index_vector; /* the bit of the one that has the indices of a gather or a scatter */
	bool reads_memory;
	bool writes_memory;
	bool reads_flags;
	bool writes_flags;
	bool is_repeated; /* such as "rep movsb" */
	struct operand operands[3]; /* the target first */
	struct operand memory; /* its one access that is not a push or a pop, if it has one */
	uint32_t target; /* the index of a direct jump's, or NO_INSTRUCTION */
	bool falls_through; /* to the next in the list */
};

struct function {
	struct module *module;
	struct pool pool; /* for all that is needed only while the function is looked at */
	Dwarf_Die *die; /* or NULL */
	uint32_t entry;
	ARRAY(struct instruction) code; /* in order of address */
};

/* Reads the function around @code. False if that cannot be done. Release the pool in any case. */
bool function_read(struct function *function, const struct evsrc_pc *code);

/* The same, kept until the module's next call. NULL if it cannot be read. */
const struct function *function_around(const struct evsrc_pc *code);

/* The index of the first instruction at or after @start. */
static inline uint32_t function_index(const struct function *function, uint64_t start)
{
	return start ? (uint32_t)array_count_up_to(&function->code, address, start - 1) : 0;
}

#endif

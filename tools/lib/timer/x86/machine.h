/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The constants of x86-64 that the portable part of the timer source is compiled with. */
#ifndef TIMER_X86_MACHINE_H
#define TIMER_X86_MACHINE_H

#define ARCH_ELF_MACHINE EM_X86_64
/* How far a jump with a one-byte distance reaches, from its own start. */
#define SHORT_JUMP_REACH 130
/* arch_find_far_jumps() reads this many bytes past the end of what it is given. */
#define JUMP_SCAN_OVERRUN 16
/* A function may keep this much below the stack pointer. */
#define RED_ZONE_BYTES 128
/* From the frame pointer, in a function that has one. */
#define RETURN_ADDRESS_OFFSET 8

/* Registers have the numbers of their encoding. */
enum {
	GPR_AX,
	GPR_CX,
	GPR_DX,
	GPR_BX,
	GPR_SP,
	GPR_BP,
	GPR_SI,
	GPR_DI,
	GPR_R8,
	NR_GPRS = 16,
	GPR_FRAME = GPR_BP,
};

#endif

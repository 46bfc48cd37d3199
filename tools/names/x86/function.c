// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "names/x86/function.h"

#ifdef HAVE_ZYDIS
#include <Zydis/Zydis.h>

#include "names/dwarf/source_lines.h"
#include "names/unwind/frame_rules.h"

#define MAX_FUNCTION_INSTRUCTIONS 200000

static uint8_t gpr_of(ZydisRegister reg)
{
	static const uint8_t numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

	return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ?
		       numbers[whole - ZYDIS_REGISTER_RAX] :
		       NO_GPR;
}

/* 0 if it is no vector register. */
static uint32_t vector_bit(ZydisRegister reg)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

	return whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31 ?
		       UINT32_C(1) << (whole - ZYDIS_REGISTER_ZMM0) :
		       0;
}

static struct operand read_operand(const ZydisDecodedOperand *from, uint64_t next)
{
	struct operand operand = { .size = from->size / 8, .reg = NO_GPR, .index = NO_GPR };

	if (from->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		operand.reg = gpr_of(from->reg.value);
		operand.kind = operand.reg == NO_GPR ? OPERAND_OTHER : OPERAND_REGISTER;
	} else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		operand.kind = OPERAND_NUMBER;
		operand.number = (int64_t)(from->imm.value.u + (from->imm.is_relative ? next : 0));
	} else if (from->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		   from->mem.segment != ZYDIS_REGISTER_GS &&
		   from->mem.type != ZYDIS_MEMOP_TYPE_VSIB) {
		operand.kind = OPERAND_MEMORY;
		operand.reg = gpr_of(from->mem.base);
		operand.index = gpr_of(from->mem.index);
		operand.scale = from->mem.scale;
		operand.is_in_image = from->mem.base == ZYDIS_REGISTER_RIP;
		operand.is_in_thread = from->mem.segment == ZYDIS_REGISTER_FS;
		operand.number = from->mem.disp.value + (operand.is_in_image ? (int64_t)next : 0);
	}
	return operand;
}

static enum operation operation_of_category(ZydisInstructionCategory category)
{
	switch (category) {
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
		return OP_NOP;
	case ZYDIS_CATEGORY_CMOV:
		return OP_SELECT;
	case ZYDIS_CATEGORY_SETCC:
		return OP_SET;
	case ZYDIS_CATEGORY_CALL:
		return OP_CALL;
	case ZYDIS_CATEGORY_COND_BR:
		return OP_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return OP_JUMP;
	case ZYDIS_CATEGORY_RET:
		return OP_END;
	default:
		return OP_OTHER;
	}
}

static struct operand number_operand(int64_t number)
{
	return (struct operand){ .kind = OPERAND_NUMBER, .number = number };
}

/* Rewrites the operands of the instructions that are another one in short. */
static enum operation operation_of(const ZydisDecodedInstruction *decoded, struct operand *operands)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_CDQE:
		return OP_MOVE;
	case ZYDIS_MNEMONIC_XCHG:
		return OP_EXCHANGE;
	case ZYDIS_MNEMONIC_LEA:
		return OP_ADDRESS;
	case ZYDIS_MNEMONIC_INC:
	case ZYDIS_MNEMONIC_DEC:
		operands[1] = number_operand(decoded->mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1);
		return OP_ADD;
	case ZYDIS_MNEMONIC_ADD:
		return OP_ADD;
	case ZYDIS_MNEMONIC_SUB:
		return OP_SUBTRACT;
	case ZYDIS_MNEMONIC_XOR:
		if (operands[1].kind != OPERAND_REGISTER || operands[0].kind != OPERAND_REGISTER ||
		    operands[0].reg != operands[1].reg)
			return OP_OTHER;
		operands[1] = number_operand(0);
		return OP_MOVE;
	case ZYDIS_MNEMONIC_NEG:
		operands[2] = number_operand(-1);
		operands[1] = operands[0];
		return OP_MULTIPLY;
	case ZYDIS_MNEMONIC_SHL:
		if (operands[1].kind != OPERAND_NUMBER)
			return OP_OTHER;
		operands[2] = number_operand((int64_t)BIT_ULL(operands[1].number & 63));
		operands[1] = operands[0];
		return OP_MULTIPLY;
	case ZYDIS_MNEMONIC_IMUL:
		if (decoded->operand_count_visible == 2)
			operands[2] = operands[0];
		return decoded->operand_count_visible > 1 ? OP_MULTIPLY : OP_MULTIPLY_WIDE;
	case ZYDIS_MNEMONIC_MUL:
	case ZYDIS_MNEMONIC_MULX:
		return OP_MULTIPLY_WIDE;
	case ZYDIS_MNEMONIC_SHR:
	case ZYDIS_MNEMONIC_SAR:
		return operands[1].kind == OPERAND_NUMBER ? OP_SHIFT_RIGHT : OP_OTHER;
	case ZYDIS_MNEMONIC_ADC:
	case ZYDIS_MNEMONIC_SBB:
		return OP_CARRY;
	case ZYDIS_MNEMONIC_DIV:
	case ZYDIS_MNEMONIC_IDIV:
		return OP_DIVIDE;
	case ZYDIS_MNEMONIC_AND:
		return OP_AND;
	case ZYDIS_MNEMONIC_OR:
		return OP_OR;
	case ZYDIS_MNEMONIC_PUSH:
		return OP_PUSH;
	case ZYDIS_MNEMONIC_POP:
		return OP_POP;
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_HLT:
		return OP_END;
	default:
		return operation_of_category(decoded->meta.category);
	}
}

static void convert(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
		    struct instruction *to)
{
	for (size_t i = 0; i < decoded->operand_count; i++) {
		struct operand operand = read_operand(&operands[i], to->address + to->length);
		bool reads = operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_READ;
		bool writes = operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;

		if (i < ARRAY_SIZE(to->operands))
			to->operands[i] = operand;
		if (operand.kind == OPERAND_REGISTER) {
			to->read |= (uint16_t)(reads << operand.reg);
			to->written |= (uint16_t)(writes << operand.reg);
		} else if (operand.kind == OPERAND_MEMORY && i < decoded->operand_count_visible &&
			   (reads || writes)) {
			to->memory = operand;
			to->reads_memory = reads;
			to->writes_memory = writes;
		} else if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER) {
			to->vectors_read |= reads ? vector_bit(operands[i].reg.value) : 0;
			to->vectors_written |= writes ? vector_bit(operands[i].reg.value) : 0;
		} else if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY) {
			to->index_vector |= vector_bit(operands[i].mem.index);
		}
	}
	to->reads_flags = decoded->cpu_flags && decoded->cpu_flags->tested;
	to->writes_flags = decoded->cpu_flags && decoded->cpu_flags->modified;
	to->is_repeated = decoded->attributes &
			  (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
	to->operation = operation_of(decoded, to->operands);
	if (to->operation == OP_NOP)
		to->memory.kind = OPERAND_OTHER;
}

static bool read_range(struct function *function, uint64_t start, uint64_t end)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	size_t size = end - start;
	const uint8_t *bytes = module_bytes(function->module, start, &size);
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (size_t at = 0; bytes && at < size; at += decoded.length) {
		struct instruction instruction = { .address = start + at,
						   .target = NO_INSTRUCTION };

		if (function->code.count == MAX_FUNCTION_INSTRUCTIONS ||
		    ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes + at, size - at, &decoded,
						       operands)))
			return false;
		instruction.length = decoded.length;
		convert(&decoded, operands, &instruction);
		instruction.falls_through = at + decoded.length < size &&
					    instruction.operation != OP_JUMP &&
					    instruction.operation != OP_END;
		if (!array_add(&function->pool, &function->code, instruction))
			return false;
	}
	return bytes;
}

static int compare_addresses(const void *left, const void *right)
{
	return compare_numbers(((const struct instruction *)left)->address,
			       ((const struct instruction *)right)->address);
}

static void link_jumps(struct function *function)
{
	array_for_each(jump, &function->code) {
		uint64_t address = (uint64_t)jump->operands->number;
		uint32_t target;

		if (jump == &function->code.at[function->code.count - 1])
			jump->falls_through = false;
		if ((jump->operation != OP_JUMP && jump->operation != OP_BRANCH) ||
		    jump->operands->kind != OPERAND_NUMBER)
			continue;
		target = function_index(function, address);
		if (target < function->code.count && function->code.at[target].address == address)
			jump->target = target;
	}
}

/* With no symbol, the code that shares one rule for unwinding stands for the function. */
static bool read_without_debug_data(struct function *function, const struct evsrc_pc *code)
{
	const struct evsrc_symbol *symbol = evsrc_pc_location(code)->symbol;
	const struct frame_rule *rule;

	if (symbol)
		return read_range(function, symbol->start, symbol->end);
	rule = module_frame_rule(function->module, code->address);
	return rule && rule->end > rule->start && read_range(function, rule->start, rule->end);
}

bool function_read(struct function *function, const struct evsrc_pc *code)
{
	const struct evsrc_location *location = evsrc_pc_location(code);
	Dwarf_Addr base, start, end, entry = 0;
	GElf_Ehdr header;

	*function =
		(struct function){ .module = module_of(code->module),
				   .die = location_function(location, location->nr_frames - 1) };
	if (!module_is_intact(function->module) || !gelf_getehdr(function->module->elf, &header) ||
	    header.e_machine != EM_X86_64)
		return false;
	/* The first range has the entry. Others have the code that seldom runs. */
	for (ptrdiff_t at = 0;
	     function->die && (at = dwarf_ranges(function->die, at, &base, &start, &end)) > 0;) {
		entry = entry ?: start;
		if (end > start && !read_range(function, start, end))
			return false;
	}
	if (!function->die && !read_without_debug_data(function, code))
		return false;
	array_sort(&function->code, compare_addresses);
	link_jumps(function);
	function->entry = function_index(function, entry);
	return function->entry < function->code.count;
}
#else
bool function_read(struct function *function, const struct evsrc_pc *code)
{
	*function = (struct function){ 0 };
	return false;
}
#endif

const struct function *function_around(const struct evsrc_pc *code)
{
	struct module *module = module_of(code->module);
	struct function *last = module->last_decoded;
	uint32_t index = last ? function_index(last, code->address) : 0;

	if (last && index < last->code.count && last->code.at[index].address == code->address)
		return last;
	if (!last)
		last = pool_alloc(&module->context->pool, sizeof(*last));
	if (!last)
		return NULL;
	module->last_decoded = last;
	module->decoded_pool = &last->pool;
	pool_release(&last->pool);
	if (function_read(last, code))
		return last;
	last->code.count = 0;
	return NULL;
}

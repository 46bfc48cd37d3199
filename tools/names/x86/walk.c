// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * How an access moves through memory. Samples are too far apart to show that, so we take the
 * shortest loop through the instruction and run it a few times on made-up numbers. A mask or a
 * remainder is taken to keep the order of what it is given, since it only wraps an index around.
 */
#include <string.h>

#include "names/x86/function.h"

#define CACHE_LINE 64
#define ROUNDS 12
#define MAX_LOOP_INSTRUCTIONS 8000
#define MAX_STORES 64
#define MAX_NEIGHBOURS 512
/* A larger step than this comes from a hash function, and not from the shape of an array. */
#define MAX_STRIDE_BYTES (UINT64_C(1) << 20)
#define MAX_UNROLLED_BYTES (UINT64_C(64) << 20)
/* A shift by more than this ends a hash function, or a division by a constant. */
#define MAX_ORDERED_SHIFT 6

struct number {
	uint64_t value;
	uint32_t loads; /* the longest chain of loads that it waits for */
	bool is_quotient; /* or a multiple of one; subtracting it leaves a remainder */
	bool is_opaque; /* it comes from a call or from a vector */
};

struct machine {
	uint64_t seed;
	struct number regs[NR_GPRS];
	struct number flags;
	struct {
		uint64_t address;
		struct number number;
	} stores[MAX_STORES];
	size_t nr_stores;
};

struct stop {
	const struct instruction *instruction;
	uint64_t last_target; /* its first operand in the round before */
};

struct loop {
	const struct function *function;
	struct pool pool;
	ARRAY(struct stop) path; /* starts with the access */
};

struct run {
	struct number addresses[ROUNDS]; /* of the access */
	uint64_t others[MAX_NEIGHBOURS]; /* of the accesses of its size in the last round but one */
	size_t nr_others;
	struct evsrc_walk walk; /* has only what the loop does besides moving */
};

static uint64_t mix(uint64_t a, uint64_t b)
{
	return (uint64_t)hash_index(a, b, BIT_ULL(32)) << 32 | hash_index(b + 1, a, BIT_ULL(32));
}

static struct number combine(struct number a, struct number b, uint64_t value)
{
	return (struct number){ .value = value,
				.loads = max(a.loads, b.loads),
				.is_quotient = a.is_quotient || b.is_quotient,
				.is_opaque = a.is_opaque || b.is_opaque };
}

static struct number address_of(const struct machine *machine, const struct operand *memory)
{
	static const struct number none;
	struct number base = memory->reg == NO_GPR ? none : machine->regs[memory->reg];
	struct number index = memory->index == NO_GPR ? none : machine->regs[memory->index];

	return combine(base, index,
		       base.value + index.value * memory->scale + (uint64_t)memory->number);
}

static struct number value_of(const struct machine *machine, const struct operand *operand)
{
	struct number address;

	if (operand->kind == OPERAND_REGISTER)
		return machine->regs[operand->reg];
	if (operand->kind != OPERAND_MEMORY)
		return (struct number){ .value = (uint64_t)operand->number,
					.is_opaque = operand->kind == OPERAND_OTHER &&
						     operand->size };
	address = address_of(machine, operand);
	for (size_t i = 0; i < min(machine->nr_stores, (size_t)MAX_STORES); i++)
		if (machine->stores[i].address == address.value)
			return machine->stores[i].number;
	address.loads++;
	address.is_quotient = false;
	address.value = mix(address.value, machine->seed);
	return address;
}

static void store(struct machine *machine, uint64_t address, struct number number)
{
	size_t used = min(machine->nr_stores, (size_t)MAX_STORES), i = 0;

	while (i < used && machine->stores[i].address != address)
		i++;
	if (i == used)
		i = machine->nr_stores++ % MAX_STORES;
	machine->stores[i].address = address;
	machine->stores[i].number = number;
}

/* Some function of all that the instruction reads. */
static struct number scrambled(const struct machine *machine, const struct instruction *instruction)
{
	struct number all = { .value = instruction->address,
			      .is_opaque = !instruction->read && !instruction->reads_memory &&
					   !instruction->reads_flags };

	for (unsigned int reg = 0; reg < NR_GPRS; reg++)
		if (instruction->read & BIT_ULL(reg))
			all = combine(all, machine->regs[reg],
				      mix(all.value, machine->regs[reg].value));
	if (instruction->reads_flags)
		all = combine(all, machine->flags, mix(all.value, machine->flags.value));
	if (instruction->reads_memory) {
		struct number loaded = value_of(machine, &instruction->memory);

		all = combine(all, loaded, mix(all.value, loaded.value));
	}
	all.is_quotient = false;
	return all;
}

static struct number result_of(const struct machine *machine, struct stop *stop)
{
	const struct instruction *instruction = stop->instruction;
	const struct operand *operands = instruction->operands;
	struct number a = value_of(machine, &operands[0]), b = value_of(machine, &operands[1]), c;
	bool has_same_target = a.value == stop->last_target;

	stop->last_target = a.value;
	switch (instruction->operation) {
	case OP_MOVE:
		return b;
	case OP_SELECT:
		return combine(a, b, a.value);
	case OP_ADDRESS:
		return address_of(machine, &operands[1]);
	case OP_ADD:
	case OP_OR:
		return combine(a, b, a.value + b.value);
	case OP_AND:
		/* The mask is the operand that stays the same. */
		return combine(a, b,
			       has_same_target && operands[1].kind != OPERAND_NUMBER ? b.value :
										       a.value);
	case OP_SUBTRACT:
		return b.is_quotient && !a.is_quotient ? a : combine(a, b, a.value - b.value);
	case OP_SHIFT_RIGHT:
	case OP_MULTIPLY_WIDE:
		c = scrambled(machine, instruction);
		if (instruction->operation == OP_SHIFT_RIGHT && b.value <= MAX_ORDERED_SHIFT)
			c.value = a.value >> b.value;
		c.is_quotient = true;
		return c;
	case OP_SET:
		return combine(machine->flags, machine->flags, mix(machine->flags.value, 0) & 1);
	case OP_CARRY:
		return combine(combine(a, b, 0), machine->flags,
			       a.value + (mix(machine->flags.value, 0) & 1));
	case OP_MULTIPLY:
		c = value_of(machine, &operands[2]);
		return combine(b, c, b.value * c.value);
	default:
		return scrambled(machine, instruction);
	}
}

static void execute(struct machine *machine, struct stop *stop)
{
	const struct instruction *instruction = stop->instruction;
	struct number result = result_of(machine, stop), dividend = machine->regs[GPR_AX];
	uint16_t written = instruction->written;

	if (instruction->operation == OP_CALL) {
		written = CALLER_SAVED_GPRS;
		result.is_opaque = true;
	}
	if (instruction->writes_flags)
		machine->flags = result;
	if (instruction->writes_memory)
		store(machine, address_of(machine, &instruction->memory).value, result);
	for (written &= (uint16_t)~BIT_ULL(GPR_SP); written; written &= written - 1)
		machine->regs[__builtin_ctz(written)] = result;
	if (instruction->operation == OP_DIVIDE)
		machine->regs[GPR_DX] = combine(dividend, result, dividend.value);
}

static void note_use(struct evsrc_walk *walk, uint64_t from_access, size_t size)
{
	for (uint64_t bit = from_access + EVSRC_WALK_REACH; size && bit < 2 * EVSRC_WALK_REACH;
	     bit++, size--) {
		walk->nr_used += !(walk->used[bit / 64] & BIT_ULL(bit % 64));
		walk->used[bit / 64] |= BIT_ULL(bit % 64);
	}
}

static void run_loop(const struct loop *loop, uint64_t seed, struct run *run)
{
	const struct instruction *access = loop->path.at->instruction;
	struct machine machine = { .seed = seed };

	run->nr_others = 0;
	run->walk = (struct evsrc_walk){ 0 };
	for (size_t reg = 0; reg < NR_GPRS; reg++)
		machine.regs[reg].value = mix(reg, seed);
	for (size_t round = 0; round < ROUNDS; round++) {
		run->addresses[round] = address_of(&machine, &access->memory);
		array_for_each(stop, &loop->path) {
			const struct operand *memory = &stop->instruction->memory;

			if (round == ROUNDS - 2 && memory->kind == OPERAND_MEMORY &&
			    memory->size == access->memory.size && run->nr_others < MAX_NEIGHBOURS)
				run->others[run->nr_others++] = address_of(&machine, memory).value;
			if (round == ROUNDS - 2 && memory->kind == OPERAND_MEMORY)
				note_use(&run->walk,
					 address_of(&machine, memory).value -
						 run->addresses[round].value,
					 memory->size);
			if (round == ROUNDS - 1 && stop->instruction->operation == OP_BRANCH)
				run->walk.branches_on_data |= machine.flags.loads >
							      run->addresses[round].loads;
			execute(&machine, stop);
		}
	}
}

/* A search by breadth, from the access back to itself. */
static bool find_loop(struct loop *loop, uint32_t start)
{
	const struct function *function = loop->function;
	uint32_t *came_from = pool_calloc(&loop->pool, function->code.count, sizeof(uint32_t));
	uint32_t *queue = pool_calloc(&loop->pool, function->code.count + 1, sizeof(uint32_t));
	size_t tail = 1;

	if (!came_from || !queue)
		return false;
	memset(came_from, 0xff, function->code.count * sizeof(uint32_t));
	*queue = start;
	for (size_t head = 0; head < tail && came_from[start] == NO_INSTRUCTION; head++) {
		const struct instruction *at = &function->code.at[queue[head]];
		uint32_t next[] = { at->falls_through ? queue[head] + 1 : NO_INSTRUCTION,
				    at->target };

		for (size_t i = 0; i < ARRAY_SIZE(next); i++) {
			if (next[i] == NO_INSTRUCTION || came_from[next[i]] != NO_INSTRUCTION)
				continue;
			came_from[next[i]] = queue[head];
			queue[tail++] = next[i];
		}
	}
	for (uint32_t at = came_from[start]; at != NO_INSTRUCTION; at = came_from[at]) {
		if (loop->path.count == MAX_LOOP_INSTRUCTIONS ||
		    !array_splice(&loop->pool, &loop->path, 0, 0, 1))
			return false;
		loop->path.at->instruction = &function->code.at[at];
		if (at == start)
			return true;
	}
	return false;
}

/* The first rounds may still see numbers from before the loop. */
static int64_t step_of(const struct run *run, size_t back)
{
	return (int64_t)(run->addresses[ROUNDS - 1 - back].value -
			 run->addresses[ROUNDS - 2 - back].value);
}

/* An unrolled loop makes several accesses, evenly spread over its step. Returns their distance. */
static uint64_t stride_of(const struct run *run, uint64_t step)
{
	uint64_t own = run->addresses[ROUNDS - 2].value, stride = step, places = 0;
	uint64_t seen[MAX_NEIGHBOURS];

	for (size_t i = 0; i < run->nr_others; i++) {
		uint64_t apart = run->others[i] - own + MAX_UNROLLED_BYTES / step * step;
		size_t known = 0;

		if (apart > 2 * MAX_UNROLLED_BYTES)
			continue;
		while (known < places && seen[known] != apart % step)
			known++;
		seen[known] = apart % step;
		places += known == places;
		stride = common_divisor(stride, apart % step);
	}
	return stride * places == step ? stride : step;
}

/* Sets *@largest to the longest step. Returns whether all steps are equal. */
static bool has_even_steps(const struct run *run, uint64_t *largest)
{
	bool are_even = true;

	*largest = 0;
	for (size_t back = 0; back < ROUNDS - 3; back++) {
		int64_t step = step_of(run, back);

		are_even &= step == step_of(run, 0);
		*largest = max(*largest, step < 0 ? -(uint64_t)step : (uint64_t)step);
	}
	return are_even;
}

static enum evsrc_walk_kind kind_of(const struct loop *loop, struct run *run)
{
	uint64_t size = loop->path.at->instruction->memory.size, step;
	bool are_even = has_even_steps(run, &step);
	struct run again;

	if (run->addresses[ROUNDS - 1].is_opaque || !step)
		return EVSRC_WALK_UNKNOWN;
	/* It moves on only in some rounds, as in a merge. */
	if (!are_even && step <= CACHE_LINE)
		return EVSRC_WALK_SEQUENTIAL;
	if (run->addresses[ROUNDS - 1].loads > run->addresses[ROUNDS - 3].loads)
		return EVSRC_WALK_CHASE;
	if (!are_even)
		return EVSRC_WALK_RANDOM;
	run_loop(loop, 2, &again);
	/* The step is in a variable. */
	if (step_of(run, 0) != step_of(&again, 0))
		return EVSRC_WALK_STRIDE;
	if (step > MAX_UNROLLED_BYTES || stride_of(run, step) > MAX_STRIDE_BYTES)
		return EVSRC_WALK_RANDOM;
	run->walk.stride = stride_of(run, step);
	run->walk.instructions_per_line = loop->path.count * CACHE_LINE / step;
	return run->walk.stride <= size || (uint64_t)run->walk.nr_used * 4 >= step * 3 ?
		       EVSRC_WALK_SEQUENTIAL :
		       EVSRC_WALK_STRIDE;
}

static struct evsrc_walk walk_of(const struct loop *loop)
{
	struct run run;

	run_loop(loop, 1, &run);
	run.walk.kind = kind_of(loop, &run);
	return run.walk;
}

/* Vectors are not run. All that is followed is whether one depends on data that the loop moves over. */
static bool has_loaded_indices(const struct loop *loop)
{
	uint64_t changing = 0;
	uint32_t loaded = 0;

	array_for_each(stop, &loop->path)
		changing |= stop->instruction->written & ~BIT_ULL(GPR_SP);
	for (size_t round = 0; round < 2; round++) {
		array_for_each(stop, &loop->path) {
			const struct instruction *each = stop->instruction;

			if (each->index_vector || each->vectors_read & loaded ||
			    (each->reads_memory &&
			     changing & (BIT_ULL(each->memory.reg) | BIT_ULL(each->memory.index))))
				loaded |= each->vectors_written;
			else
				loaded &= ~each->vectors_written;
		}
	}
	return loaded & loop->path.at->instruction->index_vector;
}

static struct evsrc_walk find_walk(const struct evsrc_pc *code)
{
	struct loop loop = { .function = function_around(code) };
	uint32_t index = loop.function ? function_index(loop.function, code->address) : 0;
	struct evsrc_walk walk = { 0 };
	const struct instruction *access;

	if (!loop.function || index == loop.function->code.count)
		return walk;
	access = &loop.function->code.at[index];
	if (access->address != code->address)
		return walk;
	if (access->is_repeated)
		walk.kind = EVSRC_WALK_SEQUENTIAL;
	else if (access->memory.kind == OPERAND_MEMORY && find_loop(&loop, index))
		walk = walk_of(&loop);
	else if (access->index_vector && find_loop(&loop, index) && has_loaded_indices(&loop))
		walk.kind = EVSRC_WALK_RANDOM;
	pool_release(&loop.pool);
	return walk;
}

struct evsrc_walk evsrc_pc_walk(const struct evsrc_pc *code)
{
	struct module *module = module_of(code->module);
	struct evsrc_walk *known = hash_get(&module->walks, code->address, 0), walk;

	if (known)
		return *known;
	walk = find_walk(code);
	known = pool_memdup(&module->context->pool, &walk, sizeof(walk));
	if (!known || !hash_put(&module->context->pool, &module->walks, code->address, 0, known))
		module_out_of_memory(module);
	return walk;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The calls that take a sample. They remember what each instruction did last time. */
#include "names/names.h"

#include "names/objects/blocks.h"
#include "names/objects/ranges.h"
#include "names/unwind/routines.h"

void evsrc_names_update(struct evsrc_names *names)
{
	jit_update(&names->jit);
}

void evsrc_names_clear(struct evsrc_names *names)
{
	pool_release(&names->codes.pool);
	pool_release(&names->objects.pool);
	names->codes = (struct code_table){ .modules = &names->modules, .jit = &names->jit };
	names->objects = (struct object_table){ 0 };
	names->descriptions = (struct descriptions){ 0 };
	names->regions = (struct regions){ .objects = &names->objects };
	names->generation++;
}

const struct evsrc_naming_status *evsrc_names_status(struct evsrc_names *names)
{
	struct heap_info heap = names->heap ? heap_info(names->heap) : (struct heap_info){ 0 };

	names->status = (struct evsrc_naming_status){
		.out_of_memory = names->modules.context.out_of_memory,
		.is_capped = names->codes.is_capped || names->objects.overflow,
		.allocs_unseen_samples = heap.unseen_samples,
		.allocs_were_turned_off = heap.was_turned_off,
		.allocs_missed = heap.missed,
	};
	return &names->status;
}

static struct cached_instruction *cache_entry(struct evsrc_names *names,
					      const struct evsrc_sample *sample, uint64_t address)
{
	pid_t pid = sample->pid;
	struct cached_instruction *entry =
		&names->cache[cache_index(address + (uint64_t)pid, CACHED_INSTRUCTIONS)];

	/* A copy may be from before the last change, so it neither uses an entry nor leaves one. */
	if (sample->is_copy)
		*entry = (struct cached_instruction){ 0 };
	else if (entry->address != address || entry->pid != pid ||
		 entry->generation != names->generation)
		*entry = (struct cached_instruction){ .address = address,
						      .generation = names->generation,
						      .pid = pid };
	return entry;
}

const struct evsrc_pc *evsrc_names_pc_at(struct evsrc_names *names,
					 const struct evsrc_sample *sample, uint64_t address)
{
	struct cached_instruction *entry = cache_entry(names, sample, address);
	const struct evsrc_pc *code = entry->code;

	if (code)
		return code;
	code = code_table_get(&names->codes, sample, address);
	/* JIT code comes and goes with no change of mapping. */
	if (code && code->module->kind != EVSRC_MODULE_JIT)
		entry->code = code;
	return code;
}

const struct evsrc_pc *evsrc_names_pc(struct evsrc_names *names, const struct evsrc_sample *sample)
{
	return evsrc_names_pc_at(names, sample,
				 sample->flags & EVSRC_INSTR_VALID ? sample->instr_addr : 0);
}

bool evsrc_names_is_ambiguous(const struct evsrc_names *names, const struct evsrc_sample *sample)
{
	return jit_is_ambiguous(&names->jit, sample);
}

const struct evsrc_pc *evsrc_names_routine_caller(struct evsrc_names *names,
						  const struct evsrc_sample *sample)
{
	const struct evsrc_chain *chain = sample->chain;
	/* These routines keep no frame pointer, so the kernel's walk leaves their caller out. */
	bool has_caller = chain && chain->nr_frames > 1 && chain->end != EVSRC_CHAIN_FRAME_POINTERS;
	const struct evsrc_pc *code =
		has_caller || sample->stack_top ? evsrc_names_pc(names, sample) : NULL;
	struct cached_instruction *entry;

	if (!code)
		return NULL;
	entry = cache_entry(names, sample, sample->instr_addr);
	if (entry->routine == ROUTINE_UNKNOWN && !evsrc_pc_routine(code))
		entry->routine = ROUTINE_NONE;
	if (entry->routine == ROUTINE_UNKNOWN)
		entry->routine = code_has_pushed_nothing(code) ? ROUTINE_LEAF : ROUTINE_WITH_FRAME;
	if (entry->routine == ROUTINE_NONE || (!has_caller && entry->routine != ROUTINE_LEAF))
		return NULL;
	code = evsrc_names_pc_at(names, sample,
				 has_caller ? chain->frames[1] : sample->stack_top - 1);
	/* calloc() jumps to memset(), which then returns to our hook in place of the program. */
	if (code && code->module->is_ours)
		return has_caller && chain->nr_frames > 2 ?
			       evsrc_names_pc_at(names, sample, chain->frames[2]) :
			       NULL;
	return code;
}

/* Heap blocks come and go with no change of mapping, so they are never cached. */
static bool use_block(struct evsrc_names *names, const struct evsrc_sample *sample,
		      struct extent *extent)
{
	for (const struct evsrc_block *block = sample->blocks;
	     block < sample->blocks + sample->nr_blocks; block++) {
		if (sample->data_addr - block->start < block->size) {
			*extent = (struct extent){ .object = block_object(&names->objects,
									  &names->modules, sample,
									  block),
						   .base = block->start };
			return true;
		}
	}
	return false;
}

const struct evsrc_object *evsrc_names_object(struct evsrc_names *names,
					      const struct evsrc_sample *sample, uint64_t *offset)
{
	const struct evsrc_range *range = evsrc_sample_range(sample, sample->data_addr);
	struct extent *extent;
	bool is_block;

	if (range) {
		const struct object *object =
			range_object(&names->objects, range, evsrc_names_pc(names, sample));

		*offset = sample->data_addr - range->start;
		return object ? &object->pub : NULL;
	}
	extent = &cache_entry(names, sample, sample->instr_addr)->extent;
	is_block = sample->nr_blocks && use_block(names, sample, extent);
	if (!is_block && sample->data_addr - extent->start >= extent->end - extent->start)
		lookup_extent(&(struct lookup){ .modules = &names->modules,
						.objects = &names->objects,
						.regions = &names->regions,
						.sample = sample,
						.extent = extent });
	*offset = sample->data_addr - extent->base;
	return extent->object ? &extent->object->pub : NULL;
}

const struct evsrc_object *evsrc_names_other_objects(struct evsrc_names *names)
{
	const struct object *object = objects_overflow(&names->objects);

	return object ? &object->pub : NULL;
}

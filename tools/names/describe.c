// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The short way for a handler: a sample's code and data, ready to print, with the cause of each gap. */
#include <inttypes.h>
#include <string.h>

#include "common/access.h"
#include "common/gaps.h"
#include "names/dwarf/members.h"
#include "names/names.h"
#include "names/types/type.h"

#define UNKNOWN "??"
#define MAX_PATH_BYTES 256
#define MAX_TYPE_DEPTH 64
/* A JIT compiler's list of functions is read again at most this often. */
#define JIT_RETRY_NS (100 * NSEC_PER_MSEC)

struct description {
	struct evsrc_code seen;
	struct evsrc_code likely; /* the same but for is_likely */
	bool has_read_access;
	const struct evsrc_access *access;
};

/* A member of a variable. */
struct path {
	const char *whole; /* "ships[].stores.fuel" */
	const char *field; /* "stores.fuel", or NULL */
};

static const struct evsrc_frame no_frame;

static const struct evsrc_code code_without_memory = { .function = UNKNOWN,
						       .file = UNKNOWN,
						       .instruction = UNKNOWN,
						       .frames = &no_frame,
						       .nr_frames = 1,
						       .miss = EVSRC_MISS_OUT_OF_MEMORY,
						       .reason = "out of memory" };

/* Why @pc has no source line. */
static enum evsrc_miss miss_of(const struct evsrc_pc *pc, const char **reason)
{
	const struct evsrc_module *module = pc->module;

	if (module->kind == EVSRC_MODULE_PLACEHOLDER && !pc->address) {
		bool is_capped = !strcmp(module->name, OTHER_INSTRUCTIONS);

		*reason = is_capped ? "too many different instructions were sampled" :
				      "the sample has no instruction address";
		return is_capped ? EVSRC_MISS_LIMIT : EVSRC_MISS_NO_ADDRESS;
	}
	if (module->kind == EVSRC_MODULE_PLACEHOLDER) {
		*reason = "no file is known to be mapped at the instruction";
		return EVSRC_MISS_NO_MAPPING;
	}
	if (evsrc_pc_symbol(pc)) {
		*reason = module->debug_problem ?: "there is no debug data for the instruction";
		return EVSRC_MISS_NO_DEBUG_DATA;
	}
	*reason = module->problem ?: "no symbol holds the instruction; the file may be stripped";
	return module->problem && module->kind != EVSRC_MODULE_JIT ? EVSRC_MISS_NO_FILE :
								     EVSRC_MISS_NO_SYMBOL;
}

static bool fill_code(struct pool *pool, const struct evsrc_pc *pc, struct evsrc_code *code)
{
	const struct evsrc_location *location = evsrc_pc_location(pc);
	struct evsrc_instruction instruction;

	*code = (struct evsrc_code){ .function = location->own->function ?: location->function,
				     .file = location->own->file ?: UNKNOWN,
				     .line = location->own->line,
				     .instruction = UNKNOWN,
				     .frames = location->frames,
				     .nr_frames = location->nr_frames,
				     .pc = pc };
	if (!location->own->file)
		code->miss = miss_of(pc, &code->reason);
	if (!code->function)
		code->function = pc->address ? pool_printf(pool, "%s+%#" PRIx64, pc->module->name,
							   pc->address) :
					       pc->module->name;
	if (evsrc_pc_instruction(pc, &instruction))
		code->instruction = pool_strdup(pool, instruction.text);
	return code->function && code->instruction;
}

/* A JIT compiler may list a function only after it has run. */
static bool may_have_name_now(struct evsrc_names *names, const struct evsrc_sample *sample,
			      const struct evsrc_pc *pc, const struct description *known)
{
	if (pc->module->kind != EVSRC_MODULE_JIT ||
	    (known && known->seen.miss != EVSRC_MISS_NO_SYMBOL))
		return false;
	if (!known && evsrc_pc_symbol(pc))
		return false;
	if (sample->time - names->descriptions.jit_read_at >= JIT_RETRY_NS) {
		names->descriptions.jit_read_at = sample->time;
		evsrc_names_update(names);
	}
	return evsrc_pc_symbol(pc);
}

static struct description *describe(struct evsrc_names *names, const struct evsrc_sample *sample,
				    const struct evsrc_pc *pc)
{
	struct description *found = hash_get(&names->descriptions.codes, (uintptr_t)pc, 0);
	struct pool *pool = &names->codes.pool;

	if (!pc || (!may_have_name_now(names, sample, pc, found) && found))
		return found;
	found = pool_alloc(pool, sizeof(*found));
	if (!found || !fill_code(pool, pc, &found->seen) ||
	    !hash_put(pool, &names->descriptions.codes, (uintptr_t)pc, 0, found))
		return NULL;
	found->likely = found->seen;
	found->likely.is_likely = true;
	return found;
}

static bool is_guessed_instruction(const struct evsrc_sample *sample)
{
	return !(sample->flags & EVSRC_EXACT) && sample_needs_guess(sample);
}

const struct evsrc_code *evsrc_names_code(struct evsrc_names *names,
					  const struct evsrc_sample *sample)
{
	const struct description *found =
		describe(names, sample,
			 sample_needs_guess(sample) ?
				 evsrc_names_pc_at(names, sample, sample->timer.likely.instr_addr) :
				 evsrc_names_pc(names, sample));

	if (!found)
		return &code_without_memory;
	return is_guessed_instruction(sample) ? &found->likely : &found->seen;
}

const struct evsrc_code *evsrc_names_caller(struct evsrc_names *names,
					    const struct evsrc_sample *sample, size_t index)
{
	const struct description *found;

	if (!sample->chain || index >= sample->chain->nr_frames - 1)
		return NULL;
	found = describe(names, sample,
			 evsrc_names_pc_at(names, sample, sample->chain->frames[index + 1]));
	return found ? &found->seen : &code_without_memory;
}

/* The offset that @offset would have if each index on its way were 0. */
static uint64_t without_indices(struct type *type, uint64_t offset)
{
	uint64_t start = 0;

	for (int depth = 0; type && depth < MAX_TYPE_DEPTH; depth++) {
		const struct member *inner = NULL;

		if (type->kind == TYPE_ARRAY) {
			type = type_inner(type);
			offset = type && type->pub.size ? offset % type->pub.size : 0;
			continue;
		}
		array_for_each(member, &type_members(type)->list)
			if (!inner && offset - member->offset < member->size)
				inner = member;
		if (!inner)
			return type->kind == TYPE_RECORD ? start + offset : start;
		start += inner->offset;
		offset -= inner->offset;
		type = inner->type;
	}
	return start;
}

static const struct path *path_in_variable(struct evsrc_names *names, struct object *object,
					   uint64_t offset)
{
	struct pool *pool = &names->codes.pool;
	char text[MAX_PATH_BYTES];
	struct path *path;

	offset = without_indices(object_variable_type(object), offset);
	path = hash_get(&names->descriptions.paths, (uintptr_t)object, offset);
	if (path)
		return path;
	evsrc_object_member(&object->pub,
			    (struct evsrc_offsets){ .lowest = offset, .highest = offset }, false,
			    text, sizeof(text));
	path = pool_alloc(pool, sizeof(*path));
	if (path)
		path->whole = pool_printf(pool, "%s%s", object->pub.name, text);
	if (!path || !path->whole)
		return NULL;
	if (strchr(text, '.'))
		path->field = strchr(path->whole + strlen(object->pub.name), '.') + 1;
	return hash_put(pool, &names->descriptions.paths, (uintptr_t)object, offset, path) ? path :
											     NULL;
}

static const char *name_in_range(struct evsrc_names *names, const struct evsrc_object *range,
				 const char *field)
{
	struct hash *paths = &names->descriptions.paths;
	char *name = hash_get(paths, (uintptr_t)range, (uintptr_t)field);

	if (name || !field)
		return name ?: range->name;
	name = pool_printf(&names->codes.pool, "%s.%s", range->name, field);
	return name && hash_put(&names->codes.pool, paths, (uintptr_t)range, (uintptr_t)field,
				name) ?
		       name :
		       range->name;
}

static void set_miss(struct evsrc_data *data, enum evsrc_miss miss, const char *reason)
{
	if (!data->miss) {
		data->miss = miss;
		data->reason = reason;
	}
}

static void set_object(struct evsrc_names *names, const struct evsrc_sample *sample,
		       struct evsrc_data *data)
{
	uint32_t gap = sample->timer.gap;

	if (!(sample->flags & EVSRC_DATA_VALID)) {
		set_miss(data, EVSRC_MISS_NO_ADDRESS,
			 gap && gap < NR_GAPS ? gap_texts[gap].reason :
			 sample->flags & EVSRC_DATA_REDACTED ?
						"the address is the kernel's, and was withheld" :
						"the sample has no data address");
		return;
	}
	data->object = evsrc_names_object(names, sample, &data->offset);
	data->has_offset = data->object && data->object->has_offsets &&
			   !(sample->flags & EVSRC_DATA_ROUGH);
	if (!data->has_offset)
		data->offset = 0;
	if (!data->object)
		set_miss(data, EVSRC_MISS_OUT_OF_MEMORY, "out of memory");
	else if (names->objects.overflow && data->object == &names->objects.overflow->pub)
		set_miss(data, EVSRC_MISS_LIMIT, "too many different objects were sampled");
	else if (data->object->kind == EVSRC_OBJECT_UNKNOWN)
		set_miss(data, EVSRC_MISS_NO_MAPPING,
			 "nothing is known to be mapped at the address");
}

static void set_access(struct evsrc_data *data, const struct evsrc_access *access)
{
	data->type = access->type->name;
	data->field = access->field;
	data->is_likely |= access->is_guess;
	if (access->has_name || !data->object)
		data->name = access->text;
}

static bool has_declared_type(const struct evsrc_data *data)
{
	const struct evsrc_object *object = data->object;

	return object && object->kind == EVSRC_OBJECT_RANGE && object->type &&
	       object->type->is_record && data->has_offset;
}

/* An address tells more of a variable or a range than the instruction does. */
static void name_by_address(struct evsrc_names *names, struct evsrc_data *data)
{
	const struct evsrc_object *object = data->object;
	struct evsrc_offsets offsets = { .lowest = data->offset, .highest = data->offset };
	struct evsrc_access declared;
	const struct path *path;

	if (object->kind == EVSRC_OBJECT_RANGE) {
		if (has_declared_type(data)) {
			evsrc_type_access(object->type, offsets, &declared);
			set_access(data, &declared);
		}
		if (object->type_name && !data->field)
			data->type = object->type ? object->type->name : object->type_name;
		data->name = name_in_range(names, object, data->field);
	} else if (object->is_variable) {
		path = data->has_offset ?
			       path_in_variable(names, (struct object *)object, data->offset) :
			       NULL;
		data->name = path ? path->whole : object->name;
		if (!data->type && path)
			data->type = object_element_name((struct object *)object);
		if (!data->field && path &&
		    data->type == object_element_name((struct object *)object))
			data->field = path->field;
	}
}

static void describe_data(struct evsrc_names *names, const struct evsrc_sample *sample,
			  struct evsrc_data *data)
{
	struct description *found = describe(names, sample, evsrc_names_pc(names, sample));
	bool is_access = sample_is_of_its_access(sample);

	set_object(names, sample, data);
	if (data->object)
		data->name = data->object->name;
	if (!found) {
		set_miss(data, EVSRC_MISS_OUT_OF_MEMORY, "out of memory");
		return;
	}
	if (is_access && !found->has_read_access) {
		found->access = evsrc_pc_access(found->seen.pc);
		found->has_read_access = true;
	}
	if (is_access && found->access && !has_declared_type(data))
		set_access(data, found->access);
	if (data->object)
		name_by_address(names, data);
	if (!data->type && found->seen.miss)
		set_miss(data, found->seen.miss, found->seen.reason);
	else if (!data->type)
		set_miss(data, EVSRC_MISS_NO_TYPE,
			 is_access ? "the debug data does not tell what the instruction accesses" :
				     "the sample may have skid, so its instruction tells no type");
}

const struct evsrc_data *evsrc_names_data(struct evsrc_names *names,
					  const struct evsrc_sample *sample)
{
	struct evsrc_data *data = &names->descriptions.data;
	struct evsrc_sample guessed;

	*data = (struct evsrc_data){ .name = UNKNOWN, .is_likely = sample_needs_guess(sample) };
	if (data->is_likely) {
		guessed = sample_as_guessed(sample, &sample->timer.likely);
		sample = &guessed;
	}
	describe_data(names, sample, data);
	return data;
}

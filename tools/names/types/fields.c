// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * We go down from the type at an address's base, through members and elements. The address's
 * stride must be explained on the way: by an array inside the type, or by an array of the type.
 * An offset outside the type is that of a cast, and so it gives no field.
 */
#include "names/types/fields.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "common/text.h"
#include "names/dwarf/units.h"
#include "names/types/publish.h"

/* A wider access than this may take several elements at once. */
#define MAX_SCALAR_BYTES 8
#define MAX_PATH_BYTES 256
/* An indexed offset that is further into its array may be that of the next array, less a constant. */
#define MAX_INDEX_OFFSET 16
/* Further from a header than this, the data is more likely a payload than a member. */
#define MAX_EXTENSION_BYTES 1024
/* Unions of unions have very many members. */
#define MAX_SEARCHED_MEMBERS 1000

struct descent {
	struct type *type;
	uint64_t offset; /* in the type */
	uint64_t stride; /* that is not explained yet */
	uint64_t size; /* of the access */
	struct type *wanted; /* stop at the start of this type; may be NULL */
	const char *last_name;
	struct type *record; /* the outermost one so far, or NULL */
	size_t field_at; /* where the path below that record starts */
	uint64_t field_offset;
	uint64_t field_size;
	bool is_guess;
	bool is_in_array; /* below that record */
	char *path; /* NULL, or MAX_PATH_BYTES */
};

/* The insides of std::atomic, std::vector and their kin tell the user nothing. */
static bool is_library_name(const char *name)
{
	return text_after(name, "_M_") || text_after(name, "__");
}

static void add_name(struct descent *descent, char before, const char *name)
{
	bool is_first;

	if (!name || !descent->path)
		return;
	is_first = !descent->path[descent->field_at];
	if (is_first || !is_library_name(name))
		text_append(descent->path, MAX_PATH_BYTES, "%c%s", before, name);
}

static bool enter_array(struct descent *descent)
{
	struct type *element = type_inner(descent->type);

	if (!element || !element->pub.size)
		return false;
	if (descent->stride && !type_is_open(descent->type) &&
	    !(descent->stride % element->pub.size) &&
	    (descent->offset / element->pub.size > MAX_INDEX_OFFSET ||
	     descent->offset * 2 >= descent->type->pub.size))
		return false;
	descent->offset %= element->pub.size;
	if (!(descent->stride % element->pub.size) ||
	    (element->kind != TYPE_RECORD && element->kind != TYPE_ARRAY))
		descent->stride = 0;
	descent->type = element;
	descent->is_in_array = descent->record;
	if (descent->path)
		text_append(descent->path, MAX_PATH_BYTES, "[]");
	return true;
}

static bool holds(const struct members *members, const struct member *member, uint64_t offset)
{
	return offset >= member->offset && (offset - member->offset < member->size ||
					    (member == &members->list.at[members->list.count - 1] &&
					     type_is_open(member->type)));
}

/* Of members that overlap, only one that the access fits can be told. */
static unsigned int fitness(const struct descent *descent, const struct member *member)
{
	if (member->is_base)
		return 1;
	if (member->offset == descent->offset && types_are_same(member->type, descent->wanted))
		return 3;
	if (member->type->kind == TYPE_RECORD || member->type->kind == TYPE_ARRAY || member->bits)
		return 2;
	return member->size == descent->size && !descent->stride ? 2 : 1;
}

/* Bit fields share their bytes, so all that the access covers are named: ".a|b". */
static void name_bit_fields(struct descent *descent, const struct members *members)
{
	char before = '.';

	array_for_each(member, &members->list) {
		if (!member->bits || member->offset >= descent->offset + descent->size ||
		    member->offset + member->size <= descent->offset)
			continue;
		add_name(descent, before, member->name);
		before = '|';
	}
}

/* Rust's library wraps a value in layer upon layer, such as MaybeUninit and ManuallyDrop. */
static bool is_wrapper(const struct descent *descent)
{
	return descent->type->language == DW_LANG_Rust && descent->type != descent->record &&
	       descent->type->members.list.count == 1;
}

static bool enter_member(struct descent *descent)
{
	const struct members *members = type_members(descent->type);
	const struct member *best = NULL;
	bool is_tied = false;

	if (!descent->record) {
		descent->record = descent->type;
		descent->field_at = descent->path ? strlen(descent->path) : 0;
		descent->field_size = descent->type->pub.size;
	}
	array_for_each(member, &members->list) {
		if (!holds(members, member, descent->offset) ||
		    (best && fitness(descent, member) < fitness(descent, best)))
			continue;
		is_tied = best && fitness(descent, member) == fitness(descent, best) &&
			  !(member->bits && best->bits);
		best = member;
	}
	if (!best || is_tied)
		return false;
	if (best->bits)
		name_bit_fields(descent, members);
	else if (!is_wrapper(descent))
		add_name(descent, '.', best->name);
	if (!descent->is_in_array) {
		descent->field_offset += best->offset;
		descent->field_size = best->size;
	}
	if (best->name && (!descent->last_name || *best->name != '_'))
		descent->last_name = best->name;
	descent->offset -= best->offset;
	descent->type = best->type;
	return true;
}

static bool descend_from(struct descent *descent, int64_t offset, uint64_t stride)
{
	if (offset < 0 ||
	    ((uint64_t)offset >= descent->type->pub.size && !type_is_open(descent->type)))
		return false;
	descent->offset = (uint64_t)offset;
	descent->stride = stride;
	if (descent->path)
		*descent->path = '\0';
	for (int depth = 0; depth < MAX_DIE_DEPTH; depth++) {
		enum type_kind kind = descent->type->kind;

		if (!descent->offset && !descent->stride &&
		    types_are_same(descent->type, descent->wanted))
			break;
		if (kind == TYPE_ARRAY ? !enter_array(descent) :
					 kind != TYPE_RECORD || !enter_member(descent))
			break;
	}
	return !descent->stride;
}

static bool descend(struct descent *descent, const struct value *address)
{
	struct descent start = *descent;
	int64_t size;

	if (address->base != BASE_TYPED)
		return false;
	start.type = address->type;
	*descent = start;
	if (descend_from(descent, address->offset, address->stride))
		return true;
	size = (int64_t)address->type->pub.size;
	if (address->is_variable || !size ||
	    (address->type->kind == TYPE_RECORD &&
	     (!address->stride || address->stride % (uint64_t)size)))
		return false;
	*descent = start;
	/* It is an unrolled loop, or else an array of something larger that follows a header. */
	descent->is_guess = address->type->kind == TYPE_RECORD &&
			    address->stride != (uint64_t)size &&
			    (address->offset < 0 || address->offset >= size);
	return descend_from(descent,
			    address->offset % size + (address->offset % size < 0 ? size : 0), 0);
}

bool is_within_type(const struct value *address)
{
	return descend(&(struct descent){ .size = 1 }, address);
}

bool points_to_part(const struct value *address, struct type *part)
{
	struct descent descent = { .wanted = part, .size = part->pub.size };

	return descend(&descent, address) && !descent.offset && types_are_same(descent.type, part);
}

struct pointer_search {
	struct type *found;
	bool is_ambiguous;
	unsigned int members;
};

/* Looks into all members of a union. */
static void find_pointer(struct pointer_search *search, struct type *type, uint64_t offset)
{
	if (type->kind == TYPE_POINTER && !offset) {
		search->is_ambiguous |= search->found && !types_are_same(type_inner(search->found),
									 type_inner(type));
		search->found = type;
	}
	array_for_each(member, &type_members(type)->list) {
		if (offset - member->offset >= member->size)
			continue;
		search->is_ambiguous |= ++search->members > MAX_SEARCHED_MEMBERS;
		if (!search->is_ambiguous)
			find_pointer(search, member->type, offset - member->offset);
	}
}

struct value load_through(const struct value *address)
{
	struct descent descent = { .size = POINTER_BYTES };
	struct pointer_search search = { 0 };
	struct value pointer;

	if (descend(&descent, address))
		find_pointer(&search, descent.type, descent.offset);
	if (!search.found || search.is_ambiguous)
		return UNKNOWN_VALUE;
	if (address->is_variable && (!descent.last_name || *descent.last_name == '_'))
		descent.last_name = address->name;
	pointer = value_pointer(type_inner(search.found), descent.last_name);
	pointer.is_guess = pointer.base && (address->is_guess || descent.is_guess);
	return pointer;
}

/* What follows a record has no name: a cast to a larger record leaves no trace in debug data. */
static bool name_extension(const struct value *address, uint64_t size, struct evsrc_access *access)
{
	const struct evsrc_type *type;

	if (address->base != BASE_TYPED || address->type->kind != TYPE_RECORD ||
	    address->is_variable || address->stride ||
	    (uint64_t)address->offset - address->type->pub.size >= MAX_EXTENSION_BYTES)
		return false;
	type = type_publish(address->type);
	*access = (struct evsrc_access){ .type = type,
					 .offset = (uint64_t)address->offset,
					 .size = size,
					 .is_guess = true,
					 .has_name = true,
					 .is_past_end = true };
	access->text = pool_printf(&address->type->module->context->pool, "%s+%" PRIu64,
				   type->short_name, access->offset);
	return access->text;
}

bool name_access(const struct value *address, uint64_t size, struct evsrc_access *access)
{
	const char *pointer = address->name && !is_library_name(address->name) ? address->name :
										 NULL;
	char path[MAX_PATH_BYTES];
	struct descent descent = { .size = size, .path = path };
	const struct evsrc_type *type;
	struct pool *pool;

	if (!descend(&descent, address))
		return name_extension(address, size, access);
	if (!descent.record && size > descent.type->pub.size && size <= MAX_SCALAR_BYTES &&
	    !address->is_variable)
		return false;
	pool = &address->type->module->context->pool;
	type = type_publish(descent.record ?: descent.type);
	*access = (struct evsrc_access){ .type = type,
					 .offset = descent.field_offset,
					 .size = descent.record ? descent.field_size : type->size,
					 .has_name = descent.record || address->is_variable ||
						     pointer,
					 .is_variable = address->is_variable,
					 .is_guess = address->is_guess || descent.is_guess };
	if (descent.record && path[descent.field_at] == '.')
		access->field = pool_strdup(pool, path + descent.field_at + 1);
	if (address->is_variable)
		access->text = pool_printf(pool, "%s%s", address->name, path);
	else if (descent.record)
		access->text = pool_printf(pool, "%s%s", type->short_name, path + descent.field_at);
	else
		access->text = pool_printf(pool, "%s[]", pointer ?: type->name);
	return access->text;
}

void evsrc_type_access(const struct evsrc_type *type, struct evsrc_offsets offsets,
		       struct evsrc_access *access)
{
	struct value address = value_pointer((struct type *)type, NULL);
	struct module *module = address.type->module;
	struct evsrc_access *known;

	address.offset = (int64_t)(offsets.lowest % type->size);
	*access = (struct evsrc_access){
		.type = type, .size = type->size, .has_name = true, .text = type->short_name
	};
	if (offsets.stride % type->size)
		return;
	known = hash_get(&module->fields, (uint64_t)address.offset, (uintptr_t)type);
	if (known) {
		*access = *known;
		return;
	}
	if (!name_access(&address, 1, access))
		access->text = type->short_name;
	known = pool_memdup(&module->context->pool, access, sizeof(*access));
	if (!known || !hash_put(&module->context->pool, &module->fields, (uint64_t)address.offset,
				(uintptr_t)type, known))
		module_out_of_memory(module);
}

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * libevsrc-names: the function, line, variable, type and field of a sample of libevsrc.
 *
 * The conventions of evsrc.h hold here too, and:
 *
 * - A call that takes a sample needs one from the sampler of the same names, in its handler, or
 *   a copy of one from evsrc_sample_copy() at any time.
 * - Symbols and debug data are read when a name first needs them, and then remembered.
 * - What cannot be read has no name. It never gets the name of something else.
 * - Names come from the profiled program, and may hold any byte but NUL.
 * - One thread at a time may use a struct evsrc_names and what came from it. Its sampler uses it
 *   whenever it delivers: during a poll or a stop, and with EVSRC_BACKGROUND until it is stopped.
 *   At those times, only the sampler's handlers may make these calls.
 */
#ifndef EVSRC_NAMES_H
#define EVSRC_NAMES_H

#include <evsrc.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Past so many different instructions and objects, new ones are named
 * "[other instructions]" and "[other objects]".
 */
#define EVSRC_MAX_CODES 200000
#define EVSRC_MAX_OBJECTS 50000

struct evsrc_names;
struct evsrc_object;
struct evsrc_pc;

struct evsrc_names_opts {
	size_t size;
	const char *debug_dir; /* where the separate debug files are; default: /usr/lib/debug */
	/* A folder with copies of the binaries and debug files, at their own paths below it. */
	const char *symfs;
	/* For allocs: more wrappers like xmalloc(). A block is named after the wrapper's caller. */
	const char *const *allocators;
	size_t nr_allocators;
	bool debuginfod; /* fetch missing files from $DEBUGINFOD_URLS */
	/*
	 * Name heap blocks by the line that allocated them. Until the close, this sets LD_PRELOAD and
	 * EVSRC_ALLOCS in the caller's environment, for the commands that it opens later.
	 */
	bool allocs;
	uint8_t reserved[6]; /* never used */
};

/**
 * evsrc_names_open() - Open an object that gives names to samples
 * @opts: The options, or NULL for the defaults.
 * @err: Receives the description of a failure. It may be NULL.
 *
 * Next, open its sampler with evsrc_names_open_sampler(). With the option allocs, call this
 * before evsrc_command_open(), since the command must inherit the environment that this call
 * sets.
 *
 * Context: Any thread. With the option allocs it calls setenv(), so no other thread may use the
 *   environment meanwhile.
 * Return: An object that the caller closes with evsrc_names_close(), or NULL with errno set.
 *   ENOENT means that a folder in @opts, or libevsrc-allocs.so, was not found.
 */
struct evsrc_names *evsrc_names_open(const struct evsrc_names_opts *opts, struct evsrc_error *err);

/**
 * evsrc_names_open_sampler() - Open the sampler whose samples will be named
 * @names: An object that has had no sampler yet, or one whose samplers read files and are closed.
 * @opts: The options, as for evsrc_sampler_open(). EVSRC_IN_THREAD, unwind and find_block are
 *   refused. If @names has the option allocs, the target must be a command or the system.
 * @err: Receives the description of a failure. It may be NULL.
 *
 * This opens a sampler as evsrc_sampler_open() does, and lets @names follow what its processes
 * map. With the option call_chains, the chains are unwound even through code that has no frame
 * pointers.
 *
 * One object can name several files, one after the other. The same instruction of the same build,
 * and the same variable or heap site, then give the same pointer in all of them. Copies of
 * samples from the earlier files can no longer be named.
 *
 * Context: One thread at a time for @names. While its sampler may be delivering, only a handler
 *   of that sampler.
 * Return: A sampler that the caller closes with evsrc_sampler_close() before it closes @names;
 *   or NULL with errno set.
 */
struct evsrc_sampler *evsrc_names_open_sampler(struct evsrc_names *names,
					       const struct evsrc_sampler_opts *opts,
					       struct evsrc_error *err);

/**
 * evsrc_names_close() - Free a names object and all that came from it
 * @names: The object, or NULL. Its sampler must be closed already.
 *
 * With the option allocs, this restores LD_PRELOAD and removes EVSRC_ALLOCS from the
 * environment.
 *
 * Context: Any thread, once no other uses @names. With the option allocs, no other thread may
 *   use the environment meanwhile.
 */
void evsrc_names_close(struct evsrc_names *names);

/*
 * A sample in words
 */

/* Why a name is missing. Later releases may add values. */
enum evsrc_miss {
	EVSRC_MISS_NONE,
	EVSRC_MISS_NO_ADDRESS, /* the sample has none */
	EVSRC_MISS_NO_MAPPING, /* nothing is known to be there */
	EVSRC_MISS_NO_FILE, /* the binary is gone, replaced or unreadable */
	EVSRC_MISS_NO_SYMBOL,
	EVSRC_MISS_NO_DEBUG_DATA,
	EVSRC_MISS_NO_TYPE, /* there is debug data, and it does not tell */
	EVSRC_MISS_LIMIT, /* EVSRC_MAX_CODES or EVSRC_MAX_OBJECTS; see evsrc_names_clear() */
	EVSRC_MISS_OUT_OF_MEMORY,
};

struct evsrc_frame {
	const char *function; /* demangled; NULL if unknown */
	const char *file; /* NULL if unknown */
	int line;
};

/* An instruction in words. function, file and instruction are never NULL; unknown is "??". */
struct evsrc_code {
	/* These three are of the innermost frame that is not in a system header. */
	const char *function; /* "libfoo.so+0x1a2b" if there is no symbol */
	const char *file;
	int line; /* 0 if unknown */
	const char *instruction; /* disassembled */
	/* At least one. Each is inlined into the next, and the last is the symbol's own. */
	const struct evsrc_frame *frames;
	size_t nr_frames;
	const struct evsrc_pc *pc; /* for the evsrc_pc_*() calls; NULL if memory ran out */
	enum evsrc_miss miss; /* why there is no line */
	const char *reason; /* the same in words, or NULL */
	bool is_likely; /* the timer source has inferred this instruction, and not proved it */
};

/**
 * evsrc_names_code() - Get the function, file and line of a sample's instruction
 * @names: The names object.
 * @sample: A sample from the sampler of @names, or a copy of one from evsrc_sample_copy().
 *
 * If the timer source could only infer which instruction took the time, that one is described,
 * and is_likely is set. If there is no source line, miss and reason say why.
 *
 * Context: The handler that got @sample. For a copy, any handler of the same sampler, or one
 *   thread at a time while that sampler is not delivering.
 * Return: The description, never NULL. @names owns it, and it is valid until
 *   evsrc_names_clear() or evsrc_names_close().
 */
const struct evsrc_code *evsrc_names_code(struct evsrc_names *names,
					  const struct evsrc_sample *sample);

/**
 * evsrc_names_caller() - Get the function, file and line of one of a sample's callers
 * @names: The names object.
 * @sample: A sample from the sampler of @names, or a copy of one from evsrc_sample_copy().
 * @index: 0 for the call of the sample's function, 1 for the call of that caller, and so on.
 *
 * The sampler needs the option call_chains. Inlined calls take no index; they are in the frames
 * of each result.
 *
 * Context: The handler that got @sample. For a copy, any handler of the same sampler, or one
 *   thread at a time while that sampler is not delivering.
 * Return: The description of the call, or NULL past the end of the chain. @names owns it, and
 *   it is valid until evsrc_names_clear() or evsrc_names_close().
 */
const struct evsrc_code *evsrc_names_caller(struct evsrc_names *names,
					    const struct evsrc_sample *sample, size_t index);

struct evsrc_data {
	/* The best short name: "counters[].hits", "order.next", "heap of app", or else "??". */
	const char *name;
	const struct evsrc_object *object; /* NULL if there is no address */
	const char *type; /* "struct order", or NULL */
	const char *field; /* of that type: "stores.fuel", or NULL */
	uint64_t offset; /* in the object, if has_offset */
	enum evsrc_miss miss; /* why there is no object, or else why there is no type */
	const char *reason; /* the same in words, or NULL */
	bool has_offset;
	bool is_likely; /* the address or the type is inferred, and not proved */
};

/**
 * evsrc_names_data() - Get the variable, type and field that a sample accessed
 * @names: The names object.
 * @sample: A sample from the sampler of @names, or a copy of one from evsrc_sample_copy().
 *
 * This combines what the data address tells with what the debug data says of the instruction,
 * so a sample with no address may still get a type and a field. If the object or the type is
 * missing, miss and reason say why. The name of anonymous memory holds its start, and changes in
 * place when the mapping grows downwards, so use the object and not its name as a key.
 *
 * Context: The handler that got @sample. For a copy, any handler of the same sampler, or one
 *   thread at a time while that sampler is not delivering.
 * Return: The description, never NULL. @names owns it, and the next call of this function
 *   overwrites it. What it points to is valid until evsrc_names_clear() or evsrc_names_close().
 */
const struct evsrc_data *evsrc_names_data(struct evsrc_names *names,
					  const struct evsrc_sample *sample);

/*
 * For a profiler
 *
 * A profiler counts samples by pc and by object, which are quick to find. It asks for names only
 * for those that it shows.
 */

/**
 * evsrc_names_update() - Read the names of newly compiled JIT code
 * @names: The names object.
 *
 * JIT compilers list their functions in perf maps or jitdump files while they run. Call this
 * before evsrc_pc_symbol() or evsrc_pc_location() is asked about such code. evsrc_names_code(),
 * evsrc_names_caller() and evsrc_names_data() call it when they need to. Symbols and locations
 * of JIT code that were returned earlier must be asked for again.
 *
 * Context: One thread at a time for @names. While its sampler may be delivering, only a handler
 *   of that sampler.
 */
void evsrc_names_update(struct evsrc_names *names);

/**
 * evsrc_names_clear() - Forget all instructions and objects, to make room for new ones
 * @names: The names object.
 *
 * A program that samples for long calls this to stay below EVSRC_MAX_CODES and
 * EVSRC_MAX_OBJECTS. Every pc, object, code description and data description that was returned
 * becomes invalid. Modules, symbols, locations and types stay valid, and no file is read again.
 *
 * Context: One thread at a time for @names. While its sampler may be delivering, only a handler
 *   of that sampler.
 */
void evsrc_names_clear(struct evsrc_names *names);

struct evsrc_naming_status {
	bool out_of_memory; /* some names are missing for that reason */
	bool is_capped; /* EVSRC_MAX_CODES or EVSRC_MAX_OBJECTS was reached */
	uint64_t allocs_unseen_samples; /* in the heaps of processes that lack libevsrc-allocs.so */
	uint64_t allocs_missed; /* allocations that could not be followed */
	bool allocs_were_turned_off; /* their log was full, or the sampler was not polled for long */
};

/**
 * evsrc_names_status() - Tell whether names may be missing, and why
 * @names: The names object.
 *
 * Context: One thread at a time for @names. While its sampler may be delivering, only a handler
 *   of that sampler.
 * Return: The status as of this call, never NULL. @names owns it until it is closed, and the
 *   next call of this function overwrites it.
 */
const struct evsrc_naming_status *evsrc_names_status(struct evsrc_names *names);

/*
 * Code
 */

enum evsrc_module_kind {
	EVSRC_MODULE_FILE,
	EVSRC_MODULE_KERNEL,
	EVSRC_MODULE_PLACEHOLDER, /* for code that has no file, such as "[unknown]" */
	EVSRC_MODULE_JIT, /* "[generated]": what one process has compiled while it ran */
};

/* An executable, a library or the kernel. All processes that map one file share its module. */
struct evsrc_module {
	enum evsrc_module_kind kind;
	const char *path;
	const char *name; /* the path's last part */
	/* For JIT code that lies where other code was: the module of its process. Otherwise NULL. */
	const struct evsrc_module *part_of;
	const char *problem; /* why it gives no names (for JIT code: why some are missing), or NULL */
	/* Why its debug data could not be read, or NULL. It is set when that is first needed. */
	const char *debug_problem;
	const char *doubt; /* why its names may be those of other code, or NULL */
	bool is_ours; /* it is libevsrc-allocs.so */
	time_t modified_at; /* the file's mtime */
};

/* A program counter: the place of an instruction in its module, the same in every process. */
struct evsrc_pc {
	const struct evsrc_module *module;
	uint64_t address; /* as the linker gave it; the offset in the file if that cannot be read */
};

/**
 * evsrc_names_pc() - Find the module and address of a sample's instruction
 * @names: The names object.
 * @sample: A sample from the sampler of @names, or a copy of one from evsrc_sample_copy().
 *
 * This reads no debug data. The same instruction always gives the same pointer, in any process,
 * so the pointer can be the key of a table. An instruction that is unknown gets a module of the
 * kind EVSRC_MODULE_PLACEHOLDER.
 *
 * Context: The handler that got @sample. For a copy, any handler of the same sampler, or one
 *   thread at a time while that sampler is not delivering.
 * Return: The pc, or NULL if memory ran out. @names owns it, and it is valid until
 *   evsrc_names_clear() or evsrc_names_close().
 */
const struct evsrc_pc *evsrc_names_pc(struct evsrc_names *names, const struct evsrc_sample *sample);

/**
 * evsrc_names_pc_at() - Find the module and address of any code in a sample's process
 * @names: The names object.
 * @sample: A sample from the sampler of @names, or a copy of one from evsrc_sample_copy().
 * @address: An address of code in the sample's process, such as a frame of its chain. For a
 *   copy, it must be one of the addresses in the sample.
 *
 * This is evsrc_names_pc() for another address than the sample's own.
 *
 * Context: The handler that got @sample. For a copy, any handler of the same sampler, or one
 *   thread at a time while that sampler is not delivering.
 * Return: The pc, or NULL if memory ran out. @names owns it, and it is valid until
 *   evsrc_names_clear() or evsrc_names_close().
 */
const struct evsrc_pc *evsrc_names_pc_at(struct evsrc_names *names,
					 const struct evsrc_sample *sample, uint64_t address);

/**
 * evsrc_names_is_ambiguous() - Tell whether a sample of JIT code may have the wrong name
 * @names: The names object.
 * @sample: A sample for which evsrc_names_pc() has given a module of the kind EVSRC_MODULE_JIT.
 *
 * A JIT compiler may reuse an address, and its list of functions may not say when it did. The
 * sample is then named after the last function at that address.
 *
 * Context: The handler that got @sample. For a copy, any handler of the same sampler, or one
 *   thread at a time while that sampler is not delivering.
 * Return: True if more than one function may have been at the sample's address at its time.
 */
bool evsrc_names_is_ambiguous(const struct evsrc_names *names, const struct evsrc_sample *sample);

/**
 * evsrc_names_routine_caller() - Find who called memcpy() or a similar routine
 * @names: The names object.
 * @sample: A sample from the sampler of @names, or a copy of one from evsrc_sample_copy().
 *
 * For a sample in a routine that evsrc_pc_routine() knows, the caller says more than the
 * routine does. The sampler needs the option call_chains or leaf_callers.
 *
 * Context: The handler that got @sample. For a copy, any handler of the same sampler, or one
 *   thread at a time while that sampler is not delivering.
 * Return: The pc of the call; or NULL if the sample is in no such routine, or its caller is
 *   unknown. @names owns it, and it is valid until evsrc_names_clear() or evsrc_names_close().
 */
const struct evsrc_pc *evsrc_names_routine_caller(struct evsrc_names *names,
						  const struct evsrc_sample *sample);

/**
 * evsrc_pc_routine() - Tell whether an instruction is in memcpy() or a similar routine
 * @code: The instruction: a pc from this library, or one that the caller has filled in with a
 *   module from it.
 *
 * These are the memory and string routines of the C library and of Go's runtime.
 *
 * Context: One thread at a time for the names object that @code came from. While its sampler
 *   may be delivering, only a handler of that sampler.
 * Return: The routine's plain name, such as "memmove" for __memmove_avx_unaligned_erms; or the
 *   file name of the C library, for a function of it that has no symbol and has pushed nothing
 *   on the stack; or else NULL. The names object owns it, and it is valid until
 *   evsrc_names_close().
 */
const char *evsrc_pc_routine(const struct evsrc_pc *code);

struct evsrc_symbol {
	uint64_t start; /* an address as in struct evsrc_pc */
	uint64_t end; /* just past the last byte */
	const char *name; /* as the linker saw it, and not demangled */
};

/**
 * evsrc_pc_symbol() - Find the symbol of the function that holds an instruction
 * @code: The instruction: a pc from this library, or one that the caller has filled in with a
 *   module from it.
 *
 * This reads only symbol tables, so it is cheaper than evsrc_pc_location().
 *
 * Context: One thread at a time for the names object that @code came from. While its sampler
 *   may be delivering, only a handler of that sampler.
 * Return: The symbol, or NULL if none holds the instruction. The names object owns it. It is
 *   valid until evsrc_names_close(), or for JIT code until evsrc_names_update().
 */
const struct evsrc_symbol *evsrc_pc_symbol(const struct evsrc_pc *code);

/**
 * evsrc_pc_signature() - Get the name and parameters of an instruction's function
 * @code: The instruction: a pc from this library, or one that the caller has filled in with a
 *   module from it.
 *
 * This tells overloaded C++ functions apart.
 *
 * Context: One thread at a time for the names object that @code came from. While its sampler
 *   may be delivering, only a handler of that sampler.
 * Return: The demangled name, with the types of the parameters if the symbol encodes them; or
 *   NULL if no symbol holds the instruction. The names object owns it. It is valid until
 *   evsrc_names_close(), or for JIT code until evsrc_names_update().
 */
const char *evsrc_pc_signature(const struct evsrc_pc *code);

/* Where in the source an instruction comes from. */
struct evsrc_location {
	const struct evsrc_symbol *symbol; /* or NULL */
	const char *function; /* the symbol's name, demangled; or NULL */
	/* At least one. Each is inlined into the next, and the last is the symbol's own. */
	const struct evsrc_frame *frames;
	size_t nr_frames;
	/* The innermost frame that is not in a system header: the one that the user can edit. */
	const struct evsrc_frame *own;
};

/**
 * evsrc_pc_location() - Find where in the source an instruction comes from
 * @code: The instruction: a pc from this library, or one that the caller has filled in with a
 *   module from it.
 *
 * This reads the module's debug data, and gives a frame for each function that is inlined at
 * the instruction. What is unknown in a frame is NULL or 0.
 *
 * Context: One thread at a time for the names object that @code came from. While its sampler
 *   may be delivering, only a handler of that sampler.
 * Return: The location, never NULL. The names object owns it. It is valid until
 *   evsrc_names_close(), or for JIT code until evsrc_names_update().
 */
const struct evsrc_location *evsrc_pc_location(const struct evsrc_pc *code);

struct evsrc_instruction {
	size_t length; /* in bytes */
	size_t access_size; /* the bytes of memory that it reads or writes; 0 if unknown */
	/* What a direct branch or an operand relative to rip points into, and its demangled name. */
	const struct evsrc_symbol *target;
	const char *target_name;
	char text[128];
};

/**
 * evsrc_names_can_disassemble() - Tell whether this build of the library decodes instructions
 *
 * Without a decoder, evsrc_pc_instruction(), evsrc_pc_walk() and evsrc_pc_access() find
 * nothing.
 *
 * Context: Any thread.
 * Return: True if the library was built with Zydis, which is used on x86-64 only.
 */
bool evsrc_names_can_disassemble(void);

/**
 * evsrc_pc_instruction() - Disassemble an instruction
 * @code: The instruction: a pc from this library, or one that the caller has filled in with a
 *   module from it.
 * @instruction: Receives the instruction, in Intel's syntax. Its pointers are valid until
 *   evsrc_names_close().
 *
 * To walk a function, copy @code and add each instruction's length to the address.
 *
 * Context: One thread at a time for the names object that @code came from. While its sampler
 *   may be delivering, only a handler of that sampler.
 * Return: True if @instruction was filled. False if the bytes cannot be read or are no x86
 *   instruction, or if evsrc_names_can_disassemble() is false.
 */
bool evsrc_pc_instruction(const struct evsrc_pc *code, struct evsrc_instruction *instruction);

enum evsrc_walk_kind {
	EVSRC_WALK_UNKNOWN,
	EVSRC_WALK_SEQUENTIAL,
	EVSRC_WALK_STRIDE,
	EVSRC_WALK_RANDOM, /* each address is worked out or loaded anew */
	EVSRC_WALK_CHASE, /* each address waits for the load before it */
};

/* How many bytes on each side of an access the field used of struct evsrc_walk covers. */
#define EVSRC_WALK_REACH 256

struct evsrc_walk {
	enum evsrc_walk_kind kind;
	uint64_t stride; /* in bytes; 0 if only the running program knows it */
	/* The next two are set only if the stride is known. */
	uint64_t instructions_per_line; /* how many the loop runs while it moves by 64 bytes */
	bool branches_on_data; /* so the loop may end after a step or two, as a search does */
	/* A bit for each byte that one round of the loop uses, from EVSRC_WALK_REACH below the access on. */
	uint64_t used[2 * EVSRC_WALK_REACH / 64];
	unsigned int nr_used; /* how many of those bits are set */
};

/**
 * evsrc_pc_walk() - Find how the address of a memory access moves in its loop
 * @code: The instruction: a pc from this library, or one that the caller has filled in with a
 *   module from it.
 *
 * The answer comes from the machine code of the innermost loop around the instruction, and not
 * from samples.
 *
 * Context: One thread at a time for the names object that @code came from. While its sampler
 *   may be delivering, only a handler of that sampler.
 * Return: The pattern. Its kind is EVSRC_WALK_UNKNOWN if the code does not tell.
 */
struct evsrc_walk evsrc_pc_walk(const struct evsrc_pc *code);

/*
 * Types
 */

/* Several of these may stand for one type of the source. Name, size and shape are then equal. */
struct evsrc_type {
	const char *name; /* "struct order", "std::pair<int, long>", "long int" */
	const char *short_name; /* with no keyword and no namespace */
	uint64_t size;
	uint64_t shape; /* a hash of the names and offsets of its members */
	bool is_record; /* a struct, a class or a union */
	bool has_unlisted_members; /* a virtual base, or an empty class */
};

/* What an instruction reads or writes. */
struct evsrc_access {
	const struct evsrc_type *type; /* the outermost record that is known, or else a scalar */
	const char *field; /* "stores.fuel" or "slots[].key"; NULL if there is none to tell */
	uint64_t offset; /* of that field, or of the first array on the way to it */
	uint64_t size; /* of the same field or array */
	bool is_guess; /* the code would be the same for some other type */
	bool has_name; /* the text has the name of a record, a variable or a pointer */
	bool is_variable; /* the text starts with the name of a variable that holds the data */
	bool is_past_end; /* the data follows the type, as after a cast; the offset is that of the data */
	const char *text; /* "order.next", "partial[]", "header+24" */
};

/**
 * evsrc_pc_access() - Find the type and field that an instruction reads or writes
 * @code: The instruction: a pc from this library, or one that the caller has filled in with a
 *   module from it.
 *
 * The answer comes from the code and its debug data, so it needs no data address. For a sample,
 * it is right only if the instruction is the one that made the access, as EVSRC_EXACT says.
 *
 * Context: One thread at a time for the names object that @code came from. While its sampler
 *   may be delivering, only a handler of that sampler.
 * Return: The access, or NULL if the debug data does not tell. The names object owns it, and it
 *   is valid until evsrc_names_close().
 */
const struct evsrc_access *evsrc_pc_access(const struct evsrc_pc *code);

/* Offsets from lowest to highest, which are all a multiple of stride apart (0: only one). */
struct evsrc_offsets {
	uint64_t lowest;
	uint64_t highest;
	uint64_t stride;
};

/**
 * evsrc_type_access() - Find the field at some offsets in an array of records
 * @type: A type from this library that has is_record set, and whose size is not 0.
 * @offsets: The offsets in bytes from the start of the array. A single record counts as an
 *   array of one.
 * @access: Receives the answer. Its field is NULL unless the offsets all fall at the same place
 *   in a record. Its pointers are valid until evsrc_names_close().
 *
 * Context: One thread at a time for the names object that @type came from. While its sampler
 *   may be delivering, only a handler of that sampler.
 */
void evsrc_type_access(const struct evsrc_type *type, struct evsrc_offsets offsets,
		       struct evsrc_access *access);

struct evsrc_member {
	const char *name; /* NULL for a base class, or an anonymous struct or union */
	const struct evsrc_type *type;
	uint64_t offset;
	uint64_t size; /* of a bit field, the bytes that it has bits in */
	uint64_t alignment;
	unsigned int bits; /* 0 unless it is a bit field */
	bool is_base;
	bool is_open; /* it is last, and ends in an array that is meant to run past its size */
};

/**
 * evsrc_type_member() - Get one of the members of a struct, class or union
 * @type: A type from this library. A copy of the struct does not work.
 * @index: The position of the member, from 0, in the order of the source. Members that take no
 *   room are left out.
 * @found: Receives the member. Its pointers are valid until evsrc_names_close().
 *
 * Context: One thread at a time for the names object that @type came from. While its sampler
 *   may be delivering, only a handler of that sampler.
 * Return: True if @found was filled, or false past the last member.
 */
bool evsrc_type_member(const struct evsrc_type *type, size_t index, struct evsrc_member *found);

/*
 * Data
 */

enum evsrc_object_kind {
	EVSRC_OBJECT_GLOBAL,
	EVSRC_OBJECT_HEAP,
	EVSRC_OBJECT_STACK,
	EVSRC_OBJECT_FILE,
	EVSRC_OBJECT_ANON,
	EVSRC_OBJECT_KERNEL,
	EVSRC_OBJECT_UNKNOWN,
	EVSRC_OBJECT_RANGE, /* the program has named it, with evsrc_range_name() */
};

/**
 * evsrc_object_kind_name() - Get the name of a kind of object
 * @kind: The kind.
 *
 * Context: Any thread.
 * Return: A static string: "global", "heap", "stack", "file", "anon", "kernel", "range" or
 *   "unknown".
 */
const char *evsrc_object_kind_name(enum evsrc_object_kind kind);

/* What a programmer would call some memory. Later samples may grow it, and so change its name. */
struct evsrc_object {
	enum evsrc_object_kind kind;
	const char *name;
	/* A name without addresses and line numbers, to match the object in another run or build. */
	const char *id;
	uint64_t size; /* of heap blocks, the largest that was sampled; 0 if unknown */
	/* Of heap blocks: the most bytes that were allocated at any sample, and in how many blocks. */
	uint64_t bytes;
	uint64_t blocks;
	const struct evsrc_frame *allocated_at; /* of heap blocks, if known */
	bool is_ours; /* it is a part of libevsrc-allocs.so, or its log */
	bool has_offsets; /* an offset in it means something to the programmer */
	bool is_variable; /* evsrc_object_member() may know its members */
	const char *type_name; /* of a range's elements, as the program gave it; or NULL */
	const struct evsrc_type *type; /* that type, once it was found in the debug data; or NULL */
};

/**
 * evsrc_names_object() - Find the object that holds a sample's data address
 * @names: The names object.
 * @sample: A sample that has EVSRC_DATA_VALID, from the sampler of @names; or a copy of one.
 * @offset: Receives the offset of the address in the object, which is meaningful only if the
 *   object has has_offsets set. It must not be NULL.
 *
 * A named range is preferred, then a heap block, and then a variable or a mapping. The same
 * object always gives the same pointer, so the pointer can be the key of a table.
 *
 * Context: The handler that got @sample. For a copy, any handler of the same sampler, or one
 *   thread at a time while that sampler is not delivering.
 * Return: The object, or NULL if memory ran out. @names owns it, and it is valid until
 *   evsrc_names_clear() or evsrc_names_close().
 */
const struct evsrc_object *evsrc_names_object(struct evsrc_names *names,
					      const struct evsrc_sample *sample, uint64_t *offset);

/**
 * evsrc_names_other_objects() - Get the object that stands for all objects past a limit
 * @names: The names object.
 *
 * evsrc_names_object() returns this object, "[other objects]", for new objects past
 * EVSRC_MAX_OBJECTS. A caller with a lower limit of its own can use it in the same way. Once it
 * exists, evsrc_names_status() reports is_capped.
 *
 * Context: One thread at a time for @names. While its sampler may be delivering, only a handler
 *   of that sampler.
 * Return: The object, or NULL if memory ran out. @names owns it, and it is valid until
 *   evsrc_names_clear() or evsrc_names_close().
 */
const struct evsrc_object *evsrc_names_other_objects(struct evsrc_names *names);

/**
 * evsrc_object_member() - Write which member of a variable some offsets are in
 * @object: An object from this library. A copy of the struct does not work.
 * @offsets: The offsets in bytes from the start of the object.
 * @with_indices: Whether to write array indices. If it is false, each index reads "[]".
 * @path: Receives the longest path that holds all of @offsets, such as ".rows[3].key" or
 *   "[].key". It is "" if there is none, or if @object is not a variable.
 * @size: The size of @path in bytes, at least 1. A longer path is cut, and still ends with a
 *   NUL.
 *
 * Context: One thread at a time for the names object that @object came from. While its sampler
 *   may be delivering, only a handler of that sampler.
 */
void evsrc_object_member(const struct evsrc_object *object, struct evsrc_offsets offsets,
			 bool with_indices, char *path, size_t size);

#ifdef __cplusplus
}
#endif

#endif

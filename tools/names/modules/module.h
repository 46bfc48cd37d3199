/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * One file that a profiled program had mapped, or the kernel. Addresses here are those of the
 * file, as the linker gave them. Each part is read when it is first needed.
 */
#ifndef NAMES_MODULES_MODULE_H
#define NAMES_MODULES_MODULE_H

#include <elfutils/libdwfl.h>
#include <evsrc_names.h>

#include "common/array.h"
#include "common/file.h"
#include "common/hash.h"
#include "lib/elf/go_table.h"

/* The file itself, its debug file, and the file that dwz has moved common parts to. */
#define MAX_MODULE_FILES 3

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

/* What all modules share. */
struct module_context {
	struct pool pool;
	bool out_of_memory;
	const struct evsrc_sampling_info *info;
	uint64_t recorded_at; /* as in struct evsrc_names_opts */
	/* These two are absolute, and have no colon. */
	const char *debug_dir;
	const char *symfs; /* or NULL */
	bool use_debuginfod;
};

struct symbol {
	struct evsrc_symbol pub;
	const char *demangled; /* NULL until it is asked for */
	const char *signature; /* likewise */
	const char *source_file; /* of a static variable, if the table says; else NULL */
	unsigned int rank; /* of two at one address, the higher is used */
};

struct symtab {
	ARRAY(struct symbol) list; /* in order of address */
};

/* Code addresses that one unit of DWARF describes. */
struct unit_range {
	uint64_t start;
	uint64_t end;
	Dwarf_Die unit; /* has the line table */
	Dwarf_Die tree; /* has the functions: the same, unless the DWARF is split */
};

struct thread_variable {
	uint64_t offset; /* in the module's thread-local data */
	Dwarf_Die die;
};

/* libelf maps a file, so we must know if it is overwritten. */
struct watched_file {
	int fd;
	struct stat status;
};

struct module {
	struct evsrc_module pub;
	struct module_context *context;
	struct watched_file files[MAX_MODULE_FILES]; /* the first is the module's own */
	size_t nr_files;
	Elf *elf; /* NULL unless it is an ELF file that was found */
	ARRAY(GElf_Phdr) segments;
	struct go_table go;
	const char *root; /* the folder that is "/" to its process, or that of symfs; "" for ours */

	const struct evsrc_sampling_info *kernel_info; /* of a kernel: which one ran, and where */

	/* debug_files.c */
	char *debug_dirs; /* with colons between them */
	Dwfl_Callbacks callbacks;
	Dwfl *dwfl;
	Dwfl_Module *dwfl_module;

	/* symtab.c */
	bool has_read_symbols;
	struct symtab functions;
	struct symtab variables;
	struct symtab sections;

	/* The folder dwarf */
	bool has_read_units;
	bool has_read_variables;
	Dwarf *dwarf;
	Dwarf *shared_dwarf; /* the file of dwz, if we had to open it ourselves */
	ARRAY(struct unit_range) units;
	Dwarf_Die last_function;
	struct hash locations; /* by address */
	struct hash variable_dies; /* by address */
	ARRAY(struct thread_variable) thread_variables;

	/* The folder types */
	bool has_read_definitions;
	struct hash definitions; /* of records, by their name */
	struct hash types; /* by DIE */
	struct hash typed_functions; /* by DIE: those whose accesses have been looked at */
	struct hash accesses; /* by address */
	struct hash fields; /* by offset and type */

	/* The folder x86 */
	struct function *last_decoded;
	struct pool *decoded_pool; /* that function's, or NULL */
	struct hash walks; /* by address */

	/* The folder unwind */
	bool has_read_eh_frame;
	Dwarf_CFI *eh_frame;
	struct hash frame_rules; /* by address */
};

/* The caller sees a module as constant, while we fill in its parts. */
static inline struct module *module_of(const struct evsrc_module *pub)
{
	return (struct module *)pub;
}

/* Takes over the open file. One that is no ELF file sets the problem. False if out of memory. */
bool module_set_file(struct module *module, int fd, const struct stat *status);

/* Closes its files. Its memory is the context's. */
void module_close(struct module *module);

/* False if it has a problem, such as a file that was overwritten. Ask before reading more. */
bool module_is_intact(struct module *module);

/* Gives it the problem "out of memory". */
void module_out_of_memory(struct module *module);

/* The address of a file offset; for .bss, of the offset that it would have. */
bool module_address(const struct module *module, uint64_t offset, uint64_t *address);

/* The file's bytes at @address, with *@size cut to what is there; or NULL. */
const uint8_t *module_bytes(const struct module *module, uint64_t address, size_t *size);

/* The first section of this name, or NULL. */
Elf_Scn *module_section_by_name(const struct module *module, const char *name, GElf_Shdr *header);

#endif

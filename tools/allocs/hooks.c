// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Stands before the allocator that the program would have used, whichever that is. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "allocs/writer.h"

#define EXPORT __attribute__((visibility("default")))

static PER_THREAD bool looking_up;
static PER_THREAD const void *last_block; /* that this thread has logged */
/* An allocator's own operator new need not call malloc(), nor its delete free(). */
static bool new_has_own_memory;

/* Before glibc 2.34, dlsym() allocates; it copes with NULL. */
static __attribute__((noinline)) void *look_up_once(void **cache, const char *name)
{
	void *function;

	if (looking_up)
		return NULL;
	looking_up = true;
	function = dlsym(RTLD_NEXT, name);
	looking_up = false;
	__atomic_store_n(cache, function, __ATOMIC_RELAXED);
	return function;
}

static inline void *look_up(void **cache, const char *name)
{
	return __atomic_load_n(cache, __ATOMIC_RELAXED) ?: look_up_once(cache, name);
}

#define NEXT(name)                                        \
	({                                                \
		static void *cache_;                      \
		(typeof(&(name)))look_up(&cache_, #name); \
	})

/* For what dlsym() itself does not call. */
#define REAL(name)                                  \
	({                                          \
		typeof(&(name)) real_ = NEXT(name); \
		if (!real_)                         \
			abort();                    \
		real_;                              \
	})

static void *allocated(void *block, size_t size, struct call call)
{
	last_block = block;
	log_write(ALLOCS_ALLOC, block, size, call);
	return block;
}

EXPORT void *malloc(size_t size)
{
	typeof(&malloc) next = NEXT(malloc);

	return next ? allocated(next(size), size, THIS_CALL) : NULL;
}

EXPORT void *calloc(size_t count, size_t size)
{
	typeof(&calloc) next = NEXT(calloc);

	return next ? allocated(next(count, size), count * size, THIS_CALL) : NULL;
}

EXPORT void free(void *block)
{
	typeof(&free) next = block ? NEXT(free) : NULL;

	log_write(ALLOCS_FREE, block, 0, NO_CALL);
	if (next)
		next(block);
}

static void *resize(void *old, size_t size, struct call caller)
{
	void *block;

	log_write(ALLOCS_FREE, old, 0, NO_CALL);
	block = REAL(realloc)(old, size);
	if (!block && old && size)
		allocated(old, malloc_usable_size(old), caller);
	return allocated(block, size, caller);
}

EXPORT void *realloc(void *old, size_t size)
{
	return resize(old, size, THIS_CALL);
}

EXPORT void *reallocarray(void *old, size_t count, size_t size)
{
	if (!__builtin_mul_overflow(count, size, &size))
		return resize(old, size, THIS_CALL);
	errno = ENOMEM;
	return NULL;
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
	int error = REAL(posix_memalign)(block, alignment, size);

	allocated(error ? NULL : *block, size, THIS_CALL);
	return error;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	return allocated(REAL(aligned_alloc)(alignment, size), size, THIS_CALL);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
	return allocated(REAL(memalign)(alignment, size), size, THIS_CALL);
}

EXPORT void *valloc(size_t size)
{
	return allocated(REAL(valloc)(size), size, THIS_CALL);
}

EXPORT void *pvalloc(size_t size)
{
	return allocated(REAL(pvalloc)(size), size, THIS_CALL);
}

/* The function in a loaded library or in those that it needs, unless that is our own. */
static void *look_in(const char *path, const char *name)
{
	void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	void *function = library ? dlsym(library, name) : NULL;
	Dl_info found, ours;

	if (!function || !dladdr(function, &found) || !dladdr((void *)look_in, &ours) ||
	    found.dli_fbase == ours.dli_fbase)
		function = NULL;
	else /* The library that has the function must stay; the one that led to it need not. */
		dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	if (library)
		dlclose(library);
	return function;
}

/* A C program may load C++ code privately, where RTLD_NEXT does not look. */
static void *look_up_operator(void **cache, const char *name, const void *caller)
{
	void *function = look_up(cache, name);
	Dl_info info;

	if (function)
		return function;
	function = look_in(dladdr(caller, &info) ? info.dli_fname : NULL, name);
	function = function ?: look_in("libstdc++.so.6", name);
	function = function ?: look_in("libc++.so.1", name);
	if (!function)
		abort();
	__atomic_store_n(cache, function, __ATOMIC_RELAXED);
	return function;
}

/*
 * The real operator does the work, and so its handler and its exception are as they were.
 * All forms take one word and then up to two more, which those with fewer ignore.
 */
typedef void *(*operator_function)(uintptr_t first, uintptr_t second, uintptr_t third);

#define OPERATOR(name, body)                                                                 \
	EXPORT void *name(uintptr_t first, uintptr_t second, uintptr_t third);               \
	EXPORT void *name(uintptr_t first, uintptr_t second, uintptr_t third)                \
	{                                                                                    \
		static void *name##_cache;                                                   \
		operator_function next =                                                     \
			look_up_operator(&name##_cache, #name, __builtin_return_address(0)); \
		return body(next, THIS_CALL, first, second, third);                          \
	}

static inline void *call_new(operator_function next, struct call call, uintptr_t size,
			     uintptr_t second, uintptr_t third)
{
	void *block;

	last_block = NULL;
	block = next(size, second, third);
	if (block == last_block || !block)
		return block;
	__atomic_store_n(&new_has_own_memory, true, __ATOMIC_RELAXED);
	return allocated(block, size, call);
}

static inline void *call_delete(operator_function next, struct call call, uintptr_t block,
				uintptr_t second, uintptr_t third)
{
	if (__atomic_load_n(&new_has_own_memory, __ATOMIC_RELAXED))
		log_write(ALLOCS_FREE, (void *)block, 0, NO_CALL);
	return next(block, second, third);
}

OPERATOR(_Znwm, call_new)
OPERATOR(_Znam, call_new)
OPERATOR(_ZnwmRKSt9nothrow_t, call_new)
OPERATOR(_ZnamRKSt9nothrow_t, call_new)
OPERATOR(_ZnwmSt11align_val_t, call_new)
OPERATOR(_ZnamSt11align_val_t, call_new)
OPERATOR(_ZnwmSt11align_val_tRKSt9nothrow_t, call_new)
OPERATOR(_ZnamSt11align_val_tRKSt9nothrow_t, call_new)
OPERATOR(_ZdlPv, call_delete)
OPERATOR(_ZdaPv, call_delete)
OPERATOR(_ZdlPvm, call_delete)
OPERATOR(_ZdaPvm, call_delete)
OPERATOR(_ZdlPvSt11align_val_t, call_delete)
OPERATOR(_ZdaPvSt11align_val_t, call_delete)
OPERATOR(_ZdlPvmSt11align_val_t, call_delete)
OPERATOR(_ZdaPvmSt11align_val_t, call_delete)

static size_t whole_pages(size_t size)
{
	size_t page = (size_t)getpagesize();

	return (size + page - 1) / page * page;
}

/* A mapped file has a better name than the line that mapped it. */
static void *map(void *wanted, size_t size, int prot, int flags, int fd, off_t offset,
		 struct call caller)
{
	typeof(&mmap) next = NEXT(mmap);
	void *address = next ? next(wanted, size, prot, flags, fd, offset) :
			       (void *)syscall(SYS_mmap, wanted, size, (long)prot, (long)flags,
					       (long)fd, offset);

	if (address != MAP_FAILED && flags & MAP_ANONYMOUS)
		log_write(ALLOCS_MAP, address, whole_pages(size), caller);
	else if (address != MAP_FAILED)
		log_write(ALLOCS_UNMAP, address, whole_pages(size), NO_CALL);
	return address;
}

EXPORT void *mmap(void *wanted, size_t size, int prot, int flags, int fd, off_t offset)
{
	return map(wanted, size, prot, flags, fd, offset, THIS_CALL);
}

EXPORT void *mmap64(void *wanted, size_t size, int prot, int flags, int fd, off64_t offset)
{
	return map(wanted, size, prot, flags, fd, offset, THIS_CALL);
}

EXPORT int munmap(void *address, size_t size)
{
	typeof(&munmap) next = NEXT(munmap);

	log_write(ALLOCS_UNMAP, address, whole_pages(size), NO_CALL);
	return next ? next(address, size) : (int)syscall(SYS_munmap, address, size);
}

EXPORT void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	void *wanted = NULL, *address;
	va_list args;

	va_start(args, flags);
	if (flags & MREMAP_FIXED)
		wanted = va_arg(args, void *);
	va_end(args);
	log_write(ALLOCS_UNMAP, old, whole_pages(old_size), NO_CALL);
	address = REAL(mremap)(old, old_size, size, flags, wanted);
	if (address == MAP_FAILED)
		log_write(ALLOCS_MAP, old, whole_pages(old_size), THIS_CALL);
	else
		log_write(ALLOCS_MAP, address, whole_pages(size), THIS_CALL);
	return address;
}

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What the fuzz targets share. */
#ifndef SELFTESTS_FUZZ_H
#define SELFTESTS_FUZZ_H

#include <evsrc.h>
#include <stdlib.h>
#include <string.h>

#include "common/compiler.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition) ((condition) ? (void)0 : abort())

/* A scratch sysfs tree of a small hybrid machine, which is removed at exit. */
struct evsrc_system *tree_open(void);

/* Replaces one of the tree's files, chosen by any @number, until tree_restore(). */
void tree_replace(unsigned int number, const void *bytes, size_t size);
void tree_restore(void);

/* The path of a file in the folder that selftests/fuzz/run has prepared. It lasts until the next call. */
const char *prepared_path(const char *name);
void prepared_write(const char *name, const void *bytes, size_t size);

/* Reads a prepared recording, with that folder as its --symfs, and writes every form of output. */
void analyse(const char *name);

#endif

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "session/paths.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool stat_path(const char *path, int standard_fd, struct stat *status)
{
	return !(strcmp(path, "-") ? stat(path, status) : fstat(standard_fd, status));
}

static bool stat_folder(const char *path, struct stat *status)
{
	char folder[PATH_MAX];

	snprintf(folder, sizeof(folder), "%.*s.", (int)(basename(path) - path), path);
	return !stat(folder, status);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool output_would_replace(const char *output, const char *input)
{
	struct stat a, b;

	return stat_path(output, STDOUT_FILENO, &a) && stat_path(input, STDIN_FILENO, &b) &&
	       S_ISREG(a.st_mode) && is_same_file(&a, &b);
}

bool outputs_collide(const char *one, const char *other)
{
	struct stat a, b;

	if (!strcmp(one, "-") && !strcmp(other, "-"))
		return true;
	if (stat_path(one, STDOUT_FILENO, &a) && stat_path(other, STDOUT_FILENO, &b))
		return !S_ISCHR(a.st_mode) && is_same_file(&a, &b);
	return !strcmp(basename(one), basename(other)) && stat_folder(one, &a) &&
	       stat_folder(other, &b) && is_same_file(&a, &b);
}

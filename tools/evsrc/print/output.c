// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "print/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

int output_open(struct output *out, const char *path)
{
	bool is_file = path && strcmp(path, "-") != 0;

	*out = (struct output){ .file = is_file ? fopen(path, "we") : stdout,
				.name = is_file ? path : "standard output" };
	return out->file ? 0 : failure("cannot write %s: %s", path, strerror(errno));
}

int output_reserve(struct output *out, const char *path)
{
	int fd;

	if (!path || !strcmp(path, "-"))
		return output_open(out, path);
	fd = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
	*out = (struct output){ .name = path, .is_reserved = true, .is_new = fd >= 0 };
	if (fd < 0)
		fd = open(path, O_WRONLY | O_CLOEXEC | O_CREAT, 0666);
	if (fd < 0)
		return failure("cannot write %s: %s", path, strerror(errno));
	out->file = fdopen(fd, "w");
	if (!out->file)
		exit_out_of_memory();
	return 0;
}

void output_begin(struct output *out)
{
	struct stat status;

	if (out->is_reserved && !fstat(fileno(out->file), &status) && S_ISREG(status.st_mode) &&
	    ftruncate(fileno(out->file), 0))
		out->error = errno;
	out->is_reserved = false;
}

bool output_flush(struct output *out)
{
	if ((fflush(out->file) || ferror(out->file)) && !out->error)
		out->error = errno ? errno : EIO;
	return !out->error;
}

int output_close(struct output *out)
{
	if (!out->file)
		return 0;
	output_flush(out);
	if (out->file != stdout && fclose(out->file) && !out->error)
		out->error = errno;
	out->file = NULL;
	if (out->is_reserved && out->is_new)
		unlink(out->name);
	/* The reader has seen enough, as after "| head". */
	if (out->error == EPIPE)
		return EXIT_BY_SIGNAL + SIGPIPE;
	return out->error ? failure("cannot write %s: %s", out->name, strerror(out->error)) : 0;
}

void output_json(struct output *out, json_t *value, bool indented)
{
	if (!value && !out->error)
		out->error = ENOMEM;
	if (!value)
		return;
	json_dumpf(value, out->file,
		   JSON_REAL_PRECISION(15) | (indented ? JSON_INDENT(2) : JSON_COMPACT));
	fputc('\n', out->file);
	json_decref(value);
}

size_t output_width(const struct output *out)
{
	struct winsize size;

	return ioctl(fileno(out->file), TIOCGWINSZ, &size) ? 0 : size.ws_col;
}

json_t *json_hex(uint64_t value)
{
	return json_sprintf("0x%" PRIx64, value);
}

json_t *json_ids(const struct evsrc_ids *ids)
{
	json_t *array = json_array();

	for (size_t i = 0; i < ids->count; i++)
		json_array_append_new(array, json_integer(ids->id[i]));
	return array;
}

const char *list_text_in(const struct evsrc_ids *ids, char *buffer)
{
	if (evsrc_ids_format(ids, buffer, LIST_TEXT_SIZE) >= LIST_TEXT_SIZE)
		memcpy(buffer + LIST_TEXT_SIZE - sizeof("..."), "...", sizeof("..."));
	return buffer;
}

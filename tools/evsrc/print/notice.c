// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "print/notice.h"

#include <string.h>

#include "print/escape.h"

#define PREFIX "evsrc: "
/* How much of a long event text is shown on each side of a fault. */
#define CONTEXT_BYTES ((size_t)48)

static const char *current_subject;

void notice_set_subject(const char *subject)
{
	current_subject = subject;
}

void notice(const char *format, ...)
{
	char text[2048] = "", safe[4096];
	va_list args;

	if (current_subject)
		snprintf(text, sizeof(text), "%s: ", current_subject);
	va_start(args, format);
	vsnprintf(text + strlen(text), sizeof(text) - strlen(text), format, args);
	va_end(args);
	fprintf(stderr, PREFIX "%s\n", escape_text(text, safe, sizeof(safe)));
}

static void print_caret(const struct evsrc_error *err, const char *events)
{
	size_t start = err->offset - min(err->offset, CONTEXT_BYTES),
	       marked = min(err->length, 2 * CONTEXT_BYTES);
	size_t end = min(strlen(events), err->offset + marked + CONTEXT_BYTES);
	const char *dots = start ? "..." : "";
	char safe[4096];

	fprintf(stderr, PREFIX "%s", dots);
	for (size_t i = start; i < end; i++)
		fputc(events[i] >= ' ' && events[i] < 0x7f ? events[i] : '?', stderr);
	fprintf(stderr, "%s\n%*s^", events[end] ? "..." : "",
		(int)(strlen(PREFIX) + strlen(dots) + err->offset - start), "");
	while (--marked)
		fputc('~', stderr);
	fprintf(stderr, " %s\n", escape_text(err->message, safe, sizeof(safe)));
}

int print_error(const struct evsrc_error *err, const char *events)
{
	const char *subject = current_subject;

	/* Most errors of a file name it themselves. */
	if (subject && strstr(err->message, subject))
		current_subject = NULL;
	if (events && err->length && err->offset <= strlen(events))
		print_caret(err, events);
	else
		notice("%s", err->message);
	current_subject = subject;
	return err->bad_request ? EXIT_USAGE : EXIT_FAILURE;
}

void exit_out_of_memory(void)
{
	exit(failure("out of memory"));
}

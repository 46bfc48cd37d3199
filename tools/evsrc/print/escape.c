// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "print/escape.h"

#include <stdlib.h>
#include <string.h>

/* The length of the printable character that starts @text, or 0. */
static size_t printable_length(const unsigned char *text)
{
	static const uint32_t least[] = { 0, 0x20, 0xa0, 0x800, 0x10000 };
	size_t length = *text < 0x80 ? 1 : (size_t)__builtin_clz(~((uint32_t)*text << 24));
	uint32_t code;

	if (*text >= 0x80 && (length < 2 || length > 4))
		return 0;
	code = length == 1 ? *text : *text & 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3fU);
	}
	if (code < least[length] || code == 0x7f || code > 0x10ffff ||
	    (code >= 0xd800 && code < 0xe000))
		return 0;
	/* These reverse the direction of the text after them. */
	if ((code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069))
		return 0;
	return length;
}

char *escape_text(const char *text, char *buffer, size_t size)
{
	size_t used = 0;

	while (*text) {
		size_t length = printable_length((const unsigned char *)text);

		if (used + (length ? length : 4) >= size)
			break;
		if (length)
			memcpy(buffer + used, text, length);
		else
			snprintf(buffer + used, 5, "\\x%02x", (unsigned char)*text);
		used += length ? length : 4;
		text += length ? length : 1;
	}
	buffer[used] = '\0';
	return buffer;
}

char *escape_whole(const char *text)
{
	size_t size = 4 * strlen(text) + 1;
	char *buffer = malloc(size);

	return buffer ? escape_text(text, buffer, size) : NULL;
}

json_t *escape_json(const char *text)
{
	char *safe = text ? escape_whole(text) : NULL;
	json_t *string = text ? json_string(safe) : json_null();

	free(safe);
	return string;
}

void escape_html(FILE *to, const char *text)
{
	char *safe = escape_whole(text);

	for (const char *c = safe; c && *c; c++)
		fprintf(to, strchr("<>&\"'", *c) ? "&#%d;" : "%c", *c);
	free(safe);
}

/* Flame-graph tools take a second number at the end of a line for the weight in another run. */
static bool is_space_before_last_number(const char *text)
{
	return *text == ' ' && !text[1 + strspn(text + 1, "0123456789.")];
}

void escape_folded(FILE *to, const char *text)
{
	char *safe = escape_whole(text);

	for (const char *c = safe; c && *c; c++) {
		/* Some tools take a line that starts with # for a comment. */
		if (*c == ';' || is_space_before_last_number(c) || (c == safe && *c == '#'))
			fprintf(to, "\\x%02x", *c);
		else
			fputc(*c, to);
	}
	free(safe);
}

void escape_csv(FILE *to, const char *text, const char *separator)
{
	char *safe = escape_whole(text);
	bool quoted = safe && (strstr(safe, separator) || strchr(safe, '"'));

	if (!safe)
		return;
	fprintf(to, "%s%s", quoted ? "\"" : "", *safe && strchr("=+-@", *safe) ? "'" : "");
	for (const char *c = safe; *c; c++)
		fprintf(to, *c == '"' ? "%c\"" : "%c", *c);
	fputs(quoted ? "\"" : "", to);
	free(safe);
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * pprof's format: one message "Profile" of its profile.proto, compressed by gzip. The fields of a
 * message may come in any order, so each string, function and location is added at its first use.
 */
#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "formats/labels.h"
#include "formats/report.h"
#include "print/protobuf.h"

/* The numbers of the fields in each message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,
	VALUE_TYPE_NAME = 1,
	VALUE_TYPE_UNIT = 2,
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES = 2,
	SAMPLE_LABEL = 3,
	LABEL_KEY = 1,
	LABEL_TEXT = 2,
	MAPPING_ID = 1,
	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_FILES = 8,
	MAPPING_HAS_LINES = 9,
	MAPPING_HAS_INLINED_FRAMES = 10,
	LOCATION_ID = 1,
	LOCATION_MAPPING = 2,
	LOCATION_ADDRESS = 3,
	LOCATION_LINE = 4,
	LINE_FUNCTION = 1,
	LINE_NUMBER = 2,
	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
};

/* Each table gives the number of what has been added, counted from 1. */
struct pprof_writer {
	const struct view *view;
	struct message profile;
	struct hash texts; /* for hash_intern() */
	struct hash strings;
	struct hash mappings;
	struct hash functions;
	struct hash locations;
};

/* Sets *@number to that of the key. Returns true if the key is new, and so has to be added. */
static bool assign_number(const struct pprof_writer *writer, struct hash *table, uint64_t a,
			  uint64_t b, uint64_t *number)
{
	*number = (uintptr_t)hash_get(table, a, b);
	if (*number)
		return false;
	*number = table->count + 1;
	hash_put(writer->view->pool, table, a, b, (void *)(uintptr_t)*number);
	return true;
}

/* The format asks for UTF-8, so the text is escaped. */
static uint64_t string_index(struct pprof_writer *writer, const char *text)
{
	const char *interned = hash_intern(writer->view->pool, &writer->texts, text);
	uint64_t number;

	if (assign_number(writer, &writer->strings, (uintptr_t)interned, 0, &number)) {
		char *safe = escape_whole(text);

		if (!safe)
			exit_out_of_memory();
		message_add_text(&writer->profile, PROFILE_STRING, safe);
		free(safe);
	}
	return number - 1;
}

/* It says that all names are there, so that pprof does not look for the binary. */
static uint64_t mapping_id(struct pprof_writer *writer, const struct evsrc_module *module)
{
	struct message mapping = { .pool = writer->view->pool };
	uint64_t id;

	if (!assign_number(writer, &writer->mappings, (uintptr_t)(module->part_of ?: module), 0,
			   &id))
		return id;
	message_add_number(&mapping, MAPPING_ID, id);
	message_add_number(&mapping, MAPPING_LIMIT, UINT64_MAX << 12);
	message_add_number(&mapping, MAPPING_FILE, string_index(writer, module->path));
	message_add_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
	message_add_number(&mapping, MAPPING_HAS_FILES, true);
	message_add_number(&mapping, MAPPING_HAS_LINES, true);
	message_add_number(&mapping, MAPPING_HAS_INLINED_FRAMES, true);
	message_add_message(&writer->profile, PROFILE_MAPPING, &mapping);
	return id;
}

static uint64_t function_id(struct pprof_writer *writer, const struct evsrc_pc *code,
			    const struct evsrc_frame *frame)
{
	uint64_t name = string_index(writer, rows_frame_name(writer->view, code, frame));
	uint64_t file = string_index(writer, frame->file ?: ""), id;
	struct message function = { .pool = writer->view->pool };

	if (!assign_number(writer, &writer->functions, name, file, &id))
		return id;
	message_add_number(&function, FUNCTION_ID, id);
	message_add_number(&function, FUNCTION_NAME, name);
	message_add_number(&function, FUNCTION_FILE, file);
	message_add_message(&writer->profile, PROFILE_FUNCTION, &function);
	return id;
}

/* Code from system headers counts for the function that it is inlined into, as in the tables. */
static uint64_t location_id(struct pprof_writer *writer, const struct evsrc_pc *code)
{
	struct message message = { .pool = writer->view->pool }, line = message;
	const struct evsrc_location *location;
	uint64_t id;

	if (!assign_number(writer, &writer->locations, (uintptr_t)code, 0, &id))
		return id;
	location = evsrc_pc_location(code);
	message_add_number(&message, LOCATION_ID, id);
	message_add_number(&message, LOCATION_MAPPING, mapping_id(writer, code->module));
	message_add_number(&message, LOCATION_ADDRESS, code->address);
	for (const struct evsrc_frame *frame = location->own;
	     frame < location->frames + location->nr_frames; frame++) {
		message_add_number(&line, LINE_FUNCTION, function_id(writer, code, frame));
		message_add_number(&line, LINE_NUMBER, (uint64_t)frame->line);
		message_add_message(&message, LOCATION_LINE, &line);
	}
	message_add_message(&writer->profile, PROFILE_LOCATION, &message);
	return id;
}

/* Does nothing if @text is NULL. */
static void add_label(struct pprof_writer *writer, struct message *sample, const char *key,
		      const char *text)
{
	struct message pair = { .pool = writer->view->pool };

	if (!text)
		return;
	message_add_number(&pair, LABEL_KEY, string_index(writer, key));
	message_add_number(&pair, LABEL_TEXT, string_index(writer, text));
	message_add_message(sample, SAMPLE_LABEL, &pair);
}

static void add_labels(struct pprof_writer *writer, struct message *sample,
		       const struct breakdown_row *row)
{
	const struct evsrc_access *access = &row->typed.access;

	if (row->object) {
		add_label(writer, sample, "object", row->object->name);
		add_label(writer, sample, "object_id", row->object->id);
		add_label(writer, sample, "object_evidence",
			  row->object_is_likely ? "inferred" : "seen");
	}
	if (access->type) {
		add_label(writer, sample, "type", access->type->name);
		add_label(writer, sample, "field", access->field);
		add_label(writer, sample, "type_evidence",
			  row->typed.is_likely ? "inferred" : "seen");
	}
}

static void add_sample(struct pprof_writer *writer, const struct breakdown_row *row)
{
	const struct ranking *ranking = &writer->view->ranking;
	struct message sample = { .pool = writer->view->pool }, list = sample;

	for (const struct stack *stack = &row->stack; stack; stack = stack->caller)
		message_add_element(&list, location_id(writer, stack->code));
	message_add_message(&sample, SAMPLE_LOCATIONS, &list);
	message_add_element(&list, row->cost.samples);
	for (size_t place = ranking->measures->count; place--;)
		message_add_element(&list, min(ranking_weight(ranking, place, &row->cost),
					       (uint64_t)INT64_MAX));
	message_add_message(&sample, SAMPLE_VALUES, &list);
	add_labels(writer, &sample, row);
	message_add_message(&writer->profile, PROFILE_SAMPLE, &sample);
}

static void add_value_type(struct pprof_writer *writer, unsigned int field, const char *name,
			   const char *unit)
{
	struct message type = { .pool = writer->view->pool };

	message_add_number(&type, VALUE_TYPE_NAME, string_index(writer, name));
	message_add_number(&type, VALUE_TYPE_UNIT, string_index(writer, unit));
	message_add_message(&writer->profile, field, &type);
}

/* pprof adds files up only if these names are equal, so weights that do not compare get others. */
static const char *name_of_measure(const struct view *view, size_t place)
{
	const struct measure *measure = ranking_measure(&view->ranking, place);
	const char *name = measure->event ?: label_measure(measure);

	if (measure->kind == MEASURE_WAITING)
		name = evsrc_latency_kind_name(measure->latency_kind);
	else if (measure->kind == MEASURE_TIME && !place)
		name = "time";
	return label_simulated(view) ? label(view, "simulated-%s", name) : name;
}

/* The main measure comes last, which is the one that older readers show. */
static void add_sample_types(struct pprof_writer *writer)
{
	static const char *const units[] = { [MEASURE_WAITING] = "cycles",
					     [MEASURE_TIME] = "nanoseconds",
					     [MEASURE_EVENTS] = "count",
					     [MEASURE_STORES] = "count" };
	const struct view *view = writer->view;
	const char *name = "samples", *unit = "count";

	add_value_type(writer, PROFILE_SAMPLE_TYPE, name, unit);
	for (size_t place = view->ranking.measures->count; place--;) {
		name = name_of_measure(view, place);
		unit = units[ranking_measure(&view->ranking, place)->kind];
		add_value_type(writer, PROFILE_SAMPLE_TYPE, name, unit);
	}
	add_value_type(writer, PROFILE_PERIOD_TYPE, name, unit);
	message_add_number(&writer->profile, PROFILE_DEFAULT_SAMPLE_TYPE,
			   string_index(writer, view->ranking.by_samples ? "samples" : name));
}

static void write_compressed(const struct message *message, struct output *out)
{
	int fd = dup(fileno(out->file));
	gzFile file = fd < 0 ? NULL : gzdopen(fd, "wb");
	bool is_written = file && gzfwrite(message->bytes.at, message->bytes.count, 1, file);

	if (!file && fd >= 0)
		close(fd);
	if (gzclose(file) != Z_OK || !is_written)
		out->error = errno ?: EIO;
}

void report_pprof(const struct view *view, struct output *out)
{
	struct pprof_writer writer = { .view = view, .profile.pool = view->pool };
	struct breakdown breakdown = breakdown_build(view);

	/* The format wants the empty string first. */
	string_index(&writer, "");
	add_sample_types(&writer);
	message_add_number(&writer.profile, PROFILE_COMMENT,
			   string_index(&writer, label_headline(view)));
	/* pprof takes the first mapping for the program's. */
	if (view->code.count)
		mapping_id(&writer, view->code.at->main_site->code->module);
	array_for_each(row, &breakdown.rows)
		add_sample(&writer, row);
	write_compressed(&writer.profile, out);
}

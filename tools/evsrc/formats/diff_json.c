// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* A diff as JSON. Documentation/diff.md lists the keys, which later releases must keep. */
#include "formats/diff_sections.h"
#include "formats/json_values.h"
#include "formats/labels.h"
#include "formats/report.h"

static json_t *change_json(const struct diff_row *row)
{
	return json_pack("{so so sb so sb so so}", "before", number(row->sides[BEFORE].weight),
			 "after", number(row->sides[AFTER].weight), "significant",
			 row->is_significant, "noise", number(weight_of_double(row->noise)),
			 "fails", row->fails, "samples_before", number(row->sides[BEFORE].samples),
			 "samples_after", number(row->sides[AFTER].samples));
}

static json_t *row_json(const struct diff_row *row)
{
	json_t *result = json_pack("{so so so}", "name", escape_json(diff_row_name(row)),
				   "name_before", escape_json(row->names[BEFORE]), "id",
				   escape_json(row->id));

	with(result, change_json(row));
	return with(result,
		    json_pack("{so so}", "likely_before", number(row->sides[BEFORE].likely_weight),
			      "likely_after", number(row->sides[AFTER].likely_weight)));
}

static json_t *sharing_json(const struct sharing_change *change)
{
	const struct shared_lines *before = &change->sides[BEFORE], *after = &change->sides[AFTER];

	return json_pack("{so ss sb so so so so ss? ss?}", "name",
			 escape_json(diff_row_name(change->object)), "change",
			 label_sharing_change(change), "likely", change->is_likely, "before",
			 number(before->weight), "after", number(after->weight), "lines_before",
			 number(before->count), "lines_after", number(after->count),
			 "sharing_before", before->main ? label_sharing(before->main->kind) : NULL,
			 "sharing_after", after->main ? label_sharing(after->main->kind) : NULL);
}

void report_diff_json(const struct diff *diff, struct output *out)
{
	static const char *const keys[] = {
		[DIFF_OBJECTS] = "objects", [DIFF_TYPES] = "types", [DIFF_FUNCTIONS] = "functions"
	};
	const struct view *view = diff->views[BEFORE];
	json_t *lines = json_array();
	json_t *result = json_pack("{ss sb so so}", "weight_unit",
				   measure_unit(ranking_measure(&view->ranking, 0)), "simulated",
				   !!label_simulated(view), "lost_before",
				   number(profile_run(view->profile)->lost), "lost_after",
				   number(profile_run(diff->views[AFTER]->profile)->lost));

	with(result, change_json(&diff->total));
	with(result, json_pack("{sb}", "regression", diff->fails));
	for (enum diff_table table = 0; table < NR_DIFF_TABLES; table++) {
		json_t *rows = json_array();

		array_for_each(row, &diff->tables[table].list)
			append(rows, row_json(*row));
		with(result, json_pack("{so}", keys[table], rows));
	}
	array_for_each(change, &diff->sharing)
		append(lines, sharing_json(change));
	output_json(out, with(result, json_pack("{so}", "cache_lines", lines)), false);
}

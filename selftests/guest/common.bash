# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
# shellcheck shell=bash disable=SC2016
#
# For the bats files that judge what selftests/guest/probe leaves.

load "$BATS_TEST_DIRNAME/../tools/common"

# shellcheck disable=SC2034
MODELS=(zen3 zen4 skylake icelake sapphirerapids)

# probe NAME "VM OPTIONS" PART...: the results go under $BATS_FILE_TMPDIR/NAME.
probe() {
	local folder=$BATS_FILE_TMPDIR/$1 options
	read -ra options <<<"$2"
	shift 2
	mkdir "$folder"
	"$ROOT/scripts/vm" "${options[@]}" --share "$folder" -- selftests/guest/probe "$BUILD" "$folder" "$@"
}

# result NAME/RUN [STATUS]: prints what the run printed, if it ended with STATUS (default 0).
result() {
	local run=$BATS_FILE_TMPDIR/$1
	equal "$1: $(<"$run.status")" "$1: ${2:-0}" || { cat "$run.err" >&2 && return 1; }
	cat "$run.out"
}

notices() {
	cat "$BATS_FILE_TMPDIR/$1.err"
}

five_fields() {
	jq -c '[.instr_addr, .data_addr, .latency, .data_src, .flags]'
}

# same_samples NAME/RUN NAME/RUN
same_samples() {
	[ -n "$(result "$1")" ]
	equal "$(result "$1" | five_fields)" "$(result "$2" | five_fields)"
}

# The injected reads of CPU 1 are all on node 0. A third node has no CPU, and so makes no reads.
node_counts_hold() {
	result "$1/nodes" | holds 'all(.nodes[0] < 2 or .count == 0) and
		map(select(.nodes[0] < 2) | [.event, .nodes[0], .count]) == [
		["local_misses", 0, 7], ["local_misses", 1, 0], ["remote_misses", 0, 11], ["remote_misses", 1, 0],
		["local_hits", 0, 13], ["local_hits", 1, 0], ["remote_hits", 0, 17], ["remote_hits", 1, 0]]'
}

# The injected traffic of CPU 1, in bytes.
bytes_hold() {
	result "$1/bytes" | holds 'map([.event, .nodes, .count, .unit]) == [
		["dram_read_bytes", [0], 448, "B"], ["dram_read_bytes", [1], 64000, "B"],
		["dram_write_bytes", [0], 0, "B"], ["dram_write_bytes", [1], 19200, "B"]] and .[1].bytes_per_second > 0'
}

# Node 1 has most of the bytes, and its counts are within 2% of the model's own.
bound_load_holds() {
	local reads writes

	read -r reads writes < <(paste <(result "$1/model-before") <(result "$1/model-after") |
		awk '$1 == 1 { printf "%.0f %.0f\n", $5 - $2, $6 - $3 }')
	result "$1/bound-load" | holds 'map(.nodes) == [[0], [1], [0], [1]] and .[1].count > 4 * .[0].count and
		all(.[1].count / $reads, .[3].count / $writes; . > 0.98 and . < 1.02)' \
		--argjson reads "$reads" --argjson writes "$writes"
}

# known_answers_hold NAME "SOURCE: CHECK"...: none failed, and these ran as well as the basic ones.
known_answers_hold() {
	result "$1/known-answers" | holds '.[0].checks | all(.ok != false) and
		(map(select(.ok) | .source + ": " + .name) | contains([": which array", ": level of a large array",
			": latency of RAM", ": neighbouring counters"] + $ARGS.positional))' --args "${@:2}"
}

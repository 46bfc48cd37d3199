# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# A short seeded run of each fuzz target.

load ../tools/common

# fuzz TARGET RUNS
fuzz() {
	run -0 "$ROOT/selftests/fuzz/run" "$1" -seed=1 -runs="$2"
	contains "$output" "Done $2 runs"
}

@test "fuzz event strings" {
	fuzz events 5000
}

@test "fuzz sysfs files" {
	fuzz sysfs 500
}

@test "fuzz CPU lists" {
	fuzz lists 5000
}

@test "fuzz sample records" {
	fuzz records 20000
}

@test "fuzz perf.data" {
	fuzz perf_data 1500
}

@test "fuzz sperf's arguments" {
	fuzz sperf 5000
}

@test "fuzz call chains and heap blocks, through to every output" {
	fuzz profile 150
}

@test "fuzz perf maps and jitdumps" {
	fuzz jit 300
}

@test "fuzz the analysis on damaged debug data" {
	fuzz debug_data 40
}

# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# doctor --test and the memory bandwidth on every modelled machine, with the series and without.

load ../guest/common

# passes "VM OPTIONS" "SOURCE: CHECK"...: these checks must have run, as well as the basic ones.
passes() {
	local stock name parts=(known_answers)

	[[ ! $1 =~ ^(zen4|zen5|skylake|skylake\ --smt)$ ]] || parts+=(bandwidth bound_load)
	for stock in "" --stock; do
		name=${1// /}$stock
		probe "$name" "--cpu $1 $stock" "${parts[@]}"
		known_answers_hold "$name" "${@:2}"
		if ((${#parts[@]} > 1)); then
			bytes_hold "$name"
			bound_load_holds "$name"
		fi
	done
}

REMOTE=(": level of remote memory" "node: loads of local memory" "node: loads of remote memory")
BANDWIDTH="bandwidth: node of the bytes"

@test "zen3" {
	passes zen3 "${REMOTE[@]}" "$BANDWIDTH"
}

@test "zen4" {
	passes zen4 "${REMOTE[@]}" "$BANDWIDTH"
}

@test "zen5" {
	passes zen5 "${REMOTE[@]}" "$BANDWIDTH"
}

@test "skylake" {
	passes skylake "${REMOTE[@]}" "$BANDWIDTH"
}

@test "skylake with SMT" {
	passes "skylake --smt" "${REMOTE[@]}" "$BANDWIDTH"
}

@test "skylake with sub-NUMA clustering" {
	passes "skylake --snc" ": node of remote memory"
}

@test "icelake" {
	passes icelake "${REMOTE[@]}"
}

@test "sapphirerapids" {
	passes sapphirerapids "${REMOTE[@]}"
}

@test "alderlake" {
	passes alderlake "pebs: level of a large array on cpu_"{core,atom}
}

@test "diamondrapids" {
	[ "${SERIES_KERNEL:-6.12}" = mainline ] || skip "Linux 6.12 does not know this CPU"
	passes diamondrapids ": level of remote memory"
}

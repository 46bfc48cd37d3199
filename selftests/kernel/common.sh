# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by the tests in this folder, which run from the checkout's root.

set -euo pipefail
shopt -s inherit_errexit

# shellcheck source=scripts/kernel/tap.sh
. scripts/kernel/tap.sh

programs=$(scripts/series selftests)
all_kselftests=$(basename -s .c -a selftests/perf_events/*.c | xargs)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Why a kselftest may skip on a guest; any other skip is a failure.
declare -A foreign=(
	[zen]='needs (PEBS|a PMU with extra_regs/)$'
	[intel]="needs (IBS|AMD's uncore|a PMU with caps/(min_period|period_align))$"
	[none]="needs (the register model|AMD's uncore|a PMU )"
)

# may_skip LINE "CPU VM-OPTION..." FAMILY
may_skip() {
	case $1 in
	*'needs a PMU that counts DRAM traffic') [[ $2 != zen* && $2 != skylake* ]] ;;
	*'that the driver knows' | *'for which there are hardware node events')
		[[ $2 =~ alderlake|diamondrapids|none|--snc ]]
		;;
	*'needs memory in a second package') [[ $2 == *--snc* ]] ;;
	*'needs the model of Diamond Rapids') [[ $2 != diamondrapids* ]] ;;
	*'needs a PMU that can be unregistered while in use')
		[[ ${SERIES_KERNEL:-6.12} == 6.12 || $2 == none ]]
		;;
	*) [[ $1 =~ ${foreign[$3]} ]] ;;
	esac
}

# run_kselftests "TEST..." VM-OPTION...: print the guest's output.
run_kselftests() {
	local tests=$1
	shift
	# shellcheck disable=SC2016,SC2086
	scripts/vm "$@" -- env PERF_SELFTESTS_DISTURB=1 "PERF_SELFTESTS_SEED=${SEED:-1}" \
		"PERF_SELFTESTS_STEPS=${STEPS:-400}" sh -c \
		'for test; do echo "== $test"; "$0/$test" || echo "== failed $test"; done' \
		"$programs/perf_events" $tests 2>&1
}

# kselftests CPU "TEST..." [VM-OPTION...]: one result for each of their cases.
kselftests() {
	local cpu=$1 tests=${2:-$all_kselftests} label=$1${3:+ ${*:3}} family=intel
	local log=$scratch/kselftests status=0 line test failed_before=$tap_failed
	shift 2

	[[ ${SERIES_KERNEL:-6.12} == 6.12 ]] || label="$SERIES_KERNEL $label"
	[[ $cpu != zen* && $cpu != none ]] || family=${cpu%[0-9]}
	run_kselftests "$tests" --cpu "$cpu" "$@" >"$log" || status=$?
	while read -r line; do
		case $line in
		'== failed '*) tap fail "$label: $test exits with 0" ;;
		'== '*) test=${line#'== '} ;;
		'ok '*'# SKIP'*)
			may_skip "$line" "$cpu${*:+ $*}" "$family" ||
				tap fail "$label: $test must not skip: ${line#*'# SKIP '}"
			;;
		'ok '*) tap ok "$label: $test: ${line#ok * }" ;;
		'not ok '*) tap fail "$label: $test: ${line#not ok * }" ;;
		esac
	done <"$log"

	check "$label: the kernel does not warn" test "$status" = 0
	if ((tap_failed != failed_before)); then
		grep -avE '^(ok |TAP |1\.\.|# +(RUN|OK|SKIP|Starting|PASSED:|Totals:) )' "$log" | sed 's/^/# /'
	fi
}

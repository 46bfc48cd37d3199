#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The model runs one of the tables of Intel's memory controllers. This reads them all, in both series.

# shellcheck source=selftests/kernel/common.sh
. selftests/kernel/common.sh
root=$PWD
# shellcheck source=scripts/kernel/tree.sh
. scripts/kernel/tree.sh

# Prints each dram_* line that differs from the driver's own event in its table, and then how many agree.
compare_with_own_events() {
	awk -F'[(,"]' '
		/^static struct uncore_event_desc/ { delete own }
		!/INTEL_UNCORE_EVENT_DESC/ { next }
		{ name = $2; text = $0; sub(/^[^"]*"/, "", text); sub(/".*/, "", text) }
		name !~ /^dram_/ {
			sub(/^(cas_count|data)_/, "", name); sub(/s$/, "", name); sub(/_sch/, ".part", name)
			own[name] = text
			next
		}
		{
			sub(/^dram_/, "", name); sub(/_bytes/, "", name)
			if (text == (name ~ /scale$/ ? "64" : name ~ /unit$/ ? "B" : own[name]))
				right++
			else
				print
		}
		END { print right }' "$@"
}

# Six tables have two events and Granite Rapids has four, each with its scale and unit.
tables_agree() {
	need_source
	stage "$scratch/staged" "$patch_dir"/*intel-uncore-Name-the-DRAM*
	same $(((6 * 2 + 4) * 3)) "$(compare_with_own_events "$scratch"/staged/arch/x86/events/intel/uncore_snb{,ep}.c)"
}

added_events() {
	grep '^+.INTEL_UNCORE' "$1"/*intel-uncore-Name-the-DRAM*
}

check "each dram_* event has the code of the driver's own event for that traffic" tables_agree
check "both series add the same events" same "$(added_events kernel/patches)" "$(added_events kernel/patches-mainline)"
tap_end

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kselftests on the Intel model with the fixed PEBS format.

# shellcheck source=selftests/kernel/common.sh
. selftests/kernel/common.sh

kselftests skylake "" --smt
kselftests skylake extra_regs --append pmusim=no-offcore
kselftests skylake "dram_bytes node_counters" --snc

# With two nodes in the socket, no hardware event of the node PMU is true to its name.
offers_software_events_alone() {
	same "$(printf '%s\n' {local,remote}_{hint_faults,page_allocs})" \
		"$(scripts/vm --cpu skylake --snc --append maxcpus=2 -- \
			ls /sys/bus/event_source/devices/node_events/events)"
}

check "skylake --snc: the node PMU offers its software events alone, even if one node has booted" \
	offers_software_events_alone

# list_registers [VM-OPTION...]
list_registers() {
	scripts/vm --cpu skylake "$@" -- cut -d' ' -f1,2,5 /sys/kernel/debug/pmusim/msrs
}

# extra_regs passes with those registers and without them, so it cannot tell that the option works.
lacks_offcore_alone() {
	list_registers >"$scratch/registers"
	grep -q OFFCORE_RSP "$scratch/registers"
	same "$(grep -v OFFCORE_RSP "$scratch/registers")" "$(list_registers --append pmusim=no-offcore)"
}

check "skylake: pmusim=no-offcore takes away the offcore registers, and changes no other" \
	lacks_offcore_alone
tap_end

# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# Memory bandwidth, sub-NUMA clustering, a hybrid CPU and doctor --test, over the register model.

load common

setup_file() {
	probe zen3 "--cpu zen3" bandwidth renamed_controllers
	probe zen4 "--cpu zen4 --cpuless-node" bandwidth renamed_controllers bound_load known_answers
	probe skylake "--cpu skylake" bandwidth renamed_controllers home_agents bound_load known_answers offline_socket
	probe snc "--cpu skylake --snc" bandwidth
	probe alderlake "--cpu alderlake" both_kinds known_answers
}

@test "bytes are counted on the node whose memory holds them, from sysfs alone" {
	for machine in {zen4,skylake}{,/renamed}; do
		bytes_hold "$machine"
	done
}

# It has four counters for eight channels, so its counts are estimates.
@test "Zen 3 counts reads and writes together" {
	for machine in zen3 zen3/renamed; do
		result $machine/bytes | holds 'map([.event, .nodes]) == [["dram_bytes", [0]], ["dram_bytes", [1]]] and
			all(.count != null and .running > 0.3 and .running < 0.7)'
		result $machine/apart 2
		contains "$(notices $machine/apart)" "counts reads and writes only together, as dram_bytes"
	done
}

@test "a program whose memory is bound to node 1 shows its bytes there" {
	bound_load_holds zen4
	bound_load_holds skylake
}

@test "a socket that is offline is not left out in silence" {
	contains "$(notices skylake/socket-leaves)" "went offline with all that share its counters of dram_read_bytes"
	contains "$(notices skylake/socket-gone)" "node 1 has no online CPU, so the traffic of its memory may be missing"
	[[ $(notices skylake/bound-load) != *online* ]]
}

@test "the home agents of a socket are added up" {
	result skylake/home-agents | holds 'map(.nodes[0]) == [0, 1, 0, 1, 0, 1] and map(.count) == [7, 0, 0, 1000, 0, 300]'
}

@test "the node view has each node's bandwidth, and its local and remote reads" {
	view=$(result zen4/node-view)
	grep -E '^ +node +CPUs +read from RAM +written to RAM +local reads/s +remote reads/s +remote$' <<<"$view"
	grep -E '^ +0 +0-1 +[0-9.]+ K?i?B/s +0 B/s +[0-9,]+ +[0-9,]+ +99\.5%$' <<<"$view"
	grep -E '^ +1 +2-3 +[0-9.]+ [KM]iB/s +[0-9.]+ [KM]?i?B/s +0 +0 +-$' <<<"$view"
	grep -E '^ +2 +none +- +- ' <<<"$view"
}

@test "two nodes in one socket share a row, which says so" {
	result snc/bytes | holds 'map([.event, .nodes, .count]) ==
		[["dram_read_bytes", [0, 1], 64448], ["dram_write_bytes", [0, 1], 19200]]'
	result snc/node-view | grep -E '^ +0 +0-1 +[0-9.]+ [KM]iB/s for nodes 0-1 '
	result snc/node-view | grep -E '^ +1 +2-3 +with node 0 '
	contains "$(notices snc/node-view)" "its nodes are not its sockets"
}

@test "one run has the samples of both kinds of core, and the same op gives the same values" {
	result alderlake/kinds | holds 'map(select(.instr_addr | startswith("0x4010"))) | group_by(.cpu) |
		map(map([.instr_addr, .data_addr, .latency, (.access | sub(", TLB.*"; ""))])) as [$p_core, $e_core] |
		map(.[0].cpu) == [0, 1] and ($p_core | length) == 6 and $p_core == $e_core and
		($e_core[1][3] | test("^store")) and ($e_core[2][3] | test("modified"))'
	for pmu in cpu_core cpu_atom; do
		[[ $(notices alderlake/kinds-mem) =~ $pmu/mem-loads/\ \([1-9] ]]
	done
}

@test "each kind of core is counted on each node" {
	result alderlake/kinds-stat | holds 'INDEX(.event + (.nodes[0] | tostring)) |
		.["cpu_atom/cycles/0"].count > 0 and .["cpu_core/cycles/1"].count > 0'
}

@test "the workloads with known answers give them" {
	known_answers_hold zen4 "ibs: level of remote memory" "node: loads of remote memory" "bandwidth: node of the bytes"
	known_answers_hold skylake "pebs: level of remote memory" "node: loads of remote memory" "bandwidth: node of the bytes"
	known_answers_hold alderlake "pebs: level of a large array on cpu_"{core,atom}
}

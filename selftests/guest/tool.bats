# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# The library and the tool on the real drivers, over the register model.

load common

setup_file() {
	local -A more=([zen3]="node_table scaling offline" [zen4]="cpuless ordinary_user"
		[skylake]="extra_regs starved")
	local -A options=([zen4]=--cpuless-node)
	local cpu
	for cpu in "${MODELS[@]}"; do
		read -ra parts <<<"inject nodes older_fields renamed registers ${more[$cpu]:-}"
		probe "$cpu" "--cpu $cpu ${options[$cpu]:-}" "${parts[@]}"
	done
}

@test "injected ops come out with their five fields, labelled as simulated" {
	local -A kinds=([zen3]=l1-miss [zen4]=l1-miss [skylake]=load-to-use [icelake]=load-to-use
		[sapphirerapids]=cache-access)
	for cpu in "${MODELS[@]}"; do
		result "$cpu/all" | holds '(if $kind == "l1-miss" then null else 5 end) as $l1 |
			map([.instr_addr, .data_addr, .latency]) == [["0x401000", "0x601000", $l1], ["0x401010", "0x601010", null],
				["0x401020", "0x601020", 90], ["0x401030", "0x601030", 200], ["0x401040", "0x601040", 400],
				["0x401060", null, 14]] and
			all(.exact and .simulated and (.latency_kind // $kind) == $kind) and
			(map(.access) | (.[0] | test("^load, L1")) and (.[1] | test("^store")) and
				(.[3] | test("^load, local RAM")) and (.[4] | test("^load, remote RAM")))' --arg kind "${kinds[$cpu]}"
		contains "$(notices "$cpu/all")" "through the kernel's record"
		contains "$(notices "$cpu/all")" "SIMULATED"
	done
	contains "$(notices zen3/all)" "6 samples; 1 more touched no memory"
}

# The model's instructions take 10 cycles more than their access to the cache.
@test "the other latencies come out where the CPU has them, also from a file" {
	local -A kinds=([zen3]=tag-to-retire [zen4]=tag-to-retire [sapphirerapids]=dispatch-to-completion)
	for cpu in "${MODELS[@]}"; do
		result "$cpu/all" | holds '.[3].timing ==
			if $kind == "" then null else {instr: 210, instr_kind: $kind, store: null, retire: null} end' \
			--arg kind "${kinds[$cpu]:-}"
		equal "$("$EVSRC" trace --json -i "$BATS_FILE_TMPDIR/$cpu/perf.data" 2>/dev/null | jq -c .timing)" \
			"$(result "$cpu/all" | jq -c .timing)"
	done
}

@test "one threshold means the same on both vendors" {
	for cpu in "${MODELS[@]}"; do
		result "$cpu/slow" | holds 'map(.latency) == [200, 400]'
	done
}

@test "the older fields give the same values as the kernel's record" {
	for cpu in "${MODELS[@]}"; do
		contains "$(notices "$cpu/older/all")" "through the older fields"
		same_samples "$cpu/older/all" "$cpu/all"
		same_samples "$cpu/older/slow" "$cpu/slow"
	done
}

@test "all five fields come back from a file, and perf shows the same addresses" {
	for cpu in "${MODELS[@]}"; do
		run -0 --separate-stderr "$EVSRC" trace --json -i "$BATS_FILE_TMPDIR/$cpu/perf.data"
		equal "$(five_fields <<<"$output")" "$(result "$cpu/all" | five_fields)"
		contains "$stderr" "register model ($cpu)"
	done
	equal "$(perf script -f -F addr,ip -i "$BATS_FILE_TMPDIR/$cpu/perf.data" | sed -n 4p | xargs)" "601030 401030"
}

@test "renamed PMUs give the same attrs" {
	for cpu in "${MODELS[@]}"; do
		for run in "" -slow; do
			result "$cpu/renamed$run" | holds '.[0] | length > 0 and all(.pmu == "x1" or .pmu == "x2")'
			equal "$(result "$cpu/renamed$run" | jq 'map(del(.pmu, .event))')" \
				"$(result "$cpu/named$run" | jq 'map(del(.pmu, .event))')"
		done
	done
	result sapphirerapids/renamed-slow | holds '.[0] | map([.config, .config1, .precise_ip, .leader]) ==
		[["0x8203", "0x0", 0, 0], ["0x1cd", "0x1e", 2, 0]]'
	result zen4/renamed-slow | holds '.[0] | map([.config, .config1, .exclude_guest]) == [["0x80000", "0x1e", false]]'
}

@test "samples carry real and pseudo registers" {
	for cpu in skylake icelake sapphirerapids; do
		result "$cpu/regs" | holds '.[0].regs | .ax == "0xaaaa" and .dx == "0xdddd" and .pebs_addr == "0x601030"'
	done
	result skylake/regs | holds 'map(.regs.pebs_latency) == ["0xc8", "0x190"]'
	for cpu in zen3 zen4; do
		# DcMissLat is bits 32 to 47 of IbsOpData3.
		result "$cpu/regs" | holds '.[0].regs | .ax and .ibs_dc_lin_addr == "0x601030" and (.ibs_op_data3 | test("c8.{8}$"))'
	done
}

@test "node events count the node, with the node PMU and without" {
	for cpu in "${MODELS[@]}"; do
		node_counts_hold "$cpu"
		node_counts_hold "$cpu/older"
		contains "$(notices "$cpu/older/nodes")" "sums of per-CPU counters"
	done
	# (11 + 17) / 48
	contains "$(result zen3/table)" "remote share 58.3%"
}

# "PID CPU" for each descriptor that a run under strace opened.
opened() {
	notices "$1" | sed -n 's/^perf_event_open.*}, \(-*[0-9]*\), \([0-9]*\), .* = [0-9].*/\1 \2/p' | xargs
}

@test "-n 0 opens one descriptor, on a CPU of node 0" {
	[[ $(opened zen3/one-descriptor) == "-1 "[01] ]]
}

@test "amd_df is counted from one CPU of each node" {
	equal "$(opened zen3/fabric)" "-1 0 -1 2"
	result zen3/fabric | holds 'map(.nodes) == [[0], [1]] and all(.system_wide and .simulated) and any(.count > 0)'
	result zen3/user-only 2
	contains "$(notices zen3/user-only)" "amd_df cannot tell user, kernel and guest apart"
}

@test "time on another node is not multiplexing, and real multiplexing shows" {
	result zen3/split | holds 'all(.running > 0.99) and map([.nodes, .count]) == [[[0], 1000], [[1], 3000]]'
	# Twelve events on six counters.
	result zen3/crowded | holds 'length == 24 and (map(.running) | add / length | . > 0.45 and . < 0.55)'
}

@test "-n counts the pages of a node that has no CPUs" {
	result zen4/cpuless | holds 'map(.nodes) == [[2], [2]] and .[0].count == 0 and
		.[1].count >= 1000 and .[1].count < 1100'
}

@test "an ordinary user samples with IBS, in user space only" {
	result zen4/ordinary-user | holds 'length > 0 and
		all(.origin == "ibs" and (.instr_addr | test("^0xffff.{12}$") | not))'
	contains "$(notices zen4/ordinary-user)" "user space only"
}

@test "-n samples one node's CPUs" {
	result zen3/on-node | holds 'length > 0 and all(.cpu >= 2 and .origin == "ibs")'
}

@test "extra registers are checked against the driver's own table" {
	result skylake/bad-bits 2
	contains "$(notices skylake/bad-bits)" "has no bit 63"
	result skylake/full-group 2
	contains "$(notices skylake/full-group)" "cpu has 2 such registers"
	for line in 'term +ldlat' 'rule +mem_events' 'requires +mem-loads.precise_ip' 'register +0x1b7.valid' 'register +pebs_addr'; do
		[[ $(result skylake/list) =~ $line ]]
	done
}

@test "a CPU that goes offline is named, and the rest is kept" {
	result zen3/offline-stat | holds '.[0].count > 1000'
	contains "$(notices zen3/offline-stat)" "CPU 3 went offline"
	result zen3/offline-trace | holds 'map(select(.data_addr // "" | startswith("0x700000"))) | length == 50'
	contains "$(notices zen3/offline-trace)" "CPU 3 went offline"
}

@test "doctor finds everything on the patched kernel" {
	result zen3/doctor | holds '.[0] | all(.works)'
}

@test "a sampling event that got no counter, or only at times, says so" {
	contains "$(notices skylake/starved)" "mem-loads/ never ran, so it has no samples"
	contains "$(notices skylake/starved-cpus)" "mem-loads/ never ran, so it has no samples"
	[[ $(notices skylake/half-starved) =~ ran\ for\ only\ [2-7][0-9]%\ of\ the\ time ]]
	contains "$(notices skylake/fed)" "samples"
	[[ $(notices skylake/fed) != *" ran"* ]]
}

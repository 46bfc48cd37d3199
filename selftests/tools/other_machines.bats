# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# Unpatched kernels on CPUs that this machine does not have, as sysfs and their errors show them.

load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	hide_pmus
	find_cpus
}

# pmu NAME FILE=VALUE...
pmu() {
	local folder=$SYSFS_PATH/bus/event_source/devices/$1 entry
	for entry in "${@:2}"; do
		mkdir -p "$(dirname "$folder/${entry%%=*}")"
		echo "${entry#*=}" >"$folder/${entry%%=*}"
	done
}

# cpu_is VENDOR FAMILY MODEL [FEATURE], as the four hex digits each of the kernel's modalias.
cpu_is() {
	rm -rf "$SYSFS_PATH/devices/system"
	mkdir -p "$SYSFS_PATH/devices/system/cpu"
	echo 0-3 >"$SYSFS_PATH/devices/system/cpu/online"
	echo "cpu:type:x86,ven$1fam$2mod$3:feature:,${4:-0000}" >"$SYSFS_PATH/devices/system/cpu/modalias"
}

refused_evsrc() {
	LD_PRELOAD=$BUILD/tests/refusing_kernel.so ASAN_OPTIONS+=:verify_asan_link_order=0 "$EVSRC" "$@"
}

# A program whose page faults get rare. It prints their address. With an argument, it forbids tracing.
build_phases() {
	cat >phases.c <<-'END'
		#include <stdio.h>
		#include <sys/mman.h>
		#include <sys/prctl.h>
		#include <time.h>
		#include <unistd.h>
		int main(int argc, char **argv)
		{
			char *pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			if (fork())
				return 0;
			printf("%p\n", pages + 4096);
			prctl(PR_SET_DUMPABLE, argc == 1);
			while (clock() < CLOCKS_PER_SEC / 2)
				*(volatile char *)pages = 1, madvise(pages, 4096, MADV_DONTNEED);
			for (int i = 0; i < 2000; i++) {
				((volatile char *)pages)[4096] = 1, madvise(pages + 4096, 4096, MADV_DONTNEED);
				for (clock_t end = clock() + CLOCKS_PER_SEC / 1000; clock() < end;)
					;
			}
		}
	END
	cc -O1 -o phases phases.c
}

@test "a group's member keeps its frequency when its event gets rare, also in an orphan" {
	build_phases
	"$EVSRC" trace -o samples -F 1000 -e '{dummy:u,page-faults:u}' -- sh -c './phases | cat >rare'
	# 2,000 are due. With a stuck period, Linux 6.10 and later give about ten.
	(($(grep -c "$(cat rare)" samples) > 500))
}

@test "sampling goes on if a member's event cannot be opened anew" {
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || skip "no perf events for an ordinary user"
	unset SYSFS_PATH
	build_phases
	folder=$(user_copy "$EVSRC" phases)
	run as_user "$folder/evsrc" trace -o /dev/null -F 1000 -e '{dummy:u,page-faults:u}' -- sh -c "$folder/phases secret | cat"
	remove_user_copies
	equal "$status" 0
	[[ $output != *"cannot open"* ]]
}

@test "IBS on a kernel that cannot follow a task says so" {
	pmu ibs_op type=11 format/cnt_ctl=config:19
	run -1 refused_evsrc trace --source hardware -- true
	contains "$output" "ibs_op can follow a task only from Linux 6.2 on; watch whole CPUs with -a"
}

@test "a core with no PEBS is not chosen, and is not told to drop modifiers" {
	pmu cpu type=4 caps/max_precise=0 format/event=config:0-7 events/mem-loads=event=0xcd
	cpu_is 0000 0006 0097
	run -1 refused_evsrc trace --source hardware -- true
	[[ $output == *"cannot sample memory"* || $output == *"no PMU of this machine samples"* ]]
	run -1 refused_evsrc trace -e mem-loads -- true
	contains "$output" "cpu has no precise sampling"
}

@test "PEBS is found although max_precise is 0, as it is until the first event after boot" {
	pmu cpu type=4 caps/max_precise=0 format/event=config:0-7 events/mem-loads=event=0xcd
	cpu_is 0000 0006 0055 006C
	"$EVSRC" encode --mem --json | holds '.[0] | map([.config, .precise_ip]) == [["0xcd", 2]]'
}

@test "POWER's memory events are asked for addresses, sources and latencies" {
	pmu cpu type=4 format/event=config:0-59 events/mem-loads=event=0x35340401e0
	rm "$SYSFS_PATH/devices/system"
	type=$("$EVSRC" encode --mem --json | jq -r '.[0].sample_type')
	# PERF_SAMPLE_ADDR, DATA_SRC and WEIGHT_STRUCT.
	equal $((type & 0x1008008)) $((0x1008008))
}

@test "Arm's two kinds of core count on a kernel that takes no PMU in a generic event" {
	need_two_cpus
	pmu armv8_cortex_a55 type=8 "cpus=${CPUS[0]}"
	pmu armv8_cortex_a76 type=9 "cpus=${CPUS[1]}"
	equal "$("$EVSRC" encode --json cycles | jq -r 'map(.config) | join(" ")')" "0x800000000 0x900000000"
	run -0 refused_evsrc stat -e cycles -- true
	[[ $output != *"not supported"* && $output != *"cannot open"* ]]
}

@test "Arm SPE is named as the reason for no hardware source" {
	pmu arm_spe_0 type=9
	run -1 "$EVSRC" trace --source hardware -- true
	contains "$output" "evsrc does not decode Arm SPE"
}

@test "a memory event on a machine with no PMU gets that as its reason" {
	for event in mem-loads cpu/mem-loads,ldlat=30/P ibs_op//; do
		run -2 "$EVSRC" trace -e $event -- true
		contains "$output" "has no PMU"
	done
}

# Prints "PMU CONFIG" for each counter of an event, all of which must count lines of 64 bytes.
counters_of() {
	"$EVSRC" encode --json "$1" | jq -r 'if all(.unit == "B" and .scale == 64) then map(.pmu + " " + .config) | join(", ") else . end'
}

# The codes in these tests are those of perf's event tables.
@test "bytes come from the memory controllers of a real Xeon" {
	need_data sysfs/intel-snb-ep-2s
	rm -r "$SYSFS_PATH"
	ln -s "$DATA/sysfs/intel-snb-ep-2s/sys" "$SYSFS_PATH"
	equal "$(counters_of dram_write_bytes)" "uncore_imc_0 0xc04, uncore_imc_1 0xc04, uncore_imc_2 0xc04, uncore_imc_3 0xc04"
}

@test "Intel's bytes are counted once, and on both sub-channels of Granite Rapids" {
	formats=(cpumask=0 format/event=config:0-7 format/umask=config:8-15)
	cpu_is 0000 0006 008F
	pmu uncore_imc_0 type=20 "${formats[@]}" events/cas_count_read=event=0x05,umask=0xcf
	pmu uncore_imc_free_running_0 type=21 "${formats[@]}" events/read=event=0xff,umask=0x20
	equal "$(counters_of dram_read_bytes)" "uncore_imc_0 0xcf05"
	cpu_is 0000 0006 00AD
	equal "$(counters_of dram_read_bytes)" "uncore_imc_0 0xcf05, uncore_imc_0 0xcf06"
	cpu_is 0000 0006 0097
	rm -r "$SYSFS_PATH"/bus/event_source/devices/uncore*/events
	pmu uncore_imc_free_running_0 events/data_read=event=0xff,umask=0x20
	equal "$(counters_of dram_read_bytes)" "uncore_imc_free_running_0 0x20ff"
}

@test "AMD's bytes come from the controllers, or else from the fabric" {
	cpu_is 0002 0019 0011
	run -2 "$EVSRC" encode dram_read_bytes
	contains "$output" "modprobe amd_uncore"
	pmu amd_df type=20 cpumask=0 format/event=config:0-7,32-37 format/umask=config:8-15,24-27
	counters=$(counters_of dram_write_bytes)
	[[ $counters == "amd_df 0x700ff1f, amd_df 0x700ff5f, "*", amd_df 0x20b00ffdf" ]]
	# The PMU has 16 counters, so each part is a group of its own.
	"$EVSRC" encode --json dram_write_bytes | holds '.[0] | length == 24 and (map(.leader) | unique | length) == 24'
	pmu amd_umc_0 type=21 cpumask=0 format/event=config:0-7 format/rdwrmask=config:8-9
	equal "$(counters_of dram_write_bytes)" "amd_umc_0 0x20a"
	rm -r "$SYSFS_PATH/bus/event_source/devices/amd_umc_0"
	cpu_is 0002 0017 0071
	equal "$(counters_of dram_bytes)" "amd_df 0x3807, amd_df 0x3847"
}

@test "a list that ends in a NUL is read" {
	rm "$SYSFS_PATH/devices/system"
	mkdir -p "$SYSFS_PATH"/devices/system/{cpu,node/node0,node/node1}
	echo 0-3 >"$SYSFS_PATH/devices/system/cpu/online"
	printf '0-1\n\0' >"$SYSFS_PATH/devices/system/node/node0/cpulist"
	printf '2-3\n\0' >"$SYSFS_PATH/devices/system/node/node1/cpulist"
	equal "$("$EVSRC" encode --json -n 1 cs | jq -c '.[0].cpus')" "[2,3]"
}

@test "an ordinary user who asks for too many samples is told the limit" {
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || skip "no perf events for an ordinary user"
	unset SYSFS_PATH
	folder=$(user_copy "$EVSRC" "$BUILD"/*.so*)
	run as_user "$folder/evsrc" trace -e task-clock -F 10000000 -- true
	remove_user_copies
	contains "$output" "samples a second; ask for fewer"
}

@test "a ring that is full at the end is told of, where the kernel does not count the losses" {
	# The workload stops evsrc, overflows the ring and exits. Nothing that is sampled continues it.
	timeout 60 bash <<-'END' >/dev/null 2>&1 3>&- &
		until [ -s pids ]; do sleep 0.05; done
		read -r tool workload <pids
		until grep -q '^State:.Z' "/proc/$workload/status"; do sleep 0.05; done
		kill -CONT "$tool"
	END
	# shellcheck disable=SC2016
	run -0 --separate-stderr refused_evsrc trace --source faults --ring 4K -o /dev/null -- \
		sh -c 'echo $PPID $$ >pids; kill -STOP $PPID; exec "$0" touch 2000' "$BUILD/tests/workload"
	contains "$stderr" "a ring was full when sampling stopped"
	run -0 --separate-stderr refused_evsrc trace --source faults -o /dev/null -- true
	[[ $stderr != *"was full"* ]]
}

# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# Things that go wrong around a run: a clear message, the right status, and no process left.

load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# Under a path of this test's own, so that what is left of it can be found.
	WORKLOAD=$PWD/workload
	cp "$BUILD/tests/workload" "$WORKLOAD"
}

teardown() {
	remove_user_copies
	pkill -KILL -f "$WORKLOAD" || true
}

none_left() {
	! pgrep -f "$WORKLOAD" >/dev/null
}

@test "a workload that dies is named, and what was measured is kept" {
	for command in "stat -e faults" "trace --source faults" "mem --source faults"; do
		read -ra words <<<"$command"
		run -139 --separate-stderr "$EVSRC" "${words[@]}" -- sh -c 'kill -SEGV $$'
		contains "$stderr" "sh was ended by a signal: Segmentation fault"
		contains "$output" fault
	done
}

@test "a workload that cannot be started" {
	touch not-executable
	for command in stat trace record mem; do
		run -1 --separate-stderr "$EVSRC" $command -- ./absent
		contains "$stderr" "cannot run ./absent: No such file or directory"
		equal "$output" ""
		run -1 "$EVSRC" $command -- ./not-executable
		contains "$output" "Permission denied"
	done
}

@test "a workload that forks thousands of times" {
	"$EVSRC" record --source faults --ring 8192 -- "$WORKLOAD" fork 2000
	equal "$("$EVSRC" trace -i perf.data | awk '$6 == "0x700000000000" { print $2 }' | sort -u | wc -l)" 2000
}

@test "a target that exits, or keeps making threads, while we attach" {
	for round in $(seq 12); do
		"$WORKLOAD" churn $((round * round * 10)) 3>&- &
		run timeout 20 "$EVSRC" "$( ((round % 2)) && echo stat || echo record)" -e faults -p $!
		[ "$status" -eq 0 ] || contains "$status $output" "1 evsrc: process $! does not exist, or has just exited"
		wait
	done
	run -1 "$EVSRC" trace -p 4194304
	contains "$output" "process 4194304 does not exist"
}

@test "descriptors: the soft limit is raised, and past the hard one the need is named" {
	"$WORKLOAD" hold 383 >ready 3>&- &
	wait_until grep -q ready ready
	run -0 prlimit --nofile=1024:2048 "$EVSRC" stat -e faults,task-clock,minor-faults -p $! -- sh -c 'ulimit -n'
	contains "$output" 1024
	run -1 prlimit --nofile=1024 "$EVSRC" stat -e faults,task-clock,minor-faults -p $! -- true
	contains "$output" "need 1152 descriptors, and the limit is 1024; run: ulimit -n"
}

@test "locked memory: rings shrink, and a size that was asked for is explained" {
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -ge 0 ] || skip "the limit does not apply here"
	use_own_user
	tool=$(user_copy "$EVSRC")/evsrc
	run -1 as_user prlimit --memlock=0 "$tool" trace --source faults --ring 65536 true
	contains "$output" "KiB of locked memory"
	contains "$output" "ulimit -l"
	# The last limit is a little short of the default rings, of which each CPU has its own.
	for kib in 0 16 1024 $(($(getconf _NPROCESSORS_ONLN) > 1 ? 3072 : 1536)); do
		run -0 as_user prlimit --memlock=$((kib * 1024)) "$tool" record -v --source faults -o "$tool.data" true
		contains "$output" "locked memory is short; trying rings of"
	done
}

@test "a closed pipe ends the run and the workload" {
	run bash -c '"$1" trace --source faults -- sh -c "env --ignore-signal=TERM $2 touch 100000 hold 1 >/dev/null 2>&1 3>&-; :" | head -n 1; echo "${PIPESTATUS[0]}"' \
		- "$EVSRC" "$WORKLOAD"
	[[ $output != *evsrc:* ]]
	equal "${lines[-1]}" 141
	wait_until none_left
	for command in "stat -I 10 -e task-clock" "top -d 10 --source faults"; do
		run bash -c '"$1" $2 -- sleep 30 | head -n 1; echo "${PIPESTATUS[0]}"' - "$EVSRC" "$command"
		equal "${lines[-1]}" 141
	done
}

@test "a full disk under the results" {
	for command in list "encode cs" doctor "stat true" "trace true" "mem true"; do
		read -ra words <<<"$command"
		run -1 "$EVSRC" "${words[0]}" -o /dev/full "${words[@]:1}"
		contains "$output" "cannot write /dev/full: No space left on device"
	done
	run -1 "$EVSRC" stat -o absent/file -- touch ran
	[ ! -e ran ]
}

@test "Ctrl-C at any moment" {
	for delay in 0 0.001 0.002 0.003 0.005 0.01 0.03 0.1; do
		for command in stat trace record mem; do
			env --default-signal=INT "$EVSRC" $command -e faults -- "$WORKLOAD" hold 1 >out 2>&1 3>&- &
			# Until its exec, the shell's child ignores the signal.
			while [[ -e /proc/$! && $(<"/proc/$!/comm") != evsrc ]]; do :; done
			sleep $delay
			kill -INT $!
			status=0
			wait $! || status=$?
			equal "$command $delay $status" "$command $delay 130"
			wait_until none_left
		done
	done
}

@test "Ctrl-C ends a run with no command, and prints the counts" {
	"$WORKLOAD" hold 1 >/dev/null 3>&- &
	"$EVSRC" stat -e task-clock -p $! -o out 3>&- &
	wait_until test -e out
	kill -INT $!
	wait $!
	contains "$(cat out)" task-clock
}

@test "a workload that ignores Ctrl-C is killed by the third" {
	"$EVSRC" stat -e faults -- env --ignore-signal=INT "$WORKLOAD" hold 1 >out 3>&- &
	wait_until grep -q ready out
	tool=$!
	while kill -INT $tool 2>/dev/null; do sleep 0.05; done
	wait $tool || equal $? 137
	contains "$(cat out)" faults
	none_left
}

@test "a signal ends a run whose input or output is blocked" {
	mkfifo pipe
	run -124 timeout -k 5 0.2 "$EVSRC" trace -i pipe
	exec 7<>pipe
	run -124 timeout --foreground -k 20 0.5 "$EVSRC" trace --source faults -o pipe -- "$WORKLOAD" touch 100000 hold 1
	wait_until none_left
}

@test "a program that the kernel will not let us watch is no zero" {
	folder=$(user_copy "$EVSRC" "$WORKLOAD")
	chmod 111 "$folder/workload"
	PATH=/absent:$folder:$PATH run -1 --separate-stderr as_user "$folder/evsrc" stat -e faults -- workload touch 10
	equal "$output" ""
	contains "$stderr" "setuid, setgid or unreadable"
	run -1 as_user "$folder/evsrc" trace --source faults -- "$folder/workload" touch 10
	contains "$output" "setuid, setgid or unreadable"
}

@test "a ring's size takes the usual suffixes" {
	for pair in 64=65536 64k=65536 "64 KiB=65536" 1M=1048576 1mb=1048576 0.5M=524288 131072B=131072; do
		ASAN_OPTIONS=detect_leaks=0 strace -o calls -e mmap "$EVSRC" trace --source faults --ring "${pair%=*}" -o /dev/null -- true
		equal "$(awk -F', ' '/MAP_SHARED, [0-9]/ && /PROT_WRITE/ { print $2; exit }' calls)" $((${pair#*=} + $(getconf PAGESIZE)))
	done
	for bad in 2G 0 -1 1X 1BB k "" nan; do
		run -2 "$EVSRC" trace --ring "$bad" -- true
		contains "$output" "such as 512K or 4M"
	done
}

@test "a second file is refused, and not dropped" {
	run -2 "$EVSRC" trace -i one -i two
	contains "$output" '-i is given twice'
}

# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
# shellcheck shell=bash disable=SC2016,SC2034,SC2154
#
# Shared by the bats files. BUILD names the build folder under test.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$(realpath "${BUILD:-$ROOT/build}")
EVSRC=$BUILD/evsrc
DATA=$ROOT/../shared/data
NOBODY=65534

# A recording copies binaries there, and not to the home folder.
export PERF_BUILDID_DIR=${BATS_TEST_TMPDIR:-$BATS_RUN_TMPDIR}/.debug

# gcc 12's sanitizer misjudges the thread-local data of a library that dlopen() loaded, and crashes.
export ASAN_OPTIONS=intercept_tls_get_addr=0

need_data() {
	[ -e "$DATA/$1" ] || skip "no ../shared/data/$1 beside the checkout"
}

# equal ACTUAL EXPECTED
equal() {
	[ "$1" = "$2" ] || { printf 'got:      %s\nexpected: %s\n' "$1" "$2" >&2 && false; }
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || { printf 'no "%s" in:\n%s\n' "$2" "$1" >&2 && false; }
}

# holds JQ_CONDITION [JQ_ARGUMENTS]: for the array of the JSON values on standard input.
holds() {
	local input
	input=$(cat)
	jq -es "$@" <<<"$input" >/dev/null ||
		{ printf 'false: %s\nfor: %s\n' "$1" "${input:0:3000}" >&2 && false; }
}

# Runs a command as an ordinary user, if we are not one already.
as_user() {
	if [ "$(id -u)" -eq 0 ]; then
		setpriv --reuid=$NOBODY --regid=$NOBODY --clear-groups "$@"
	else
		"$@"
	fi
}

# The allowance for rings is per user, and suites that run side by side use up nobody's. So a test
# that limits locked memory has as_user take an id of its own.
use_own_user() {
	NOBODY=$((50000 + $$ % 10000))
}

# user_copy FILE...: prints a new folder that an ordinary user can use, with copies of these.
# The checkout may be closed to that user. remove_user_copies cleans up.
user_copy() {
	local folder
	folder=$(mktemp -d /tmp/evsrc-user.XXXXXX)
	echo "$folder" >>"$BATS_TEST_TMPDIR/user-copies"
	cp -a "$@" "$folder"
	chmod -R a+rwX "$folder"
	echo "$folder"
}

remove_user_copies() {
	[ ! -f "$BATS_TEST_TMPDIR/user-copies" ] || xargs rm -rf <"$BATS_TEST_TMPDIR/user-copies"
}

# Sets CPUS to the numbers of the CPUs that the test may use, which need not start at 0.
find_cpus() {
	mapfile -t CPUS < <(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status | tr , '\n' |
		awk -F- '{ for (cpu = $1; cpu <= $NF; cpu++) print cpu }')
}

need_two_cpus() {
	find_cpus
	[ ${#CPUS[@]} -gt 1 ] || skip "needs two CPUs"
}

# Gives the tools a sysfs with this machine's CPUs and no hardware PMU, whatever the machine has.
hide_pmus() {
	export SYSFS_PATH=$BATS_TEST_TMPDIR/no-pmu
	mkdir -p "$SYSFS_PATH"/{devices,bus/event_source/devices/software}
	ln -s /sys/devices/system "$SYSFS_PATH/devices/system"
	echo 1 >"$SYSFS_PATH/bus/event_source/devices/software/type"
}

# "${UNTIL_IT_RAN[@]}" PID TICKS is a command that ends when the process has had so many more
# hundredths of a second of user time. Unlike a sleep, it gives the same work on a busy machine.
UNTIL_IT_RAN=(sh -c 'end=$(($(cut -d" " -f14 /proc/$0/stat) + $1))
	while [ "$(cut -d" " -f14 /proc/$0/stat)" -lt $end ]; do sleep 0.02; done')

# is_attached PID: the process has opened its events, and now sleeps.
is_attached() {
	[[ -n $(find "/proc/$1/fd" -lname '*perf_event*') && $(cut -d' ' -f3 "/proc/$1/stat") == S ]]
}

# wait_until COMMAND...: gives up after a minute, which leaves room for a busy machine.
wait_until() {
	local end=$((SECONDS + 60))
	while ((SECONDS < end)); do
		"$@" && return
		sleep 0.02
	done
	echo "never true: $*" >&2
	false
}

# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# evsrc diff, on builds whose page faults are known and on forged samples.
# shellcheck disable=SC2016,SC2094,SC2154

load mem

TIMER=0x800003

compare() {
	"$EVSRC" diff --debug-dir "$BATS_TEST_TMPDIR" "$@"
}

# record_build NAME LINES OPTION...: NAME.data, of rebuilt.c with so many lines before its first.
record_build() {
	{ yes "" | head -n "$2" && cat "$SOURCES/rebuilt.c"; } >"$1.c"
	cc -D_GNU_SOURCE -O2 -g -I"$SOURCES" -o "$1" "${@:3}" "$1.c"
	"$EVSRC" record --allocs "${FAULTS[@]}" -o "$1.data" -- "./$1" 2>/dev/null
}

# timer_file FILE NAME=SAMPLES...: each name is a mapped file, and each sample is a millisecond.
timer_file() {
	local address=$((0x100000)) each
	for each in "${@:2}"; do
		echo "map $((address += 0x10000000000)) 0x1000000 0 /no/such/${each%=*}"
		seq "${each#*=}" | awk -v at=$address -v rest="0 0 $TIMER period=${PERIOD:-1000000}" \
			'{ printf "1 0x10 %.0f %s\n", at + $1 * 7919 % 4096 * 4096, rest }'
	done | "$PROGRAMS/forge" task-clock >"$1"
}

@test "rows are matched though the binary is renamed and its lines have moved by one" {
	record_build old 0
	record_build new 1 -DSECOND=600 -no-pie
	run -3 --separate-stderr compare --json --fail-above 10 old.data new.data
	holds '.[0] | .weight_unit == "events" and .regression and
		(.objects | map(select(.before >= 300) | [.name_before, .name, .before, .after, .significant])) == [
			["block from old.c:\($second)", "block from new.c:\($second + 1)", 400, 600, true],
			["block from old.c:\($first)", "block from new.c:\($first + 1)", 400, 400, false],
			["table", "table", 300, 300, false]] and
		(.functions[0] | [.name, .before, .after]) == ["touch", 1100, 1300] and
		(.types[0] | [.name, .before, .after]) == ["struct page", 1100, 1300]' <<<"$output" \
		--argjson first "$(line_of rebuilt.c first)" --argjson second "$(line_of rebuilt.c second)"
	contains "$stderr" "grew by 50%, from 400 to 600"
	equal "$(jq .after <<<"$output")" "$(mem --json -i new.data | jq .weight)"
	compare --fail-above 10 new.data old.data | grep -E '^  block from old.c:.* \(was .* 600 +400 +-200 .* -33%$'
}

@test "sites that cannot be paired are one row, and a binary that was overwritten keeps its names" {
	record_build app 0
	mv app.data first.data
	record_build app 7 -DFIRST=0 -DSECOND=800
	compare --json --fail-above 0 first.data app.data | holds '.[0].objects | map(select(.before >= 300) |
		[.name, .before, .after]) == [["blocks from main", 800, 800], ["table", 300, 300]]'
}

@test "a site with no samples in one recording does not shift the pairs" {
	cat >three.c <<-'EOF'
		#include <stdlib.h>
		int main(int argc, char **argv) {
			char *volatile blocks[3];
			blocks[0] = malloc(1 << 24);
			blocks[1] = malloc(1 << 24);
			blocks[2] = malloc(1 << 24);
			for (int i = 0; i < 3; i++)
				for (int page = 1; page <= atoi(argv[i + 1]); page++)
					blocks[i][page * 4096] = 1;
		}
	EOF
	cc -g -o three three.c
	for pages in "20 400 0" "0 400 20" "0 600 20"; do
		# shellcheck disable=SC2086
		"$EVSRC" record --allocs "${FAULTS[@]}" -o "$pages" -- ./three $pages
	done
	compare --json --fail-above 10 "20 400 0" "0 400 20" | holds '.[0].objects |
		map(select(.name == "block from three.c:5") | [.before, .after]) == [[400, 400]]'
	run -3 compare --fail-above 10 "20 400 0" "0 600 20"
	contains "$output" '"block from three.c:5" grew by 50%'
	"$EVSRC" record "${FAULTS[@]}" -o plain -- ./three 20 400 0
	run -0 compare plain "20 400 0"
	contains "$output" "only 20 400 0 has heap blocks"
}

@test "types with no name stay apart" {
	cat >unnamed.c <<-'EOF'
		#include <stdlib.h>
		struct { char first[4096]; } one[1000];
		struct { long second[512]; } two[1000];
		int main(int argc, char **argv) {
			for (int i = 1; i <= atoi(argv[1]); i++)
				one[i].first[9] = 1;
			for (int i = 1; i <= atoi(argv[2]); i++)
				two[i].second[9] = 1;
		}
	EOF
	cc -g -o unnamed unnamed.c
	"$EVSRC" record "${FAULTS[@]}" -o before -- ./unnamed 800 200
	"$EVSRC" record "${FAULTS[@]}" -o after -- ./unnamed 200 800
	compare --json before after | holds '.[0].types | map(select(.name == "struct {...}") |
		[.before, .after]) | sort == [[200, 800], [800, 200]]'
}

@test "the kernel is left out of both if the timer could not sample it in one" {
	need_timer
	local work=(dd if=/dev/zero of=/dev/null bs=1M count=20000 status=none)
	"$EVSRC" record --source timer -o whole -- "${work[@]}"
	mem --json -i whole | jq -e '.cpu_time.kernel > .cpu_time.user' || skip "this user may not sample the kernel"
	folder=$(user_copy "$EVSRC")
	as_user "$folder/evsrc" record -N --source timer -o "$folder/user" -- "${work[@]}"
	cp "$folder/user" .
	remove_user_copies
	mem --json -i user | jq -e '.cpu_time.unsampled_kernel > 0' || skip "each user may sample the kernel"
	run -0 --separate-stderr compare --json user whole
	contains "$stderr" "user could not sample the kernel"
	equal "$(jq .after <<<"$output")" "$(mem --json -i whole | jq .cpu_time.user)"
}

@test "a small row fails if it grows large, and a row that fails is shown" {
	timer_file before a=50 b=10000
	timer_file after a=180 b=10000
	run -3 compare --fail-above 10 before after
	grep -E '^  /no/such/a .* \+260% FAILS$' <<<"$output"
	timer_file few a=20 b=10000
	run -0 compare --fail-above 10 few after
}

@test "the noise is three standard errors, and the limit is passed by two" {
	timer_file before a=800 b=4000
	timer_file within a=900 b=4000
	timer_file above a=1000 b=4000
	timer_file far a=1200 b=3600
	# The root of 4,800 + 4,900 samples is 98.49.
	compare --json --fail-above 0 before within | holds '.[0] | (.noise / 1e6 | round) == 295 and
		[.weight_unit, .before, .after] == ["ns", 48e8, 49e8] and ([.. | .significant? // empty] == [])'
	compare --json before above | holds '.[0].objects[0] | .name == "/no/such/a" and .significant'
	# 200 more, less twice the root of 1,800, is 14.4% of 800.
	run -3 compare --fail-above 14 before above
	run -0 compare --fail-above 15% before above
	run -3 compare before far --fail-above=10
	contains "$output" "+50% FAILS"
	contains "$output" "no change beyond the noise"
	run -0 compare before far
}

@test "a new row fails only through the total, and another rate is no change" {
	timer_file before a=1000 b=1000
	timer_file renamed a=1000 c=1000
	timer_file more a=1000 b=1000 c=1000
	run -0 compare --fail-above 10 before renamed
	grep -E '^  /no/such/b +1.0 s +0 .* went$' <<<"$output"
	grep -E '^  /no/such/c +0 +1.0 s .* came$' <<<"$output"
	contains "$output" "50% of the later weight is in objects with no earlier row"
	run -3 compare --fail-above 10 before more
	contains "$output" "the total grew by 50%, from 2.0 s to 3.0 s"
	timer_file fine a=2000 b=40
	PERIOD=50000000 timer_file coarse a=41
	compare --json --fail-above 0 fine coarse | holds '[.. | .significant? // empty] == []'
}

@test "several runs on each side are added up, if they are as many and of one event" {
	for samples in 700 1000 1300 1500; do
		timer_file $samples a=$samples
	done
	run -3 compare --fail-above 10 700 1000
	compare --json --fail-above 10 --before 700 1300 --after 1000 --after 1000 |
		holds '.[0].objects | map([.before, .after, .significant]) == [[2e9, 2e9, false]]'
	run -3 compare --before 1000 - --after 1500 1500 --fail-above 10 <./1000
	run -3 compare --before 1000 1000 --after 1500 1500 --fail-above 10
	# The sum of 700 and 1,300 has a standard error of 600. Half of that counts, and the root of 3,000.
	compare --json --fail-above 20 --before 700 1300 --after 1500 1500 |
		holds '.[0] | (.noise / 1e6 | round) == 915 and (.objects[0].fails | not)'
	run -2 compare --before 700 1300 --after 1500
	contains "$output" "--before has 2 recordings and --after has 1"
	run -2 compare 1000 --before 700 --after 1500
	contains "$output" "1000 follows neither"
	echo "1 0x10 0x2000000 0 0 0x3" | "$PROGRAMS/forge" faults >other
	run -1 compare --before 700 other --after 1000 1000
	contains "$output" "700 and 1 more have different events"
}

@test "one very slow load is noise, and many slower ones are not" {
	repeat 1000 "1 0x10 0x2000000 10 $LOAD_RAM $LOAD_TO_USE" | tee samples | "$PROGRAMS/forge" >before
	{ cat samples && echo "1 0x10 0x2000000 10000 $LOAD_RAM $LOAD_TO_USE"; } | "$PROGRAMS/forge" >outlier
	sed 's/ 10 / 20 /' samples | "$PROGRAMS/forge" >slower
	compare --json before outlier | holds '.[0] | [.before, .after, .significant] == [10000, 20000, false]'
	compare --json before slower | holds '.[0] | [.before, .after, .significant] == [10000, 20000, true]'
}

@test "a shared line goes, and comes" {
	for distance in 8 64; do
		repeat 50 "1 0x10 0x2000000 0 $STORE $NO_LATENCY" "2 0x10 $((0x2000000 + distance)) 0 $STORE $NO_LATENCY cpu=1" |
			"$PROGRAMS/forge" >$distance
	done
	compare --json 8 64 | holds '.[0].cache_lines | map([.name, .change, .likely, .lines_before, .lines_after]) ==
		[["anonymous memory", "went", false, 1, 0]]'
	compare 64 8 | grep -E ' 0 to 1 +came$'
	compare 8 8 | grep -E ' 1 to 1 +stayed$'
}

@test "other units, an empty file and a damaged one are refused, and outputs are kept" {
	timer_file time a=10
	for flags in $LOAD_TO_USE $L1_MISS; do
		echo "1 0x10 0x2000000 10 $LOAD_RAM $flags" | "$PROGRAMS/forge" >"$flags"
	done
	for event in faults faults:u misses; do
		echo "1 0x10 0x2000000 0 0 0x3" | "$PROGRAMS/forge" $event >$event
	done
	"$PROGRAMS/forge" </dev/null >empty
	head -c -5 time >short
	echo old | tee out >page
	for each in "time faults:time in ns" "faults misses:events of misses" "$LOAD_TO_USE $L1_MISS:l1-miss" \
		"time empty:empty has no samples" "short time:short" "time missing:missing"; do
		# shellcheck disable=SC2086
		run -1 compare -o out --html page --fail-above 10 ${each%:*}
		contains "$output" "${each#*:}"
	done
	equal "$(cat out page)" $'old\nold'
	run -0 compare faults faults:u
	contains "$output" "the events differ"
	for arguments in time "time time time" "- -" "time time -o time" "time time --fail-above "{-1,ten,nan,1\,5}; do
		# shellcheck disable=SC2086
		run -2 compare $arguments
	done
}

@test "the page has the tables and a bar for each change, and names stay text" {
	timer_file before '<b>=1000'
	timer_file after '<b>=250'
	compare --html page --fail-above 5 before after >/dev/null
	is_plain_page page
	contains "$(<page)" "The gate allows a growth of 5%, and passes."
	contains "$(<page)" ">/no/such/&#60;b&#62;</td>"
	contains "$(<page)" '<i style="width:100.0%"></i><i class="less" style="width:25.0%"></i>'
}

@test "a gate that passes for want of samples says so" {
	timer_file few a=100
	timer_file more a=130
	run -0 --separate-stderr compare --fail-above 10 few more
	contains "$stderr" "the noise would hide a growth of 45% in the largest object"
	timer_file many a=2000
	run -0 --separate-stderr compare --fail-above 10 many many
	equal "$stderr" ""
}

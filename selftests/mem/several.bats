# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# Several recordings add up by names, wherever their processes had the code and the data.
# shellcheck disable=SC2016

load mem

# record FILE PROGRAM [ARGUMENT...]
record() {
	"$EVSRC" record "${FAULTS[@]}" -o "$1" -- "${@:2}" 2>/dev/null
}

# forge FILE: from the lines on standard input.
forge() {
	"$PROGRAMS/forge" >"$1"
}

@test "two runs of one program give each row twice the samples" {
	record one.data "$PROGRAMS/objects"
	record two.data "$PROGRAMS/objects"
	mem --json -i one.data -i two.data >both
	holds '.[0] | .recordings == 2 and (.events | length) == 1 and
		(.objects | map(select(.name == "records") | .samples)) == [200] and
		(.instructions | map(select(.object == "records") | .samples)) == [200]' <both
	equal "$(jq .samples both)" "$(for file in *.data; do perf script -F ip -i "$file"; done | wc -l)"
	mem -i ./*.data --json | cmp - both
	contains "$(mem -i one.data -i two.data | head -1)" "page-faults:u, from 2 recordings: "
}

@test "two builds share the rows of their variables, functions and types" {
	compile app
	record one.data ./app
	compile app -O1
	record two.data ./app
	mem --json --by function -i one.data -i two.data | holds '.[0] |
		(.objects | map(select(.name == "records") | [.samples, .members[0].samples])) == [[200, 200]] and
		(.instructions | map(select(.object == "records") | [.function, .samples])) ==
			[["fill_globals", 100], ["fill_globals", 100]] and
		(.groups | map(select(.function == "fill_globals")) | length) == 1 and
		(.types | map(.name) | length == (unique | length))'
}

@test "a process of one recording is not that of the next, though ids and addresses are equal" {
	for name in one two; do
		{
			echo "map 0x500000 0x1000 0 /no/such/$name.bin"
			repeat 3 "1 0x10 0x500000 0 0 0x3"
		} | forge $name
	done
	mem --json --by thread -i one -i two | holds '.[0] | (.groups | length) == 2 and
		(.objects | map([.name, .samples])) == [["/no/such/one.bin", 3], ["/no/such/two.bin", 3]]'
	for thread in 1 2; do
		repeat 2 "$thread 0x10 0x2000000 0 $STORE $NO_LATENCY cpu=$thread" | forge alone$thread
	done
	mem --json -i alone1 alone2 alone1 alone2 alone1 alone2 | holds '.[0].cache_lines == []'
}

@test "a line that each of many ranks shares is one row" {
	repeat 50 "1 0x10 0x2000000 0 $STORE $NO_LATENCY" "2 0x10 0x2000008 0 $STORE $NO_LATENCY cpu=1" | forge shared
	mapfile -t ranks < <(repeat 300 shared)
	mem -i "${ranks[@]}" | sed '1,/^Shared cache lines/d' | grep -E '^ +100\.0% .* anonymous memory '
}

@test "anonymous regions are one object, and units stay apart" {
	repeat 3 "1 0x10 0x2000000 7 $LOAD_RAM $LOAD_TO_USE" | forge loads
	printf '%s\n' "map 0x7f0000000000 0x1000 0 //anon" "1 0x10 0x7f0000000000 0 0 0x3 period=5" | forge events
	mem --json -i loads -i events -i loads | holds '.[0] | .weight == 42 and
		(.objects | map([.name, .samples, .weights])) == [["anonymous memory", 7, [42, 5]]]'
}

@test "the clocks of two recordings are one measure" {
	for event in cpu-clock task-clock; do
		repeat 3 "1 0x10 0 0 0 0x1 period=1000" | "$PROGRAMS/forge" $event >$event.data
	done
	mem --json -i cpu-clock.data -i task-clock.data | holds '.[0] | [.weight, .weight_unit, (.measures | length)] == [6000, "ns", 1]'
}

@test "a bad input is named, and no file is lost to it" {
	repeat 300 "1 0x10 0x2000000 0 0 0x3" | forge good
	head -c -5 good >short
	cp good copy
	echo old | tee page >out
	run -1 mem -i good -i missing -o out --html page
	contains "$output" "missing"
	run -2 mem -i good -e nothing -o out --html new-page
	equal "$(cat out page)" $'old\nold'
	[ ! -e new-page ]
	run -1 --separate-stderr mem --json -i short -i good
	contains "$stderr" "short"
	holds '.[0].samples == 599' <<<"$output"
	run -2 mem -i copy -i good -o ./good
	contains "$output" "would overwrite the recording good"
	cmp good copy
	run -2 mem -i good -o new --html ./new
	run -2 mem -i - -i - <good
}

# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# --pprof and --folded, as Go's pprof and flamegraph.pl read them.
# shellcheck disable=SC2016,SC2094

load mem

FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

# pprof_functions FILE... [OPTION...]: "WEIGHT FUNCTION" for each that has a weight of its own.
pprof_functions() {
	go tool pprof -top -nodefraction=0 -unit=ns "$@" | sed -E -e '1,/flat%/d' -e 's/ \((partial-)?inline\)$//' \
		-e 's/^ *([0-9]+)\S*( +\S+){4} +/\1 /' -e '/^0 /d' | sort
}

# pprof_labels KEY FILE: "WEIGHT TEXT" for each text of that label.
pprof_labels() {
	go tool pprof -tags -unit=ns "$2" | sed -En "/^ $1: Total/,/^\$/s/^ +([0-9]+)[^ ]* +\([^)]*\): /\1 /p" | sort
}

# json_sums FILTER: the same from the file "json", for the pairs [NAME, WEIGHT] that FILTER gives.
json_sums() {
	jq -r "[$1] | group_by(.[0])[] | [(map(.[1]) | add), .[0][0]] | select(.[0] > 0) | join(\" \")" json | sort
}

FUNCTIONS='.instructions[] | [.function // (.binary | split("/")[-1] | sub("^(?<name>[^[].*)"; "[\(.name)]")), .weight]'

# exports_match OPTION...: both exports of that run have the weights of its JSON.
exports_match() {
	mem --json --pprof profile --folded folded "$@" >json
	equal "$(pprof_functions profile)" "$(json_sums "$FUNCTIONS")"
	equal "$(pprof_labels object profile)" "$(json_sums '.objects[] | [.name, .weight]')"
	equal "$(pprof_labels type profile)" "$(json_sums '.types[] | [.name, .weight]')"
	equal "$(pprof_labels field profile)" "$(json_sums '.types[].fields[] | [.name, .weight]')"
	equal "$(awk '{ sum += $NF } END { printf "%.0f", sum }' folded)" "$(jq .weight json)"
}

@test "each caller has its faults, with the data as the leaf" {
	need_timer
	exports_match "${FAULTS[@]}" --stack-size 2K -- "$PROGRAMS/chains" pages
	equal "$(sed -n 's/.*;main;\(.*data: pages\)/\1/p' folded)" \
		$'heavy;work;write_pages;data: pages 300\nlight;work;write_pages;data: pages 100'
	go tool pprof -top -tagfocus object=^pages profile | grep -E ' 300 +[0-9.]+% +heavy$'
	perl "$FLAMEGRAPH" folded >graph 2>err
	equal "$(<err)" ""
	contains "$(<graph)" "<title>data: pages (300 samples"
}

@test "types and fields are labels" {
	exports_match "${FAULTS[@]}" --allocs -- "$PROGRAMS/objects"
	contains "$(pprof_labels field profile)" "100 counts.misses"
}

@test "time that the timer gives to a store adds up under each of two callers" {
	need_timer
	exports_match --source timer -F 4000 -g -- "$PROGRAMS/chains" scatter
	holds '.[0].objects[0].name == "scattered"' <json
	grep -E ';heavy;work;scatter;data: ~?scattered' folded
	grep -E ';light;work;scatter;data: ~?scattered' folded
}

@test "each measure is a sample type, and pprof adds up only files of one kind" {
	{
		repeat 3 "1 0x10 0x2000000 10 $LOAD_RAM $LOAD_TO_USE period=7"
		repeat 2 "1 0x20 0x2000000 0 $STORE $NO_LATENCY period=4"
	} >samples
	forged --pprof - <samples >loads
	equal "$(pprof_functions loads loads)" "420 [unknown]"
	equal "$(pprof_functions -sample_index=stores loads)" "8 [unknown]"
	equal "$(pprof_functions -sample_index=samples loads)" "5 [unknown]"
	equal "$(forged --folded - <samples)" "[unknown];data: anon at 0x1000000 210"
	contains "$(forged --folded - <samples 2>&1)" "leaves out the 2 samples"
	equal "$(forged --folded - --sort samples <samples)" "[unknown];data: anon at 0x1000000 5"
	sed "s/$LOAD_TO_USE/$L1_MISS/" samples | forged --pprof - >misses
	run ! go tool pprof -top loads misses
	forged --pprof empty </dev/null
	go tool pprof -raw empty
}

@test "names stay text" {
	name=$'a;b\nc\xff<i> 12'
	mem "${FAULTS[@]}" --pprof profile --folded folded -- "$PROGRAMS/objects" file "$PWD/$name" >/dev/null
	grep -F 'data: a\x3bb\x0ac\xff<i>\x2012 ' folded
	perl "$FLAMEGRAPH" folded 2>err | python3 -c 'import sys, xml.dom.minidom as xml; xml.parse(sys.stdin)'
	equal "$(<err)" ""
	contains "$(pprof_labels object profile)" '/a;b\x0ac\xff<i> 12'
}

@test "an export that cannot be written is an error, and overwrites nothing else" {
	repeat 3 "1 0x10 0x2000000 0 0 0x3" | "$PROGRAMS/forge" >data
	for option in --pprof --folded; do
		run -1 mem -i data $option /dev/full
		contains "$output" "cannot write /dev/full: No space"
		run -2 mem -i data $option data
		run -2 mem -i data $option - --json
	done
	run -2 mem -i data --pprof same --folded same
	echo old >kept
	run -1 mem -i data --folded kept --pprof missing/profile
	equal "$(<kept)" old
}

@test "an option after a forgotten file name is not taken for the file" {
	repeat 3 "1 0x10 0x2000000 0 0 0x3" | "$PROGRAMS/forge" >data
	for option in --pprof --folded --html -o; do
		run -2 mem -i data $option --json
		contains "$output" "$option needs the name of a file before --json"
	done
	run -2 mem -o -- true
	[ ! -e --json ]
	mem -i data --folded=--json >/dev/null
	[ -s --json ]
}

@test "the page has types and layouts, and a flame graph only if there are chains" {
	need_timer
	mem "${FAULTS[@]}" --html page -- "$PROGRAMS/objects" >/dev/null
	contains "$(<page)" "<h2>Types"
	grep -F '<summary>struct {...}: 8192 bytes, 100 samples' page
	run -1 grep "Flame graph" page
	{
		echo "map 0x400000 0x1000 0 [<one>]"
		echo "map 0x500000 0x1000 0 [two]"
		repeat 3 "1 0x400010 0x2000000 0 0 3 chain=-512,0x400010,0x500021"
		echo "1 0x500010 0 0 0 1 chain=-512,0x500010"
	} | FORGE_CHAINS=1 forged --html page >/dev/null
	is_plain_page page
	equal "$(sed -n 's/^<span style="left:\(.*\);width:\(.*\);top:\([^;]*\);.*">\(.*\)<.*/\1 \2 \3 \4/p' page)" \
		"0.000% 100.000% 0.0em [two]
0.000% 75.000% 1.5em [&#60;one&#62;]
0.000% 75.000% 3.0em data: anon at 0x1000000"
}

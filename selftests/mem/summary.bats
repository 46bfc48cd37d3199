# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# The numbers of the summary, and the forms that it takes.
# shellcheck disable=SC2016

load mem

@test "the demo names its three problems on one screen, for an ordinary user" {
	need_timer
	need_two_cpus
	folder=$(user_copy "$EVSRC" "$BUILD"/{evsrc-profiler,libevsrc-allocs}.so "$BUILD/examples/slow")
	as_user "$folder/evsrc" mem --source timer --allocs -- "$folder/slow" >out
	at() { grep -nF -m1 "$1" "$ROOT/tools/examples/demo/slow.c" | cut -d: -f1; }
	cat out
	grep -E "slow.c:$(at '+= accounts[') +read +account\.balance +random" out
	grep -E "block from slow.c:$(at '*accounts = ') +account +128 MiB +\.balance" out
	grep -E "slow.c:$(at '(matrix[row') +read +matrix\[\] +stride 16384" out
	grep -E "block from slow.c:$(at '*matrix = xcalloc') +int +64 MiB" out
	grep -E "false +0 +counters.sent +r/w .* slow.c:$(at '++*(atomic') +sender" out
	grep -E " 8 +counters.received +r/w .* slow.c:$(at 'received += 2') +receiver" out
	[ "$(wc -l <out)" -le 24 ]
	[ "$(wc -L <out)" -le 100 ]
	run -1 grep -E 'latency|from$' out
}

@test "false sharing is told from true, and from lines that are private or only read" {
	need_timer
	need_two_cpus
	mem --source timer -c 500000 --json -- "$PROGRAMS/threads" | holds '.[0] |
		(.objects | INDEX(.name) | .apart.samples > 10) and
		(.cache_lines | INDEX(.object) | .apart == null and .only_read == null and
			(.truly | .sharing == "true" and (.threads | length) == 2) and
			(.falsely | .sharing == "false" and
				([.accesses[] | [.offset, .member, .line, .write, (.threads | length)]] | sort) ==
				[[0, ".left", $line, true, 1], [8, ".right", $line, true, 1]]))' \
		--argjson line "$(line_of threads.c bump)"
}

@test "sharing: a hand-over is none, a modified line needs no sampled store, and a line can be both" {
	{
		repeat 20 "1 0x10 0x2000000 0 $STORE $NO_LATENCY" "2 0x10 0x9000000 0 $STORE $NO_LATENCY cpu=1"
		repeat 20 "2 0x20 0x2000000 0 $LOAD_L1 $NO_LATENCY cpu=1"
		repeat 20 "1 0x20 0x3000008 0 $LOAD_MODIFIED $NO_LATENCY" "2 0x20 0x3000010 0 $LOAD_MODIFIED $NO_LATENCY"
		repeat 20 "1 0x10 0x4000008 0 $STORE $NO_LATENCY" "2 0x10 0x4000008 0 $STORE $NO_LATENCY cpu=1" \
			"3 0x10 0x4000020 0 $STORE $NO_LATENCY cpu=2"
		repeat 20 "1 0x10 0x500003f 0 $STORE $NO_LATENCY" "2 0x10 0x5000040 0 $STORE $NO_LATENCY cpu=1"
	} | forged --json | holds '.[0].cache_lines | map([.address, .sharing, .samples, .modified]) ==
		[["0x3000000", "false", 40, 40], ["0x4000000", "both", 60, 0]]'
}

@test "latencies have a median and a p99 for each kind, and an invalid one is no zero" {
	{
		seq -f "1 0x10 0x2000000 %g $LOAD_RAM $LOAD_TO_USE" 2000 -1 1
		repeat 3 "1 0x10 0x2000000 50000 $LOAD_RAM $L1_MISS"
		repeat 6000 "1 0x10 0x2000000 0 $LOAD_L1 $NO_LATENCY"
		repeat 1997 "1 0x20 0 0 $LOAD_L1 $NO_ADDRESS"
	} >samples
	forged --json <samples | holds '.[0] | .no_address == 1997 and .instructions[1].latency == [] and
		(.instructions[0], .objects[0] | .levels == {"local RAM": 2003, L1: 6000} and
			(.latency[0] | [.kind, .samples, .median] == ["load-to-use", 2000, 1000] and (.p99 - 1980 | fabs) < 20) and
			(.latency[1] | .kind == "l1-miss" and (.median - 50000 | fabs) < 500))'
	forged --sort=samples <samples >out
	contains "$(head -1 out)" "10,000 samples, 0 lost, 20.0% with no address"
	grep -E 'load-to-use +l1-miss +from' out
	grep -E '80.0% .* 1000/19[6-9][0-9] +[0-9]+/[0-9]+ +L1 75%, local RAM 25%' out
}

@test "past the caps, samples are still counted and hot lines are still found" {
	awk -v rest="0 $STORE $NO_LATENCY" 'BEGIN {
		for (i = 0; i < 210000; i++)
			print 1 + i % 2, 4096 + i, (i % 100 < 2 ? 2 ^ 25 + i % 2 * 8 : 2 ^ 26 + int(i / 2) * 64), rest, "cpu=" i % 2
	}' | forged --json --rows 1 2>err | holds '.[0] | .capped and .samples == 210000 and
		(.instructions[0] | .binary == "[other instructions]" and .samples == 10000) and
		(.cache_lines[0] | .address == "0x2000000" and .samples >= 4198)'
	contains "$(<err)" "too many instructions, objects"
	contains "$(<err)" "were forgotten"
}

@test "the real PEBS recording has perf's latencies" {
	need_data recordings/skx-pebs-ldlat64
	cd "$DATA/recordings/skx-pebs-ldlat64"
	equal "$(mem --json -i perf.data | jq '.instructions[] | .latency[0].median, .latency[0].p99' | sort -nu)" \
		"$(awk '{ print $(NF - 1) }' perf-6.1-script.txt | sort -nu)"
	contains "$(mem -i perf.data 2>&1)" "the recording is of another kernel"
}

@test "losses are on the first line, and a file with no addresses says so" {
	need_data recordings/hsw-lost-samples
	run -0 --separate-stderr mem -i "$DATA/recordings/hsw-lost-samples/perf.data"
	contains "${lines[0]}" "191 samples, 2 lost, 100.0% with no address"
	contains "$output" "Data objects: no sample has a data address"
}

@test "-e picks one of a file's events, and a truncated file gives what it holds" {
	"$EVSRC" record -e page-faults:u,minor-faults:u -c 1 -- "$PROGRAMS/objects"
	equal "$(mem --json -i perf.data 2>err | samples_of records)" 200
	contains "$(<err)" "several events are added up"
	equal "$(mem --json -i perf.data -e minor | samples_of records)" 100
	run -2 mem -i perf.data -e cycles
	contains "$output" "the file has"

	repeat 10 "1 0x10 0x2000000 0 $LOAD_L1 $NO_LATENCY" | "$PROGRAMS/forge" | head -c -8 >short
	run -1 mem -i short
	contains "$output" "9 samples, 0 lost"
	contains "$output" "truncated"
}

@test "a file's bit 25 is the record only if one of its PMUs says so" {
	echo "1 0x10 0x2000000 7 $LOAD_L1 $LOAD_TO_USE" >samples
	forged --json <samples | holds '.[0].instructions[0].latency[0].median == 7'
	for bit in none 26; do
		FORGE_BIT=$bit run -1 forged <samples
		contains "$output" "does not say that this is PERF_SAMPLE_MEM_ACCESS"
	done
}

@test "--annotate lists what objdump lists, with source lines and samples" {
	need_timer
	faults --annotate fill_globals -- "$PROGRAMS/objects" | jq '.annotations[0]' >listing
	equal "$(jq -r '.instructions[].address[2:]' listing)" \
		"$(objdump --no-show-raw-insn --disassemble=fill_globals "$PROGRAMS/objects" | sed -n 's/^ *\([0-9a-f]*\):\t.*/\1/p')"
	holds '.[0] | .samples >= 150 and ([.instructions[].samples] | add) == .samples' <listing

	mem "${FAULTS[@]}" --annotate write_pages -- "$PROGRAMS/objects" >out
	grep -E " 100 +objects.c:$(line_of objects.c records) +records\[i\].counts.misses = 1;" out
	grep -E ' 100 +[0-9a-f]+ +mov .* records\[\]\..*misses' out

	run -1 mem "${FAULTS[@]}" --annotate fill_global -- "$PROGRAMS/objects"
	contains "$output" 'did you mean "fill_globals"?'
	contains "$output" "Data objects"
}

@test "--annotate shows no source that is newer than the binary" {
	cp "$SOURCES"/{objects.c,pages.h} .
	SOURCES=$PWD compile program
	touch -d tomorrow objects.c
	mem "${FAULTS[@]}" --annotate fill_globals -- ./program >out
	contains "$(<out)" "objects.c has changed since the build"
	run -1 grep -F 'records[i]' out
}

@test "--html is one well-formed page, whose map shows a sweep as a rising line" {
	mem "${FAULTS[@]}" --html page -- "$PROGRAMS/objects" file mapped >out
	contains "$(<out)" "Instructions"
	is_plain_page page
	python3 - <<-'END'
		from html.parser import HTMLParser
		class Page(HTMLParser):
		    maps = []
		    def handle_starttag(self, tag, attrs):
		        if tag == "svg":
		            self.maps.append([])
		        if tag == "rect":
		            self.maps[-1].append((int(dict(attrs)["x"]), -int(dict(attrs)["y"])))
		Page().feed(open("page").read())
		heights = [y for x, y in sorted(Page.maps[0])]
		assert len(set(heights)) == 32 and heights == sorted(heights), heights
	END
	for title in Instructions "Data objects" "Shared cache lines" "Nodes (sampled"; do
		contains "$(<page)" "<h2>$title"
	done
}

@test "the exit status is the workload's, unless an output fails" {
	run -7 mem "${FAULTS[@]}" -- sh -c 'exit 7'
	contains "$output" "Instructions"
	run -1 mem "${FAULTS[@]}" --html /dev/full -- true
	contains "$output" "cannot write /dev/full"
	run -1 mem "${FAULTS[@]}" --html missing/page -- touch ran
	[ ! -e ran ]
}

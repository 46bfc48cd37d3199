# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# Call chains, and the tables that are grouped by function, thread and caller.
# shellcheck disable=SC2016

load mem

CHAINS=$PROGRAMS/chains
# With so little stack in each sample, a ring holds all of a run.
SHALLOW=--stack-size=2K
KERNEL=-128 USER=-512 DEFERRED=-640

setup_file() {
	[ "$(uname -m)" = x86_64 ] || skip "unwinding is for x86-64"
}

# The chains that end in the array, from the summary on standard input: functions up to main.
chains_of_pages() {
	jq -c '[.stacks[] | select(.object == "pages") |
		{names: ([.frames[].function] | .[:index("main") // length] | join(" ")), samples, "end": .end}] |
		group_by([.names, .end]) | map([.[0].names, (map(.samples) | add), .[0].end])'
}

SPLIT='[["write_pages work heavy",300,"start"],["write_pages work light",100,"start"]]'

@test "two callers get their own samples, live and from a recording that perf shows too" {
	equal "$(faults $SHALLOW -- "$CHAINS" pages | chains_of_pages)" "$SPLIT"
	"$EVSRC" record $SHALLOW "${FAULTS[@]}" -- "$CHAINS" pages
	equal "$(mem --json -i perf.data | chains_of_pages)" "$SPLIT"
	equal "$(perf script -F ip,sym --no-inline | awk '{ print $2 }' | paste -sd' ' | grep -o 'work heavy main' | wc -l)" 300
	mem -i perf.data | grep -E '^ +[0-9.]+% +pages +write_pages < work < heavy < main$'
}

@test "the timer shows a split of 75 to 25 within 4 points" {
	"$EVSRC" record -g --source timer -F 2500 -- "$CHAINS" time
	for target in "-i perf.data" "--source timer -F 2500 -- $CHAINS time"; do
		# shellcheck disable=SC2086
		mem --json --by caller $target | holds '.[0].groups | map(select(.function == "work")) |
			INDEX(.caller.function) | .heavy.weight / (.heavy.weight + .light.weight) - 0.75 | fabs < 0.04'
	done
}

@test "perf's own chains are read, from its copies of the stack and from frame pointers" {
	perf record -q "${FAULTS[@]}" -d --call-graph dwarf,2048 -m 512 -- "$CHAINS" pages
	equal "$(mem --json -i perf.data | chains_of_pages)" "$SPLIT"
	cc -O0 -g -pthread -o framed "$SOURCES/chains.c"
	perf record -q "${FAULTS[@]}" -d --call-graph fp -- ./framed pages
	equal "$(mem --json -i perf.data 2>err | chains_of_pages)" "${SPLIT//start/frame_pointers}"
	contains "$(<err)" "follow frame pointers"
}

@test "a deferred user part joins its samples, however many rounds later it comes" {
	{
		echo "map 0x400000 0x1000 0 [one]"
		repeat 3 "1 0xffffffff81000010 0 0 0 1 chain=$KERNEL,0xffffffff81000010,0xffffffff81000021,$DEFERRED,7" round
		echo "1 0xffffffff81000010 0 0 0 1 chain=$KERNEL,0xffffffff81000010,$DEFERRED,8"
		echo "1 0x400030 0 0 0 1 chain=$USER,0x400030,0x400041"
		echo "deferred 7 chain=0x400010,0x400021"
	} | FORGE_CHAINS=1 forged --json | holds '.[0].stacks | map([.samples, .cut, [.frames[].address]]) | sort == [
		[1, false, ["0x30", "0x40"]], [1, true, ["0xffffffff81000010"]],
		[3, false, ["0xffffffff81000010", "0xffffffff81000020", "0x10", "0x20"]]]'
}

@test "a chain goes through a signal handler, and reaches the start of a thread" {
	faults --stack-size 16K -- "$CHAINS" signal | chains_of_pages | holds '.[0] | length == 1 and
		(.[0] | (.[0] | test("^write_pages work on_signal .*raise$")) and .[1:] == [10, "start"])'
	faults $SHALLOW -- "$CHAINS" thread | chains_of_pages |
		holds '.[0][0] | (.[0] | startswith("write_pages work heavy in_thread")) and .[1:] == [300, "start"]'
}

@test "a chain that was cut says so, and a larger copy of the stack mends it" {
	faults -g -- "$CHAINS" deep 2>err | chains_of_pages | holds '.[0] | map(.[1:]) == [[10, "stack_size"]]'
	grep -E 'call chains are cut: [0-9]+ where the copy of the stack ended' err
	mem "${FAULTS[@]}" -g --all -- "$CHAINS" deep | grep -E 'work( < descend)+ < \[cut\]$'
	faults --stack-size 64K -- "$CHAINS" deep | chains_of_pages | holds '.[0] | map(.[1:]) == [[10, "start"]]'
}

@test "code with no unwind table is unwound by .debug_frame, or its chain is cut" {
	cc -O2 -g -fno-asynchronous-unwind-tables -fno-optimize-sibling-calls -pthread -o bare "$SOURCES/chains.c"
	equal "$(faults $SHALLOW -- ./bare pages | chains_of_pages)" "$SPLIT"
	strip --strip-debug bare
	faults $SHALLOW -- ./bare pages | holds '.[0].stacks | map(select(.object == "pages")) | length > 0 and all(.cut)'
}

@test "without -g, memcpy has a row for each of its callers" {
	"$EVSRC" record "${FAULTS[@]}" -- "$CHAINS" copy
	for debug_dir in . /usr/lib/debug; do
		[ -d $debug_dir ] || continue
		"$EVSRC" mem --debug-dir $debug_dir -i perf.data >out
		grep -E " (memmove|memcpy|libc.so.6) from copy_many +chains.c:$(line_of chains.c many) +pages" out
		grep -E " (memmove|memcpy|libc.so.6) from copy_few +chains.c:$(line_of chains.c few) +pages" out
	done
	faults -- "$CHAINS" copy | holds '[.[0].instructions[] | select(.object == "pages") | .callers[]] |
		group_by(.function) | map([.[0].function, (map(.samples) | add)]) == [["copy_few", 100], ["copy_many", 300]]'
}

@test "--by function, thread and caller regroup the first table" {
	by() { faults $SHALLOW --by "$1" -- "$CHAINS" thread | jq -c "[.groups[] | select(.samples >= 100) | $2]"; }
	equal "$(by function 'select(.object == "pages") | [.function, .samples]')" '[["write_pages",400]]'
	equal "$(by thread '[.thread, .pid == .tid]')" '[["chains",false],["chains",true]]'
	cc -O2 -fno-optimize-sibling-calls -pthread -o plain "$SOURCES/chains.c"
	mem "${FAULTS[@]}" $SHALLOW --by Caller -- ./plain pages | grep -E '^ +[0-9.]+% +work +heavy '
	run -2 mem --by calller -- true
	contains "$output" 'did you mean "caller"'
}

@test "-g on a file that has no chains says so" {
	"$EVSRC" record "${FAULTS[@]}" -- "$CHAINS" pages
	mem -g --json -i perf.data 2>err | holds '.[0].stacks == []'
	contains "$(<err)" "the file has no call chains"
}

# Each chain is the low 12 bits of its addresses, which are the same in a file and in memory.
agrees_with_perf() {
	perf record -q -e task-clock:u -F 500 --call-graph dwarf,32768 -m 512 -- "$@" >/dev/null
	perf script -F ip --no-inline --max-stack 512 |
		awk 'NF { chain = chain " " substr("00" $1, length($1)) } !NF && chain { print chain; chain = "" }' | sort >theirs
	mem --json -i perf.data | jq -r '.stacks[] | range(.samples) as $_ | [foreach .frames[].address as $a ([]; [.[1], $a];
		select(.[0] != .[1])[1])] | map(" " + .[-3:]) | add' | sort >ours
	# Neighbours at one address are inlined frames for us, or a recursion for both.
	awk '{ for (i = 1; i <= NF; i++) if ($i "" != $(i - 1) "") printf " %s", $i; print "" }' theirs | sort -o theirs
	echo "# $1: $(comm -12 ours theirs | wc -l) of $(wc -l <theirs) chains are perf's" >&3
	(($(wc -l <theirs) >= 100 && $(comm -12 ours theirs | wc -l) * 100 >= $(wc -l <theirs) * 95))
	mem --json -g --source timer -- "$@" | sed -n '/^{"source"/,$p' |
		holds '.[0] | ([.stacks[] | select(.end == "start").samples] | add) >= 0.98 * .samples'
}

@test "the chains of python3 and sqlite3 reach their start, and are those that perf finds" {
	agrees_with_perf /usr/bin/python3 -c 'import json, time
while time.process_time() < 0.5: json.loads(json.dumps({str(i): [i] for i in range(9999)}))'
	agrees_with_perf sqlite3 :memory: 'create table t as with recursive n(i) as (select 1 union all
		select i + 1 from n limit 500000) select i, hex(randomblob(8)) b from n; create index b on t(b)'
}

@test "an ordinary user gets chains, within the limit on locked memory" {
	(($(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "ordinary users may not sample"
	use_own_user
	folder=$(user_copy "$EVSRC" "$BUILD/evsrc-profiler.so" "$CHAINS")
	cd "$folder"
	as_user ./evsrc mem --json "${FAULTS[@]}" $SHALLOW -- ./chains pages >out
	equal "$(chains_of_pages <out)" "$SPLIT"
	ulimit -l 64
	as_user ./evsrc mem --json -g --source timer -- ./chains time |
		holds '.[0].stacks | any(.frames[1].function == "heavy")'
}

@test "--by caller gives inlined code the callers of the function that holds it" {
	mem "${FAULTS[@]}" $SHALLOW --by caller -- "$CHAINS" pages >out
	grep -E '^ +[0-9.]+% +write_pages in work +heavy ' out
	grep -E '^ +[0-9.]+% +write_pages in work +light ' out
}

@test "overloads show their parameters, and no name shows a symbol's version" {
	cat >twins.cc <<-END
		static volatile char pages[300][4096];
		void fill(int n) { while (n--) pages[n][0] = 1; }
		void fill(long n) { while (n--) pages[100 + n][0] = 1; }
		extern "C" void touch_1() { for (int n = 200; n < 300; n++) pages[n][0] = 1; }
		asm(".symver touch_1, touch@@V1, remove");
		int main() { fill(100); fill(100L); touch_1(); }
	END
	echo 'V1 { touch; };' >versions
	c++ -g -Wl,--version-script=versions -o twins twins.cc
	nm twins | grep touch@
	for by in function caller; do
		mem "${FAULTS[@]}" $SHALLOW --by $by -- ./twins >out
		grep -E '% +fill\(int\) ' out
		grep -E '% +fill\(long\) ' out
		grep -E '% +touch ' out
	done
}

@test "-g does not run perf's word for a kind of chain as the command" {
	for mode in dwarf dwarf,4096 fp; do
		run -2 mem -g $mode -- true
		contains "$output" "-g takes no value"
	done
}

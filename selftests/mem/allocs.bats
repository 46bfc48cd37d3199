# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# --allocs names heap blocks by the line that allocated them.

load mem

# has_blocks FILE WORD=SAMPLES...: in the summary called out, the line with each word has so many.
has_blocks() {
	local file=$1 pair
	for pair in "${@:2}"; do
		equal "${pair%=*}=$(samples_of "block from $file:$(line_of "$file" "${pair%=*}")" <out)" "$pair"
	done
}

@test "malloc and its kin" {
	faults --allocs -- "$PROGRAMS/blocks" kinds >out
	has_blocks blocks.c malloc=11 calloc=12 before_realloc=13 realloc=14 aligned_alloc=15 memalign=16 \
		posix_memalign=17 mmap=18 mremap=19
	# The copy is made inside strdup, and has faults of its own.
	[ "$(samples_of "block from blocks.c:$(line_of blocks.c strdup)" <out)" -ge 20 ]
	holds '.[0].objects | map(select(.allocated_at.line == $line))[0] |
		.kind == "heap" and .size == 409600 and (.allocated_at.file | endswith("/blocks.c"))' \
		--argjson line "$(line_of blocks.c calloc)" <out
}

@test "an address that is freed and used again belongs to each line in its time" {
	faults --allocs -- "$PROGRAMS/blocks" reuse >out
	has_blocks blocks.c first=100 second=150
}

@test "a child has its parent's blocks, and frees only its own copy" {
	faults --allocs -- sh -c "$PROGRAMS/blocks fork; true" >out
	has_blocks blocks.c inherited=44 child=22
}

@test "a mapping keeps its name on both sides of a hole" {
	faults --allocs -- "$PROGRAMS/blocks" unmap >out
	has_blocks blocks.c whole=13 middle=5
}

@test "two threads that fill many chunks of the log lose nothing" {
	faults --allocs -- "$PROGRAMS/blocks" churn >out 2>err
	has_blocks blocks.c churn=80
	run -1 grep 'could not be followed' err
}

@test "new, containers and exceptions, also in C++ that a C program loads" {
	faults --allocs -- "$PROGRAMS/classes" >out
	has_blocks classes.cc new=31 aligned=32 vector=33 after_throw=34
	faults --allocs -- "$PROGRAMS/objects" plugins "$PROGRAMS/classes.so" >out
	has_blocks classes.cc new=31 aligned=32 vector=33 after_throw=34
}

@test "a wrapper is passed over, and a function that makes its own type is not" {
	faults --allocs -- "$PROGRAMS/blocks" wrappers >out
	has_blocks blocks.c wrapped=24 wrapped_twice=25 new_sheet=53
}

@test "--alloc-fn passes over one more function" {
	faults --alloc-fn new_sheet -- "$PROGRAMS/blocks" wrappers >out
	has_blocks blocks.c wrapped=24 new_sheet=0 one_sheet=26 another_sheet=27
	faults --alloc-fn sheet,new -- "$PROGRAMS/blocks" wrappers >out
	has_blocks blocks.c new_sheet=53
}

# sizes_are WORD JSON: [blocks, size, bytes] of each object from the line with that word.
sizes_are() {
	holds '.[0].objects | map(select(.allocated_at.line == $line) | [.blocks, .size, .bytes]) | sort == $sizes' \
		--argjson line "$(line_of blocks.c "$1")" --argjson sizes "$2" <out
}

@test "a site has the count and the total size of its live blocks" {
	faults --allocs -- "$PROGRAMS/blocks" nodes >out
	sizes_are nodes '[[800, 144, 115200]]'
	contains "$(mem "${FAULTS[@]}" --all --allocs -- "$PROGRAMS/blocks" nodes)" "800 x 144 B = 11"
}

@test "one line that makes two kinds of block gives two objects" {
	faults --allocs -- "$PROGRAMS/blocks" nodes >out
	sizes_are two_kinds '[[300, 144, 43200], [300, 512, 153600]]'
}

@test "a recording keeps the blocks" {
	"$EVSRC" record "${FAULTS[@]}" --alloc-fn new_sheet -- "$PROGRAMS/blocks" wrappers
	mem --json -i perf.data >out
	has_blocks blocks.c wrapped=24 one_sheet=26 another_sheet=27
	"$EVSRC" record "${FAULTS[@]}" --allocs -g -- "$PROGRAMS/blocks" nodes
	mem --json -i perf.data >out
	sizes_are nodes '[[800, 144, 115200]]'
	"$EVSRC" record "${FAULTS[@]}" -- "$PROGRAMS/blocks" nodes
	contains "$(mem --allocs -i perf.data 2>&1)" "the file has no heap blocks"
}

@test "perf reads a recording that has blocks" {
	"$EVSRC" record "${FAULTS[@]}" --allocs -- "$PROGRAMS/blocks" wrappers
	perf report --stdio -n --sort symbol >listing
	equal "$(awk '$4 ~ /^use/ { sum += $2 } END { print sum }' listing)" \
		"$(mem --json -i perf.data | jq '[.instructions[] | select(.symbol // "" | test("^use")) | .samples] | add')"
	equal "$(perf script -F addr | wc -l)" "$("$EVSRC" trace --json -i perf.data | wc -l)"
}

# start_held: evsrc, as $tool, runs a workload that waits for the fifo "go" and then writes "ended".
# The log is made so small that the workload fills it.
start_held() {
	mkfifo go
	(
		ulimit -f 1024
		exec "$EVSRC" mem --debug-dir / "${FAULTS[@]}" --json --allocs -- sh -c \
			": >started; read -r _ <go; $PROGRAMS/blocks churn && $PROGRAMS/blocks reuse; echo \$? >ended"
	) >out 2>err 3>&- &
	tool=$!
	wait_until test -e started
}

@test "the workload goes on when evsrc is killed" {
	start_held
	kill -KILL "$tool"
	wait "$tool" || true
	timeout 60 sh -c 'echo >go'
	wait_until test -s ended
	equal "$(<ended)" 0
}

@test "the workload goes on while evsrc is stopped, and evsrc says that logging was turned off" {
	start_held
	kill -STOP "$tool"
	echo >go
	wait_until test -s ended || true
	kill -CONT "$tool"
	equal "$(<ended)" 0
	wait "$tool"
	contains "$(<err)" "--allocs was turned off"
	has_blocks blocks.c first=0 second=0
}

@test "a signal handler may map memory in the middle of a malloc" {
	faults --allocs -- "$PROGRAMS/blocks" signals >out
	has_blocks blocks.c after_signals=28
}

@test "our own library is in no table" {
	faults --allocs -g --ring 8M -- "$PROGRAMS/blocks" churn >out
	run -1 grep -o '[^"]*evsrc-allocs[^"]*' out
	need_timer
	[ -z "${SANITIZE:-}" ] || skip "a program with a sanitizer takes no preloaded library"
	mem --source timer -F 5000 --json --allocs -g -- "$BUILD/bench/heap" pairs >out
	run -1 grep -o '[^"]*evsrc-allocs[^"]*' out
	holds '.[0].cpu_time.allocs > 0' <out
}

@test "our hook is not the caller of the memset that calloc ends with" {
	need_timer
	[ -z "${SANITIZE:-}" ] || skip "a program with a sanitizer takes no preloaded library"
	echo 'int main(void) { for (int i = 0; i < 200000; i++) free(calloc(1, 60000)); }' >zero.c
	gcc -g -fno-builtin -include stdlib.h -o zero zero.c
	mem --source timer -F 4000 --json --allocs -- ./zero >out
	run -1 grep -o '[^"]*evsrc-allocs[^"]*' out
	mem --source timer -F 4000 --allocs -g -- ./zero | grep -E ' from main +zero.c:1 '
}

@test "it works for an ordinary user, from a folder whose name has a space" {
	folder=$(user_copy "$EVSRC" "$BUILD"/{evsrc-profiler,libevsrc-allocs}.so "$PROGRAMS/blocks")
	mkdir -m 755 "$folder/a b"
	mv "$folder"/{evsrc,*.so} "$folder/a b"
	as_user "$folder/a b/evsrc" mem --debug-dir / "${FAULTS[@]}" --json --allocs -- "$folder/blocks" reuse >out
	has_blocks blocks.c first=100 second=150
}

@test "a process that outlives the run is not held up by the log" {
	mkfifo go
	faults --allocs -- sh -c "(read -r _ <go; $PROGRAMS/blocks churn; echo \$? >ended) >/dev/null 2>&1 3>&- &" >out
	echo >go
	wait_until test -s ended
	equal "$(<ended)" 0
}

@test "where it cannot work, it says why" {
	contains "$(faults --allocs -- "$BUILD/tests/workload" touch 10 2>&1)" "static or set-uid"
	run -2 "$EVSRC" mem --allocs -p $$
	contains "$output" "must start the program itself"
	mkdir bin
	cp "$EVSRC" "$BUILD/evsrc-profiler.so" bin
	[ ! -e /usr/local/lib/evsrc/libevsrc-allocs.so ] || skip "an installed library would be found"
	run -1 bin/evsrc mem --allocs -- true
	contains "$output" "libevsrc-allocs.so is neither beside"
}

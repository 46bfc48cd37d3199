# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
# shellcheck shell=bash disable=SC2016,SC2034

load "$BATS_TEST_DIRNAME/../tools/common"

PROGRAMS=$BUILD/tests/mem
SOURCES=$ROOT/selftests/mem

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# perf keeps copies of binaries there, and evsrc would find them.
	export HOME=$BATS_TEST_TMPDIR
}

teardown() {
	remove_user_copies
}

# line_of FILE WORD: the number of the line whose comment is "@WORD".
line_of() {
	grep -n "/\* @$2 \*/" "$SOURCES/$1" | cut -d: -f1
}

# Reading the C library's debug file, or the kernel's symbols, would take most of a test's time.
mem() {
	"$EVSRC" mem --debug-dir "$BATS_TEST_TMPDIR" "$@"
}

FAULTS=(-e page-faults:u -c 1)

# faults [OPTION...] -- COMMAND...: the summary of its page faults, as JSON.
faults() {
	mem "${FAULTS[@]}" --json "$@"
}

# samples_of NAME: of that object, in the summary on standard input.
samples_of() {
	jq --arg name "$1" '[.objects[] | select(.name == $name) | .samples] | add // 0'
}

need_timer() {
	[ "$(uname -m)" = x86_64 ] || skip "the timer source is for x86-64"
}

# compile OUTPUT OPTION...: another build of objects.c, by $CC.
compile() {
	"${CC:-cc}" -D_GNU_SOURCE -O2 -g -pthread -o "$@" "$SOURCES/objects.c" -ldl
}

# The summary on standard input has the function, the line and the member of objects.c's first loop.
names_records() {
	holds '.[0].instructions | map(select(.object == "records")) |
		(map(.samples) | add) == 100 and all(.symbol == "fill_globals" and .line == $line and
			(.file | endswith("/objects.c")) and .member == "[].counts.misses")' \
		--argjson line "$(line_of objects.c records)"
}

# Words of union perf_mem_data_src, and flags: the four values valid, with a kind of latency.
LOAD_L1=0x142 LOAD_RAM=0x1042 STORE=0x144 LOAD_MODIFIED=0x800842
LOAD_TO_USE=0x10f L1_MISS=0x30f NO_LATENCY=0xb NO_ADDRESS=0x9

forged() {
	"$PROGRAMS/forge" | mem -i - "$@"
}

# repeat COUNT LINE...
repeat() {
	yes "$(printf '%s\n' "${@:2}")" | head -n $(($1 * ($# - 1)))
}

# is_plain_page FILE: its elements are well nested, and it has no script and loads nothing.
is_plain_page() {
	python3 - "$1" <<-'END'
		import re, sys
		from html.parser import HTMLParser
		class Page(HTMLParser):
		    open = []
		    def handle_starttag(self, tag, attrs):
		        if tag != "meta":
		            self.open.append(tag)
		    def handle_endtag(self, tag):
		        assert self.open.pop() == tag
		text = open(sys.argv[1]).read()
		Page().feed(text)
		assert not Page.open and not re.search(r"<script|<link|src=|href=|url\(", text)
	END
}

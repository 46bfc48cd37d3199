# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# Types, fields, patterns, findings and --layout.
# shellcheck disable=SC2016,SC2153

load mem

setup_file() {
	need_timer
	export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}
	"$EVSRC" record --source timer -F 2000 --allocs -o "$BATS_FILE_TMPDIR/sparse" -- "$PROGRAMS/layout" sparse
	"$EVSRC" record --source timer -F 2000 -o "$BATS_FILE_TMPDIR/scattered" -- "$PROGRAMS/layout" scattered
	"$EVSRC" record --source timer -c 125000 -o "$BATS_FILE_TMPDIR/shapes" -- "$PROGRAMS/shapes"
}

# The type and the field come from the instruction, and the object and the member from the address.
JUDGE='{ships: "struct ship", ports: "struct port", entries: "struct entry", flags: "struct flags",
	crates: "struct crate", totals: "long"} as $types |
	[.instructions[] | select(.cached.name // .object | in($types)?) | (.cached // .objects[0]) as $data |
		select($data.likely_samples == 0) |
		($data.member // "" | gsub("\\[[0-9]*\\]"; "")) as $member |
		("." + (.field // "") | gsub("\\[\\]"; "")) as $field |
		{samples, symbol, line, type, field, $member, unmarked: (.type != null and (.type_is_likely | not)),
		 right: (if .type == "struct stores" then $member == ".stores" + $field
			elif .type == "struct header" and .field then $member == ".header" + $field
			elif .type == "struct header" then $data.name == "crates" and .type_is_likely
			else (.type // "" | sub("long int"; "long")) == $types[$data.name] and
				(.field == null or ($field | startswith($member))) end)}] |
	{all: map(.samples) | add, typed: map(select(.type).samples) | add,
	 unmarked: map(select(.unmarked).samples) | add, wrong: map(select(.type and (.right | not)))}'

@test "types and fields agree with the addresses, with gcc and clang, optimised or not" {
	for build in {gcc,clang}" "{-O0,-O2} "gcc -O2 -fno-pie -no-pie -gdwarf-4"; do
		$build -g -o types "$SOURCES/types.c"
		mem --source timer -c 100000 --json -o out -- ./types "${ROUNDS:-60000}"
		jq -c "$JUDGE" out >judged
		echo "$build: $(cat judged)"
		holds '.[0] | .wrong == [] and .typed > 0.7 * .all and .unmarked > 100' <judged
		holds '.[0].instructions | (map(select(.symbol == "nearby").variable) | unique) as $names |
			($names | index("tally[]")) and ($names - ["tally[]", "scratch[]", "seed", "i", null]) == []' <out
	done
}

# accesses_of FUNCTION: its sampled reads of anonymous memory in shapes.c.
accesses_of() {
	mem -i "$BATS_FILE_TMPDIR/shapes" --json | jq -c --arg name "$1" '.instructions[] |
		select(.symbol == $name and ((.cached.name // .object // "") | startswith("anon")))'
}

@test "code that could be of another field names none, or marks it" {
	accesses_of previous | holds 'length > 0 and all(.field != "before[]")'
	accesses_of behind_header | holds 'length > 0 and all(.type == null or .type_is_likely)'
}

@test "an index that is multiplied by shifts and additions keeps its type" {
	accesses_of odd_size | holds '.[0] | [.type, .field, .pattern] == ["struct odd", "value", "random"]'
}

@test "a stripped program has patterns" {
	cat >main.c <<-'EOF'
		static long table[1 << 23];
		int main(int argc, char **argv) {
			long sum = 0;
			__builtin_memset(table, argc, sizeof(table));
			for (unsigned int i = 0; i < 30000000; i++)
				sum += table[i * 2654435761U >> 9];
			return !sum;
		}
	EOF
	gcc -O1 -s -o main main.c
	mem --source timer -F 2000 --json -- ./main |
		holds '.[0].instructions | map(select(.binary // "" | endswith("/main")))[0] | [.symbol, .pattern] == [null, "random"]'
}

@test "a gather is random only if its indices are loaded" {
	cat >main.c <<-'EOF'
		#include <immintrin.h>
		long long table[1 << 23], indices[4096];
		#define GATHER(name, next) __m256i name(__m256i at) { \
			__m256i sum = { 0 }; \
			for (int i = 0; i < 4096; i += 4) \
				sum += _mm256_i64gather_epi64(table, (next) & 0x7fffff, 8); \
			return sum; }
		GATHER(loaded, at + _mm256_loadu_si256((__m256i *)&indices[i]))
		GATHER(stepped, at += 2080)
		int main(void) {}
	EOF
	gcc -g -O1 -mavx2 -no-pie -o main main.c
	{
		echo "map 0x400000 0x2000 0 $PWD/main"
		objdump -d main | awk '/vpgather/ { sub(":", "", $1); print "1 0x" $1 " 0x2000000 90 0x142 0x11f" }'
	} | forged --json | holds '.[0].instructions | map({(.symbol): .pattern}) | add == {loaded: "random", stepped: null}'
}

@test "a ring is not random, and a struct that is used whole is not split" {
	accesses_of ring | holds '.[0].pattern | IN("sequential", "cached")'
	accesses_of all_fields | holds '.[0].pattern | IN("sequential", "cached")'
	mem -i "$BATS_FILE_TMPDIR/shapes" --layout full --json | holds '.[0].layout.proposal == null'
}

@test "--layout leaves an open end last, and a packed struct alone" {
	mem -i "$BATS_FILE_TMPDIR/shapes" --layout open_ended --json |
		holds '.[0].layout.proposal | . == null or (.kind == "order" and .fields[-1].name == "data")'
	mem -i "$BATS_FILE_TMPDIR/shapes" --layout squeezed | grep 'none, since it is packed'
}

@test "two types of one name and one size stay apart" {
	for name in one two; do
		echo "struct node { long $name; char unused[120]; };
			long sum_$name(struct node *all) { long sum = 0;
			for (unsigned i = 0; i < 5000000; i++) sum += all[i * 40503 % 262144].$name++; return sum; }" >$name.c
	done
	echo 'long sum_one(void *), sum_two(void *); static char data[128 << 18];
		int main(void) { return sum_one(data) + sum_two(data) == 1; }' >main.c
	cc -O2 -g -o main main.c one.c two.c
	mem --source timer -F 2000 --json -- ./main |
		holds '[.[0].types[] | select(.name == "struct node") | [.fields[].name]] | sort == [["one"], ["two"]]'
}

@test "unions within unions take no long time" {
	{
		echo 'union u0 { long a, b; };'
		for i in $(seq 26); do echo "union u$i { union u$((i - 1)) a, b; };"; done
		echo 'struct s { volatile union u26 u; } all[1 << 20];
			int main(void) { long sum = 0; for (unsigned i = 0; i < 1 << 24; i++)
				sum += *(volatile long *)&all[i * 40503 % (1 << 20)]; return sum == 1; }'
	} >main.c
	clang -O2 -g -o main main.c
	timeout 60 "$EVSRC" mem --source timer --layout s -- ./main | grep '^struct s: 8 bytes'
}

@test "C++ has its namespaces, templates and base classes" {
	cat >main.cc <<-END
		#include <vector>
		namespace sea {
		struct hull { virtual ~hull() {} long draught = 1; };
		template <class T> struct boat : hull { char name[104]; T cargo = 1; };
		}
		int main() {
			std::vector<sea::boat<int>> boats(1 << 19);
			long sum = 0;
			for (unsigned i = 0; i < 5000000; i++) {
				auto &boat = boats[(i * 2654435761u + sum) % (1 << 19)];
				sum += boat.draught;
			}
			return sum == 1;
		}
	END
	for build in {g++,clang++}" "{-O0,-O2}; do
		$build -g -o main main.cc
		mem --source timer -F 2000 --json -- ./main | holds '.[0].types[0] |
			.name == "sea::boat<int>" and .size == 128 and (.fields[0] | [.name, .offset]) == ["draught", 8]'
	done
	mem --source timer --layout boat -- ./main | grep -E ' 0 +16 +\(base\) +sea::hull'
}

@test "the numbers in a std::vector are not named after the library's pointer" {
	cat >main.cc <<-END
		#include <vector>
		__attribute__((noinline)) long pick(const std::vector<long> &all, unsigned i) {
			return all[i * 2654435761u >> 9];
		}
		int main() {
			std::vector<long> all(1 << 23);
			long sum = 0;
			for (unsigned i = 0; i < 3000000; i++)
				sum += pick(all, i + sum);
			for (unsigned i = 0; i < 3000000; i++)
				sum += all[(i + (unsigned)sum) * 2654435761u >> 9];
			return sum;
		}
	END
	g++ -O2 -g -fno-ipa-sra -o main main.cc
	mem --source timer -F 2000 --allocs -- ./main >out
	grep -E ' main.cc:3 .* block from main.cc:6' out
	grep -E ' main.cc:11 .* block from main.cc:6' out
}

@test "Rust has its paths and fields" {
	rustc --version || skip "no rustc"
	cat >main.rs <<-END
		#[repr(C)] pub struct Node { name: [u8; 112], weight: u64, next: Option<Box<Node>> }
		#[inline(never)] fn total(mut at: &Node) -> u64 {
			let mut sum = 0;
			while let Some(next) = &at.next { sum += at.weight; at = next; }
			sum
		}
		fn main() {
			let mut head = Node { name: [0; 112], weight: 1, next: None };
			for i in 0..400000 { head = Node { name: [0; 112], weight: i, next: Some(Box::new(head)) }; }
			let sum: u64 = (0..100).map(|i| { head.weight = i; total(&head) }).sum();
			std::process::exit((sum == 1) as i32 + head.name[0] as i32);
		}
	END
	rustc -O -g main.rs
	mem --source timer -F 2000 --json -- ./main | holds '.[0].types[0] |
		.name == "main::Node" and .size == 128 and (.fields[0].name | test("^(next|weight)"))'
}

@test "Go has its types" {
	go version || skip "no go"
	GOCACHE=$BATS_FILE_TMPDIR/go GOFLAGS=-buildvcs=false go build -o gather "$SOURCES/gather.go"
	mem --source timer -F 2000 --json -- ./gather |
		holds '.[0].types[0] | (.name | startswith("main.")) and .fields[0].name == "balance"'
}

@test "a block has the type that another instruction shows, and that is marked" {
	mem -i "$BATS_FILE_TMPDIR/sparse" --json | holds '.[0] |
		(.objects[0] | .name == "block from layout.c:\($line)" and .type == "struct order") and
		(.instructions | map(select(.symbol == "untyped"))[0] |
			[.type, .field, .type_is_likely] == ["struct order", "price", true])' \
		--arg line "$(line_of layout.c orders)"
	mem -i "$BATS_FILE_TMPDIR/sparse" | grep -E 'untyped .* ~order\.price'
}

@test "a cast past the end of a header gives the header as a guess, or the type of the block" {
	cat >cast.c <<-'EOF'
		#include <stdlib.h>
		#define COUNT (1 << 20)
		#define PICK(i) ((i) * 2654435761U >> 12)
		struct header { long refs, kind; };
		struct crate { struct header header; long mass, volume; };
		struct header *all[COUNT];
		static __attribute__((noinline)) long mass(struct header *h) { return ((struct crate *)h)->mass; }
		static __attribute__((noinline)) long volume(struct crate *crate) { return crate->volume; }
		int main(void) {
			unsigned int sum = 0;
			for (int i = 0; i < COUNT; i++)
				all[i] = calloc(1, sizeof(struct crate));
			for (unsigned int i = 0; i < 2 * COUNT; i++) {
				sum += mass(all[PICK(2 * i + sum)]);
				sum += volume((struct crate *)all[PICK(2 * i + 1 + sum)]);
			}
			return sum;
		}
	EOF
	gcc -g -O1 -o cast cast.c
	"$EVSRC" record --source timer -F 4000 -o cast.data -- ./cast
	mem -i cast.data | grep -E ' mass .* ~header\+16'
	mem -i cast.data --json | holds '.[0].instructions | map(select(.symbol == "mass"))[0] |
		[.type, .field, .past_end_offset, .type_is_likely] == ["struct header", null, 16, true]'
	mem --source timer -F 4000 --allocs -- ./cast | grep -E ' mass .* ~crate\.mass'
}

# build_headers CALLS [LINK-OPTION...]: a program whose loop makes these CALLS on crates, and never
# has a pointer to a crate. A crate is as large as two headers. With libevsrc, they are in a range.
build_headers() {
	cat >headers.c <<-EOF
		#include <evsrc.h>
		#include <stdlib.h>
		#include <string.h>
		#pragma weak evsrc_range_name
		#define COUNT (1 << 17)
		#define APART static __attribute__((noinline)) long
		#define ANY all[(++turn + sum) * 2654435761U >> 15]
		struct header { long refs; char name[120]; long kind; char note[120]; };
		struct crate { struct header header; long mass; char label[120]; long volume; char rest[120]; };
		void *all[COUNT];
		APART refs(struct header *h) { return h->refs; }
		APART kind(struct header *h) { return h->kind; }
		APART volume(struct header *h) { return ((struct crate *)h)->volume; }
		APART untyped(void *data) { return ((struct crate *)data)->mass; }
		struct crate *volatile named;
		int main(void) {
			unsigned int sum = 0, turn = 0;
			named = malloc(COUNT * sizeof(*named));
			if (evsrc_range_name)
				evsrc_range_name(named, COUNT * sizeof(*named), "crates", "struct crate");
			for (int i = 0; i < COUNT; i++)
				all[i] = memset(evsrc_range_name ? &named[i] : malloc(sizeof(*named)), 0, sizeof(*named));
			while (turn < 4000000) { $1 }
			return sum;
		}
	EOF
	gcc -g -O1 -fno-builtin -I"$ROOT/tools/lib/include" -c headers.c
	gcc -o headers headers.o "${@:2}"
}

@test "the rest of a block is not taken for a second header" {
	build_headers 'sum += refs(ANY); sum += volume(ANY); sum += untyped(ANY);'
	"$EVSRC" record --source timer -F 4000 --allocs -o data -- ./headers
	mem -i data --json | holds '.[0].instructions | map(select(.symbol) | {(.symbol): .}) | reverse | add |
		[.refs, .volume, .untyped] | map([.type, .field, .past_end_offset]) ==
		[["struct header", "refs", null], ["struct header", null, 384], [null, null, null]]'
	mem -i data --layout header | grep -E '% .* 256 +~\(past the end\)'
	# In a second header, volume would be kind. Only the memset of a new block touches that field.
	mem -i data --layout header --json | jq .layout | holds '.[0] |
		.past_end_samples > 20 and .fields[2].samples * 10 < .past_end_samples and .proposal == null'
}

@test "samples past the end of a type make none of its fields cold" {
	build_headers 'sum += refs(ANY); sum += kind(ANY); for (int i = 0; i < 100; i++) sum += volume(ANY);'
	mem --source timer -c 25000 --layout header --json -- ./headers | holds '.[0].layout.proposal |
		.kind == "order" and ([.fields[:2][].name] == ["refs", "kind"])'
}

@test "the declared type of a range beats a guess past the end of a header" {
	build_headers 'sum += volume(ANY);' ${SANITIZE:+-fsanitize=address,undefined} \
		-Wl,--no-as-needed,-rpath,"$BUILD" "$BUILD/libevsrc.so"
	"$EVSRC" record --source timer -F 4000 -o data -- ./headers
	"$EVSRC" trace --names --json -i data | holds 'map(select(.function == "volume" and .object == "crates")) |
		length > 20 and all([.type, .field, .likely] == ["struct crate", "volume", false])'
	mem -i data | grep -E ' volume .* crate\.volume'
}

@test "a finding does not state a guess past the end of a header as a fact" {
	need_two_cpus
	cat >main.c <<-'EOF'
		#include <pthread.h>
		#include <stdlib.h>
		struct header { long refs, kind; };
		#define COUNT(name, at, cpu) __attribute__((noipa)) void *name(struct header *h) { \
			cpu_set_t set = { 0 }; CPU_SET(cpu, &set); sched_setaffinity(0, sizeof(set), &set); \
			for (int i = 0; i < 40000000; i++) __atomic_add_fetch((long *)h + at, 1, 0); return h; }
		COUNT(first, 2, ONE)
		COUNT(second, 3, OTHER)
		int main(void) {
			void *block = aligned_alloc(64, 64);
			pthread_t thread;
			pthread_create(&thread, 0, (void *)first, block);
			second(block);
			return pthread_join(thread, 0);
		}
	EOF
	gcc -g -O1 -pthread -D_GNU_SOURCE -DONE="${CPUS[0]}" -DOTHER="${CPUS[1]}" -o main main.c
	mem --source timer -c 500000 -- ./main >out
	grep -F '~header+24' out
	grep -F 'False sharing in heap of main:' out
}

@test "a row has its stride, and a finding names the cure" {
	mem -i "$BATS_FILE_TMPDIR/sparse" --json | holds '.[0].instructions | map(select(.symbol == "sparse"))[0] |
		[.type, .field, .pattern, .stride] == ["struct order", "volume", "stride", 384] and .bytes_touched > 1e8'
	mem -i "$BATS_FILE_TMPDIR/sparse" --html page >out
	grep -F 'order.volume is walked in steps of 384 B: pack the hot fields (--layout order).' out
	grep -F 'order.volume is walked' page
	mem -i "$BATS_FILE_TMPDIR/sparse" --annotate sparse | grep -E 'order\.volume +stride 384'
	mem -i "$BATS_FILE_TMPDIR/sparse" --by type | grep -E 'struct order +384 B +\.(volume|price) \.'
}

@test "data that stays in cache makes no finding" {
	mem --source timer --json -- "$PROGRAMS/types" | holds '.[0].findings == []'
}

@test "--layout has the offsets, sizes and holes of pahole" {
	command -v pahole || skip "no pahole"
	pahole -C order "$PROGRAMS/layout" >expected
	mem -i "$BATS_FILE_TMPDIR/scattered" --layout order --json | jq .layout >layout
	equal "$(jq -r '.fields[] | "\(.name) \(.offset) \(.size)"' layout)" \
		"$(sed -nE 's|.* (\w+)(\[.*\])?; +/\* +([0-9]+) +([0-9]+) \*/|\1 \3 \4|p' expected)"
	equal "$(jq '.fields[].hole | select(. > 0)' layout)" "$(grep -oP '\d+(?= bytes? hole)|padding: \K\d+' expected)"
}

@test "--layout proposes an order that the compiler lays out as it says" {
	mem -i "$BATS_FILE_TMPDIR/scattered" --layout order --json | jq .layout.proposal >proposal
	holds '.[0] | [.kind, .lines_before, .lines_after] == ["order", 3, 1]' <proposal
	cc -D_GNU_SOURCE -O2 -g -DORDER="$(jq -r '[.fields[].name | ascii_upcase] | join(",")' proposal)" \
		-o better "$SOURCES/layout.c"
	mem --source timer --layout order --json -- ./better | jq .layout >layout
	equal "$(jq -c '[.size, (.fields[] | .name, .offset)]' layout)" "$(jq -c '[.size, (.fields[] | .name, .offset)]' proposal)"
	holds '.[0].proposal | .kind == "split" and .size <= 24' <layout
}

@test "--layout parts the fields that different threads write" {
	need_two_cpus
	"$EVSRC" record --source timer -c 500000 -o data -- "$PROGRAMS/layout" shared
	mem -i data --layout queue --json | holds '.[0] | .instructions[0].pattern == "shared" and
		(.cache_lines[0].accesses | map(.field) | unique) == ["head", "tail"] and
		(.layout.proposal | [.kind, .lines_before, .lines_after] == ["parting", 1, 0] and
			(.fields | map(select(.starts_line).name) | sort) == ["head", "tail"])'
	mem -i data | grep -F 'False sharing in queue:'
}

@test "--layout takes a name as people type it, and says when it knows none" {
	for name in "struct order" " order " "struct  order"; do
		mem -i "$BATS_FILE_TMPDIR/scattered" --layout "$name" | grep '^struct order: 384 bytes'
	done
	run -1 mem -i "$BATS_FILE_TMPDIR/scattered" --layout ordre
	contains "$output" 'no struct or class called "ordre" has samples; did you mean "order"?'
	contains "$output" Instructions
}

@test "with no debug data there are no types, and the table says why" {
	strip -g -o bare "$PROGRAMS/types"
	mem --source timer --by type -- ./bare 5000 | grep '^Types: no sample has one; they need debug data'
}

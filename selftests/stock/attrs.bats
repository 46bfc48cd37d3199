# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# Whatever perf_event_open() accepts on an unpatched kernel, it accepts with the
# series. SEED and ATTRS choose other requests, or more of them for each PMU.

load ../guest/common

MODELS+=(zen5 alderlake)
[ "${SERIES_KERNEL:-6.12}" = 6.12 ] || MODELS+=(diamondrapids)

setup_file() {
	local program cpu

	program=$("$ROOT/scripts/series" selftests)/kernel/open_attrs
	for cpu in "${MODELS[@]}"; do
		"$ROOT/scripts/vm" --cpu "$cpu" --stock -- "$program" "${SEED:-1}" "${ATTRS:-500}" \
			>"$BATS_FILE_TMPDIR/$cpu.stock"
		"$ROOT/scripts/vm" --cpu "$cpu" -- "$program" "${SEED:-1}" "${ATTRS:-500}" \
			>"$BATS_FILE_TMPDIR/$cpu.series"
	done
}

# regressions STOCK SERIES: print what the first accepts and the second does not,
# apart from the changes that the cover letter announces.
regressions() {
	awk -F'\t' '
		function deliberate(request,    words, pair, i, field, ibs, ibs_op, minimum) {
			split(request, words, " ")
			for (i in words) {
				split(words[i], pair, "=")
				field[pair[1]] = pair[2]
			}
			# The AMD core PMU hands its precise events to ibs_op.
			ibs_op = field["pmu"] == "ibs_op" ||
				 (amd && field["pmu"] ~ /^(cpu|hardware)$/ && field["precise_ip"] > 0)
			ibs = ibs_op || field["pmu"] == "ibs_fetch"

			if (!ibs || !on_6_12 || field["freq"] == 1)
				return 0
			minimum = ibs_op ? 144 : 16
			if (field["call"] == "ioctl")
				return field["new_period"] % 16 || field["new_period"] + 0 < minimum

			# With no period in the attr, the low bits of config hold it, in steps of 16.
			if (field["period"] == 0)
				return field["config"] == "0x1" && ibs_op
			return field["period"] + 0 < minimum
		}
		NR == FNR { series[$1] = $2; next }
		$2 != "accepted" || series[$1] == "accepted" { next }
		# An event that did not open has no ioctl, and has been judged already.
		/^call=ioctl/ && series[$1] == "" { next }
		series[$1] == "" { print "never tried:", $1; next }
		series[$1] != "EINVAL" || !deliberate($1) { print series[$1] ":", $1 }
	' amd="$(grep -c pmu=ibs_op "$1")" on_6_12="$(grep -cxF 6.12 <<<"${SERIES_KERNEL:-6.12}")" "$2" "$1"
}

# accepts_what_stock_accepts CPU
accepts_what_stock_accepts() {
	local found=$BATS_TEST_TMPDIR/regressions

	regressions "$BATS_FILE_TMPDIR/$1".{stock,series} >"$found"
	echo "$(wc -l <"$found") requests are no longer accepted:"
	head -n 40 "$found"
	[ ! -s "$found" ]
}

@test "the unpatched kernel accepts some requests of each PMU, and refuses some" {
	local cpu

	for cpu in "${MODELS[@]}"; do
		awk -v cpu="$cpu" '
			$1 == "call=open" { tried[$2]++; accepted[$2] += $NF == "accepted" }
			END {
				for (pmu in tried) {
					print cpu, pmu, accepted[pmu], "of", tried[pmu]
					bad += !accepted[pmu] || accepted[pmu] == tried[pmu]
				}
				exit bad || !(("pmu=cpu" in tried) || ("pmu=cpu_atom" in tried))
			}' "$BATS_FILE_TMPDIR/$cpu.stock"
	done
}

@test "zen3: the series accepts what the unpatched kernel accepts" {
	accepts_what_stock_accepts zen3
}

@test "zen4: the series accepts what the unpatched kernel accepts" {
	accepts_what_stock_accepts zen4
}

@test "zen5: the series accepts what the unpatched kernel accepts" {
	accepts_what_stock_accepts zen5
}

@test "skylake: the series accepts what the unpatched kernel accepts" {
	accepts_what_stock_accepts skylake
}

@test "icelake: the series accepts what the unpatched kernel accepts" {
	accepts_what_stock_accepts icelake
}

@test "sapphirerapids: the series accepts what the unpatched kernel accepts" {
	accepts_what_stock_accepts sapphirerapids
}

@test "alderlake: the series accepts what the unpatched kernel accepts" {
	accepts_what_stock_accepts alderlake
}

@test "diamondrapids: the series accepts what the unpatched kernel accepts" {
	[ "${SERIES_KERNEL:-6.12}" = mainline ] || skip "Linux 6.12 does not know this CPU"
	accepts_what_stock_accepts diamondrapids
}

@test "precise cycles open on AMD with a period that is no multiple of 16" {
	grep -E "^call=open pmu=hardware uid=0 .* period=100003 .* precise_ip=1 .*accepted$" \
		"$BATS_FILE_TMPDIR/zen3.series"
}

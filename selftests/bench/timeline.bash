# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For benchmarks that disturb a running stream, and read its goodput over time.

INTERVAL_S=0.025

# The commands that cause the faults share the one processor with the streams, and must
# not delay them.
chrt --idle -p 0 $$
mrc-stream() {
	chrt --other 0 mrc-stream --interval $INTERVAL_S "$@"
}

# published TEXT: what the MRC paper reports for the figures above, on hardware.
published() {
	printf '  %-52s %s\n' "published, on hardware:" "$1" | tee -a "$RESULTS/figures.txt"
}

# goodput_between FROM TO [REPORT]: in Mb/s, over the whole intervals between two Unix times.
goodput_between() {
	jq "[.intervals[] | select(.start_unix_s >= $1 and .start_unix_s + $INTERVAL_S <= $2)
		.goodput_mbps] | add / length" "${3:-$RESULTS/stream.json}"
}

# goodput_from UNIX_TIME: in Mb/s, until the stream's end.
goodput_from() {
	goodput_between "$1" infinite
}

# least_goodput_from UNIX_TIME: in Mb/s, of the worst 100 ms that begin then or later.
least_goodput_from() {
	stream_report "(0.1 / $INTERVAL_S | round) as \$n |
		[.intervals[] | select(.start_unix_s + $INTERVAL_S > $1).goodput_mbps] |
		[range(length - \$n + 1) as \$i | .[\$i:\$i + \$n] | add / \$n] | min"
}

# percent PART WHOLE
percent() {
	awk "BEGIN { printf \"%.4f\n\", 100 * ($1) / ($2) }"
}

# plot NAME TITLE LINE_MBPS FROM TO LABEL: the stream's goodput as NAME.csv and
# NAME.svg, with the fault between two Unix times shaded.
plot() {
	local start_s
	start_s=$(stream_report .start_unix_s)
	stream_report '"seconds,goodput_mbps", (.intervals[] |
		"\(.start_s * 1000 | round / 1000),\(.goodput_mbps * 10 | round / 10)")' >"$RESULTS/$1.csv"
	awk -F , -f "$REPO/selftests/bench/plot.awk" -v title="$2" -v line="$3" \
		-v start="$start_s" -v from="$4" -v to="$5" -v label="$6" -v step=$INTERVAL_S \
		-v method="Linux $LAB_KERNEL, $LAB_CLOCK time" "$RESULTS/$1.csv" >"$RESULTS/$1.svg"
	echo "  (goodput over time: $1.csv and $1.svg, beside figures.txt)"
}

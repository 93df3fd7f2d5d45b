# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the benchmarks share: their tables, and the limits that catch a regression.

# How much worse than its published value a figure may be, in percent. The wide margin is for those
# that hang on the timing of one event, or on the machine's own processor.
MARGIN=5
# shellcheck disable=SC2034
WIDE_MARGIN=30

failed=0
# A report that is put together outside the guest names the guest's kernel here.
release=${LAB_RELEASE:-$(uname -r)}

# title TEXT [CAVEAT]
title() {
	section=$1
	printf '\n%s\n(Linux %s, %s time; %s)\n\n' "$1" "$release" "$LAB_CLOCK" "${2:-not hardware speeds}" |
		tee -a "$RESULTS/figures.txt"
}

# limit_of CHECK...: prints an operator and a number.
limit_of() {
	local margin=${3:-$MARGIN}
	case $1 in
	floor) awk "BEGIN { printf \">= %.4g\", $2 * (1 - $margin / 100) }" ;;
	ceiling) awk "BEGIN { printf \"<= %.4g\", $2 * (1 + $margin / 100) }" ;;
	ge) echo ">= $2" ;;
	le) echo "<= $2" ;;
	eq) echo "== $2" ;;
	esac
}

# figure WHAT VALUE UNIT [CHECK...]
#   floor|ceiling PUBLISHED [MARGIN]   The figure of speed.md or congestion.md; of a range, its worse end
#   ge|le|eq LIMIT                     A condition, with no margin
figure() {
	local limit verdict=
	if (($# > 3)); then
		limit=$(limit_of "${@:4}")
		verdict="$limit: ok"
		if [[ ! $2 =~ ^-?[0-9] || ! $limit ]] || ! awk "BEGIN { exit !($2 $limit) }"; then
			verdict="$limit: FAILED" failed=1
		fi
	fi
	printf '  %-52s %8.*f %-6s %s\n' "$1" "$([[ $2 == *.* ]] && echo 2 || echo 0)" "$2" "$3" "$verdict" |
		tee -a "$RESULTS/figures.txt"
	record "$1" "" "$2" "$3" "$verdict"
}

# ratio WHAT VALUE OTHER_VALUE [CHECK...]: judged as a figure is.
ratio() {
	figure "$1" "$(awk "BEGIN { printf \"%.4f\", $2 / $3 }")" times "${@:4}"
}

# columns NAME...: heads the rows that follow.
columns() {
	printf '  %-44s%s\n' "" "$(printf '%10s' "$@")" | tee -a "$RESULTS/figures.txt"
}

# row WHAT UNIT COLUMN=VALUE...: a value may be empty.
row() {
	local cell line
	printf -v line '  %-38s %-5s' "$1" "$2"
	for cell in "${@:3}"; do
		if [[ ${cell#*=} ]]; then
			printf -v line '%s%10.2f' "$line" "${cell#*=}"
			record "$1" "${cell%%=*}" "${cell#*=}" "$2" ""
		else
			printf -v line '%s%10s' "$line" -
		fi
	done
	echo "$line" | tee -a "$RESULTS/figures.txt"
}

# record WHAT COLUMN VALUE UNIT VERDICT: keeps a figure for figures.json.
record() {
	printf '%s\t' "${section:-}" "$@" "$LAB_CLOCK" >>"$RESULTS/figures.tsv"
	echo >>"$RESULTS/figures.tsv"
}

# measure FROM TO OPTION...: streams once briefly, so that the program is in memory and the
# neighbours are known, and then in earnest.
measure() {
	mrc-stream "$1" "$2" --seconds 0.01 --depth 1 >/dev/null
	mrc-stream "$@" >"$RESULTS/stream.json"
}

# Prints every figure as JSON. The exit status says whether all kept to their limits.
finish() {
	echo
	jq -Rnc --arg kernel "$release" '{$kernel, figures: [inputs |
		split("\t") | {section: .[0], what: .[1], column: .[2], value: (.[3] | tonumber), unit: .[4],
		verdict: .[5], clock: .[6]} | with_entries(select(.value != ""))]}' "$RESULTS/figures.tsv" |
		tee "$RESULTS/figures.json"
	exit "$failed"
}

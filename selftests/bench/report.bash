# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the benchmarks share: their tables, and their targets.

missed=0

# title TEXT
title() {
	section=$1
	printf '\n%s\n(Linux %s, %s time; not hardware speeds)\n\n' "$1" "$(uname -r)" "$LAB_CLOCK" |
		tee -a "$RESULTS/figures.txt"
}

# figure WHAT VALUE UNIT [ge|le|lt|eq TARGET]
figure() {
	local -A signs=([ge]=">=" [le]="<=" [lt]="<" [eq]="==")
	local verdict=
	if (($# > 3)); then
		verdict="target ${signs[$4]} $5: met"
		if [[ ! $2 =~ ^-?[0-9] ]] || ! awk "BEGIN { exit !($2 ${signs[$4]} $5) }"; then
			verdict=${verdict/%met/MISSED} missed=1
		fi
	fi
	printf '  %-52s %8.*f %-6s %s\n' "$1" "$([[ $2 == *.* ]] && echo 2 || echo 0)" "$2" "$3" "$verdict" |
		tee -a "$RESULTS/figures.txt"
	record "$1" "" "$2" "$3" "$verdict"
}

# ratio WHAT VALUE OTHER_VALUE [ge|le|lt TARGET]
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
	printf '%s\t' "${section:-}" "$@" >>"$RESULTS/figures.tsv"
	echo >>"$RESULTS/figures.tsv"
}

# measure FROM TO OPTION...: streams once briefly, so that the program is in memory and the
# neighbours are known, and then in earnest.
measure() {
	mrc-stream "$1" "$2" --seconds 0.01 --depth 1 >/dev/null
	mrc-stream "$@" >"$RESULTS/stream.json"
}

# Prints every figure as JSON. The exit status says whether every target was met.
finish() {
	echo
	jq -Rnc --arg kernel "$(uname -r)" --arg clock "$LAB_CLOCK" '{$kernel, $clock, figures: [inputs |
		split("\t") | {section: .[0], what: .[1], column: .[2], value: (.[3] | tonumber), unit: .[4],
		verdict: .[5]} | with_entries(select(.value != ""))]}' "$RESULTS/figures.tsv" |
		tee "$RESULTS/figures.json"
	exit "$missed"
}

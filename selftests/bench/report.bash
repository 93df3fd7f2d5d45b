# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the benchmarks share: their tables, and their targets.

missed=0

# title TEXT
title() {
	printf '\n%s\n(Linux %s, %s time; not hardware speeds)\n\n' "$1" "$(uname -r)" "$LAB_CLOCK" |
		tee -a "$RESULTS/figures.txt"
}

# figure WHAT VALUE UNIT [ge|lt|eq TARGET]
figure() {
	local -A signs=([ge]=">=" [lt]="<" [eq]="==")
	local verdict=
	if (($# > 3)); then
		verdict="target ${signs[$4]} $5: met"
		awk "BEGIN { exit !($2 ${signs[$4]} $5) }" || verdict=${verdict/%met/MISSED} missed=1
	fi
	printf '  %-52s %8.*f %-6s %s\n' "$1" "$([[ $2 == *.* ]] && echo 2 || echo 0)" "$2" "$3" "$verdict" |
		tee -a "$RESULTS/figures.txt"
}

# measure FROM TO OPTION...: streams once briefly, so that the program is in memory and the
# neighbours are known, and then in earnest.
measure() {
	mrc-stream "$1" "$2" --seconds 0.01 --depth 1 >/dev/null
	mrc-stream "$@" >"$RESULTS/stream.json"
}

# The exit status says whether every target was met.
finish() {
	exit "$missed"
}

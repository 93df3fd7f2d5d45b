# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Headings, assertions and waiting.

# step TEXT: a heading in the output.
step() {
	printf '\n[%3d s] %s\n' "$SECONDS" "$*"
}

# fail MESSAGE: ends the script and names the lines that led here.
fail() {
	local frame
	echo "FAIL: $*" >&2
	for ((frame = 1; frame < ${#BASH_SOURCE[@]}; frame++)); do
		echo "    at ${BASH_SOURCE[frame]#"$REPO"/}:${BASH_LINENO[frame - 1]}" >&2
	done
	# The signal reaches the script even from a subshell. An operator's shell outlives it.
	if [[ $- == *i* ]]; then kill -INT $$; else kill -USR1 $$; fi
	trap - ERR
	exit 1
}

# expect WHAT VALUE OPERATOR LIMIT: the operators are those of test(1).
expect() {
	(($# == 4)) || fail "expect takes WHAT VALUE OPERATOR LIMIT, not: $*"
	test "$2" "$3" "$4" || fail "$1: got '$2', expected $3 '$4'"
	echo "ok: $1: $2"
}

# expect_text WHAT TEXT REGEX
expect_text() {
	[[ $2 =~ $3 ]] || fail "$1: nothing matches '$3' in:"$'\n'"$2"
	echo "ok: $1: ${BASH_REMATCH[0]}"
}

# expect_failure WHAT COMMAND...
expect_failure() {
	if "${@:2}" >/dev/null 2>&1; then
		fail "$1: this succeeded: ${*:2}"
	fi
	echo "ok: $1"
}

# poll COMMAND...: until it succeeds, for at least $PATIENCE seconds and 20 tries. An
# instruction-counted clock leaps ahead while the guest waits for a file, and a program that is
# still loading gains nothing by that. There only the pauses between tries count.
poll() {
	local try tries=20 deadline=$((SECONDS + ${PATIENCE:-30}))
	[[ ${LAB_CLOCK:-} != instruction-counted ]] || tries=$((20 * ${PATIENCE:-30}))
	for ((try = 0; try < tries || SECONDS < deadline; try++)); do
		"$@" && return
		sleep 0.05
	done
	return 1
}

# wait_for WHAT COMMAND...: the command runs anew for each try; its arguments do not.
wait_for() {
	poll "${@:2}" || fail "gave up waiting until $1"
	echo "ok: $1"
}

# reads OPERATOR LIMIT COMMAND...: compares the command's output; meant for wait_for.
reads() {
	test "$("${@:3}")" "$1" "$2"
}

# set_options "NAME..." NAME=VALUE...: assigns to the caller's variables of those names.
set_options() {
	local option
	for option in "${@:2}"; do
		[[ $option == *=* && " $1 " == *" ${option%%=*} "* ]] ||
			fail "unknown option '$option': choose from ${1// /=, }="
		printf -v "${option%%=*}" %s "${option#*=}"
	done
}

# holds WHAT JSON JQ_CONDITION
holds() {
	gojq -e "$3" <<<"$2" >/dev/null || fail "$1: $3 is false of:"$'\n'"${2:0:3000}"
	echo "ok: $1"
}

# ask STATUS HOST WORD...: runs mrcctl, which must end with that status. Sets `answer`.
ask() {
	local status=0
	answer=$(on "$2" mrcctl "${@:3}" 2>&1) || status=$?
	((status == $1)) || fail "status $status, not $1, from mrcctl ${*:3}:"$'\n'"${answer:0:3000}"
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Running programs between hosts.

# listening HOST TCP_PORT
listening() {
	[[ $(ss -N "$1" -Hltn "sport = $2") ]]
}

# pair [client=h1] [server=h2] [family=6] PROGRAM ARGUMENT...
#
# Runs one of perftest's or rdma-core's two-sided programs on the GIDs of that
# family and prints the client's output. Both sides must succeed. They find each
# other by TCP over mrc's IPv4 address, as these programs listen only on IPv4.
pair() {
	local client=h1 server=h2 family=6 log=$RESULTS/server.log server_pid
	while [[ $1 == *=* ]]; do
		set_options "client server family" "$1"
		shift
	done
	verbs_program "$server" "$family" "$@" >"$log" 2>&1 &
	server_pid=$!
	poll listening "$server" 18515 || fail "$1 does not listen on $server: $(<"$log")"
	verbs_program "$client" "$family" "$@" "$(address "$server" 4)" ||
		fail "$* failed on $client; $server said: $(<"$log")"
	wait "$server_pid" || fail "$* failed on $server: $(<"$log")"
}

# verbs_program HOST FAMILY PROGRAM ARGUMENT...
verbs_program() {
	local gid options
	gid=$(gid_index "$1" "$2") || return
	case $3 in
	ibv_*) options=(-g "$gid") ;;
	*) options=(-x "$gid" -F) ;;
	esac
	# These programs poll, and must not keep the kernel's threads from the CPU.
	on "$1" chrt -i 0 "$3" -d "mrc${1#h}" "${options[@]}" "${@:4}"
}

# pings HOST PEER [6|4] [PING_OPTION...]: three in a row are answered.
pings() {
	on "$1" ping -q -c 3 -i 0.05 -w 10 "${@:4}" "$(address "$2" "${3:-6}")" >/dev/null
}

# stream [writer=h1] [target=h2] [family=6] OPTION...: mrc-stream, which checks every
# byte, prints JSON, and fails on a failed completion or a wrong byte.
stream() {
	local writer=h1 target=h2 family=6 from to
	while [[ ${1:-} == [a-z]*=* ]]; do
		set_options "writer target family" "$1"
		shift
	done
	from=mrc${writer#h}:$(gid_index "$writer" "$family")
	to=mrc${target#h}:$(gid_index "$target" "$family")
	if [[ ${LAB_PEER:-} ]]; then
		stream_between_guests "$writer" "$from" "$target" "$to" "$@"
	else
		mrc-stream "$from" "$to" "$@"
	fi
}

# start_stream OPTION...: in the background; returns once it writes.
start_stream() {
	rm -f /run/stream-started
	# Its status is for whoever waits for it to judge.
	{ stream "$@" --started /run/stream-started >"$RESULTS/stream.json" || exit; } &
	STREAM_PID=$!
	poll test -e /run/stream-started || fail "mrc-stream did not start"
}

# finish_stream: waits for its end. The report is then in $RESULTS/stream.json.
finish_stream() {
	wait "$STREAM_PID" || fail "mrc-stream failed"
}

# stop_stream: ends one that was given more seconds than it needs. Its last writes must arrive too.
stop_stream() {
	streaming || fail "mrc-stream ended early: $(stream_report 'del(.intervals)')"
	pkill -USR2 -P "$STREAM_PID"
	finish_stream
}

streaming() {
	kill -0 "$STREAM_PID" 2>/dev/null
}

# stream_report JQ_FILTER: reads the report of the latest start_stream or transfers.
stream_report() {
	gojq -r "$1" "$RESULTS/stream.json"
}

# transfers [OPTION...]: a short stream arrives whole. The options are those of `stream`.
transfers() {
	stream "$@" --seconds "${STREAM_SECONDS:-0.5}" >"$RESULTS/stream.json" || fail "mrc-stream failed"
	echo "ok: $(awk -F '[ :,]+' '/"writes"/ { print $3 }' "$RESULTS/stream.json")" \
		"writes arrived whole${*:+ ($*)}"
}

# Whether only the fabric delays packets. A plane that a busy host delays, or a processor that cannot
# keep up with the debug kernel, would rightly get less than the others.
planes_are_timed_truly() {
	[[ $LAB_CLOCK == instruction-counted && $LAB_KERNEL != debug ]]
}

# sprays [OPTION...]: a stream from h1 arrives whole, and its planes share it.
sprays() {
	local sent tries=1 least=60
	# In real time the host can stall a processor. What it holds then counts as lost, and its planes
	# rightly rest until probes clear them, which can take most of a stream.
	[[ $LAB_CLOCK == instruction-counted ]] || tries=3
	# In the usual time the debug kernel sends too few frames to share out.
	[[ $LAB_KERNEL != debug ]] || local STREAM_SECONDS=${STREAM_SECONDS:-3}
	planes_are_timed_truly || on h1 mrcctl dev set "$(device h1)" equal-turns on
	while ((tries--)); do
		mark_ports h1
		transfers "$@"
		sent_since_mark h1
		(($(evenness "${sent[@]}") < least)) || break
		echo "uneven: the planes sent ${sent[*]} bytes"
	done
	on h1 mrcctl dev set "$(device h1)" equal-turns off
	expect "the idlest plane's load, in % of the busiest's" "$(evenness "${sent[@]}")" -ge $least
}

# kill_a_writer [OPTION...]: starts one more mrc-stream, and kills it in mid-transfer.
kill_a_writer() {
	local writer
	rm -f /run/doomed-started
	{ stream "$@" --seconds 3600 --started /run/doomed-started >/dev/null 2>&1 || exit; } &
	writer=$!
	poll test -e /run/doomed-started || fail "mrc-stream did not start"
	pkill -KILL -P $writer || fail "mrc-stream ended by itself"
	wait $writer || true
}

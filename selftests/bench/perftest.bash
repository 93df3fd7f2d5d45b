# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Stock perftest over mrc, rxe or siw, with both of its sides on the one processor.

KiB=1024
MiB=$((1024 * KiB))

siw_on_loopback() {
	modprobe -a libcrc32c crc32c-intel iw_cm
	insmod "$LAB_KERNEL_FOLDER/siw/siw.ko"
	ip link add siwlink mtu 9000 up type dummy
	ip address add 10.9.0.1/24 dev siwlink
	rdma link add siw1 type siw netdev siwlink
}

remove_siw() {
	rdma link delete siw1
	ip link delete siwlink
	rmmod siw
}

# perftest_side mrc|rxe|siw 1|2 PROGRAM ARGUMENT...: side 2 is the server.
perftest_side() {
	local -A servers=([mrc]=$(address h2 4) [rxe]=127.0.0.1 [siw]=10.9.0.1)
	local command=("${@:3}")
	(($2 == 2)) || command+=("${servers[$1]}")
	case $1 in
	mrc) verbs_program "h$2" 6 "${command[@]}" ;;
	rxe) chrt -i 0 "$3" -F -d "rxe$2" -x 0 "${command[@]:1}" ;;
	siw) chrt -i 0 "$3" -F -d siw1 -R "${command[@]:1}" ;;
	esac
}

perftest_listens() {
	case $1 in
	mrc) listening h2 18515 ;;
	rxe) [[ $(ss -Hltn "sport = 18515") ]] ;;
	siw) [[ $(rdma resource show cm_id) == *LISTEN* ]] ;;
	esac
}

# perftest mrc|rxe|siw PROGRAM ARGUMENT...: sets `row` to the fields of the client's result.
# A SEND's two sides sleep on events, since either would otherwise spin out its time slice.
perftest() {
	local command=("${@:2}") server
	[[ $2 != ib_send_* ]] || command+=(--events)
	perftest_side "$1" 2 "${command[@]}" >"$RESULTS/server.log" 2>&1 &
	server=$!
	poll perftest_listens "$1" || fail "$2 does not listen: $(<"$RESULTS/server.log")"
	perftest_side "$1" 1 "${command[@]}" >"$RESULTS/client.log" 2>&1 ||
		fail "$*: $(<"$RESULTS/client.log")"
	wait "$server" || fail "the server of $*: $(<"$RESULTS/server.log")"
	# A warning can land between the heading and the row.
	read -ra row < <(grep -E '^ *[0-9]+ +[0-9]+ ' "$RESULTS/client.log") ||
		fail "$* printed no result: $(<"$RESULTS/client.log")"
}

# bandwidth TRANSPORT write|read|send BYTES [ARGUMENT...]: sets `gbps` and `kmps`, thousands of
# messages a second. It moves 128 MiB, or 4000 messages if that is less.
# shellcheck disable=SC2034
bandwidth() {
	local messages=$((128 * MiB / $3 < 4000 ? 128 * MiB / $3 : 4000)) row
	perftest "$1" "ib_$2_bw" --size "$3" --iters $messages --noPeak --report_gbits "${@:4}"
	# The rate of messages has the most digits.
	read -r kmps gbps < <(awk "BEGIN { printf \"%.3f %.4f\n\", ${row[4]} * 1000, ${row[4]} * $3 * 8 / 1000 }")
}

# latency TRANSPORT read|send BYTES: sets `median_us` and `tail_us`, the 99th percentile.
# shellcheck disable=SC2034
latency() {
	local row
	perftest "$1" "ib_$2_lat" --size "$3" --iters 1000
	median_us=${row[4]} tail_us=${row[7]}
}

# recorded "PERF_OPTION..." COMMAND...: leaves samples of the kernel's work in /tmp/perf.data.
# perf starts `cat` once it records, and stops when that ends. Waiting for an echo takes no time
# limit, which this clock could leap past while perf is still loading.
recorded() {
	local recorder input options
	read -ra options <<<"$1"
	coproc perf record -q -a -e cpu-clock:k "${options[@]}" -B -N --no-bpf-event -o /tmp/perf.data -- cat
	recorder=$! input=${COPROC[1]}
	echo >&"$input"
	read -ru "${COPROC[0]}" || fail "perf did not start"
	"${@:2}"
	exec {input}>&-
	wait $recorder || fail "perf failed"
}

# encapsulate: on cables, h1 and h2 then send each other SRv6, with no switch to pay for.
encapsulate() {
	on h1 mrcctl route add mrc1 "$(address h2)/128" srv6 fcbb:bb00:p001:p8uu:p002:pchh:: uplinks 4
	on h2 mrcctl route add mrc2 "$(address h1)/128" srv6 fcbb:bb00:p002:p8uu:p001:pchh:: uplinks 4
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# With `# lab: peer=`, h2 is in a second guest. ../guest/peer is the other side.

mkdir -p "$RESULTS/peer"

# start_there COMMAND...: a program, or a function of the library. Sets `request`, its file.
start_there() {
	request=$RESULTS/peer/$EPOCHREALTIME-$BASHPID
	{
		echo "source ${LAB@Q}/scenario.sh"
		declare -p FABRIC HOSTS PLANES SPINES NEXT_HOP 2>/dev/null || true
		echo "${*@Q} || exit"
	} >"$request"
	# Creating a file takes 9p several steps, and fails if the peer takes it away between them.
	mv "$request" "$request.waiting"
}

# there COMMAND...: the same, with its output and its status. It gets no input.
there() {
	local request
	start_there "$@"
	until [[ -s $request.status ]]; do
		sleep 0.05
	done
	cat "$request.out"
	[[ ! -s $request.err ]] || cat "$request.err" >&2
	return "$(<"$request.status")"
}

# These take a node first, and run in the guest that has it.
for function in on listening gid_index add_device tc_batch dropped await_carriers; do
	eval "here_$(declare -f $function)"
	eval "$function() { if [[ \$1 == h2 ]]; then there $function \"\$@\"; else here_$function \"\$@\"; fi; }"
done

# The peer's wiring is kept for after a reboot.
eval "here_$(declare -f set_up_node)"
set_up_node() {
	[[ $1 == h2 ]] || { here_set_up_node "$@" && return; }
	PEER_WIRING=("$@")
	wire_peer
}

wire_peer() {
	there new_host h2
	there set_up_node "${PEER_WIRING[@]}"
}

# reset_peer: as its reset button does. Later requests wait until it has booted.
reset_peer() {
	local boot_id=/proc/sys/kernel/random/boot_id before
	before=$(there cat $boot_id)
	tell_qemu peer system_reset
	expect "the peer's boot id" "$(there cat $boot_id)" != "$before"
}

# stream_between_guests WRITER FROM TARGET TO OPTION...
stream_between_guests() {
	local folder request status=0
	folder=$(mktemp -d "$RESULTS/meeting.XXXXXX")
	if [[ $3 == h2 ]]; then
		start_there mrc-stream "$folder" "$4" "${@:5}"
	else
		mrc-stream "$folder" "$4" "${@:5}" &
	fi
	on "$1" mrc-stream "$2" "$folder" "${@:5}" || status=$?
	rm -r "$folder"
	return $status
}

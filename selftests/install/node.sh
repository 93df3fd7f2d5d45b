# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What an operator does on a node that has mrc installed, in two boots. The ports ens16 and ens17
# are cabled to ens18 and ens19, which a namespace takes to play the peer.
REPO=/opt/lab
# shellcheck source=selftests/lab/library/checks.sh
source $REPO/checks.sh
set -Eeuo pipefail
trap 'fail "status $? from: $BASH_COMMAND"' ERR
trap 'exit 1' USR1

CONFIG=/etc/mrc/mrc0.conf

is_loaded() {
	[[ -e /sys/module/$1/initstate ]]
}

# The third plane is a veth pair, which stands for a port that comes late.
add_late_port() {
	ip netns add peer
	ip link add late mtu 9000 type veth peer name late netns peer mtu 9000
}

# bring_up "IP_OPTION..." PORT...
bring_up() {
	local options
	read -ra options <<<"$1"
	printf 'link set %s mtu 9000 up\n' "${@:2}" | ip "${options[@]}" -batch -
}

first_boot() {
	step "With no file in /etc/mrc, the unit does nothing"
	wait_for "it has run" systemctl --quiet is-active mrc
	expect_failure "the module is not loaded" is_loaded mrc

	step "mrcctl loads the module, and the module what it needs"
	mrcctl dev add mrc0
	for module in mrc ib_uverbs rdma_ucm; do
		is_loaded $module || fail "$module is not loaded"
	done
	expect "modinfo's version is mrcctl's" "mrcctl $(modinfo -F version mrc)" = "$(mrcctl --version)"

	step "A device is set up by hand, and saved"
	add_late_port
	for port in ens16 ens17 late; do
		mrcctl plane add mrc0 $port
	done
	ip address add 10.0.0.1/24 dev mrc0
	ip link set mrc0 up
	mrcctl config show | tee $CONFIG
}

make_peer() {
	printf 'link set %s netns peer\n' ens18 ens19 | ip -batch -
	bring_up "-netns peer" ens18 ens19 late
	sed 's/mrc0/mrc1/; s/ens16/ens18/; s/ens17/ens19/; s/10.0.0.1/10.0.0.2/' $CONFIG |
		ip netns exec peer mrcctl config apply -
}

# write_bw NAMESPACE|"" DEVICE ARGUMENT...: as an ordinary user, on the GID that doctor names.
write_bw() {
	local there=(${1:+ip netns exec "$1"}) gid
	gid=$({ "${there[@]}" mrcctl -j doctor || true; } | jq -e '.gids[0].gid_index')
	"${there[@]}" chrt -i 0 runuser -u student -- ib_write_bw -F -d "$2" -x "$gid" -t 16 "${@:3}"
}

peer_listens() {
	[[ $(ss -N peer -Hltn) ]]
}

# start_writes PERFTEST_OPTION...
start_writes() {
	{ write_bw peer mrc1 "$@" >/dev/null || exit; } &
	server=$!
	poll peer_listens
	{ write_bw "" mrc0 "$@" 10.0.0.2 >/run/client.log || exit; } &
	client=$!
}

reading() {
	mrcctl -j "$1" show | jq -c "$2"
}

keeps_writing() {
	local sent='.[0].counters.data_sent'
	wait_for "$1" reads -gt $(($(reading dev "$sent") + 200)) reading dev "$sent"
}

# Debian 13 filters by reverse path, so Linux itself ignores ARP on a port without an address.
expect_default_sysctls() {
	local filter
	filter=$(($(cut -d . -f 1 /etc/debian_version) >= 13 ? 2 : 0))
	expect "rp_filter of a port" "$(sysctl -n net.ipv4.conf.ens16.rp_filter)" = $filter
	expect "and of the peer's" "$(ip netns exec peer sysctl -n net.ipv4.conf.ens18.rp_filter)" = $filter
}

second_boot() {
	step "The unit waits for the last port, and then makes the device"
	wait_for "it waits" pgrep -x mrcctl
	expect_failure "it has made nothing yet" test -e /sys/class/net/mrc0
	add_late_port
	wait_for "it is done" systemctl --quiet is-active mrc
	bring_up "" ens16 ens17 late
	make_peer
	expect_default_sysctls
	wait_for "the peer answers" ping -q -c 1 10.0.0.2
	wait_for "doctor finds no fault" mrcctl doctor

	step "ib_write_bw, as an ordinary user"
	# Or the veth port, which is far faster than an emulated one, would carry nearly all.
	mrcctl dev set mrc0 equal-turns on
	start_writes -n 200
	wait $client
	wait $server
	expect_text "it finished" "$(</run/client.log)" ' 65536 +200 +[0-9.]+ +[0-9.]+'
	expect "planes that carried a megabyte" \
		"$(reading plane 'map(select(.counters.tx_bytes > 1e6)) | length')" = 3

	step "Reloads under a running queue pair"
	start_writes -D 600
	keeps_writing "it writes"
	local connection='map(select(.type == "rc") | [.qpn, .state])' before
	before=$(reading qp "$connection")
	sed -i 's/burst 8/burst 2/' $CONFIG
	systemctl reload mrc
	expect "the new burst" "$(reading dev '.[0].burst')" = 2
	echo nonsense >>$CONFIG
	expect_failure "a bad file fails the reload" systemctl reload mrc
	wait_for "and the journal says why" journalctl -q -b -u mrc --grep "mrc0.conf: line [0-9]+: "
	sed -i '$d' $CONFIG
	systemctl restart mrc
	keeps_writing "it still writes"
	expect "on the same queue pair" "$(reading qp "$connection")" = "$before"
}

poll test -e /sys/class/net/ens16 -a -e /sys/class/net/ens17 -a -e /sys/class/net/ens18 \
	-a -e /sys/class/net/ens19 || fail "udev has not named the ports"
"${STAGE}_boot"
touch $REPO/passed
sync

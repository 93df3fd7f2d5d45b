#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=300
# Containers on two hosts, made by podman and crun from our CDI file and CNI configuration, go on
# writing while a plane dies. As under Kubernetes, the network comes first, and then the container.
source "$LAB/scenario.sh"

WORK=/tmp/podman
rm -rf $WORK
mkdir -p $WORK/root/{dev,etc,proc,run,sys,tmp,usr}
cp -a /bin /lib /lib64 /etc/libibverbs.d $WORK/root/
mv $WORK/root/libibverbs.d $WORK/root/etc/
cp "$BUILD/bin/mrcctl" $WORK/root/
cat >$WORK/containers.conf <<END
[containers]
keyring = false
default_sysctls = []
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
tmp_dir = "$WORK/tmp"
[network]
network_config_dir = "$WORK/networks"
END
export CONTAINERS_CONF=$WORK/containers.conf
mount -t cgroup2 none /sys/fs/cgroup
mount -t tmpfs none /var/lib
trap 'umount -l /sys/fs/cgroup /var/lib; rm -rf /run/cdi' EXIT

# cni ADD|DEL POD PLUGIN: the shipped configuration, with this host's device and range.
# shellcheck disable=SC2016
cni() {
	gojq --arg type "$3" --arg host "${2:3:1}" '{cniVersion, name} + .plugins[0] | .type = $type |
		.master = "mrc" + $host | .ipam.dataDir = "'$WORK'/ipam" + $host |
		.ipam.ranges[0][0][] |= sub("129"; 128 + ($host | tonumber) | tostring)' \
		packaging/containers/mrc.conflist |
		on "h${2:3:1}" env CNI_COMMAND="$1" CNI_CONTAINERID="$2" CNI_NETNS="/run/netns/$2" \
			CNI_IFNAME=net1 CNI_PATH=/usr/lib/cni "/usr/lib/cni/$3"
}

# contain POD COMMAND...: as nobody, with no capability, and only the files that CDI brings.
contain() {
	chrt -i 0 podman --root $WORK/storage --runroot $WORK/run --storage-driver vfs --runtime crun \
		run --rm --cgroups disabled --network "ns:/run/netns/$1" --no-hosts --dns none \
		--user 65534:65534 --cap-drop all --security-opt seccomp=unconfined \
		--security-opt apparmor=unconfined --ulimit memlock=-1:-1 --ulimit nofile=1024:1024 \
		--ulimit nproc=1024:1024 --device "mrc.local/rdma=mrc${1:3:1}" --volume /usr:/usr:ro \
		--rootfs $WORK/root "${@:2}"
}

fabric_for_pods srv6 planes=2
set_everywhere equal-turns on
for host in h1 h2; do
	on $host mrcctl cdi to /run/cdi/$host.json
done
ip netns add pod11
ip netns add pod21
holds "macvlan" "$(cni ADD pod11 macvlan)" '.ips[0].address == "10.0.129.1/16"'
holds "ipvlan" "$(cni ADD pod21 ipvlan)" '.ips[0].address == "10.0.130.1/16"'

step "doctor in a container"
answer=$(contain pod11 /mrcctl doctor)
expect_text "its settings" "$answer" "10.0.129.1 as GID $(pod_gid pod11 4).*This node is healthy"

step "ib_write_bw, while a plane dies"
{ contain pod21 ib_write_bw -d mrc2 -R -F -D 8 >"$RESULTS/server.log" 2>&1 || exit; } &
server=$!
PATIENCE=120 await_server listening_on_rdma_cm pod21
mark_ports h1
{ contain pod11 ib_write_bw -d mrc1 -x "$(pod_gid pod11 4)" -R -F -D 8 10.0.130.1 \
	>"$RESULTS/client.log" 2>&1 || exit; } &
client=$!
has_written() {
	sent_since_mark h1
	((sent[0] > 500000 && sent[1] > 500000))
}
PATIENCE=120 wait_for "both planes carry its writes" has_written
silence_plane 0
wait $client || fail "the client: $(<"$RESULTS/client.log")"
wait $server || fail "the server: $(<"$RESULTS/server.log")"
expect_text "it ran to its end" "$(<"$RESULTS/client.log")" $'\n 65536 +[0-9]+'
expect "packets that the dead plane swallowed" "$(dropped h2)" -gt 0
expect "queue pairs that failed" "$(counter h1 qp_errors)" = 0

cni DEL pod11 macvlan
expect_failure "the pod's link is gone" ip -netns pod11 link show net1

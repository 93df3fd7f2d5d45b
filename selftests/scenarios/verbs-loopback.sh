# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=180
# Every operation within one host, whose only plane is down.
source "$LAB/../verbs/scenario.sh"

fabric cables planes=1

step "What another processor sees while a packet is placed"
verbs_test "[processors]"

ip -netns h1 link set eth1 down
step "Verbs"
verbs_test second=h1 "[loopback],[mixed],[read],[atomic],[window],[srq],[events],[uc],[ud],[nccl]"

step "Two processes, through rdma_cm"
rpings h1 h1 6
rpings h1 h1 4

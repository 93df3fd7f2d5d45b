# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=240
# UCX on its rc_verbs transport: by itself, and under the tag-matching layer that MPI uses.
source "$LAB/../verbs/scenario.sh"

export UCX_TLS=rc_verbs,ud_verbs

# measures OPTION...: DEVICE in an option stands for the host's own.
measures() {
	UCX_NET_DEVICES=mrc2:1 start_server h2 ucx_perftest -n 20 -w 2 -f "${@/DEVICE/mrc2:1}"
	await_server listening h2 13337
	UCX_NET_DEVICES=mrc1:1 run_client h1 ucx_perftest "$(address h2 4)" -n 20 -w 2 -f \
		"${@/DEVICE/mrc1:1}"
	expect_text "ucx_perftest $*" "$output" ' 20 +[0-9]+\.[0-9]+'
}

fabric srv6 planes=4
measures -d DEVICE -x rc_verbs -t am_lat
measures -d DEVICE -x rc_verbs -t put_bw -D zcopy -s 65536
measures -d DEVICE -x rc_verbs -t get -D zcopy -s 65536
measures -d DEVICE -x rc_verbs -t fadd -s 8
measures -t tag_bw -s 262144
expect_clean_run

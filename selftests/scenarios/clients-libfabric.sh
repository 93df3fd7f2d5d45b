# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=180
# libfabric's verbs provider: connected endpoints, and reliable datagrams layered on them.
source "$LAB/../verbs/scenario.sh"

# pingpongs OPTION...: with the data checked.
pingpongs() {
	start_server h2 fi_pingpong -p verbs -d mrc2 -c -I 10 "$@"
	await_server listening h2 47592
	run_client h1 fi_pingpong -p verbs -d mrc1 -c -I 10 "$@" "$(address h2 4)"
	expect_text "fi_pingpong $*" "$output" $'\n''[0-9]+[km]? +10 +=10 '
}

fabric srv6 planes=4
pingpongs -e msg -S 64
pingpongs -e msg -S 65536
pingpongs -e rdm -S 262144
expect_clean_run

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=180
# Queues that outlast every timeout neither fail a queue pair nor bring a storm of probes. The clock
# counts instructions, because the queue pairs give up after half a second.
source "$LAB/scenario.sh"

# One processor does the work of all hosts, and under the debug kernel too slowly for more.
CROWD=16
[[ $LAB_KERNEL != debug ]] || CROWD=6
PACKETS=$((8 * (CROWD - 1)))

crowd $CROWD
all_to_all
expect "path probes from h1, for its $PACKETS data packets" \
	"$(counter h1 path_probes_sent)" -le $((3 * PACKETS))
wait_for "all of h1's paths are good" reads -eq 0 unhealthy_paths h1

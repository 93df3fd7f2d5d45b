#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=180
# Queues that outlast every timeout neither fail a queue pair nor bring a storm of probes. The clock
# counts instructions, because the queue pairs give up after half a second.
source "$LAB/scenario.sh"

crowd 16
all_to_all
expect "path probes from h1, for its 120 data packets" "$(counter h1 path_probes_sent)" -le 360
wait_for "all of h1's paths are good" reads -eq 0 unhealthy_paths h1

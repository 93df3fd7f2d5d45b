#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab: icount timeout=300
# A route that no peer uses takes little memory.
source "$LAB/scenario.sh"

ROUTES=5000
MOST_BYTES=1024
# KASAN and kmemleak add their own to each object.
[[ $LAB_KERNEL != debug ]] || MOST_BYTES=2048

fabric cables
expect "bytes of the kernel's for each of $ROUTES routes" \
	"$(on h1 mrc-scale mrc1:1 mrc2:1 routes $ROUTES | gojq ".kernel_bytes / $ROUTES | floor")" -lt $MOST_BYTES

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module's CRC, alone and with a copy, agrees with the kernel's at every size and alignment.
# An emulated processor has only the narrowest vectors. For the rest see ../crc, or run this script
# by ../lab/native/run.
source "$LAB/scenario.sh"

PARAMETERS=/sys/module/lab_crc/parameters
SIZES=4208

has() {
	local flag
	for flag; do
		grep -qw "$flag" /proc/cpuinfo || return
	done
}

methods=1
! has pclmulqdq || methods=2
! has vpclmulqdq avx2 || methods=3
! has vpclmulqdq avx512f avx512_bf16 || methods=4

# Under emulation, all 64 at every size would take minutes.
alignments=64
[[ $LAB_CLOCK != emulated ]] || alignments=2

step "Every size, from $alignments of the 64 alignments and up to an unmapped page"
insmod "$BUILD/lab-$LAB_KERNEL/lab_crc.ko" alignments=$alignments || fail "$(dmesg | grep lab_crc:)"
tried=$(<$PARAMETERS/methods) cases=$(<$PARAMETERS/cases)
rmmod lab_crc
expect "methods tried" "$tried" = $methods
expect "methods of the module's own" $((tried - 1)) -ge 1
expect "cases that each passed" "$cases" = $((SIZES * (alignments + 1)))

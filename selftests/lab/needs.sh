# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a script asks of its guest, in its "# lab:" line.

# The command line's choices, which outrank the scripts'.
declare -A forced=([cpus]=${MRC_CPUS:-}) needs

name_of() {
	basename "$1" .sh
}

# read_needs SCRIPT KERNEL: fills `needs`. Scripts with the same needs[machine] can share a boot.
read_needs() {
	local need header
	needs=([cpus]=1 [timeout]=120 [icount]="" [no-module]="" [nics]="" [iommu]="" [peer]="")
	read -ra header < <(sed -n 's/^# lab: //p' "$1") || true
	for need in "${header[@]}"; do
		case $need in
		cpus=* | timeout=* | nics=* | peer=today | peer=released) needs[${need%%=*}]=${need#*=} ;;
		icount | no-module | iommu) needs[$need]=yes ;;
		*) die "$1: unknown need '$need': Documentation/lab.md lists them" ;;
		esac
	done
	for need in "${!forced[@]}"; do
		needs[$need]=${forced[$need]:-${needs[$need]}}
	done
	for need in cpus timeout; do
		[[ ${needs[$need]} =~ ^[1-9][0-9]*$ ]] || die "$need must be a positive number, not '${needs[$need]}'"
	done
	[[ ${needs[nics]} || ! ${needs[peer]}${needs[iommu]} ]] || die "$1: peer and iommu need nics"
	[[ ! ${needs[peer]} || ! ${needs[icount]} ]] || die "$1: two guests cannot count instructions"
	# The limit is only there to end a hang, and one host is twice as slow as another.
	local factor=2
	[[ $2 == [0-9]* ]] || factor=4
	[[ ${forced[timeout]:-} ]] || needs[timeout]=$((needs[timeout] * factor))

	needs[processor]=${needs[cpus]}
	[[ ! ${needs[icount]} ]] || needs[processor]=icount
	# A script may unplug its NICs.
	needs[machine]=${needs[processor]}${needs[nics]:+ for $1}
}

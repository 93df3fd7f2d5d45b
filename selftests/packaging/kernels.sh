#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The build picks MLNX_OFED's RDMA core when one is installed for the kernel, and refuses a kernel
# that will not do in one line. A copy of the stock headers stands in for MLNX_OFED's.
set -euo pipefail
# shellcheck source=selftests/lab/common.sh
source "$(dirname "$0")/../lab/common.sh"

name=${MRC_KERNEL:-6.12}
kernel=$("$LAB/kernel" "$name")
release=$(basename "$(realpath "$kernel/modules")")
headers=$(dirname "$(find -L "$kernel"/root/usr/src/*-common/include "$kernel/build/include" \
	-maxdepth 1 -name rdma -print -quit 2>/dev/null || true)")
work=$(mktemp -d "$BUILD/kernels.XXXXXX")
trap 'rm -rf "$work"' EXIT

# One file that uses the RDMA core stands for the module, which takes a minute to compile.
mkdir "$work/module"
cp -r "$REPO"/{Kbuild,VERSION,include,kernel} "$work/module/"
find "$work/module/kernel" -name '*.c' ! -name trials.c -delete
cat >"$work/module/kernel/verbs/user.c" <<'END'
#include <linux/module.h>
#include "compat/rdma.h"
void *mrc_uses = ib_register_device;
#ifdef FROM_OFED
MODULE_INFO(headers, FROM_OFED FROM_OFED_COMPAT);
#endif
MODULE_DESCRIPTION("test");
MODULE_LICENSE("GPL");
END

build() {
	"$kernel/make" -s M="$work/module" CONFIG_DEBUG_INFO_BTF_MODULES= OFA_KERNEL="$work/ofa_kernel" \
		"$@" modules
}

# expect_build "HEADERS" MODULE: where the headers and the symbol came from.
expect_build() {
	local got
	build
	got="$(modinfo -F headers "$work/module/mrc.ko") $(modinfo -F depends "$work/module/mrc.ko")"
	[[ $got == "$1 $2" ]] || die "built against '$got', not '$1 $2'"
}

# install_ofed FOLDER
install_ofed() {
	mkdir -p "$1"/include/{linux,uapi}
	cp -r "$headers/rdma" "$1/include/"
	cp -r "$headers/uapi/rdma" "$1/include/uapi/"
	echo '#define FROM_OFED "ofed"' >>"$1/include/rdma/ib_verbs.h"
	echo '#define FROM_OFED_COMPAT "+compat"' >"$1/include/linux/compat-2.6.h"
	sed -n 's|\tdrivers/infiniband/core/ib_core\t|\tofed_core\t|p' "$kernel/build/Module.symvers" \
		>"$1/Module.symvers"
}

progress "MLNX_OFED for another kernel is passed over"
install_ofed "$work/ofa_kernel/x86_64/5.4.0-other"
ln -s x86_64/5.4.0-other "$work/ofa_kernel/default"
expect_build "" ib_core

progress "MLNX_OFED for this kernel is used"
install_ofed "$work/ofa_kernel/x86_64/$release"
expect_build ofed+compat ofed_core

progress "An RDMA core that mrc does not know is refused"
sed -i 's/(\*create_cq)/(*make_cq)/' "$work/ofa_kernel/x86_64/$release/include/rdma/ib_verbs.h"
rm "$work/module/mrc_features.h"
! output=$(build 2>&1) || die "the build succeeded"
output=$(grep -vE '^(make|warning: |  The kernel was built|  You are using)' <<<"$output")
[[ $output == "mrc does not support Linux $release"*create_cq* && $output != *$'\n'* ]] ||
	die "that is not one clear line:"$'\n'"$output"
echo "$output"

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: interface.sh PREFIX
#
# Holds an installed libmrc against version 1.0.1 of OCP's API: sizes, values, names and versions.
set -euo pipefail
cd "$(dirname "$0")"

PKG_CONFIG_PATH=$(dirname "$(find "$1" -name mrc.pc)")
export PKG_CONFIG_PATH
library=$(dirname "$PKG_CONFIG_PATH")/libmrc.so
read -ra flags < <(pkg-config --cflags mrc)

# compiles COMPILER OPTION...
compiles() {
	"$@" "${flags[@]}" -fsyntax-only -Wall -Wextra -Werror layout.h
}

compiles cc -x c -std=c11 -pedantic
compiles c++ -x c++ -std=c++11 -pedantic
compiles cc -x c -DMRC_API_VER_USED=MRC_API_VER_LATEST
compiles cc -x c -DMRC_API_VER_USED=0x01000000 -DMRC_CTL_API_VER_USED=0x01000000 -DEVENT_SIZE=48
[[ $(compiles cc -x c -DMRC_API_VER_USED=0x01000002 2>&1) == *"a version that this library lacks"* ]]
[[ $(compiles cc -x c -DMRC_CTL_VENDOR_API_VER_USED=0 2>&1) == *"the oldest version"* ]]

[[ $(objdump -p "$library") =~ SONAME\ +libmrc\.so\.1$'\n' ]]
diff <(nm -D --defined-only --format=just-symbols "$library" | sort) <(sort functions.txt)
[[ $(wc -l <functions.txt) == 41 ]]

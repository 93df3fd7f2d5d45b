#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Installs a build, runs its mrcctl, and builds an outside project against its library.
# Usage: install.sh BUILD_DIR VERSION
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/prefix"
[[ $("$work/prefix/bin/mrcctl" --version) == "mrcctl $2" ]]

cat > "$work/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.20)
project(outside CXX)
find_package(mrc REQUIRED)
add_executable(outside outside.cpp)
target_link_libraries(outside mrc::control)
add_executable(ocp ocp.cpp)
target_link_libraries(ocp mrc::mrc)
END
cat > "$work/outside.cpp" <<'END'
#include <iostream>
#include <mrc/doctor.hpp>
#include <mrc/fabric.hpp>
#include <mrc/map.hpp>

int main(int argc, char**)
{
    if (argc > 1) // Links the netlink code without needing the module.
        return mrc::diagnose().healthy() ? 0 : 1;
    std::cout << mrc::to_string(mrc::PathTemplate::parse("fcbb:0:p0uu::").uplink_mask);
}
END
cat > "$work/ocp.cpp" <<'END'
#include <mrc.h>

int main()
{
    uint32_t version = 0;
    mrc_query_version(&version, nullptr, nullptr, nullptr);
    return version == MRC_API_CURRENT_VERSION ? 0 : 1;
}
END
cmake -S "$work" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build "$work/build"
[[ $("$work/build/outside") == 0:0:ff:: ]]
"$work/build/ocp"

# The same with pkg-config alone.
PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name mrc-control.pc)")
export PKG_CONFIG_PATH
[[ $(pkg-config --modversion mrc-control) == "$2" ]]
read -ra flags < <(pkg-config --cflags --libs mrc-control)
c++ -std=c++20 -o "$work/plain" "$work/outside.cpp" "${flags[@]}"
[[ $("$work/plain") == 0:0:ff:: ]]

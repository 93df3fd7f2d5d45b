# SPDX-License-Identifier: GPL-2.0
# An ordinary program on Gloo's ibverbs transport, for the scenarios.
find_library(GLOO gloo REQUIRED)

add_executable(mrc-gloo-allreduce allreduce.cpp)
target_link_libraries(mrc-gloo-allreduce PRIVATE ${GLOO} PkgConfig::IBVERBS)

# SPDX-License-Identifier: GPL-2.0
add_executable(mrc-scale scale.cpp)
target_link_libraries(mrc-scale PRIVATE mrc_verbs_layer mrc::control fmt::fmt)

# SPDX-License-Identifier: GPL-2.0
# Tests that treat the module badly. The scenarios and `make soak` run them inside the lab's guest.
find_package(ZLIB REQUIRED)

add_executable(mrc-stress-test
  allocations.cpp
  forger.cpp
  limits.cpp
  netlink.cpp
  packets.cpp
  rings.cpp
  soak.cpp
  steered.cpp
  system.cpp
  teardown.cpp)
target_include_directories(mrc-stress-test PRIVATE ${PROJECT_SOURCE_DIR}/userspace/netlink)
target_link_libraries(mrc-stress-test
  PRIVATE mrc_verbs_fixture mrc_ocp_layer mrc_control mrc_proto fmt::fmt ZLIB::ZLIB)

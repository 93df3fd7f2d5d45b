# SPDX-License-Identifier: GPL-2.0
# Programs that need RDMA devices. The scenarios run them inside the lab's guest.
pkg_check_modules(IBVERBS REQUIRED IMPORTED_TARGET libibverbs)

add_library(mrc_verbs_layer STATIC
  layer/completion_queue.cpp
  layer/device.cpp
  layer/handle.cpp
  layer/queue_pair.cpp
  layer/region.cpp
  layer/work.cpp)
target_include_directories(mrc_verbs_layer PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(mrc_verbs_layer PUBLIC PkgConfig::IBVERBS)

add_executable(mrc-all-to-all all_to_all.cpp)
target_link_libraries(mrc-all-to-all PRIVATE mrc_verbs_layer)

add_executable(mrc-stream stream/main.cpp stream/meeting.cpp stream/stream.cpp)
target_link_libraries(mrc-stream PRIVATE mrc_verbs_layer CLI11::CLI11 nlohmann_json::nlohmann_json)
# The inlined option parser takes the optimiser far longer than it ever runs.
set_source_files_properties(stream/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_library(mrc_verbs_fixture STATIC tests/expect.cpp tests/fixture.cpp tests/flow.cpp tests/lab.cpp)
target_link_libraries(mrc_verbs_fixture PUBLIC mrc_verbs_layer mrc_catch_main)
# Assertions are slow to optimise, and the work on bytes is done in the layer and in libc.
target_compile_options(mrc_verbs_fixture PUBLIC -O0 -g1)

add_executable(mrc-verbs-test
  tests/attributes.cpp
  tests/crowd.cpp
  tests/events.cpp
  tests/extended.cpp
  tests/late_packets.cpp
  tests/lifetime.cpp
  tests/loopback.cpp
  tests/mixed_stream.cpp
  tests/multicast.cpp
  tests/nccl.cpp
  tests/ordering.cpp
  tests/paging.cpp
  tests/planes.cpp
  tests/rc_errors.cpp
  tests/rc_transfer.cpp
  tests/read_atomic.cpp
  tests/shared_receives.cpp
  tests/store_order.cpp
  tests/unreliable.cpp
  tests/windows.cpp)
target_link_libraries(mrc-verbs-test PRIVATE mrc_verbs_fixture)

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

add_executable(mrc-stream stream/main.cpp stream/stream.cpp)
target_link_libraries(mrc-stream PRIVATE mrc_verbs_layer CLI11::CLI11 nlohmann_json::nlohmann_json)
# The inlined option parser takes the optimiser far longer than it ever runs.
set_source_files_properties(stream/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# SPDX-License-Identifier: GPL-2.0
# A seeded packet-level model of a multi-plane fabric. Its hosts run kernel/proto/ itself.
add_library(mrc_model STATIC
  all_to_all.cpp
  clock.cpp
  cluster_experiments.cpp
  fabric.cpp
  lab_experiments.cpp
  link.cpp
  mixed_experiments.cpp
  network.cpp
  peer.cpp
  sink.cpp
  source.cpp)
target_link_libraries(mrc_model PUBLIC mrc_proto)

add_executable(mrc-model main.cpp options.cpp)
target_link_libraries(mrc-model PRIVATE mrc_model CLI11::CLI11 fmt::fmt)
# The inlined option parser takes the optimiser far longer than it ever runs.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS "-O0;-g0")

add_executable(model_tests cluster_test.cpp delivery_test.cpp lab_test.cpp)
target_link_libraries(model_tests PRIVATE mrc_model mrc_catch_main)
# Catch2's macros are slow to optimise, and the work is done in the libraries.
target_compile_options(model_tests PRIVATE -O0 -g1)

add_test(NAME model COMMAND model_tests)
set_tests_properties(model PROPERTIES LABELS host)

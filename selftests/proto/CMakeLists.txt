# SPDX-License-Identifier: GPL-2.0
# The module's own protocol sources, compiled for the host, and their unit tests.
find_package(ZLIB REQUIRED)

file(GLOB proto_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernel/proto/*.c)
add_library(mrc_proto STATIC ${proto_sources})
target_include_directories(mrc_proto PUBLIC
  ${PROJECT_SOURCE_DIR}/kernel ${PROJECT_SOURCE_DIR}/include/uapi ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(mrc_proto PUBLIC m)
# A bad shift, index or signed overflow stops the test. Trapping needs no run-time library.
target_compile_options(mrc_proto PRIVATE
  -fno-strict-aliasing -fsanitize=undefined -fsanitize-undefined-trap-on-error)

option(MRC_COVERAGE "Count the lines of kernel/proto/ that run" OFF)
if(MRC_COVERAGE)
  target_compile_options(mrc_proto PRIVATE -O0 --coverage)
  target_link_options(mrc_proto PUBLIC --coverage)
endif()

add_executable(proto_tests
  ev_test.cpp
  message_test.cpp
  nscc_test.cpp
  pacer_test.cpp
  paths_test.cpp
  ports_test.cpp
  rx_window_test.cpp
  sender_test.cpp
  tcp_sprayer_test.cpp
  turns_test.cpp
  tx_window_test.cpp
  usid_test.cpp
  wire_test.cpp)
target_link_libraries(proto_tests PRIVATE mrc_proto mrc_catch_main ZLIB::ZLIB)
target_compile_definitions(proto_tests PRIVATE
  WIRE_VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/wire-vectors.txt")
# Catch2's macros are slow to optimise, and the code under test is in the library.
target_compile_options(proto_tests PRIVATE -O0 -g1)

add_test(NAME proto COMMAND proto_tests)
set_tests_properties(proto PROPERTIES LABELS host)

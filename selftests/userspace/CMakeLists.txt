# SPDX-License-Identifier: GPL-2.0
add_executable(userspace_tests
  addresses_test.cpp
  command_line_test.cpp
  netlink_test.cpp
  views_test.cpp)
target_include_directories(userspace_tests PRIVATE ${PROJECT_SOURCE_DIR}/userspace/control)
target_link_libraries(userspace_tests PRIVATE mrc_catch_main mrcctl_parts PkgConfig::LIBNL_GENL)
# Catch2's macros are slow to optimise, and the code under test is in the libraries.
target_compile_options(userspace_tests PRIVATE -O0)

add_test(NAME userspace COMMAND userspace_tests)
add_test(NAME install
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
set_tests_properties(userspace install PROPERTIES LABELS host)

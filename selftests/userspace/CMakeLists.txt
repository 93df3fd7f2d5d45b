# SPDX-License-Identifier: GPL-2.0
add_executable(userspace_tests
  activity_test.cpp
  addresses_test.cpp
  command_line_test.cpp
  config_files_test.cpp
  config_test.cpp
  doctor_test.cpp
  fabric_test.cpp
  fields_test.cpp
  fleet_test.cpp
  netlink_test.cpp
  views_test.cpp)
target_link_libraries(userspace_tests PRIVATE mrc_catch_main mrcctl_parts PkgConfig::LIBNL_GENL)
# Catch2's macros are slow to optimise, and the code under test is in the libraries.
target_compile_options(userspace_tests PRIVATE -O0)

add_test(NAME userspace COMMAND userspace_tests)
add_test(NAME install
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
add_test(NAME alerts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/alerts.sh)
set_tests_properties(userspace install alerts PROPERTIES LABELS host)

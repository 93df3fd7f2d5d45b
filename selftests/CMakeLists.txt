# SPDX-License-Identifier: GPL-2.0
# Each folder with a CMakeLists.txt holds test programs.
file(GLOB test_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(test_list IN LISTS test_lists)
  get_filename_component(folder ${test_list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# Each script in scenarios/ is a test, which boots a guest. MRC_KERNEL and MRC_CPUS in the
# environment choose the machine.
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.sh)
foreach(scenario IN LISTS scenarios)
  get_filename_component(name ${scenario} NAME_WE)
  add_test(NAME scenario/${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/lab/run ${scenario})
  set_tests_properties(scenario/${name} PROPERTIES
    ENVIRONMENT MRC_BUILD=${CMAKE_BINARY_DIR} LABELS scenario RESOURCE_LOCK guest)
endforeach()

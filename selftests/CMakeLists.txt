# SPDX-License-Identifier: GPL-2.0
# Each folder with a CMakeLists.txt holds test programs.
file(GLOB test_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(test_list IN LISTS test_lists)
  get_filename_component(folder ${test_list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# add_scenarios(NAME ARGUMENT... [CONFIGURATIONS ...]): MRC_KERNEL, MRC_CPUS and MRC_GUESTS in the
# environment choose the guests.
function(add_scenarios name)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/lab/run ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT MRC_BUILD=${CMAKE_BINARY_DIR} RESOURCE_LOCK guest TIMEOUT 0 COST 1000)
endfunction()

# These have `make test-long`.
set(long_names
  "^(back-pressure|clients-.*|fleet|lanes|nics-(sysfs|unplug)|plane-cpus|roce-(clients|suite)|two-guests|upgrade|verbs-(incast|lossy))$")
# So have these, but CI has no time for them.
set(longest_names "^(all-to-all|listings|nics|rps-.*|verbs-lossy-bursts)$")

# The scripts are given to the lab together, so that they share boots. Under `ctest -C alone`, each
# is a test of its own too.
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.sh)
foreach(scenario IN LISTS scenarios)
  get_filename_component(name ${scenario} NAME_WE)
  add_scenarios(scenario/${name} ${scenario} CONFIGURATIONS alone)
  if(name MATCHES "${long_names}")
    list(APPEND long_scenarios ${scenario})
  elseif(name MATCHES "${longest_names}")
    list(APPEND longest_scenarios ${scenario})
  else()
    list(APPEND short_scenarios ${scenario})
  endif()
endforeach()

foreach(length short long longest)
  add_scenarios(scenarios/${length} ${${length}_scenarios})
  set_tests_properties(scenarios/${length} PROPERTIES LABELS "shared;${length}")
endforeach()

# SPDX-License-Identifier: GPL-2.0
foreach(name completion dissector manual)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh $<TARGET_FILE:mrcctl>)
  set_tests_properties(${name} PROPERTIES LABELS host)
endforeach()

add_test(NAME kernels COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernels.sh)
set_tests_properties(kernels PROPERTIES LABELS long ENVIRONMENT MRC_BUILD=${CMAKE_BINARY_DIR})

# SPDX-License-Identifier: GPL-2.0
# The module's own code for a write's last packet, run against a record of its stores and barriers.
set(source ${PROJECT_SOURCE_DIR}/kernel/queue/memory.c)
# The rest of that file needs the kernel. A part that is renamed or moved fails the compilation.
add_custom_command(OUTPUT ordered_copy.inc DEPENDS ${source} VERBATIM
  COMMAND sed -n
    -e "/^#define ORDERED_TAIL_SIZE/p"
    -e "/^struct ordered_copy {/,/^}/p"
    -e "/^static u32 store_unit(/,/^}/p"
    -e "/^static void copy_payload_in_order(/,/^}/p"
    -e "/^bool mrc_buffer_scatter_in_order(/,/^}/p"
    ${source} > ordered_copy.inc)

add_executable(barrier_tests barriers_test.cpp placement.c ordered_copy.inc)
target_include_directories(barrier_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(barrier_tests PRIVATE mrc_catch_main)
# As in the kernel, an initialiser may leave fields out.
target_compile_options(barrier_tests PRIVATE -O0 -g1 -Wno-missing-field-initializers)

add_test(NAME barriers COMMAND barrier_tests)
set_tests_properties(barriers PROPERTIES LABELS host)

# SPDX-License-Identifier: GPL-2.0
# The module's vector CRC on this machine's own processor, which has wider vectors than QEMU's.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

add_executable(crc_tests crc_test.cpp routines.c)
target_include_directories(crc_tests PRIVATE ${PROJECT_SOURCE_DIR}/kernel)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(crc_tests PRIVATE mrc_catch_main Threads::Threads ZLIB::ZLIB)
# As in the kernel: constants reach the assembly, and the compiler keeps off the vector registers.
set_source_files_properties(routines.c PROPERTIES
  COMPILE_OPTIONS "-O2;-mgeneral-regs-only;-fno-sanitize=all")

add_test(NAME crc COMMAND crc_tests)
set_tests_properties(crc PROPERTIES LABELS host)

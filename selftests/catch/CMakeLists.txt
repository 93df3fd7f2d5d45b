# SPDX-License-Identifier: GPL-2.0
# Only this folder knows whether Catch2 is version 2 or 3. Tests include its catch.hpp.
find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_LESS 2.13)
  message(FATAL_ERROR "The tests need Catch2 2.13 or later, and this is ${Catch2_VERSION}")
endif()

# Version 2's runner is slow to compile, so every test program links this one copy, unoptimised.
add_library(mrc_catch_main STATIC main.cpp)
target_include_directories(mrc_catch_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(mrc_catch_main PUBLIC MRC_CATCH_VERSION=${Catch2_VERSION_MAJOR})
target_link_libraries(mrc_catch_main PUBLIC Catch2::Catch2)
target_compile_options(mrc_catch_main PRIVATE -O0 -g0)

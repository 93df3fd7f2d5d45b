# SPDX-License-Identifier: GPL-2.0
# Catch2's runner is slow to compile, so every test program links this one copy, unoptimised.
add_library(mrc_catch_main STATIC main.cpp)
target_link_libraries(mrc_catch_main PUBLIC Catch2::Catch2)
target_compile_options(mrc_catch_main PRIVATE -O0 -g0)

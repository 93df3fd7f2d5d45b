# SPDX-License-Identifier: GPL-2.0
add_compile_options(-Wshadow -Wconversion)

add_subdirectory(control)
add_subdirectory(libmrc)
add_subdirectory(mrcctl)

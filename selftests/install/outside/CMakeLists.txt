# SPDX-License-Identifier: GPL-2.0
# A project of somebody else's, built against the installed libraries.
cmake_minimum_required(VERSION 3.20)
project(outside CXX)
find_package(mrc REQUIRED)
add_executable(control control.cpp)
target_link_libraries(control mrc::control)
add_executable(parts $<TARGET_OBJECTS:control>)
set_target_properties(parts PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(parts mrc::diagnosis mrc::fabric)
add_dependencies(parts control)
add_executable(ocp ocp.cpp)
target_link_libraries(ocp mrc::mrc)

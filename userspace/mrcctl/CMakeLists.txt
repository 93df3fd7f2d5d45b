# SPDX-License-Identifier: GPL-2.0
find_package(Threads REQUIRED)

# All but main(), so that the tests can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(mrcctl_parts STATIC ${sources})
target_include_directories(mrcctl_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(mrcctl_parts
  PUBLIC mrc::config mrc::diagnosis mrc::fabric
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::IBVERBS Threads::Threads)

# Optimising CLI11 takes most of the build's time and gains nothing on a dozen words.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(mrcctl_parts PRIVATE MRC_VERSION="${PROJECT_VERSION}")

add_executable(mrcctl main.cpp)
target_link_libraries(mrcctl PRIVATE mrcctl_parts)
install(TARGETS mrcctl)
install(FILES alerts.yml dashboard.json DESTINATION ${CMAKE_INSTALL_DATADIR}/mrc)

# SPDX-License-Identifier: GPL-2.0
set(api_version 1.0.1)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mrc SHARED ${sources})
add_library(mrc::mrc ALIAS mrc)
set_target_properties(mrc PROPERTIES
  VERSION ${api_version}
  SOVERSION 1
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libmrc.map)
target_include_directories(mrc PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(mrc PUBLIC PkgConfig::IBVERBS PRIVATE mrc::netlink ${CMAKE_DL_LIBS})
target_link_options(mrc PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libmrc.map LINKER:--no-undefined)

install(TARGETS mrc EXPORT mrc-targets COMPONENT libmrc)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT libmrc)
install_pkg_config(mrc ${api_version} "OCP's MRC application and controller API, for mrc devices"
  libibverbs COMPONENT libmrc)

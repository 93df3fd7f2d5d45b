# SPDX-License-Identifier: GPL-2.0
pkg_check_modules(LIBNL_GENL REQUIRED IMPORTED_TARGET GLOBAL libnl-genl-3.0)

add_library(mrc_control
  address.cpp
  control.cpp
  decode.cpp
  message.cpp
  objects.cpp
  path_template.cpp
  reply.cpp
  socket.cpp)
add_library(mrc::control ALIAS mrc_control)
set_target_properties(mrc_control PROPERTIES
  OUTPUT_NAME mrc-control
  EXPORT_NAME control
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_features(mrc_control PUBLIC cxx_std_20)
target_include_directories(mrc_control PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/uapi>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(mrc_control PRIVATE PkgConfig::LIBNL_GENL fmt::fmt)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/mrc)
install(TARGETS mrc_control EXPORT mrc-targets)
install(DIRECTORY include/mrc TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/include/uapi/mrc_netlink.h TYPE INCLUDE)
install(EXPORT mrc-targets NAMESPACE mrc:: DESTINATION ${package_dir})
install(FILES mrc-config.cmake DESTINATION ${package_dir})

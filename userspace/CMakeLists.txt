# SPDX-License-Identifier: GPL-2.0
add_compile_options(-Wshadow -Wconversion)

pkg_check_modules(LIBNL_GENL REQUIRED IMPORTED_TARGET GLOBAL libnl-genl-3.0)
pkg_check_modules(LIBNL_ROUTE REQUIRED IMPORTED_TARGET GLOBAL libnl-route-3.0)
pkg_check_modules(IBVERBS REQUIRED IMPORTED_TARGET GLOBAL libibverbs)

# Further arguments go to install().
function(install_pkg_config library version description requires)
  # Relative to itself, so that it survives `cmake --install --prefix`.
  file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${library}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${ARGN})
endfunction()

# Makes libmrc-NAME from the folder NAME, whose include/ has the public headers. Programs know it
# as mrc::NAME in CMake, and as mrc-NAME in pkg-config.
function(add_mrc_library name description)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "USES;PACKAGES")
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(mrc_${name} ${sources})
  add_library(mrc::${name} ALIAS mrc_${name})
  set_target_properties(mrc_${name} PROPERTIES
    OUTPUT_NAME mrc-${name}
    EXPORT_NAME ${name}
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR})
  target_compile_features(mrc_${name} PUBLIC cxx_std_20)
  target_include_directories(mrc_${name} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/uapi>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/include)
    target_include_directories(mrc_${name} PUBLIC
      $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${name}/include>)
    install(DIRECTORY ${name}/include/ TYPE INCLUDE)
  endif()

  target_link_libraries(mrc_${name} PRIVATE fmt::fmt)
  set(requires fmt)
  foreach(used IN LISTS arg_USES)
    target_link_libraries(mrc_${name} PUBLIC mrc_${used})
    string(APPEND requires " mrc-${used}")
  endforeach()
  foreach(package IN LISTS arg_PACKAGES)
    target_link_libraries(mrc_${name} PRIVATE PkgConfig::${package})
    string(APPEND requires " ${${package}_MODULE_NAME}")
  endforeach()
  install(TARGETS mrc_${name} EXPORT mrc-targets)
  install_pkg_config(mrc-${name} ${PROJECT_VERSION} "${description}" "${requires}")
endfunction()

add_mrc_library(netlink "List and change what the mrc module holds" PACKAGES LIBNL_GENL)
add_mrc_library(interfaces "Linux's links and addresses" USES netlink PACKAGES LIBNL_ROUTE)
add_mrc_library(text "The words of mrc's commands and files" USES netlink)
add_mrc_library(monitoring "Rates, summaries and metrics of mrc devices" USES netlink)
add_mrc_library(config "Configuration files of mrc devices" USES interfaces text)
add_mrc_library(fabric "Plan a two-tier SRv6 fabric" USES config)
add_mrc_library(diagnosis "Find the faults of an mrc node and its fabric"
  USES interfaces monitoring text PACKAGES IBVERBS)

# All of them in one archive, so that -lmrc-control alone gives a program everything.
add_mrc_library(control "Configure, watch and diagnose mrc devices from C++20"
  PACKAGES IBVERBS LIBNL_GENL LIBNL_ROUTE)
foreach(part netlink interfaces text monitoring config fabric diagnosis)
  add_dependencies(mrc_control mrc_${part})
  target_sources(mrc_control PRIVATE $<TARGET_OBJECTS:mrc_${part}>)
  target_include_directories(mrc_control PUBLIC
    $<BUILD_INTERFACE:$<TARGET_PROPERTY:mrc_${part},INTERFACE_INCLUDE_DIRECTORIES>>)
endforeach()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/uapi/ TYPE INCLUDE)
install(EXPORT mrc-targets NAMESPACE mrc:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/mrc)
install(FILES mrc-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/mrc)

add_subdirectory(libmrc)
add_subdirectory(mrcctl)

# SPDX-License-Identifier: GPL-2.0
# find_package(mrc) gives mrc::mrc, which is libmrc, and the C++ libraries, such as mrc::control.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(PkgConfig)
pkg_check_modules(LIBNL_GENL REQUIRED QUIET IMPORTED_TARGET libnl-genl-3.0)
pkg_check_modules(LIBNL_ROUTE REQUIRED QUIET IMPORTED_TARGET libnl-route-3.0)
pkg_check_modules(IBVERBS REQUIRED QUIET IMPORTED_TARGET libibverbs)
include(${CMAKE_CURRENT_LIST_DIR}/mrc-targets.cmake)

# SPDX-License-Identifier: GPL-2.0
# An ordinary MPI program, for the scenarios and the demo. It uses MPI's C interface.
pkg_check_modules(OPEN_MPI REQUIRED IMPORTED_TARGET ompi-c)

add_executable(mrc-allreduce allreduce.cpp)
target_compile_definitions(mrc-allreduce PRIVATE OMPI_SKIP_MPICXX)
target_link_libraries(mrc-allreduce PRIVATE PkgConfig::OPEN_MPI)

# SPDX-License-Identifier: GPL-2.0
# libFuzzer targets. They need clang, so ./run gives them a build folder of their own.
option(MRC_FUZZ "Build the fuzzers, with clang's sanitizers" OFF)

set(userspace ${PROJECT_SOURCE_DIR}/userspace)
file(GLOB proto_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernel/proto/*.c)
file(GLOB text_sources CONFIGURE_DEPENDS ${userspace}/text/*.cpp ${userspace}/fabric/*.cpp)

# Instrumented code is slow to compile, so this has the parsers and not the whole library.
add_library(mrc_fuzzed STATIC EXCLUDE_FROM_ALL
  ${proto_sources}
  ${text_sources}
  ${userspace}/config/check.cpp
  ${userspace}/config/doubts.cpp
  ${userspace}/config/file.cpp
  ${userspace}/config/lines.cpp
  ${userspace}/mrcctl/fleet/configs.cpp
  ${userspace}/mrcctl/fleet/inventory.cpp
  ${userspace}/mrcctl/new_file.cpp
  ${userspace}/netlink/address.cpp
  ${userspace}/netlink/cpus.cpp
  ${userspace}/netlink/limits.cpp
  ${userspace}/netlink/objects.cpp
  ${userspace}/netlink/path_template.cpp
  ${userspace}/netlink/settings.cpp)
target_include_directories(mrc_fuzzed PUBLIC
  $<TARGET_PROPERTY:mrcctl_parts,INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:mrc_proto,INCLUDE_DIRECTORIES>)
target_link_libraries(mrc_fuzzed PUBLIC fmt::fmt)
if(MRC_FUZZ)
  target_compile_options(mrc_fuzzed PUBLIC -O1 -g1 -fno-strict-aliasing
    -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  target_link_options(mrc_fuzzed PUBLIC -fsanitize=fuzzer,address,undefined)
endif()

# Other builds never make these, but tell the linter how they are compiled.
add_custom_target(fuzzers)
foreach(name config inventory path_template protocol wire)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(fuzz-${name} PRIVATE mrc_fuzzed)
  add_dependencies(fuzzers fuzz-${name})
endforeach()

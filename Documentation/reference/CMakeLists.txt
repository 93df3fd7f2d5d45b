# SPDX-License-Identifier: GPL-2.0
# The target `reference` brings the generated parts of these pages up to date.
set(pages mrcctl.md man/mrcctl.8 man/mrc.conf.5)
list(TRANSFORM pages PREPEND ${PROJECT_SOURCE_DIR}/Documentation/)

add_executable(mrc-reference main.cpp markup.cpp parts.cpp)
target_link_libraries(mrc-reference PRIVATE mrcctl_parts fmt::fmt)
add_custom_target(reference COMMAND mrc-reference write ${pages})

add_test(NAME reference COMMAND mrc-reference check ${pages})
set_tests_properties(reference PROPERTIES LABELS host)

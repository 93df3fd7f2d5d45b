# SPDX-License-Identifier: GPL-2.0
# What is installed beside the programs.
set(MRC_SYSTEMD_DIR lib/systemd/system CACHE STRING "Where the systemd unit is installed")

configure_file(mrc.service.in mrc.service @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/mrc.service DESTINATION ${MRC_SYSTEMD_DIR})
install(FILES completion.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME mrcctl)
install(FILES wireshark/mrc.lua DESTINATION ${CMAKE_INSTALL_DATADIR}/mrc)

foreach(page mrc.conf.5 mrc.7 mrcctl.8)
  string(REGEX MATCH ".$" section ${page})
  install(FILES ${PROJECT_SOURCE_DIR}/Documentation/man/${page}
    DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/Documentation/ TYPE DOC
  PATTERN man EXCLUDE PATTERN reference EXCLUDE)

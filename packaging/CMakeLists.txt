# SPDX-License-Identifier: GPL-2.0
# What is installed beside the programs.
set(MRC_SYSTEMD_DIR lib/systemd/system CACHE STRING "Where the systemd units are installed")

foreach(unit mrc.service mrc-metrics.service)
  configure_file(${unit}.in ${unit} @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${unit} DESTINATION ${MRC_SYSTEMD_DIR})
endforeach()
install(FILES mrc-metrics.timer DESTINATION ${MRC_SYSTEMD_DIR})
install(DIRECTORY containers DESTINATION ${CMAKE_INSTALL_DATADIR}/mrc)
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

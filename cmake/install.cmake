# Two components, and a .deb for each: the program, and the library for find_package(ensig).
include(CMakePackageConfigHelpers)

install(TARGETS ensig COMPONENT program)
install(
  CODE "execute_process(COMMAND $<TARGET_FILE:ensig> --man OUTPUT_FILE ${PROJECT_BINARY_DIR}/ensig.1
                        COMMAND_ERROR_IS_FATAL ANY)
        execute_process(COMMAND $<TARGET_FILE:ensig> --completion
                        OUTPUT_FILE ${PROJECT_BINARY_DIR}/ensig.bash COMMAND_ERROR_IS_FATAL ANY)"
  COMPONENT program)
install(FILES ${PROJECT_BINARY_DIR}/ensig.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES ${PROJECT_BINARY_DIR}/ensig.bash RENAME ensig
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT program)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(DIRECTORY proto/ensig DESTINATION ${CMAKE_INSTALL_DATADIR}/ensig/proto COMPONENT program)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ensig)
set_target_properties(ensig_library PROPERTIES EXPORT_NAME ensig)
set_target_properties(ensig_messages PROPERTIES EXPORT_NAME messages)
install(TARGETS ensig_library ensig_messages EXPORT ensig COMPONENT dev
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ensig ${PROJECT_BINARY_DIR}/proto/ensig TYPE INCLUDE COMPONENT dev
        FILES_MATCHING PATTERN "*.h" PATTERN "*.grpc.pb.h" EXCLUDE)
install(EXPORT ensig NAMESPACE ensig:: FILE ensig-targets.cmake DESTINATION ${config_dir} COMPONENT dev)
write_basic_package_version_file(ensig-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/ensig-config.cmake ${PROJECT_BINARY_DIR}/ensig-config-version.cmake
        DESTINATION ${config_dir} COMPONENT dev)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The ensig developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds the short DNA motifs that mark enhancers")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME ensig)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The command and its gRPC service.")
set(CPACK_DEBIAN_DEV_PACKAGE_NAME libensig-dev)
set(CPACK_DEBIAN_DEV_DESCRIPTION "The C++ library.")
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS
    "libabsl-dev, libfmt-dev, libhts-dev, libhwy-dev, libprotobuf-dev, libxxhash-dev, pkg-config")
include(CPack)

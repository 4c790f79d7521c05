include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS sheaf)
install(TARGETS sheaf_engine sheaf_formats sheaf_testing sheaf_cli EXPORT sheaf
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY engine/include/ formats/include/ apps/testing/include/ apps/include/ TYPE INCLUDE)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/sheaf)
install(EXPORT sheaf NAMESPACE sheaf:: FILE targets.cmake DESTINATION ${package_directory})
write_basic_package_version_file(sheaf-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/sheaf-config.cmake cmake/dependencies.cmake
              ${PROJECT_BINARY_DIR}/sheaf-config-version.cmake
        DESTINATION ${package_directory})

install(FILES ${PROJECT_BINARY_DIR}/sheaf.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES apps/cli/completion.bash RENAME sheaf
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs formats/schemas/ apps/examples/java apps/examples/starter TYPE DOC)

# The program's libraries are found from the binary. Building a job needs their -dev packages.
file(STRINGS tools/build-packages.txt build_packages)
list(JOIN build_packages ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS default-jre-headless)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sheaf project")
set(CPACK_PACKAGE_DESCRIPTION "It gives each directory to one map task, and turns Java records into Hadoop MapFiles.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)

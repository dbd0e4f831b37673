include(CMakePackageConfigHelpers)

install(TARGETS tolk tolk-engine)
install(TARGETS tolk_library EXPORT tolk FILE_SET HEADERS)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/tolk)
install(DIRECTORY data/sample DESTINATION ${CMAKE_INSTALL_DATADIR}/tolk/data)
install(PROGRAMS ${user_scripts} DESTINATION ${CMAKE_INSTALL_DATADIR}/tolk/scripts)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tolk)
install(EXPORT tolk NAMESPACE tolk:: FILE tolkConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(tolkConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tolkConfigVersion.cmake DESTINATION ${package_folder})

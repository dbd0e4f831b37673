# The package is laid out like an installation, since the compiled modules find the presets as the
# programs do.
set(package ${TOLK_PYTHON_SITE}/tolk)
install(DIRECTORY src/python/tolk/ DESTINATION ${package} PATTERN __pycache__ EXCLUDE)
install(TARGETS _engine _metrics DESTINATION ${package}/lib)
install(DIRECTORY configs DESTINATION ${package}/share/tolk)
install(DIRECTORY data/sample DESTINATION ${package}/share/tolk/data)
if(SKBUILD)
  install(TARGETS tolk tolk-engine DESTINATION ${package}/bin)
  install(PROGRAMS ${user_scripts} DESTINATION ${package}/share/tolk/scripts)
endif()

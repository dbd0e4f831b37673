find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2 CONFIG REQUIRED)

# Scoring is apart, so that it does not wait for LibTorch to load.
nanobind_add_module(_engine NB_SUPPRESS_WARNINGS NOMINSIZE engine.cpp ../api/translator.cpp)
target_include_directories(_engine PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(_engine PRIVATE tolk_train)
nanobind_add_module(_metrics NB_SUPPRESS_WARNINGS NOMINSIZE metrics.cpp)
target_link_libraries(_metrics PRIVATE tolk_metrics)
tolk_target(_engine)
tolk_target(_metrics)
set_target_properties(_engine _metrics PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

cmake_minimum_required(VERSION 3.24)
project(tolk VERSION 0.1.0 LANGUAGES CXX)

# The headers of LibTorch, fmt and CLI11 take longer to compile than the code that uses them.
option(CMAKE_UNITY_BUILD "Compile the files of each folder as one" ON)
option(TOLK_WERROR "Treat compiler warnings as errors" OFF)
option(TOLK_TESTS "Define the tests (needs Catch2 3)" OFF)
option(TOLK_MODEL_ONLY "Build only ops/ and model/, which need nothing but LibTorch" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/dependencies.cmake)
# After LibTorch's package, which would ask the same standard of a CUDA compiler that we never use.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_definitions(TOLK_VERSION="${PROJECT_VERSION}" $<$<BOOL:${hwy_FOUND}>:TOLK_WITH_KERNELS>)
# The layers also make up the shared library. Programs get the same flags, to share a precompiled header.
add_compile_options(-fPIC -fvisibility=hidden)
include(GNUInstallDirs)
include(cmake/layers.cmake)

add_subdirectory(src)
if(NOT TOLK_MODEL_ONLY)
  include(cmake/install.cmake)
endif()
if(TOLK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# tolk_target(TARGET): the include path and warnings that every target shares.
function(tolk_target target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                         $<$<BOOL:${TOLK_WERROR}>:-Werror>)
endfunction()

# tolk_layer(FOLDER LIBRARY...): makes src/FOLDER the library tolk_FOLDER, which may use only the
# libraries named. Each layer's tests link that layer alone, so the linker enforces the order, as
# scripts/check-layers does for headers.
function(tolk_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  add_library(tolk_${folder} STATIC ${sources})
  tolk_target(tolk_${folder})
  target_link_libraries(tolk_${folder} PUBLIC ${ARGN})
endfunction()

# tolk_embed(TARGET NAME FILE...): lets TARGET include NAME, which lists {"file name", "its text"}.
function(tolk_embed target name)
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} text)
    cmake_path(GET file FILENAME file_name)
    string(APPEND entries "{\"${file_name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${name} CONTENT "@entries@" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# tolk_uses_torch(TARGET): links LibTorch, and shares one precompiled header of it.
function(tolk_uses_torch target)
  target_link_libraries(${target} PUBLIC torch OpenMP::OpenMP_CXX)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM tolk_torch_headers)
  endif()
endfunction()

file(CONFIGURE OUTPUT torch_headers.cpp CONTENT "")
add_library(tolk_torch_headers OBJECT ${PROJECT_BINARY_DIR}/torch_headers.cpp)
tolk_target(tolk_torch_headers)
target_link_libraries(tolk_torch_headers PUBLIC torch OpenMP::OpenMP_CXX)
target_precompile_headers(tolk_torch_headers PRIVATE ${PROJECT_SOURCE_DIR}/cmake/torch_headers.h)

# tolk_target(TARGET): the include path and warnings that every target shares.
function(tolk_target target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                         $<$<BOOL:${TOLK_WERROR}>:-Werror>)
endfunction()

# tolk_layer(FOLDER LIBRARY...): makes src/FOLDER the library tolk_FOLDER, which may use only the
# libraries named. Each layer's tests link that layer alone, so the linker enforces the order.
function(tolk_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  add_library(tolk_${folder} STATIC ${sources})
  tolk_target(tolk_${folder})
  target_link_libraries(tolk_${folder} PUBLIC ${ARGN})
endfunction()

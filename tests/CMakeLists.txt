find_package(Catch2 3 REQUIRED)
include(Catch)

add_custom_target(tests)

# tolk_tests(FOLDER LIBRARY...): one program from tests/FOLDER, linked with that layer alone.
function(tolk_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${folder}_tests EXCLUDE_FROM_ALL ${sources})
  tolk_target(${folder}_tests)
  target_include_directories(${folder}_tests PRIVATE .)
  target_link_libraries(${folder}_tests PRIVATE ${ARGN} Catch2::Catch2WithMain)
  # Optimising a test takes longer than it saves.
  target_compile_options(${folder}_tests PRIVATE -O0 -Wno-missing-field-initializers)
  set_target_properties(${folder}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(tests ${folder}_tests)
  catch_discover_tests(${folder}_tests TEST_PREFIX "${folder}: " DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 300)
endfunction()

tolk_tests(ops tolk_ops $<TARGET_NAME_IF_EXISTS:tolk_kernels>)
tolk_tests(model tolk_model)
if(TOLK_MODEL_ONLY)
  return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
tolk_target(test_support)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PRIVATE TOLK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           TOLK_PROGRAM="$<TARGET_FILE:tolk>")
target_link_libraries(test_support PUBLIC tolk_base ZLIB::ZLIB Catch2::Catch2)

foreach(layer base config text documents metrics html corpus store search translate train sweeps heads)
  tolk_tests(${layer} tolk_${layer} test_support)
endforeach()
# LibTorch has a CHECK too, and in a unity build Catch2's must be defined after it.
foreach(layer store train)
  target_compile_options(${layer}_tests PRIVATE "SHELL:-include ops/tensor.h")
endforeach()
# Under the driver's name, by which tolk asks for a GPU's generation.
if(NOT TARGET torch_cuda)
  add_library(simulated_gpu SHARED EXCLUDE_FROM_ALL simulated_gpu/device.cpp simulated_gpu/operations.cpp)
  tolk_target(simulated_gpu)
  tolk_uses_torch(simulated_gpu)
  target_include_directories(simulated_gpu PRIVATE .)
  target_compile_options(simulated_gpu PRIVATE -Wno-missing-field-initializers)
  set_target_properties(simulated_gpu PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  if(MPI_CXX_FOUND)
    target_sources(simulated_gpu PRIVATE simulated_gpu/nccl.cpp)
    target_link_libraries(simulated_gpu PRIVATE MPI::MPI_CXX)
  endif()
  tolk_tests(gpu tolk_train simulated_gpu)
endif()
tolk_tests(cli test_support nlohmann_json::nlohmann_json)
add_dependencies(cli_tests tolk tolk-engine)
set(mpirun $<$<BOOL:${MPI_CXX_FOUND}>:${MPIEXEC_EXECUTABLE}>)
target_compile_definitions(cli_tests PRIVATE TOLK_MPIRUN="${mpirun}")

foreach(name full_disk two_hosts)
  add_test(NAME "system: ${name}"
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/system/${name}.sh $<TARGET_FILE:tolk> "${mpirun}")
  set_tests_properties("system: ${name}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()

# For scripts/fuzz, which builds them with Clang.
add_custom_target(fuzzers)
foreach(name config corpus document glossary pytorch_bin safetensors tree)
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL fuzz/${name}_fuzzer.cpp)
  target_include_directories(${name}_fuzzer PRIVATE .)
  target_link_libraries(${name}_fuzzer PRIVATE tolk_store_folders -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name}_fuzzer)
endforeach()

# tolk_tool(NAME SOURCE LIBRARY...): a program that is built with the tests.
function(tolk_tool name source)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  tolk_target(${name})
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE ${ARGN})
  tolk_uses_torch(${name})
  add_dependencies(tests ${name})
endfunction()

# These show the Python tests the inside of a training run, of a model, and of a document.
tolk_tool(probe peers/probe.cpp tolk_train)
tolk_tool(logits_probe peers/logits_probe.cpp tolk_translate)
tolk_tool(document_probe peers/document_probe.cpp tolk_documents)

tolk_tool(attention_benchmark benchmarks/attention.cpp tolk_model)
find_package(dnnl QUIET)
if(dnnl_FOUND)
  tolk_tool(gemm_benchmark benchmarks/gemm.cpp tolk_model DNNL::dnnl)
endif()

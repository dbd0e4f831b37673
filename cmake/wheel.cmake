# LibTorch from the PyTorch that pip installed. Its own CMake package would ask for the CUDA toolkit
# and link the CUDA half, which tolk loads only when it is wanted.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(*u.find_spec('torch').submodule_search_locations)"
  OUTPUT_VARIABLE torch_folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_library(torch INTERFACE IMPORTED)
target_include_directories(torch INTERFACE ${torch_folder}/include ${torch_folder}/include/torch/csrc/api/include)
target_link_libraries(torch INTERFACE ${torch_folder}/lib/libtorch_cpu.so ${torch_folder}/lib/libc10.so)
add_link_options(LINKER:--allow-shlib-undefined LINKER:--as-needed)

# spdlog's own library needs a newer C++ library than the wheel may.
set(tolk_spdlog spdlog::spdlog_header_only)

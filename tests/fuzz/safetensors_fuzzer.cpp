// Any bytes as a weights file are refused, or every tensor's bytes can be read.
#include "base/error.h"
#include "fuzz/memory_file.h"
#include "store/safetensors_header.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tolk;
  try {
    SafetensorsFile file(memory_file(data, size));
    file.verify();
    for (const TensorEntry& entry : file.header.entries) {
      if (std::string(file.map(entry).bytes()).size() != entry.end - entry.begin) std::abort();
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}

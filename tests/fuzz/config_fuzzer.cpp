// Any bytes as a configuration are refused, or give one that can be written out.
#include "base/error.h"
#include "config/config.h"
#include "fuzz/memory_file.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tolk;
  // It would name files of this machine.
  if (std::string(data, data + size).find("extends") != std::string::npos) return -1;
  try {
    if (to_yaml(resolve(read_settings(memory_file(data, size)))).empty()) std::abort();
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}

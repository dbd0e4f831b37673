// Any bytes as a pytorch_model.bin are converted or refused.
#include "base/error.h"
#include "fuzz/memory_file.h"
#include "store/pytorch_bin.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tolk;
  try {
    convert_to_safetensors(memory_file(data, size), fs::absolute("converted"));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}

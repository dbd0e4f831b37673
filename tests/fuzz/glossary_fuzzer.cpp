// Any bytes as a glossary, in TSV or TBX, are read or refused.
#include "base/error.h"
#include "corpus/readers/terms.h"
#include "fuzz/memory_file.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tolk;
  try {
    read_glossary(memory_file(data, size), {{"en", "de"}});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}

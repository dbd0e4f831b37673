// Any bytes as a corpus are read or refused. The first byte chooses the format and the options.
#include <fmt/format.h>

#include <array>

#include "base/error.h"
#include "corpus/readers/pairs.h"
#include "fuzz/memory_file.h"
#include "text/unicode.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tolk;
  if (size == 0) return 0;
  const int kind = data[0] % 8;
  CorpusOptions corpus;
  (kind < 7 ? corpus.file : corpus.src) = memory_file(data + 1, size - 1);
  corpus.tgt = corpus.src;
  corpus.format = static_cast<CorpusFormat>(kind % 7);
  corpus.columns = std::array{"", "2,1", "a,b"}.at(data[0] / 8 % 3);
  try {
    read_pairs(corpus, {{"en", "de"}, data[0] / 24 % 2 == 0 ? "" : "cp1252"},
               [](const RawPair& pair) {
                 if (pair.flaw == Flaw::none && !is_valid_utf8(pair.source + pair.target))
                   std::abort();
                 const std::string line = normalize(pair.source);
                 if (line.find('\n') != std::string::npos || !is_valid_utf8(line)) std::abort();
               });
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}

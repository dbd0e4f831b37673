#include "corpus/source_index.h"

#include <algorithm>

#include "text/unicode.h"

namespace tolk {
namespace {

// FNV-1a. Runs store these, and std::hash may change between releases.
uint64_t lasting_hash(std::string_view text) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return hash;
}

}  // namespace

void SourceIndex::write(const Spool& text, BufferedWriter& into) {
  std::vector<uint64_t> hashes;
  hashes.reserve(text.size());
  text.for_each([&](const PairView& pair) { hashes.push_back(lasting_hash(pair.source)); });
  std::ranges::sort(hashes);
  into.write_values<uint64_t>(hashes);
}

int64_t SourceIndex::count_known(std::span<const std::string> sentences) const {
  return std::ranges::count_if(sentences, [&](const std::string& sentence) {
    return std::ranges::binary_search(as_values<uint64_t>(bytes()),
                                      lasting_hash(normalize(sentence)));
  });
}

}  // namespace tolk

#include "metrics/ngrams.h"

#include <bit>
#include <cstdint>

namespace tolk::metrics {
namespace {

// An n-gram is named by its slot in a hash table, where its key is the name of its first n - 1
// symbols with its last symbol. So any order costs one probe, and no two n-grams are confused.
class NgramTable {
 public:
  explicit NgramTable(size_t most) : keys_(std::bit_ceil(4 * most + 1)) {}

  size_t size() const { return keys_.size(); }
  void clear() { std::ranges::fill(keys_, kFree); }
  bool holds(uint32_t slot) const { return keys_[slot] != kFree; }

  // Where the n-gram is, or would go.
  uint32_t find(uint32_t prefix, char32_t last) const {
    const uint64_t key = key_of(prefix, last);
    const size_t mask = keys_.size() - 1;
    size_t slot = (key * 0x9E3779B97F4A7C15 >> 36) & mask;
    while (keys_[slot] != key && keys_[slot] != kFree) slot = (slot + 1) & mask;
    return static_cast<uint32_t>(slot);
  }

  uint32_t insert(uint32_t prefix, char32_t last) {
    const uint32_t slot = find(prefix, last);
    keys_[slot] = key_of(prefix, last);
    return slot;
  }

 private:
  static constexpr uint64_t kFree = 0;
  static uint64_t key_of(uint64_t prefix, char32_t last) { return (prefix + 1) << 24 | last; }

  std::vector<uint64_t> keys_;
};

struct Ngram {
  uint32_t end;  // the position of the symbol that extends it
  uint32_t name;
};

std::vector<Ngram> empty_ngrams(const Symbols& symbols) {
  std::vector<Ngram> ngrams(symbols.size());
  for (uint32_t i = 0; i < ngrams.size(); ++i) ngrams[i].end = i;
  return ngrams;
}

// Makes each n-gram one symbol longer, keeping those to which `name_of` gives a slot in use.
void extend(std::vector<Ngram>& ngrams, const Symbols& symbols, const NgramTable& table,
            const auto& name_of) {
  size_t kept = 0;
  for (const auto [end, prefix] : ngrams) {
    if (end == symbols.size()) break;
    const uint32_t name = name_of(prefix, symbols[end]);
    ngrams[kept] = {.end = end + 1, .name = name};
    kept += table.holds(name) ? 1 : 0;
  }
  ngrams.resize(kept);
}

}  // namespace

Symbols WordNumbers::operator()(std::span<const TextView> words) {
  Symbols symbols;
  symbols.reserve(words.size());
  for (const TextView word : words) {
    symbols += numbers_.try_emplace(word, static_cast<char32_t>(numbers_.size())).first->second;
  }
  return symbols;
}

std::vector<int> count_matches(const Symbols& hypothesis, std::span<const Symbols> references,
                               size_t max_order) {
  NgramTable table(hypothesis.size());
  const auto insert = [&](uint32_t prefix, char32_t last) { return table.insert(prefix, last); };
  const auto find = [&](uint32_t prefix, char32_t last) { return table.find(prefix, last); };
  std::vector<Ngram> ours = empty_ngrams(hypothesis);
  std::vector<std::vector<Ngram>> theirs;
  for (const Symbols& reference : references) theirs.push_back(empty_ngrams(reference));

  std::vector<int> matches(max_order);
  std::vector<int> allowed(table.size());
  std::vector<int> seen(table.size());
  for (int& matched : matches) {
    table.clear();
    extend(ours, hypothesis, table, insert);
    for (size_t r = 0; r < references.size(); ++r) {
      extend(theirs[r], references[r], table, find);
      for (const auto [end, name] : theirs[r])
        allowed[name] = std::max(allowed[name], ++seen[name]);
      for (const Ngram& ngram : theirs[r]) seen[ngram.name] = 0;
    }
    for (const Ngram& ngram : ours) matched += allowed[ngram.name]-- > 0 ? 1 : 0;
    for (const Ngram& ngram : ours) allowed[ngram.name] = 0;
  }
  return matches;
}

}  // namespace tolk::metrics
